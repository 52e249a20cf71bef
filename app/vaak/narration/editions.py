"""Follows a sentence from one edition of a script to another, even if the script repeats it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, product

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

# Below this likeness, in percent, a neighbour is another sentence and not an edited one.
_LEAST_LIKENESS = 70
# What each piece of evidence counts for. A neighbour in the same paragraph counts double.
_NEIGHBOUR_WEIGHTS = {1: 1.0, 2: 0.2}
_IN_STEP_WEIGHT = 0.5


class Edition:
    """A script's sentences as they were written, without markup, in their paragraphs."""

    def __init__(self, paragraphs: Sequence[Sequence[str]]) -> None:
        self.paragraphs = paragraphs
        self.sentences = [sentence for paragraph in paragraphs for sentence in paragraph]
        self._paragraph_of = [n for n, paragraph in enumerate(paragraphs) for _ in paragraph]
        self._text = " ".join(self.sentences)
        starts = accumulate((len(each) + 1 for each in self.sentences), initial=0)
        self._index_at = {start: index for index, start in enumerate(starts)}

    def text_of(self, sentences: range) -> str:
        return " ".join(self.sentences[sentences.start : sentences.stop])

    def occurrences(self, text: str) -> list[range]:
        """Each is whole sentences, however many: a reading rule may move their boundaries."""
        found, start = [], -1
        while (start := self._text.find(text, start + 1)) >= 0:
            end = start + len(text) + 1
            if start in self._index_at and end in self._index_at:
                found.append(range(self._index_at[start], self._index_at[end]))
        return found

    def neighbours(self, sentences: range) -> Iterator[tuple[str, float]]:
        """Each with its weight. Beyond the script's ends they are empty."""
        for distance, weight in _NEIGHBOUR_WEIGHTS.items():
            for index in (sentences[0] - distance, sentences[-1] + distance):
                if not 0 <= index < len(self.sentences):
                    yield "", 0
                elif self._paragraph_of[index] == self._paragraph_of[sentences[0]]:
                    yield self.sentences[index], 2 * weight
                else:
                    yield self.sentences[index], weight


class Revision:
    """What became of an old edition's sentences in a new one."""

    def __init__(self, old: Edition, new: Edition) -> None:
        self._old, self._new = old, new
        self._pairs: dict[str, dict[range, range]] = {}

    def follow(self, sentences: range) -> range | None:
        """None if they were deleted or reworded."""
        text = self._old.text_of(sentences)
        if text not in self._pairs:
            self._pairs[text] = self._paired(text)
        return self._pairs[text].get(sentences)

    def _paired(self, text: str) -> dict[range, range]:
        """Every copy is paired, so that a deleted one cannot claim the place of another."""
        olds, news = self._old.occurrences(text), self._new.occurrences(text)
        if len(olds) == len(news) == 1:
            return {olds[0]: news[0]}
        pairs = self._undisturbed(olds, news)
        free = set(news) - set(pairs.values())
        rest = product((old for old in olds if old not in pairs), filter(free.__contains__, news))
        weighed = [(self._evidence(old, new), old, new) for old, new in rest]
        for evidence, old, new in sorted(weighed, key=lambda each: -each[0]):
            if evidence >= _IN_STEP_WEIGHT and old not in pairs and new in free:
                pairs[old] = new
                free.remove(new)
        return pairs

    def _undisturbed(self, olds: list[range], news: list[range]) -> dict[range, range]:
        """Most copies of a refrain are, and then need not be weighed against every other."""
        new_at = {new.start: new for new in news}
        pairs = {}
        for old in olds:
            new = new_at.get(self._in_step.get(old.start, -1))
            if new and [*self._old.neighbours(old)] == [*self._new.neighbours(new)]:
                pairs[old] = new
        return pairs

    def _evidence(self, old: range, new: range) -> float:
        total = _IN_STEP_WEIGHT if self._in_step.get(old.start) == new.start else 0.0
        around = zip(self._old.neighbours(old), self._new.neighbours(new), strict=True)
        for (before, old_weight), (now, new_weight) in around:
            likeness = fuzz.ratio(before, now, score_cutoff=_LEAST_LIKENESS) / 100
            total += likeness * min(old_weight, new_weight)
        return total

    @cached_property
    def _in_step(self) -> dict[int, int]:
        """The sentences that the fewest edits leave as they are, after the same landmark."""
        old, new = self._old.sentences, self._new.sentences
        landmarks = _said_once(old) & _said_once(new)
        old_marks, new_marks = (
            list(accumulate(each, lambda last, now: now if now in landmarks else last, initial=""))
            for each in (old, new)
        )
        blocks = Levenshtein.opcodes(old, new).as_matching_blocks()
        pairs = ((block.a + n, block.b + n) for block in blocks for n in range(block.size))
        return {a: b for a, b in pairs if old_marks[a] == new_marks[b]}


def _said_once(sentences: list[str]) -> set[str]:
    return {sentence for sentence, count in Counter(sentences).items() if count == 1}
