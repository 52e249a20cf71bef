// Wires the form to the server. Whatever a user or the server wrote is set as text, never as HTML.

import { Player } from "./player.js";
import { asDataUri, startRecording } from "./reference.js";
import * as snippets from "./snippets.js";

const $ = (id) => document.getElementById(id);
const API = new URL("v1", location.href).href;
const player = new Player($("waveform"));

let model = { languages: [] };
let voices = [];
let reference = null;
let recording = null;
let speaking = null;
let previewing = null;

async function call(url, body, signal) {
  const key = $("key").value.trim();
  const headers = { "Content-Type": "application/json" };
  if (key) headers.Authorization = `Bearer ${key}`;
  const request = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const reply = await fetch(url, { ...request, headers, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server cannot be reached. Is it still running?");
  });
  if (reply.ok) return reply;
  if (reply.status === 401) {
    $("access").open = true;
    throw new Error(key ? "That API key is wrong." : "This server needs an API key. Enter it below.");
  }
  const problem = await reply.json().catch(() => null);
  throw new Error(problem?.error?.message ?? `The server answered with status ${reply.status}.`);
}

function showError(error) {
  if (error?.name === "AbortError") return;
  $("error").textContent = error?.message ?? "";
  $("error").hidden = !error;
}

// An event handler whose failure appears in words.
const reporting = (action) => async (event) => {
  showError(null);
  await action(event).catch(showError);
};

function request() {
  const body = { input: $("text").value, voice: $("voice").value };
  if ($("style").value) body.style = $("style").value;
  if ($("speed").valueAsNumber !== 1) body.speed = $("speed").valueAsNumber;
  if (reference) Object.assign(body, { language: $("language").value, reference_audio: reference });
  if (reference && $("transcript").value) body.reference_transcript = $("transcript").value;
  return body;
}

function refresh() {
  $("speed-value").value = `${$("speed").value}×`;
  const kind = document.querySelector("[name=snippet]:checked").value;
  $("snippet").textContent = snippets[kind](API, request(), Boolean($("key").value));
  $("copy").textContent = "Copy";
  previewing?.abort();
  const { signal } = (previewing = new AbortController());
  setTimeout(() => signal.aborted || preview(signal).catch(showError), 250);
}

async function preview(signal) {
  const { input, voice, style, language } = request();
  if (!input.trim() || !voices.length) return $("spoken").replaceChildren();
  const reply = await call(`${API}/audio/speech/text`, { input, voice, style, language }, signal);
  const items = (await reply.json()).segments.map((segment) => {
    const item = Object.assign(document.createElement("li"), { textContent: segment.text });
    if (segment.style) item.dataset.style = segment.style;
    return item;
  });
  $("spoken").replaceChildren(...items);
}

async function speak() {
  speaking?.abort();
  const mine = (speaking = new AbortController());
  const started = performance.now();
  player.start();
  $("status").textContent = "Waiting for the first audio…";
  $("first-audio").textContent = $("length").textContent = "–";
  [$("stop").disabled, $("download").disabled] = [false, true];
  let outcome = "Failed";
  try {
    const body = { ...request(), response_format: "pcm" };
    const reader = (await call(`${API}/audio/speech`, body, mine.signal)).body.getReader();
    const broken = (error) => {
      throw mine.signal.aborted ? error : new Error("The speech broke off before its end.");
    };
    for (let part; !(part = await reader.read().catch(broken)).done; ) {
      if (!player.seconds) {
        $("first-audio").textContent = `${Math.round(performance.now() - started)} ms`;
        $("status").textContent = "Speaking…";
      }
      player.push(part.value);
      $("length").textContent = `${player.seconds.toFixed(1)} s`;
    }
    $("download").disabled = false;
    await player.played();
    outcome = "Done";
  } finally {
    if (speaking === mine) {
      player.stop();
      $("status").textContent = mine.signal.aborted ? "Stopped" : outcome;
      if (document.activeElement === $("stop")) $("speak").focus();
      [$("stop").disabled, $("download").disabled] = [true, !player.seconds];
    }
  }
}

function stop() {
  speaking?.abort();
  player.stop();
}

function chooseLanguage() {
  const language = model.languages.find(({ code }) => code === $("language").value);
  const own = voices.filter((voice) => voice.language === $("language").value);
  $("voice").replaceChildren(...own.map((voice) => new Option(voice.name, voice.id)));
  const text = $("text");
  const untouched = !text.value.trim() || model.languages.some(({ sample }) => sample === text.value);
  if (untouched) text.value = language?.sample ?? "";
  text.lang = $("spoken").lang = $("language").value;
  refresh();
}

async function loadVoices() {
  const chosen = $("voice").value || model.default_voice;
  ({ voices } = await (await call(`${API}/audio/voices`)).json());
  const options = [...new Set(voices.map((voice) => voice.language))].map((code) => {
    const { name = code, native_name: own = code } = model.languages.find((l) => l.code === code) ?? {};
    return new Option(own === name ? name : `${own} · ${name}`, code);
  });
  $("language").replaceChildren(...options);
  const voice = voices.find(({ id }) => id === chosen) ?? voices[0];
  $("language").value = voice.language;
  chooseLanguage();
  $("voice").value = voice.id;
  refresh();
}

function useReference(uri, name) {
  reference = uri;
  $("reference").textContent = uri ? `Speaking in the voice of ${name}.` : "";
  $("voice").disabled = Boolean(uri);
  $("forget").hidden = !uri;
  if (!uri) $("upload").value = "";
  refresh();
}

async function record() {
  if (recording) return recording.stop();
  recording = await startRecording();
  $("record").textContent = "Stop recording";
  const blob = await recording.recorded;
  recording = null;
  $("record").textContent = "Record";
  useReference(await asDataUri(blob), "your recording");
}

async function upload() {
  const [file] = $("upload").files;
  useReference(file ? await asDataUri(file) : null, file?.name);
}

function download() {
  const href = URL.createObjectURL(player.wav());
  Object.assign(document.createElement("a"), { href, download: "speech.wav" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function copy() {
  getSelection().selectAllChildren($("snippet"));
  if (!navigator.clipboard) throw new Error("Browsers copy only over HTTPS. It is selected for you.");
  await navigator.clipboard.writeText($("snippet").textContent);
  $("copy").textContent = "Copied";
}

async function start() {
  model = await (await call("playground/model.json")).json();
  $("model").textContent = `${model.model} on ${model.device === "cpu" ? "CPU" : "GPU"}`;
  $("cloning").hidden = !model.clones;
  $("style").append(...model.styles.map((s) => new Option(s[0].toUpperCase() + s.slice(1), s)));
  if (!model.styles.length) {
    $("style").disabled = true;
    $("style").options[0].text = "None";
  }
  await loadVoices();
}

$("form").addEventListener("submit", (event) => event.preventDefault());
$("form").addEventListener("submit", reporting(speak));
$("stop").addEventListener("click", stop);
$("download").addEventListener("click", download);
$("language").addEventListener("change", chooseLanguage);
$("key").addEventListener("change", reporting(loadVoices));
$("record").addEventListener("click", reporting(record));
$("upload").addEventListener("change", reporting(upload));
$("forget").addEventListener("click", () => useReference(null));
$("copy").addEventListener("click", reporting(copy));
document.addEventListener("input", (event) => event.target === $("key") || refresh());
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") stop();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
});
reporting(start)();
