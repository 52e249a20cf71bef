// The menus of languages, voices and styles.

import { API, call } from "./api.js";
import { $ } from "./dom.js";

let server = null;
let voices = [];
// What the preview said of the voice that was `asked` for: who stands in for it, if anyone does.
let standIn = { asked: null, note: "" };
// A voice that went from the server while it was chosen, and the one that took its place.
let lost = null;
let use = { isCloning: false, hasRecording: false };

export const chosenVoice = () => voices.find(({ id }) => id === $("voice").value);
export const isStored = (voice) => voice?.type === "audio_sample";

export function anotherVoice() {
  const others = voices.filter(({ id, language }) => language === $("language").value && id !== $("voice").value);
  return others.find(({ downloaded }) => downloaded) ?? others[0] ?? chosenVoice();
}

const languageOf = (code) => server.languages.find((each) => each.code === code) ?? { name: code, native_name: code };

export const sampleText = () => languageOf($("language").value).sample ?? "Hello.";
export const nameOf = (voiceId) => voices.find(({ id }) => id === voiceId)?.name ?? voiceId;

const fetchServer = async () => (await call("playground/model.json")).json();

// It may have been started again, with another model.
export async function hasServerChanged() {
  return server !== null && JSON.stringify(await fetchServer()) !== JSON.stringify(server);
}

const fetchVoices = async () => (await (await call(`${API}/audio/voices`)).json()).voices;

export async function haveVoicesChanged() {
  const ids = (listed) => listed.map(({ id }) => id).join();
  return Boolean(server?.clones) && voices.length > 0 && ids(await fetchVoices()) !== ids(voices);
}

async function describeServer(format) {
  const described = await fetchServer();
  $("model").textContent = `${Object.keys(described.models).join(", ")} on ${described.device === "cpu" ? "CPU" : "GPU"}`;
  $("cloning").hidden = !described.clones;
  $("format").replaceChildren(...described.formats.map((name) => new Option(name, name, false, name === format)));
  return described;
}

export async function loadVoices(wanted, format = $("format").value) {
  server = await describeServer(format);
  const listed = await fetchVoices();
  const earlier = chosenVoice();
  voices = listed;
  const withId = (id) => voices.find((voice) => voice.id === id);
  const ofLanguage = voices.find((voice) => voice.language === $("language").value);
  const voice = withId(wanted) ?? chosenVoice() ?? ofLanguage ?? withId(server.default_voice) ?? voices[0];
  const options = [...new Set(voices.map((each) => each.language))].map((code) => {
    const { name, native_name: own } = languageOf(code);
    return new Option(own === name ? name : `${own} · ${name}`, code);
  });
  $("language").replaceChildren(...options);
  $("language").value = voice.language;
  showLanguage();
  $("voice").value = voice.id;
  if (earlier && !withId(earlier.id)) lost = { name: earlier.name, successor: voice.id };
}

export function showLanguage() {
  const code = $("language").value;
  const own = voices.filter((voice) => voice.language === code);
  $("voice").replaceChildren(...own.map((voice) => new Option(voice.name, voice.id)));
  const text = $("text");
  const untouched = !text.value.trim() || server.languages.some(({ sample }) => sample === text.value);
  if (untouched) text.value = languageOf(code).sample ?? "";
  text.lang = $("spoken").lang = $("words").lang = code;
}

export const isVoiceInDoubt = () => !chosenVoice()?.downloaded && standIn.asked !== voiceFields().voice;

export function noteStandIn(asked, note) {
  standIn = { asked, note };
  showNotes();
}

export function showVoice(isCloning, hasRecording) {
  use = { isCloning, hasRecording };
  const voice = chosenVoice();
  if (!voice) return;
  $("voice").disabled = isCloning;
  $("delete").hidden = isCloning || !isStored(voice);
  showNotes();
  const cloner = Object.values(server.models).find(({ clones }) => clones);
  showStyles((isCloning ? cloner : server.models[voice.model_id])?.styles ?? []);
  showTuning(isCloning ? {} : server.models[voice.model_id]);
}

function showTuning({ takes_pitch: takesPitch, blends, speakers }) {
  const { id: own, model_id: model } = chosenVoice();
  const others = blends ? voices.filter((voice) => voice.model_id === model && voice.id !== own) : [];
  const menu = $("blend");
  if (menu.dataset.of !== `${blends} ${own}`) {
    const options = others.map(({ name, id }) => {
      if (speakers[id] !== speakers[own]) return new Option(name, id, false, id === menu.value);
      return Object.assign(new Option(`${name}: the same speaker`, id), { disabled: true });
    });
    menu.replaceChildren(new Option("No other voice", ""), ...options);
    menu.dataset.of = `${blends} ${own}`;
  }
  menu.disabled = !blends;
  $("share").disabled = !menu.value;
  $("pitch").disabled = !takesPitch;
  $("tuning-note").textContent = takesPitch ? "" : "Only Kokoro's voices blend and change their pitch.";
}

// The chosen voice, or its blend, with its pitch.
export function voiceFields() {
  const [voice, other, share] = [$("voice").value, $("blend").value, $("share").valueAsNumber];
  const fields = { voice: other ? `${voice}(${100 - share})+${other}(${share})` : voice };
  if (!$("pitch").disabled && $("pitch").valueAsNumber) fields.pitch = $("pitch").valueAsNumber;
  return fields;
}

function showNotes() {
  const voice = chosenVoice();
  if (voice) $("voice-note").textContent = use.isCloning ? "" : notesOn(voice).join(" ");
}

function notesOn(voice) {
  const notes = [];
  if (use.hasRecording) notes.push("This server can no longer clone, so your recording is not used.");
  if (lost?.successor === voice.id) notes.push(`${lost.name} is no longer on the server, so this voice is chosen.`);
  else lost = null;
  if (standIn.note && standIn.asked === voiceFields().voice) return [...notes, standIn.note];
  if (voice.borrowed_from) notes.push(`This voice is borrowed from ${languageOf(voice.borrowed_from).name}, and has its accent.`);
  if (voice.downloaded === false) notes.push("It must be downloaded when it first speaks, which takes a while.");
  return notes;
}

function showStyles(styles) {
  const menu = $("style");
  if (menu.dataset.styles === styles.join()) return;
  menu.dataset.styles = styles.join();
  const options = styles.map((style) => new Option(style[0].toUpperCase() + style.slice(1), style));
  menu.replaceChildren(new Option(styles.length ? "Neutral" : "None", ""), ...options);
  menu.disabled = !styles.length;
}
