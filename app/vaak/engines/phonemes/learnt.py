"""The sounds of a word whose spelling does not give them, by a model in assets/sounds/."""

from __future__ import annotations

from functools import cache, lru_cache

from vaak.files import asset, read_text
from vaak.text.aksharas import INHERENT, Akshara, aksharas
from vaak.text.joint_ngram import JointNgram
from vaak.text.letter_network import LetterNetwork
from vaak.text.scripts import to_devanagari
from vaak.text.voting import Ballot, votes

_CANDIDATES, _NGRAM_WEIGHT = 8, 0.6
SAID, UNSAID = "+", "-"


def symbols_of(word: str) -> list[str]:
    """A consonant and its inherent vowel are one symbol, so that an n-gram reaches further."""
    symbols = []
    for each in aksharas(to_devanagari(word)):
        if each.vowel == INHERENT:
            symbols += [each.consonant + each.vowel, each.mark]
        else:
            symbols += [each.consonant, each.vowel, each.mark]
    return list(filter(None, symbols))


@cache
def _ngram(name: str) -> JointNgram:
    return JointNgram(asset("sounds", f"{name}.xz"))


@cache
def _network(name: str) -> LetterNetwork | None:
    path = asset("sounds", f"{name}.npz")
    return LetterNetwork(path) if path.exists() else None


@cache
def _corrections(name: str) -> dict[str, str]:
    """The words of its lexicon that a model misreads."""
    path = asset("sounds", f"{name}.tsv")
    lines = read_text(path).splitlines() if path.exists() else []
    return dict(line.split("\t") for line in lines)


@lru_cache(8192)
def learnt_sounds(word: str, model: str) -> str | None:
    """None if the word has a letter that the model has never seen."""
    return _corrections(model).get(word) or predicted(word, model)


def predicted(word: str, model: str) -> str | None:
    symbols = symbols_of(word)
    ballots = [Ballot(_NGRAM_WEIGHT, _ngram(model).best(symbols, _CANDIDATES))]
    if network := _network(model):
        ballots.append(Ballot(1, network.best(symbols, _CANDIDATES)))
    scores = votes(ballots, "".join)
    return max(scores, key=scores.__getitem__, default=None)


def with_learnt_vowels(word: str, by_rule: list[Akshara], model: str) -> list[Akshara]:
    """The model says which inherent vowels are said within a word. The rule keeps its last."""
    written = aksharas(to_devanagari(word))
    candidates = _ngram(model).best(shapes_of(written))
    if not candidates:
        return by_rule
    for akshara, verdict in zip(written[:-1], candidates[0].symbols, strict=False):
        if akshara.can_lose_vowel and verdict == UNSAID:
            akshara.vowel = ""
    if len(written) > 2 and not written[1].vowel:  # A model may begin ਜਰਮਨ with three consonants.
        written[0] = by_rule[0]
    return [*written[:-1], *by_rule[-1:]]


def shapes_of(word: list[Akshara]) -> list[str]:
    """Each consonant, and whether it has no vowel, one that may go unsaid, or any other."""
    return [
        each.consonant + (INHERENT if each.can_lose_vowel else "V" * bool(each.vowel))
        for each in word
    ]
