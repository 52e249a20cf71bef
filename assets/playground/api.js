// Calls to the server, whose every failure becomes an error in plain words.

import { $ } from "./dom.js";

export const API = new URL("v1", location.href).href;
const PATIENCE_MILLISECONDS = 6000;

export class KeyRefused extends Error {}

let overdue = 0;

// Shows a notice for as long as anything is overdue.
async function patiently(promise) {
  let isOverdue = false;
  const timer = setTimeout(() => {
    isOverdue = true;
    $("notice").hidden = !++overdue;
  }, PATIENCE_MILLISECONDS);
  try {
    return await promise;
  } finally {
    clearTimeout(timer);
    if (isOverdue) $("notice").hidden = !--overdue;
  }
}

export function showKeyStatus(message, isRefused = false) {
  $("key-status").textContent = message;
  $("key-status").classList.toggle("refused", isRefused);
}

function refuseKey(key) {
  $("access").open = true;
  if ($("form").firstElementChild !== $("access")) $("form").prepend($("access")); // Into view.
  // On a phone, the place for errors is a screen away from the key.
  showKeyStatus(key ? "That API key is wrong." : "This server needs an API key.", true);
  throw new KeyRefused(key ? "That API key is wrong." : "This server needs an API key. Enter it above.");
}

export async function call(url, { body, signal, method = body ? "POST" : "GET" } = {}) {
  const key = $("key").value.trim();
  if (/[^ -~]/.test(key)) refuseKey(key); // A browser would not send it.
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const reply = await patiently(fetch(url, { method, headers, body, signal })).catch((error) => {
    throw signal?.aborted ? error : new Error("The server cannot be reached. Is it still running?");
  });
  if (reply.ok) return reply;
  if (reply.status === 401) refuseKey(key);
  const problem = await reply.json().catch(() => null);
  if (problem?.error?.code === "voice_not_found") dispatchEvent(new Event("voicenotfound"));
  const error = new Error(problem?.error?.message ?? `The server answered with status ${reply.status}.`);
  throw Object.assign(error, { status: reply.status });
}

// A recording does not change how a text is read, and is too large to send at each key press.
export async function fetchPreview({ reference_audio, reference_transcript, ...body }, signal) {
  return (await call(`${API}/audio/speech/text`, { body, signal })).json();
}

// The server-sent events of a speech request. It throws unless they reach their last.
export async function* speechEvents(body, signal) {
  const reply = await call(`${API}/audio/speech`, { body: { ...body, stream_format: "sse" }, signal });
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { done, value } = await patiently(reader.read()).catch(() => ({ done: true }));
    signal.throwIfAborted();
    if (done) throw new Error("The speech broke off before its end.");
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const line of lines.filter((each) => each.startsWith("data: "))) {
      const event = JSON.parse(line.slice("data: ".length));
      if (event.type === "error") {
        reader.cancel().catch(() => {}); // The server waits a moment for this.
        throw new Error(`The speech broke off. ${event.error.message}`);
      }
      yield event;
      if (event.type === "speech.audio.done") return;
    }
  }
}
