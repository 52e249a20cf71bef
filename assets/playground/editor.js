// Correcting one word: its phonemes or a respelling, heard before it is kept.

import { fetchPreview, speechEvents } from "./api.js";
import { $, copying, element, inOneTabStop, reporting, showError } from "./dom.js";
import { Player } from "./player.js";
import { entryFor, keep, withEntry } from "./pronunciations.js";

const TYPING_MILLISECONDS = 250;
const TAG_BEFORE = /<(phoneme|sub|say-as)\b[^<>]*>[^<>]*$/;
const TAG_INSIDE = /\[\[|<(phoneme|sub|say-as)\b/;
const TAG_AFTER = /^[^[\]]*\]\(\/[^/]+\/\)/;

const field = $("correction");
const player = new Player($("editor-waveform"), () => {});
// The `word` that is open, and the `body` of a request for its text in the voice that says it.
let chosen = null;
let drafts = {};
let checking = null;
let hearing = null;

const way = () => $("editor").querySelector("[name=way]:checked").value;

// What the entry would say, or "" while nothing is typed.
function draft() {
  const typed = field.value.trim();
  if (way() === "spelling") return typed;
  const phonemes = typed.replace(/[/[\]]/g, "").trim();
  return phonemes && `/${phonemes}/`;
}

// `sounds` are those of the word's voice, if it takes phonemes. A `suggestion` is typed in already.
export function correct({ word, body, sounds }, suggestion) {
  chosen = { word, body };
  const entry = suggestion ?? entryFor(word.text);
  const phonemes = entry?.match(/^\/(.+)\/$/)?.[1];
  const isRespelt = Boolean(entry) && !phonemes;
  drafts = { phonemes: phonemes ?? word.phonemes ?? "", spelling: isRespelt ? entry : word.text };
  $("editor-word").textContent = word.text;
  $("said-now").textContent = word.phonemes ? `Now /${word.phonemes}/` : "";
  $("ways").hidden = !sounds;
  $("keys").replaceChildren(...Object.entries(sounds ?? {}).map(key));
  $("keys").firstElementChild?.setAttribute("tabindex", "0");
  $("editor").querySelector(`[value=${sounds && !isRespelt ? "phonemes" : "spelling"}]`).checked = true;
  $("editor").showModal();
  showWay();
  field.focus();
}

function key([sound, example]) {
  const button = element("button", { type: "button", tabIndex: -1, value: sound });
  // A combining mark needs something to sit on.
  button.append(element("b", { textContent: sound.replace(/^\p{M}/u, "◌$&") }), element("small", { textContent: example }));
  button.addEventListener("click", () => type(sound));
  return button;
}

function showWay() {
  const isIpa = way() === "phonemes";
  field.value = drafts[way()];
  field.inputMode = isIpa ? "none" : "text"; // A phone's own keyboard would cover ours.
  $("keyboard").hidden = !isIpa;
  $("correction-label").textContent = isIpa
    ? "Type its phonemes, or use the keys."
    : "Spell it as it should sound, such as “sequel” for SQL.";
  changed();
}

function type(sound, start = field.selectionStart) {
  field.setRangeText(sound, start, field.selectionEnd, "end");
  changed();
}

function erase() {
  const { selectionStart: start, selectionEnd: end } = field;
  type("", start < end ? start : Math.max(0, start - 1));
}

function changed() {
  drafts[way()] = field.value;
  const spoken = draft();
  $("entry").textContent = `"pronunciations": ${JSON.stringify({ [chosen.word.text]: spoken })}`;
  $("hear-new").disabled = $("keep").disabled = $("copy-entry").disabled = !spoken;
  $("outcome").textContent = "";
  showError(null, "editor-error");
  checking?.abort();
  const { signal } = (checking = new AbortController());
  const report = (error) => signal.aborted || showError(error, "editor-error");
  if (spoken) setTimeout(() => signal.aborted || check(signal).catch(report), TYPING_MILLISECONDS);
}

// Says what the server makes of the draft, and throws if it could not be used as it is typed.
async function check(signal) {
  const { word, body } = chosen;
  if (isTagged(word, body.input)) throw new Error("A tag in the text says how this word sounds. Change it there, or take it out.");
  const { segments, warnings } = await fetchPreview({ ...aloneWith(draft()), phonemes: true }, signal);
  signal.throwIfAborted();
  const lacking = warnings.find(({ code }) => code === "unknown_phonemes");
  if (lacking) throw new Error(lacking.message.replace(/^Segment \d+: the (.*) \(omitted\)/, "The $1"));
  const phonemes = segments.flatMap(({ words }) => words.map((each) => each.phonemes ?? "")).join(" ").trim();
  if (!phonemes) $("outcome").textContent = `It will be read as “${segments.map(({ text }) => text).join(" ")}”`;
  else if (phonemes === word.phonemes) $("outcome").textContent = "Nothing is changed yet.";
  else $("outcome").textContent = `It will be said /${phonemes}/`;
}

function isTagged({ span: [start, end] }, input) {
  const letters = [...input]; // Spans count code points.
  const [before, own, after] = [[0, start], [start, end], [end]].map((span) => letters.slice(...span).join(""));
  return TAG_INSIDE.test(own) || TAG_BEFORE.test(before) || TAG_AFTER.test(after);
}

// A request for just this word.
function aloneWith(spoken) {
  const { word, body } = chosen;
  return { ...body, input: word.text, pronunciations: spoken ? withEntry(word.text, spoken) : body.pronunciations };
}

async function hear(spoken) {
  hearing?.abort();
  const { signal } = (hearing = new AbortController());
  player.start();
  const body = { ...aloneWith(spoken), response_format: "pcm" };
  try {
    for await (const event of speechEvents(body, signal)) {
      if (event.type === "speech.audio.delta") player.pushBase64(event.audio);
    }
    await player.played();
  } finally {
    if (!signal.aborted) player.stop();
  }
}

async function keepDraft() {
  checking?.abort();
  await check((checking = new AbortController()).signal);
  keep(chosen.word.text, draft());
  $("editor").close();
}

const inEditor = (action) => reporting(action, "editor-error");
field.addEventListener("input", changed);
$("ways").addEventListener("input", showWay);
$("erase").addEventListener("click", erase);
$("clear").addEventListener("click", () => {
  field.value = "";
  changed();
});
// The caret stays in the field, and in sight, while the keys are pressed.
$("keyboard").addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
inOneTabStop($("keys"));
// Its phonemes are given, because alone it might be said otherwise than in its sentence.
$("hear-old").addEventListener("click", inEditor(() => hear(chosen.word.phonemes && `/${chosen.word.phonemes}/`)));
$("editor-form").addEventListener("submit", (event) => event.preventDefault());
$("editor-form").addEventListener("submit", inEditor(() => hear(draft())));
$("keep").addEventListener("click", inEditor(keepDraft));
$("copy-entry").addEventListener("click", inEditor(() => copying($("copy-entry"), $("entry"))));
$("close").addEventListener("click", () => $("editor").close());
$("editor").addEventListener("close", () => {
  if ($("editor").open) return; // The event comes late, and another word has been opened.
  checking?.abort();
  hearing?.abort();
  player.stop();
});
