"""The Devanagari of a name that is not listed. Latin letters do not tell a from ā, or t from ṭ.

Three models propose spellings, and one gains if it is a word that people have written.
`training/names.py` fits them all.
"""

from __future__ import annotations

import lzma
from functools import cache

import regex

from vaak.files import asset, read_bytes
from vaak.text.aksharas import from_letters, spelt
from vaak.text.joint_ngram import JointNgram
from vaak.text.letter_network import LetterNetwork
from vaak.text.name_lists import corpus
from vaak.text.romanised import by_sound
from vaak.text.voting import Ballot, votes

# The weights were fitted on names that the models had not seen.
_NETWORK, _OF_NAMES, _OF_WORDS = 0.43, 0.24, 0.17
_COMMON, _WRITTEN, _STEM_WRITTEN = 1.3, 0.4, 1.0
_CANDIDATES = 8
_NASAL_BEFORE_STOP = regex.compile("[ङञण]्(?=[क-घच-झट-ढ])|न्(?=[क-घच-झट-ढत-ध])|म्(?=[प-भ])")
_VARIANTS = str.maketrans("ीूईऊणषँ", "िुइउनशं", "़")


def with_anusvara(word: str) -> str:
    return _NASAL_BEFORE_STOP.sub("ं", word)


def loosely(word: str) -> str:
    """Without the differences on which writers of one name disagree."""
    return with_anusvara(word).translate(_VARIANTS)


def spelling(typed: str) -> str:
    """`typed` is in small letters."""
    network, of_names, of_words = _models()
    ballots = [
        Ballot(_NETWORK, network.best(typed, _CANDIDATES)),
        Ballot(_OF_NAMES, of_names.best(typed[::-1], _CANDIDATES), is_backwards=True),
        Ballot(_OF_WORDS, of_words.best(typed[::-1], _CANDIDATES), is_backwards=True),
    ]
    scores = votes(ballots, lambda letters: spelt(from_letters(letters)))
    # A spelling in the corpus that no model would propose is taken for a slip.
    attested = [each for each in corpus().get(typed, ()) if each in scores]
    best = max(attested or scores, key=lambda each: scores[each] + _bonus(each), default="")
    return _with_nuktas(best, typed) or by_sound(typed)


def _with_nuktas(word: str, typed: str) -> str:
    """Writers put the dot of ज़ and फ़ as they please, but Latin letters show those sounds."""
    for letter, dotted, plain in (("ज", "z", "j"), ("फ", "f", "ph")):
        if (dotted in typed) != (plain in typed):
            word = regex.sub(f"{letter}़?", letter + "़" * (dotted in typed), word)
    return word


def _bonus(word: str) -> float:
    (common, written), loose = _words(), loosely(word)
    has_stem = loose in written or loose.rstrip("ािे") in written
    return _COMMON * (loose in common) + _WRITTEN * (loose in written) + _STEM_WRITTEN * has_stem


@cache
def _models() -> tuple[LetterNetwork, JointNgram, JointNgram]:
    folder = asset("names")
    network = LetterNetwork(folder / "network.npz")
    return network, JointNgram(folder / "names.xz"), JointNgram(folder / "words.xz")


@cache
def _words() -> tuple[frozenset[str], frozenset[str]]:
    """The common ones, which come before a blank line, and all of them."""
    text = lzma.decompress(read_bytes(asset("names", "written.txt.xz"))).decode()
    common = frozenset(text.partition("\n\n")[0].split())
    return common, common.union(text.split())
