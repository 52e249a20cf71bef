"""Lists the English words that look like Indian names: python -m training.lookalikes DATA

It writes assets/names/english.txt.xz, and is run after name_shapes.py and names.py. DATA is the
folder that names.py describes, and also holds scowl/, the word lists of SCOWL 2020.12.07
(http://wordlist.aspell.net; Copyright 2000-2018 Kevin Atkinson, who permits any use with credit).
The other words are those of wordfreq (https://github.com/rspeer/wordfreq, CC BY-SA 4.0).
"""

import lzma
import sys
from pathlib import Path

import regex
import wordfreq

from training.held_out import is_held_out
from training.names import FOLDER, ordinary_words
from vaak.text.name_lists import ALSO_ENGLISH, corpus, entries
from vaak.text.name_shapes import LIKELY, PLAUSIBLE, indian_odds

SIZES = (10, 20, 35, 40, 50, 55, 60)  # The larger lists have many Indian words.
SEEN_IN_ENGLISH = 10**-7


def scowl(folder, *kinds):
    paths = (folder / "scowl" / f"{kind}.{size}" for kind in kinds for size in SIZES)
    return {word.lower() for path in paths if path.exists() for word in read(path)}


def read(path):
    return path.read_text("latin1").split()


def lookalikes(folder):
    indian = corpus().keys() | entries().keys()
    words = scowl(folder, "english-words", "american-words", "british-words", "variant_1-words")
    yield from (word for word in words if word in indian or indian_odds(word) > PLAUSIBLE)
    names = scowl(folder, "english-upper", "english-proper-names") - indian
    yield from (word for word in names if PLAUSIBLE < indian_odds(word) <= LIKELY)
    # Brands, medicines and the names of other lands, unless they are typed for an Indian word too.
    indian |= {typed for typed, _ in ordinary_words(folder)}
    for word, frequency in wordfreq.get_frequency_dict("en", "large").items():
        is_other = frequency >= SEEN_IN_ENGLISH and word not in indian
        if is_other and PLAUSIBLE < indian_odds(word) <= LIKELY:
            yield word


def main(folder):
    words = {word for word in lookalikes(folder) if not is_held_out(word)}
    plain = sorted(filter(regex.compile("[a-z]{3,}").fullmatch, words | {*entries(ALSO_ENGLISH)}))
    (FOLDER / "english.txt.xz").write_bytes(lzma.compress("\n".join(plain).encode()))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
