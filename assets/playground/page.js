// Wires the form to the server.

import { API, KeyRefused, fetchPreview, showKeyStatus } from "./api.js";
import { hasRecording, referenceFields } from "./cloning.js";
import { $, copying, reporting, showError } from "./dom.js";
import { goToWords, isPreviewStale, previewShown, previewSoon, suggest } from "./preview.js";
import { pronunciationFields } from "./pronunciations.js";
import * as snippets from "./snippets.js";
import { download, downloadSubtitles, speak, stop } from "./speaking.js";
import {
  anotherVoice,
  chosenVoice,
  hasServerChanged,
  haveVoicesChanged,
  isVoiceInDoubt,
  loadVoices,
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
const CORRECTION = { sentence: "Ask for Nguyen.", word: "Nguyen", phonemes: "/wˈɪn/", spelling: "win" };

// What the page held when it was left, for a reload or the Back button.
const left = JSON.parse(sessionStorage.getItem("playground") ?? "{}");
let connecting = null;
let isKeyAccepted = false;

function request() {
  const body = { input: $("text").value, ...voiceFields() };
  if ($("style").value) body.style = $("style").value;
  if ($("speed").valueAsNumber !== 1) body.speed = $("speed").valueAsNumber;
  return { ...body, ...pronunciationFields(), ...referenceFields() };
}

function refresh() {
  showVoice(Boolean(referenceFields()), hasRecording());
  $("speed-value").value = `${$("speed").value}×`;
  $("pitch-value").value = `${$("pitch").value} semitones`;
  $("share-value").value = `${$("share").value}%`;
  const kind = document.querySelector("[name=snippet]:checked").value;
  const body = { ...request(), response_format: $("format").value };
  $("snippet").textContent = snippets[kind](API, body, Boolean($("key").value));
  $("needs-key").hidden = !$("key").value;
  $("needs-reference").hidden = !body.reference_audio;
  previewSoon(request());
}

async function connect() {
  clearTimeout(connecting);
  isKeyAccepted = false;
  try {
    await loadVoices(chosenVoice() ? null : left.voice, $("format").value || left.format);
    // The list of voices may be open to all, so only this proves a key.
    if ($("key").value) await fetchPreview({ input: "Hello." });
  } catch (error) {
    if (!(error instanceof KeyRefused)) connectIn(RETRY_MILLISECONDS);
    throw error;
  }
  isKeyAccepted = Boolean($("key").value);
  showKeyStatus(isKeyAccepted ? "The key was accepted." : "");
  showError(null);
  refresh();
}

function connectIn(milliseconds) {
  clearTimeout(connecting);
  connecting = setTimeout(() => connect().catch(showError), milliseconds);
}

async function speakForm() {
  await speak(async () => {
    if (!chosenVoice() || ($("key").value && !isKeyAccepted)) await connect();
    else if (isPreviewStale()) refresh();
    if (isVoiceInDoubt()) await previewShown(); // So that a borrowed voice is known before it is heard.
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

async function tryCorrection() {
  if (!$("text").value.includes(CORRECTION.word)) $("text").value = `${$("text").value} ${CORRECTION.sentence}`.trim();
  refresh();
  await suggest(CORRECTION);
}

// A voice may have been saved or deleted elsewhere.
async function checkVoices() {
  if (await haveVoicesChanged().catch(() => false)) connectIn(0);
}

$("form").addEventListener("submit", (event) => event.preventDefault());
$("form").addEventListener("submit", reporting(speakForm));
$("form").addEventListener("input", ({ target }) => {
  if (target === $("key")) {
    isKeyAccepted = false;
    showKeyStatus("");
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
$("copy").addEventListener("click", reporting(() => copying($("copy"), $("snippet"))));
$("correct").addEventListener("click", goToWords);
$("example").addEventListener("click", reporting(tryCorrection));
for (const name of ["focus", "voicenotfound"]) addEventListener(name, checkVoices);
$("voice").addEventListener("focus", checkVoices);
for (const button of $("examples").querySelectorAll("button")) {
  button.addEventListener("click", () => insertExample(button.value));
}
document.addEventListener("keydown", (event) => {
  if ($("editor").open) return;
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
