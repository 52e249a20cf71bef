// One take: streamed, played, played again from a word, and downloaded.

import { API, call, speechEvents } from "./api.js";
import { $, saveFile, working } from "./dom.js";
import { Player } from "./player.js";
import { srt } from "./subtitles.js";
import { Words } from "./words.js";

// The latest: its `control`, `body` and `words`, and its `outcome` once its stream has ended.
let take = null;
const player = new Player($("waveform"), (seconds) => take?.words?.light(seconds));

// `describe` gives the request. It is awaited here, as sound may start only within the click.
export async function speak(describe) {
  take?.control.abort();
  const mine = (take = { control: new AbortController() });
  player.start();
  $("status").textContent = "Waiting for the first audio…";
  $("first-audio").textContent = $("length").textContent = "–";
  $("warnings").textContent = "";
  $("stop").disabled = false;
  $("download").disabled = $("subtitles").disabled = true;
  try {
    // With its own seed, and from the cache, a download in any format is this same take.
    const seed = Math.floor(Math.random() * 2 ** 31);
    mine.body = { ...(await describe()), seed, cache: true, word_timestamps: true };
    mine.control.signal.throwIfAborted();
    mine.words = new Words(mine.body.input, playFrom);
    await receive(mine);
    mine.outcome = mine.words.list.length ? "Done" : "There is nothing to say in this text";
    $("download").disabled = $("subtitles").disabled = !mine.words.list.length;
  } catch (error) {
    mine.outcome = mine.control.signal.aborted ? "Stopped" : "Failed";
    if (take === mine) player.stop();
    throw error;
  } finally {
    finish(mine);
  }
}

async function receive({ body, words, control }) {
  const started = performance.now();
  for await (const event of speechEvents({ ...body, response_format: "pcm" }, control.signal)) {
    if (event.type === "speech.audio.words") words.add(event.words);
    if (event.type === "speech.audio.done") $("warnings").textContent = event.warnings.map((each) => each.message).join(" ");
    if (event.type !== "speech.audio.delta") continue;
    if (!player.seconds) {
      $("first-audio").textContent = `${Math.round(performance.now() - started)} ms`;
      $("status").textContent = "Speaking…";
    }
    player.pushBase64(event.audio);
    $("length").textContent = `${player.seconds.toFixed(1)} s`;
  }
}

async function finish(mine) {
  const wasHeardOut = await player.played();
  if (take !== mine || player.isPlaying) return;
  player.stop();
  $("status").textContent = wasHeardOut || mine.outcome === "Failed" ? mine.outcome : "Stopped";
  if (document.activeElement === $("stop")) $("speak").focus();
  $("stop").disabled = true;
}

function playFrom(seconds) {
  player.playFrom(seconds);
  $("status").textContent = "Speaking…";
  $("stop").disabled = false;
  if (take.outcome) finish(take);
}

export function stop() {
  take?.control.abort();
  player.stop();
}

export async function download() {
  const format = $("format").value;
  const body = { ...take.body, response_format: format, stream: false };
  const fetched = async () => (await call(`${API}/audio/speech`, { body })).blob();
  saveFile(await working($("download"), "Preparing…", fetched), `speech.${format}`);
  $("download").disabled = !take.outcome; // Another take may have begun.
}

export function downloadSubtitles() {
  saveFile(new Blob([srt(take.words.list)], { type: "application/x-subrip" }), "speech.srt");
}
