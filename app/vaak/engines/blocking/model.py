"""What a model must do for `BlockingEngine` to run it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence

from vaak.core import Samples, Utterance, Voice

# Time and memory grow faster than a run's length, and one character can be many phonemes.
MOST_PHONEMES = 300


class StopSignal:
    """Set from another thread when nobody wants the utterance any more."""

    def __init__(self) -> None:
        self.is_set = False
        self._callbacks: list[Callable[[], object]] = []

    def when_set(self, callback: Callable[[], object]) -> None:
        """It may be called twice."""
        self._callbacks.append(callback)
        if self.is_set:
            callback()

    def set(self) -> None:
        self.is_set = True
        for callback in self._callbacks:
            callback()


class BlockingModel(ABC):
    """A subclass must write `pieces`. Several threads may call it at once."""

    # Of the machine, for streams that must stay on time. Longer pieces need more slack.
    usable_share = 0.6

    @abstractmethod
    def pieces(self, utterance: Utterance, stop: StopSignal) -> Iterator[Samples]:
        """Each should take a short time to make, so that other listeners get their turns."""

    def load(self, speaker: str) -> object:
        """Downloads and opens what a preset needs. It is called before every request."""
        return None

    def streams_sentences(self, voice: Voice) -> bool:
        """As `Engine.streams_sentences`. It must not block."""
        return False

    def close(self) -> None:  # noqa: B027 - some hold nothing.
        """Ends its processes, and lets its weights go."""


def in_runs(sentences: Iterable[Sequence[str]], most: int) -> Iterator[list[str]]:
    """Sentences of phonemes, with any that is too long cut at a clause, or else at a word."""
    for sentence in map(list, sentences):
        while len(sentence) > most:
            spaces = [index for index in range(most // 3, most) if sentence[index] == " "]
            clauses = [index for index in spaces if sentence[index - 1] in ",;:"]
            cut = (clauses or spaces or [most - 1])[-1] + 1
            yield sentence[:cut]
            sentence = sentence[cut:]
        if sentence:
            yield sentence
