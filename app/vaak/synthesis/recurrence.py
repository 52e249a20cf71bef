"""Tells a sentence that recurs among varying ones from a text that is only sent again."""

from __future__ import annotations

import hashlib
import sys
from dataclasses import dataclass
from typing import Protocol

from vaak.core import Span
from vaak.synthesis.fair_store import FairStore, KeyDigest
from vaak.synthesis.source import TextSource
from vaak.text.segment import Passage, Reuse

# Of each kind, for all keys together.
MOST_REMEMBERED = 20_000
_DIGEST_BYTES = 16
_MANY_TEXTS = object()


class Recurrence(Protocol):
    """Follows one text."""

    def reuse_of(self, passage: Passage) -> Reuse:
        """Is asked once for each passage, in order."""

    def end(self) -> None:
        """The text has no more passages."""


@dataclass(slots=True)
class _Opening:
    """What is known of the texts that began with certain words."""

    went_on_to: bytes | None = None
    has_varied: bool = False
    was_whole_text: bool = False


class History:
    """Digests of what each key has lately had spoken. It holds no text."""

    def __init__(self, most: int = MOST_REMEMBERED) -> None:
        self.openings: FairStore[_Opening] = FairStore(most)
        # For each sentence, a mark of the one request that had it, or `_MANY_TEXTS`.
        self.sentences: FairStore[object] = FairStore(most)


class LearntRecurrence:
    """A sentence recurs once two different texts of one key have had it."""

    def __init__(self, history: History, owner: KeyDigest, source: TextSource) -> None:
        self._history = history
        self._owner = owner
        self._source = source
        self._mark = object()
        self._so_far = hashlib.blake2b(digest_size=_DIGEST_BYTES)
        self._position = 0
        self._opening: _Opening | None = None
        self._is_sent_again = False
        if source.whole_text is not None:
            whole = self._opening_of(_digest(source.whole_text))
            self._is_sent_again, whole.was_whole_text = whole.was_whole_text, True

    def reuse_of(self, passage: Passage) -> Reuse:
        is_familiar = self._read_to(passage.text.span(0, len(passage.text)).end)
        is_again = is_familiar if self._source.whole_text is None else self._is_sent_again
        sentences, name = self._history.sentences, _digest(passage.text.text)
        mark = sentences.get(self._owner, name) or self._mark
        if mark is not self._mark and not is_again:
            mark = _MANY_TEXTS
        sentences.put(self._owner, name, mark)
        if mark is not _MANY_TEXTS:
            return Reuse.NEW
        return Reuse.RETAKE if is_again else Reuse.RECURRING

    def end(self) -> None:
        """Markup may follow the last passage, so the text is noted both without and with that."""
        if self._opening:
            self._opening.was_whole_text = True
        self._add_text_to(sys.maxsize)
        self._opening_of(self._so_far.digest()).was_whole_text = True

    def _read_to(self, position: int) -> bool:
        """Whether the text so far may be an earlier one that is being sent again.

        Live text cannot wait to find out. It is given the benefit of the doubt, unless texts that
        began so have gone on in different ways, and none has ended here.
        """
        self._add_text_to(position)
        name = self._so_far.digest()
        if before := self._opening:
            before.has_varied |= before.went_on_to not in (None, name)
            before.went_on_to = name
        is_known = self._history.openings.get(self._owner, name) is not None
        self._opening = opening = self._opening_of(name)
        return is_known and (opening.was_whole_text or not opening.has_varied)

    def _add_text_to(self, position: int) -> None:
        if position > self._position:
            self._so_far.update(_unspaced(self._source.written(Span(self._position, position))))
            self._position = position

    def _opening_of(self, name: bytes) -> _Opening:
        opening = self._history.openings.get(self._owner, name) or _Opening()
        self._history.openings.put(self._owner, name, opening)
        return opening


def _digest(text: str) -> bytes:
    return hashlib.blake2b(_unspaced(text), digest_size=_DIGEST_BYTES).digest()


def _unspaced(text: str) -> bytes:
    """Live text and whole text then have one digest, however they were cut."""
    return "".join(text.split()).encode(errors="surrogatepass")
