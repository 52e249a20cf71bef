"""Reads the Dakshina data set, less its test files.

It is by Roark and others (Google, 2020), under CC BY-SA 4.0, and its text is Wikipedia's:
https://github.com/google-research-datasets/dakshina
https://storage.googleapis.com/gresearch/dakshina/dakshina_dataset_v1.0.tar
"""

import gzip
from collections.abc import Iterator
from pathlib import Path

import regex

from vaak.text.latin.vocabulary import EDGE, NUMBER
from vaak.text.scripts import INDIAN_WORD
from vaak.text.spelling import canonical

# The first of the dev sentences are never fitted to, so that constants can be chosen on them.
HELD_BACK = 400
SHARED_RUN = 6
TOKEN = regex.compile(
    rf"(?P<word>{INDIAN_WORD.pattern}|[A-Za-z]+)|(?P<number>\d[\d,.]*)|[.,;:!?।()]"
)


def plain(text: str) -> str:
    """Without joiners, which change only how a word looks."""
    return canonical(text).replace("\u200c", "").replace("\u200d", "")


def tokens(sentence: str) -> list[str]:
    found = TOKEN.finditer(plain(sentence).lower())
    return [each["word"] or (NUMBER if each["number"] else EDGE) for each in found]


def words(sentence: str) -> list[str]:
    return [each for each in tokens(sentence) if each not in (EDGE, NUMBER)]


def lines(path: Path) -> list[str]:
    return path.read_text("utf-8").rstrip("\n").split("\n")


def sentence_pairs(folder: Path, code: str, part: str) -> list[tuple[str, str]]:
    """Each in Latin letters, and in its own script."""
    stem = folder / code / "romanized" / f"{code}.romanized.rejoined.{part}"
    typed, native = (lines(Path(f"{stem}.{side}.txt")) for side in ("roman", "native"))
    return list(zip(typed, native, strict=True))


def lexicon(folder: Path, code: str) -> Iterator[tuple[str, str]]:
    for part in ("train", "dev"):
        for line in lines(folder / code / "lexicons" / f"{code}.translit.sampled.{part}.tsv"):
            native, typed, _ = line.split("\t")
            yield typed, plain(native)


def typed_words(folder: Path, code: str) -> Iterator[tuple[str, str]]:
    """From those dev sentences that have as many words on both sides."""
    for sentences in sentence_pairs(folder, code, "dev")[HELD_BACK:]:
        typed, native = map(words, sentences)
        if len(typed) == len(native):
            yield from zip(typed, native, strict=True)


def runs(sentence: str) -> set[tuple[str, ...]]:
    found = words(sentence)
    starts = range(max(1, len(found) - SHARED_RUN + 1))
    return {tuple(found[start : start + SHARED_RUN]) for start in starts}


def prose(folder: Path, code: str) -> list[str]:
    """The dev sentences, and those of Wikipedia that were never romanised.

    The test sentences were drawn from this same text. So a sentence is struck out if it shares a
    run of words with any that was romanised.
    """
    romanised = lines(folder / code / "romanized" / f"{code}.romanized.rejoined.tsv")
    struck = set().union(*(runs(line.partition("\t")[0]) for line in romanised))
    path = folder / code / "native_script_wikipedia" / f"{code}.wiki-filt.valid.text.shuf.txt.gz"
    wikipedia = dict.fromkeys(gzip.decompress(path.read_bytes()).decode().split("\n"))
    dev = [native for _, native in sentence_pairs(folder, code, "dev")[HELD_BACK:]]
    return dev + [each for each in wikipedia if struck.isdisjoint(runs(each))]
