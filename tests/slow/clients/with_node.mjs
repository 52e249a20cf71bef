import { writeFileSync } from "node:fs";
import OpenAI from "openai";

const [baseURL, input, path] = process.argv.slice(2);
const client = new OpenAI({ baseURL, apiKey: "key" });
const reply = await client.audio.speech.create({ model: "tts-1", voice: "alloy", input });
writeFileSync(path, Buffer.from(await reply.arrayBuffer()));
