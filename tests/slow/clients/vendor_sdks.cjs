// One vendor's SDK, at 8 kHz. Prints the seconds of audio, the word times and the errors.
const { once } = require("node:events");
const WebSocket = require("ws");

const [vendor, url, text] = process.argv.slice(2);
const socketUrl = url.replace("http", "ws");
const result = { seconds: {}, starts: {}, errors: {} };

async function all(pieces) {
  const found = [];
  for await (const piece of pieces) found.push(piece);
  return found;
}

function count(name, pieces) {
  const data = Buffer.concat(pieces.map((each) => Buffer.from(each, "base64")));
  const header = data.toString("latin1", 0, 4) === "RIFF" ? 44 : 0;
  result.seconds[name] = (data.length - header) / 16000;
}

async function refused(call) {
  result.errors.http = await call.catch((error) => error.statusCode ?? error.status);
}

async function sarvam() {
  const { SarvamAIClient } = require("sarvamai");
  const environment = { base: url, creative: url, production: socketUrl };
  const withKey = (apiSubscriptionKey) => new SarvamAIClient({ apiSubscriptionKey, environment });
  const client = withKey("key");
  const asked = { language_code: "en-IN", speaker: "shubh", speech_sample_rate: 8000 };
  const bare = { ...asked, output_audio_codec: "linear16" };
  count("whole", (await client.textToSpeech.convert({ text, ...asked })).audios);
  count("stream", await all((await client.textToSpeech.convertStream({ text, ...bare })).stream()));

  const socket = await client.textToSpeechStreaming.connect({
    send_completion_event: "true",
    reconnectAttempts: 0,
  });
  await socket.waitForOpen();
  const pieces = [];
  await new Promise((resolve) => {
    socket.on("message", ({ type, data }) => (type === "audio" ? pieces.push(data.audio) : resolve()));
    socket.configureConnection(bare);
    socket.convert(text);
    socket.flush();
  });
  socket.close();
  count("socket", pieces);
  await refused(withKey("wrong").textToSpeech.convert({ text, ...asked }));
}

async function elevenlabs() {
  const { ElevenLabsClient } = require("@elevenlabs/elevenlabs-js");
  const withKey = (apiKey) => new ElevenLabsClient({ apiKey, baseUrl: url, environment: url });
  const client = withKey("key");
  const speech = client.textToSpeech;
  const [{ voiceId }] = (await client.voices.search({ search: "English" })).voices;
  await Promise.all([client.voices.getAll(), client.voices.get(voiceId), client.models.list()]);
  const asked = { text, outputFormat: "pcm_8000" };
  count("whole", await all(await speech.convert(voiceId, asked)));
  count("stream", await all(await speech.stream(voiceId, asked)));
  for (const [name, replies] of Object.entries({
    times: [await speech.convertWithTimestamps(voiceId, asked)],
    "stream times": await all(await speech.streamWithTimestamps(voiceId, asked)),
  })) {
    count(name, replies.map((each) => each.audioBase64));
    const times = replies.flatMap((each) => each.alignment?.characterStartTimesSeconds ?? []);
    result.starts[name] = times.filter((_, n) => ` ${text}`[n] === " ");
  }
  await refused(withKey("wrong").textToSpeech.convert(voiceId, asked));

  // The SDK has no socket for speech, but it has the messages that a browser sends on one.
  const messages = require("@elevenlabs/elevenlabs-js/serialization");
  async function talk(route, first, xiApiKey, last) {
    const socket = new WebSocket(
      `${socketUrl}/v1/text-to-speech/${voiceId}/${route}?output_format=pcm_8000`,
    );
    const pieces = [];
    socket.on("message", (data) => pieces.push(JSON.parse(data).audio ?? ""));
    await once(socket, "open");
    for (const message of [first.jsonOrThrow({ text: " ", xiApiKey }), { text }, last]) {
      socket.send(JSON.stringify(message));
    }
    const [code] = await once(socket, "close");
    if (code === 1000) count(route, pieces);
    else result.errors.socket = code;
  }
  await talk("stream-input", messages.InitializeConnection, "key", { text: "" });
  await talk("multi-stream-input", messages.InitializeConnectionMulti, "key", { close_socket: true });
  await talk("stream-input", messages.InitializeConnection, "wrong", { text: "" });
}

async function cartesia() {
  const { Cartesia } = require("@cartesia/cartesia-js");
  const withKey = (apiKey) => new Cartesia({ apiKey, baseURL: url });
  const { tts } = withKey("key");
  const asked = {
    model_id: "sonic-3",
    voice: { mode: "id", id: "a0e99841-438c-4a64-b679-ae501e7d6091" },
    output_format: { container: "raw", encoding: "pcm_s16le", sample_rate: 8000 },
  };
  const timed = { ...asked, add_timestamps: true };
  async function collect(name, stream) {
    const events = await all(stream);
    count(name, events.filter((each) => each.type === "chunk").map((each) => each.data));
    result.starts[name] = events.flatMap((each) => each.word_timestamps?.start ?? []);
  }
  count("whole", await all((await tts.generate({ transcript: text, ...asked })).body));
  await collect("events", await tts.generateSSE({ transcript: text, ...timed }));

  const socket = await tts.websocket();
  const interrupted = socket.context(asked);
  await interrupted.push({ transcript: `${text} ` });
  await interrupted.receive().next();
  await interrupted.cancel();
  const context = socket.context(timed);
  for (const word of text.split(" ")) await context.push({ transcript: `${word} ` });
  await context.no_more_inputs();
  await collect("socket", context.receive());
  socket.close();

  // Without the package ws it does as in a browser, and puts the key in the address.
  globalThis.WebSocket = WebSocket;
  WebSocket.WebSocket = undefined;
  const inBrowser = await tts.websocket();
  if (!inBrowser.socket.url.includes("api_key=")) throw new Error("The key went in a header.");
  await collect("browser", inBrowser.generate({ transcript: text, ...timed }));
  inBrowser.close();
  await refused(withKey("wrong").tts.generate({ transcript: text, ...asked }));
}

({ sarvam, elevenlabs, cartesia })[vendor]().then(() => console.log(JSON.stringify(result)));
