// The text as it will be spoken, word by word, and by whom.

import { fetchPreview } from "./api.js";
import { $, element, inOneTabStop, showError } from "./dom.js";
import { correct } from "./editor.js";
import { nameOf, noteStandIn } from "./voices.js";

const TYPING_MILLISECONDS = 250;

let previewing = null;
let latest = Promise.resolve();
// Each word that is shown: its `button`, and what the editor needs.
let choices = [];
let hasFailed = false;

export const isPreviewStale = () => hasFailed;

// Resolves once the page shows the preview of the latest request.
export async function previewShown() {
  for (let awaited; awaited !== latest; ) await (awaited = latest);
}

export function previewSoon(body) {
  previewing?.abort();
  const { signal } = (previewing = new AbortController());
  const paused = new Promise((resolve) => setTimeout(resolve, TYPING_MILLISECONDS));
  latest = paused.then(() => signal.aborted || preview(body, signal));
}

async function preview(body, signal) {
  let plan = { segments: [], warnings: [] };
  hasFailed = false;
  try {
    if (body.input.trim() && body.voice) plan = await planOf(body, signal);
  } catch (error) {
    if (signal.aborted) return;
    hasFailed = true;
    showError(error);
  }
  if (!signal.aborted) show(plan, body);
}

async function planOf(body, signal) {
  try {
    return await fetchPreview({ ...body, phonemes: true }, signal);
  } catch (error) {
    if (error.status !== 503) throw error;
    return fetchPreview(body, signal); // A voice that cannot be had has no phonemes to show.
  }
}

function show(plan, body) {
  const focused = choices.findIndex(({ button }) => button === document.activeElement);
  choices = [];
  $("spoken").replaceChildren(...plan.segments.map((_, index) => segmentItem(plan, index, body)));
  const current = choices[focused] ?? choices[0];
  if (current) current.button.tabIndex = 0;
  if (focused >= 0) current?.button.focus();
  const isAboutVoice = ({ code }) => code === "voice_unavailable";
  const said = (warnings) => warnings.map(({ message }) => message).join(" ");
  noteStandIn(body.voice, said(plan.warnings.filter(isAboutVoice)));
  $("remarks").textContent = said(plan.warnings.filter((each) => !isAboutVoice(each)));
}

function segmentItem(plan, index, body) {
  const { text, style, voice, pause, words = [] } = plan.segments[index];
  const line = element("p", { textContent: text });
  if (style) line.dataset.style = style;
  const item = element("li");
  const cues = [pause && `A pause of ${pause} s`, voice !== plan.segments[index - 1]?.voice && nameOf(voice ?? $("voice").value)];
  if (cues.some(Boolean)) item.append(element("small", { textContent: cues.filter(Boolean).join(" · ") }));
  const own = { body: { ...body, voice: voice ?? body.voice }, sounds: plan.sounds?.[voice ?? plan.voice] };
  const row = element("div", { className: "choosable" });
  row.append(...words.map((word) => wordButton({ word, ...own })));
  item.append(line, row);
  return item;
}

function wordButton(choice) {
  const { text, phonemes } = choice.word;
  const button = element("button", { type: "button", tabIndex: -1, title: "Correct this word" });
  button.append(element("span", { textContent: text }));
  if (phonemes) button.append(element("code", { textContent: phonemes }));
  button.addEventListener("click", () => {
    button.focus(); // Safari would not, and the editor gives the focus back to what had it.
    correct(choice);
  });
  choices.push({ ...choice, button });
  return button;
}

export function goToWords() {
  $("spoken").closest("section").scrollIntoView({ block: "nearest" });
  $("spoken").querySelector("[tabindex='0']")?.focus();
}

// Opens the editor on a word of the text, with a correction typed in.
export async function suggest({ word, phonemes, spelling }) {
  await previewShown();
  const choice = choices.findLast((each) => each.word.text === word);
  choice?.button.focus();
  if (choice) correct(choice, choice.sounds ? phonemes : spelling);
}

inOneTabStop($("spoken"));
