"""How well Whisper understands each language, as Kokoro speaks it.

python -m benchmarks.languages [--tuning] [CODE ...]

The sentences of sentences.tsv were never used for tuning. --tuning speaks the doctor's instead.
"""

import asyncio
import sys
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from vaak.asr.compare import comparable
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer
from vaak.text.languages import languages

SENTENCES_A_CLIP = 2


def held_back():
    sentences = {}
    for line in Path(__file__).with_name("sentences.tsv").read_text("utf-8").splitlines()[1:]:
        tag, sentence = line.split("\t")
        sentences.setdefault(tag, []).append(sentence)
    return sentences


async def error_rate(synthesizer, code, typed, meant):
    """Over all the letters of all the clips. The female and the male voice take turns."""
    errors = letters = 0
    for number, start in enumerate(range(0, len(typed), SENTENCES_A_CLIP)):
        text, expected = (
            " ".join(each[start : start + SENTENCES_A_CLIP]) for each in (typed, meant)
        )
        voice = f"{code}_{'male' if number % 2 else 'female'}"
        speech = await synthesizer.speak(text, Options(voice=voice))
        heard = (await synthesizer.transcriber.hear(speech.samples, code)).text
        wrong = Levenshtein.distance(comparable(expected, code), comparable(heard, code))
        errors, letters = errors + wrong, letters + len(comparable(expected, code))
        print(f"  {wrong:3} {expected} | {heard}", file=sys.stderr, flush=True)
    return errors / letters


async def main(*arguments):
    sentences = held_back()
    if "--tuning" in arguments:
        sentences = {tag: languages()[tag].listening for tag in sentences if tag in languages()}
    settings = Settings.load(vaak_model="kokoro", vaak_asr_model="openai/whisper-large-v3-turbo")
    async with Synthesizer(settings) as synthesizer:
        for tag in [each for each in arguments if each in sentences] or sentences:
            code = tag.partition("-")[0]
            rate = await error_rate(synthesizer, code, sentences[tag], sentences[code])
            print(f"{tag}: {rate:.1%}", flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
