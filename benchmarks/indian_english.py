"""Whisper's word error on the Indian-English voices: python -m benchmarks.indian_english [COUNT]"""

import asyncio
import sys
from pathlib import Path

import regex
from rapidfuzz.distance import Levenshtein

from tests.support.planning import segments_by
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.synthesizer import Synthesizer

SENTENCES_A_CLIP = 5


async def words_of(text, synthesizer):
    """As they are read, because either side may have digits."""
    segments = await segments_by(synthesizer, text, Options())
    return regex.findall(r"[a-z']+", " ".join(each.text for each in segments).lower())


async def main(sentences):
    async with Synthesizer(Settings.load(vaak_model="kokoro")) as synthesizer:
        for voice in ("en_in_female", "en_in_male"):
            errors = count = 0
            for start in range(0, len(sentences), SENTENCES_A_CLIP):
                text = " ".join(sentences[start : start + SENTENCES_A_CLIP])
                speech = await synthesizer.speak(text, Options(voice=voice))
                heard = (await synthesizer.transcriber.hear(speech.samples, "en")).text
                said, got = await words_of(text, synthesizer), await words_of(heard, synthesizer)
                errors, count = errors + Levenshtein.distance(said, got), count + len(said)
                print(" ", *(each for each in got if each not in said), file=sys.stderr)
            print(f"{voice}: {errors / count:.1%} of {count} words", flush=True)


if __name__ == "__main__":
    lines = Path(__file__).with_name("phrases-en.txt").read_text().splitlines()
    asyncio.run(main(lines[-int(sys.argv[1]) :] if sys.argv[1:] else lines))
