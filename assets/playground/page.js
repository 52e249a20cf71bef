// Wires the form to the server.

import { API, KeyRefused, call } from "./api.js";
import { referenceFields } from "./cloning.js";
import { $, element, reporting, showError } from "./dom.js";
import * as snippets from "./snippets.js";
import { download, downloadSubtitles, speak, stop } from "./speaking.js";
import {
  anotherVoice,
  chosenVoice,
  hasServerChanged,
  loadVoices,
  nameOf,
  sampleText,
  showLanguage,
  showVoice,
  voiceFields,
} from "./voices.js";

const TYPING_MILLISECONDS = 250;
const RETRY_MILLISECONDS = 2000;
const WATCH_MILLISECONDS = 4000;
const REMEMBERED = ["text", "voice", "speed", "format", "pitch"];
const EXAMPLES = {
  pause: () => " [pause: 1s] ",
  code: () => ' <say-as interpret-as="characters">KX42</say-as> ',
  speaker: () => `\n[voice: ${anotherVoice()?.id ?? "en_male"}] ${sampleText()} `,
};

// What the page held when it was left, for a reload or the Back button.
const left = JSON.parse(sessionStorage.getItem("playground") ?? "{}");
let previewing = null;
let isPreviewStale = false;
let connecting = null;

function request() {
  const body = { input: $("text").value, ...voiceFields() };
  if ($("style").value) body.style = $("style").value;
  if ($("speed").valueAsNumber !== 1) body.speed = $("speed").valueAsNumber;
  return { ...body, ...referenceFields() };
}

function refresh() {
  showVoice(Boolean(referenceFields()));
  $("speed-value").value = `${$("speed").value}×`;
  $("pitch-value").value = `${$("pitch").value} semitones`;
  $("share-value").value = `${$("share").value}%`;
  const kind = document.querySelector("[name=snippet]:checked").value;
  const body = { ...request(), response_format: $("format").value };
  $("snippet").textContent = snippets[kind](API, body, Boolean($("key").value));
  $("needs-key").hidden = !$("key").value;
  $("needs-reference").hidden = !body.reference_audio;
  $("copy").textContent = "Copy";
  previewing?.abort();
  const { signal } = (previewing = new AbortController());
  setTimeout(() => signal.aborted || preview(signal), TYPING_MILLISECONDS);
}

async function preview(signal) {
  const { input, voice, style, language } = request();
  let segments = [];
  isPreviewStale = false;
  try {
    if (input.trim() && voice) {
      const body = { input, voice, style, language, phonemes: $("phonemes").checked };
      ({ segments } = await (await call(`${API}/audio/speech/text`, { body, signal })).json());
    }
  } catch (error) {
    if (signal.aborted) return;
    isPreviewStale = true;
    showError(error);
  }
  $("spoken").replaceChildren(...segments.map((segment, index) => previewed(segment, segments[index - 1])));
}

function previewed({ text, style, voice, pause, phonemes }, before) {
  const item = element("li", { textContent: text });
  const cues = [pause && `A pause of ${pause} s`, voice !== before?.voice && nameOf(voice ?? $("voice").value)];
  if (cues.some(Boolean)) item.prepend(element("small", { textContent: cues.filter(Boolean).join(" · ") }));
  if (phonemes !== undefined) item.append(element("code", { textContent: phonemes ?? "This voice takes no phonemes." }));
  if (style) item.dataset.style = style;
  return item;
}

async function connect() {
  clearTimeout(connecting);
  $("key-status").textContent = "";
  try {
    await loadVoices(chosenVoice() ? null : left.voice, $("format").value || left.format);
    // The list of voices may be open to all, so only this proves a key.
    if ($("key").value) await call(`${API}/audio/speech/text`, { body: { input: "Hello." } });
  } catch (error) {
    if (!(error instanceof KeyRefused)) connectIn(RETRY_MILLISECONDS);
    throw error;
  }
  if ($("key").value) $("key-status").textContent = "The key was accepted.";
  showError(null);
  refresh();
}

function connectIn(milliseconds) {
  clearTimeout(connecting);
  connecting = setTimeout(() => connect().catch(showError), milliseconds);
}

async function speakForm() {
  await speak(async () => {
    if (!chosenVoice() || ($("key").value && !$("key-status").textContent)) await connect();
    else if (isPreviewStale) refresh();
    return request();
  });
  if (chosenVoice()?.downloaded === false) await connect();
}

function insertExample(name) {
  const text = $("text");
  const at = text.selectionEnd || text.value.length;
  text.setRangeText(EXAMPLES[name](), at, at, "end");
  text.focus();
  refresh();
}

async function copy() {
  getSelection().selectAllChildren($("snippet"));
  if (!navigator.clipboard) throw new Error("Browsers copy only over HTTPS. It is selected for you.");
  await navigator.clipboard.writeText($("snippet").textContent);
  $("copy").textContent = "Copied";
}

$("form").addEventListener("submit", (event) => event.preventDefault());
$("form").addEventListener("submit", reporting(speakForm));
$("form").addEventListener("input", ({ target }) => {
  if (target === $("key")) {
    $("key-status").textContent = "";
    return connectIn(2 * TYPING_MILLISECONDS);
  }
  if (target === $("language")) showLanguage();
  if (chosenVoice()) showError(null);
  refresh();
});
$("tabs").addEventListener("input", refresh);
$("stop").addEventListener("click", stop);
$("download").addEventListener("click", reporting(download));
$("subtitles").addEventListener("click", downloadSubtitles);
$("copy").addEventListener("click", reporting(copy));
for (const button of $("examples").querySelectorAll("button")) {
  button.addEventListener("click", () => insertExample(button.value));
}
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") stop();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
});
addEventListener("pagehide", () => {
  sessionStorage.setItem("playground", JSON.stringify(Object.fromEntries(REMEMBERED.map((id) => [id, $(id).value]))));
});
setInterval(async () => {
  if (!document.hidden && (await hasServerChanged().catch(() => false))) connectIn(0);
}, WATCH_MILLISECONDS);
for (const id of ["text", "speed", "pitch"]) $(id).value = left[id] ?? $(id).value;
connectIn(0);
