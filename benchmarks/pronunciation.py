"""How words that no model has seen are said: python -m benchmarks.pronunciation DATA

DATA is the folder that training/names.py and training/sounds.py describe. Each held-out word goes
through the planner, and the phonemes that Kokoro is given are compared in the coarse alphabet.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.coarse import coarse
from tests.support.planning import segments
from training.held_out import is_held_out
from training.names import corpus_names
from training.sounds import lexicon
from vaak.engines.phonemes.kokoro import KokoroAccent
from vaak.engines.phonemes.transcription import transcribe
from vaak.text.names import is_listed
from vaak.text.words import words_in

SYMBOLS = frozenset(map(chr, range(0x2100)))


def phonemes(words, language):
    return transcribe(KokoroAccent("hf_alpha", language, SYMBOLS), words).shown


def said(text, voice, language):
    planned = segments(text, voice, model="kokoro")
    return " ".join(phonemes(segment.words, language) for segment in planned)


def held_out(pairs):
    answers = defaultdict(list)
    for word, answer in pairs:
        if is_held_out(word):
            answers[word].append(answer)
    return answers


def names(folder, voice, language):
    """A name is right if it sounds as its Devanagari does on the same voice."""
    coarsely, exactly, unlisted = [], [], []
    for typed, spellings in held_out(corpus_names(folder)).items():
        got = said(typed.title(), voice, language)
        wanted = [phonemes(words_in(each, language), language) for each in spellings]
        exactly.append(got in wanted)
        coarsely.append(coarse(got, "hi") in [coarse(each, "hi") for each in wanted])
        unlisted += [] if is_listed(typed) else coarsely[-1:]
    print(f"Names on {voice}_female: {share(coarsely)}")
    print(f"  not in names.txt: {share(unlisted)}; with vowel length and stress: {share(exactly)}")


def words(folder, code):
    right, answers, start = [], held_out(lexicon(folder, code)), time.process_time()
    for word, ways in answers.items():
        got = coarse(phonemes(words_in(word, code), code), code)
        right.append(got in [coarse("".join(each), code) for each in ways])
    each = 1000 * (time.process_time() - start) / len(right)
    print(f"Words of {code}: {share(right)}, in {each:.1f} ms each")


def share(verdicts):
    return f"{sum(verdicts) / len(verdicts):.1%} of {len(verdicts):,}"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    data = Path(sys.argv[1])
    names(data, "en_in", "en")
    names(data, "hi", "hi")
    words(data, "bn")
    words(data, "ne")
