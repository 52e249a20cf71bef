// The recording that is spoken like, and saving it as a voice.

import { API, call } from "./api.js";
import { $, reporting, working } from "./dom.js";
import { asDataUri, startRecording } from "./reference.js";
import { chosenVoice, loadVoices } from "./voices.js";

let reference = null;
let recording = null;
// Counts the user's choices, so that a slow one cannot replace a later one.
let choices = 0;

export const hasRecording = () => reference !== null;

export function referenceFields() {
  if (!reference || $("cloning").hidden) return null; // The server may have come back unable to clone.
  const fields = { language: $("language").value, reference_audio: reference.uri };
  if ($("transcript").value) fields.reference_transcript = $("transcript").value;
  return fields;
}

function show(chosen) {
  reference = chosen;
  $("reference").textContent = chosen ? `Speaking in the voice of ${chosen.name}.` : "";
  $("forget").hidden = $("saving").hidden = !chosen;
  $("form").dispatchEvent(new Event("input"));
}

// The recording that is in use stays so, until another has been accepted.
function beginChoice() {
  recording?.stop();
  $("upload").value = "";
  return ++choices;
}

function forget() {
  beginChoice();
  if (reference) $("transcript").value = "";
  show(null);
}

async function use(blob, name, choice) {
  const transcript = $("transcript").value;
  const uri = await asDataUri(blob);
  try {
    await call(`${API}/audio/speech/text`, { body: { input: "Hello.", reference_audio: uri } });
  } catch (error) {
    if (choice === choices) throw new Error(error.message.replaceAll("reference_audio", name));
  }
  if (choice !== choices) return;
  if (reference && $("transcript").value === transcript) $("transcript").value = ""; // It was the old one's.
  show({ blob, uri, name });
}

async function upload() {
  const [file] = $("upload").files;
  const choice = beginChoice();
  if (file) await use(file, file.name, choice);
}

async function record(event) {
  if (event.detail > 1) return; // The second half of a double click.
  if (recording) return recording.stop();
  const choice = beginChoice();
  const mine = await startRecording();
  if (choice !== choices) return mine.stop();
  recording = mine;
  $("record").textContent = "Stop recording";
  const blob = await mine.recorded;
  recording = null;
  $("record").textContent = "Record";
  if (choice === choices) await use(blob, "your recording", choice);
}

async function save() {
  const body = new FormData();
  const name = $("name").value.trim();
  if (!name) throw new Error("Give the voice a name first.");
  body.set("name", name);
  body.set("audio_sample", reference.blob);
  body.set("language", $("language").value);
  if ($("transcript").value) body.set("transcript", $("transcript").value);
  const choice = choices;
  const voice = await (await call(`${API}/audio/voices`, { body })).json();
  await loadVoices(voice.id);
  if (choice !== choices) return; // Another recording was begun meanwhile, and must not be lost.
  forget();
  $("name").value = "";
  $("reference").textContent = `Saved as ${voice.name}, and chosen above.`;
}

async function remove() {
  const voice = chosenVoice();
  const reach = voice.shared ? ", for everyone" : "";
  if (!confirm(`Delete the voice ${voice.name} from the server${reach}?`)) return;
  await call(`${API}/audio/voices/${encodeURIComponent(voice.id)}`, { method: "DELETE" });
  await loadVoices();
  forget();
  $("reference").textContent = `Deleted ${voice.name}.`;
}

const besidePicker = (action) => reporting(action, "reference-error");
$("record").addEventListener("click", besidePicker(record));
$("upload").addEventListener("change", besidePicker(upload));
$("forget").addEventListener("click", forget);
$("save").addEventListener("click", besidePicker(() => working($("save"), "Saving…", save)));
$("delete").addEventListener("click", besidePicker(remove));
$("name").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  $("save").click();
});
