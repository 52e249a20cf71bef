// The menus of languages, voices and styles.

import { API, call } from "./api.js";
import { $ } from "./dom.js";

let server = null;
let voices = [];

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

async function describeServer(format) {
  const described = await fetchServer();
  $("model").textContent = `${Object.keys(described.models).join(", ")} on ${described.device === "cpu" ? "CPU" : "GPU"}`;
  $("cloning").hidden = !described.clones;
  $("format").replaceChildren(...described.formats.map((name) => new Option(name, name, false, name === format)));
  return described;
}

export async function loadVoices(wanted, format = $("format").value) {
  server = await describeServer(format);
  ({ voices } = await (await call(`${API}/audio/voices`)).json());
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

export function showVoice(isCloning) {
  const voice = chosenVoice();
  if (!voice) return;
  $("voice").disabled = isCloning;
  $("delete").hidden = isCloning || !isStored(voice);
  $("voice-note").textContent = isCloning ? "" : notesOn(voice).join(" ");
  const cloner = Object.values(server.models).find(({ clones }) => clones);
  showStyles((isCloning ? cloner : server.models[voice.model_id])?.styles ?? []);
  showTuning(isCloning ? {} : server.models[voice.model_id]);
}

function showTuning({ takes_pitch: takesPitch, blends }) {
  const { id: own, model_id: model } = chosenVoice();
  const others = blends ? voices.filter((voice) => voice.model_id === model && voice.id !== own) : [];
  const menu = $("blend");
  if (menu.dataset.of !== `${blends} ${own}`) {
    const options = others.map(({ name, id }) => new Option(name, id, false, id === menu.value));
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

function notesOn(voice) {
  const notes = [];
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
