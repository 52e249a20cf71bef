"""The share of words that sound the same typed in Latin letters as in their own script.

python -m benchmarks.romanised DAKSHINA [--test] [--show] [SENTENCES] [CODE ...]

DAKSHINA is the unpacked data set that training/dakshina.py names. Both forms of a sentence go
through the planner to the phonemes of Kokoro's voice for that language. It takes the first 400 dev
sentences, which are the only ones that were held back from fitting, or with --test the test ones.
Those with digits are passed over, since a number is many words that could hardly differ.
"""

import asyncio
import logging
import sys
from pathlib import Path

import regex
from rapidfuzz.distance import Indel

from benchmarks.coarse import coarse
from training.dakshina import HELD_BACK, sentence_pairs
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.front_end import FrontEnd, phonemes_of
from vaak.synthesis.planner import Planner
from vaak.synthesis.source import WholeText
from vaak.text.latin.spellings import FITTED

SOUNDS = regex.compile(r"[^\s\p{P}]+")


async def heard(front_end, text, code):
    request = front_end.request(WholeText(text), Options(voice=f"{code}_female"))
    phonemes = await phonemes_of(await Planner(request).all_segments(), request)
    return [coarse(word, code) for each in phonemes for word in SOUNDS.findall(each.whole)]


async def main(folder, *arguments):
    front_end = FrontEnd(Settings.load(vaak_model="kokoro"))
    part = "test" if "--test" in arguments else "dev"
    count = next((int(each) for each in arguments if each.isdigit()), HELD_BACK)
    for code in [each for each in arguments if each in FITTED] or FITTED:
        same = total = 0
        for typed, native in sentence_pairs(Path(folder), code, part)[:count]:
            if regex.search(r"\d", native):
                continue
            meant, said = [await heard(front_end, each, code) for each in (native, typed)]
            same += Indel.similarity(meant, said) // 2
            total += len(meant)
            if "--show" in arguments and meant != said:
                print(typed, *(" ".join(each) for each in (meant, said)), sep="\n  ")
        print(f"{code}: {same / total:.1%} of {total:,} words", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # Nearly every sentence has `romanised_text`.
    asyncio.run(main(*sys.argv[1:]))
