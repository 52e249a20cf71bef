// Timed words as SRT: at most two lines of 42 characters, and 7 seconds, a cue.

const LINE_LENGTH = 42;
const LONGEST_CUE = 7;
const ENDS_SENTENCE = /[.!?।॥]["'”’)]*$/;
const ENDS_IN_TITLE = /(^| )(\p{Lu}\p{Ll}{0,2}|\p{Lo}\p{M}*)\.$/u;

const endsSentence = (line) => ENDS_SENTENCE.test(line) && !ENDS_IN_TITLE.test(line);
const clock = (seconds) => new Date(1000 * seconds).toISOString().slice(11, 23).replace(".", ",");

export function srt(words) {
  const cues = [];
  for (const { text: written, caption, start, end } of words) {
    const text = (caption ?? written).replace(/\s+/g, " ").replaceAll("-->", "→");
    const cue = cues.at(-1);
    const isOpen = cue && !endsSentence(cue.lines.at(-1)) && end - cue.start <= LONGEST_CUE;
    if (isOpen && `${cue.lines.at(-1)} ${text}`.length <= LINE_LENGTH) cue.lines.push(`${cue.lines.pop()} ${text}`);
    else if (isOpen && cue.lines.length < 2) cue.lines.push(text);
    else cues.push({ start, lines: [text] });
    cues.at(-1).end = end;
  }
  return cues
    .map(({ start, end, lines }, index) => `${index + 1}\n${clock(start)} --> ${clock(end)}\n${lines.join("\n")}\n`)
    .join("\n");
}
