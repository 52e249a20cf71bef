// The page's request as code to paste. The key is never in it, and the text is always quoted.

const REFERENCE = "BASE64_OF_THE_RECORDING";

const shown = (body) => (body.reference_audio ? { ...body, reference_audio: REFERENCE } : body);
const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function curl(base, body, keyed) {
  return [
    `curl --fail-with-body ${shellQuoted(`${base}/audio/speech`)}`,
    ...(keyed ? ['-H "Authorization: Bearer $VAAK_API_KEY"'] : []),
    "-H 'Content-Type: application/json'",
    `-d ${shellQuoted(JSON.stringify(shown(body), null, 2).replaceAll("\n", "\n  "))}`,
    `-o speech.${body.response_format}`,
  ].join(" \\\n  ");
}

export function python(base, body, keyed) {
  const { input, voice, speed, response_format, ...extra } = shown(body);
  const fields = { model: "tts-1", voice, input, speed, response_format };
  if (Object.keys(extra).length) fields.extra_body = extra;
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return [
    ...(keyed ? ["import os"] : []),
    "from openai import OpenAI",
    "",
    "client = OpenAI(",
    `    base_url=${JSON.stringify(base)},`,
    `    api_key=${keyed ? 'os.environ["VAAK_API_KEY"]' : '"none"'},`,
    ")",
    "client.audio.speech.create(",
    ...given.map(([name, value]) => `    ${name}=${JSON.stringify(value)},`),
    `).write_to_file("speech.${response_format}")`,
  ].join("\n");
}
