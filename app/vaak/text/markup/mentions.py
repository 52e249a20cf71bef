"""Tells the tags that a text uses from those that it only mentions, or never closes.

That can take more of the text than the scanner looks at, so this stage comes before it. It skips
each closed block of reasoning or tool calls, and escapes each tag that is only a word.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import regex

from vaak.core import Stage
from vaak.text.ledger import LeaveOut, Reason
from vaak.text.mapped import EMPTY, MappedText
from vaak.text.markup import blocks

LONGEST_BLOCK = 200_000
# How far a tag that stands in a sentence, as a word would, may be from its closing tag.
_LONGEST_INLINE = 500
# Each block that is never closed costs a search of all the text after it.
_MOST_UNCLOSED = 20
_LONGEST_ENDING = 300
_CONTEXT = 3
_MAY_BEGIN_TAG = regex.compile(r"(?<![\\`])[<\[◁](?![^\w/|｜])")
_NOT_QUOTED = r"(?<!\\|[\s(]`)"
_BARE_TAG = regex.compile(r"<(?P<closing>/)?(?P<name>[A-Za-z][\w:-]{0,30}+)(?P<empty>\ ?/)?>")
_IN_A_SENTENCE = regex.compile(r"(?<=[\p{L}\p{M}\d,:] \(?)")
_IN_QUOTES = regex.compile(r"""(?<=["'“‘])""")
# As much as it takes to tell what follows a tag.
_NEXT_WORD = regex.compile(r"\ ?\w{0,10}+.", regex.DOTALL)
_CALLED_A_TAG = regex.compile(r"""(?i) (?:tags?|elements?|tokens?|blocks?|टैग)\b|["'”’]""")
_SENTENCE_GOES_ON = regex.compile(r" [\p{Ll}\p{Lo}(]|[.,;:!?)।]")
_ONLY_A_JOINING_WORD = regex.compile(r"\s*+(?:and|or|with|और|[.…,/]{1,3})\s*+")


@dataclass
class _OpenTag:
    """It is `doubtful` if its sentence goes on as if it were a word."""

    start: int
    end: int
    endings: regex.Pattern[str]
    block: Reason | None
    is_doubtful: bool
    is_in_a_sentence: bool
    searched_to: int
    longest: int


class _Undecided(Exception):
    """It depends on text that is still to come."""


class Mentions(Stage[MappedText, MappedText]):
    """Tags that are named in `never_closed`, such as <br>, are whole by themselves."""

    def __init__(self, never_closed: Collection[str], leave_out: LeaveOut) -> None:
        self._never_closed = never_closed
        self._leave_out = leave_out
        # Joined only when some can leave, since a long block arrives in thousands of pieces.
        self._pieces = [EMPTY]
        self._text = ""
        self._given = self._position = self._unclosed = 0
        self._open: _OpenTag | None = None
        self._edits: list[tuple[int, int, Reason | None]] = []
        self._mentioned_closing: str | None = None
        self._has_ended = False

    @property
    def backlog(self) -> int:
        return len(self._text) - self._given

    def push(self, piece: MappedText) -> MappedText:
        self._pieces.append(piece)
        self._text += piece.text
        return self._read()

    def flush(self) -> MappedText:
        self._has_ended = True
        rest = self._read()
        self._has_ended = False
        return rest

    def settle(self) -> MappedText:
        """The writer wants the text so far spoken. Reasoning that is under way still waits."""
        tag = self._open
        if tag and not tag.is_doubtful and not tag.endings.search(self._text, tag.searched_to):
            return EMPTY
        return self.flush()

    def _read(self) -> MappedText:
        try:
            while self._open or self._find_tag():
                if self._open:
                    self._find_ending(self._open)
        except _Undecided:
            pass
        return self._take(self._open.start if self._open else self._position)

    def _find_tag(self) -> bool:
        """Moves past the next sign that may begin one. False if there is none."""
        sign = _MAY_BEGIN_TAG.search(self._text, self._position)
        if sign is None:
            self._position = len(self._text)
            return False
        self._position = start = sign.start()
        if opening := self._match(blocks.openings(), start):
            self._meet(opening, *blocks.ending_of(opening))
        elif tag := self._match(_BARE_TAG, start):
            is_whole = tag["closing"] or tag["empty"] or tag["name"].lower() in self._never_closed
            self._meet(tag, None, None if is_whole else f"</{regex.escape(tag['name'])}>")
        else:
            self._position += 1
        return True

    def _meet(self, tag: regex.Match[str], block: Reason | None, closing: str | None) -> None:
        start, end = tag.span()
        is_in_a_sentence = bool(_IN_A_SENTENCE.match(self._text, start))
        may_be_word = is_in_a_sentence or _IN_QUOTES.match(self._text, start)
        following = self._following(end) if may_be_word or block else ""
        is_doubtful = bool(_SENTENCE_GOES_ON.match(following)) if following else is_in_a_sentence
        self._position = end
        if tag[0] == self._mentioned_closing:
            self._as_word(start, end)
            self._mentioned_closing = None
        elif may_be_word and _CALLED_A_TAG.match(following):
            self._as_word(start, end)
        elif closing and (block or (is_doubtful and is_in_a_sentence)):
            again, is_inline = regex.escape(tag[0]), is_doubtful and is_in_a_sentence
            stops = rf"{again}|\n\n" if is_inline else rf"\n{again}"
            endings = regex.compile(rf"(?i){_NOT_QUOTED}(?P<closing>{closing})|{stops}")
            is_near = is_inline or self._unclosed >= _MOST_UNCLOSED
            longest = _LONGEST_INLINE if is_near else LONGEST_BLOCK
            self._open = _OpenTag(
                start, end, endings, block, is_doubtful, is_in_a_sentence, end, longest
            )

    def _find_ending(self, tag: _OpenTag) -> None:
        """There is none if the tag opens again, or if its sentence's paragraph ends."""
        reach = tag.end + tag.longest
        ending = tag.endings.search(self._text, tag.searched_to, reach)
        is_sure = ending is not None and ending.end() < len(self._text)
        if not is_sure and len(self._text) < reach and not self._has_ended:
            tag.searched_to = max(tag.end, len(self._text) - _LONGEST_ENDING)
            raise _Undecided
        self._unclosed += ending is None and tag.longest == LONGEST_BLOCK
        closing = ending if ending and ending["closing"] else None
        if closing is None or self._is_only_mentioned(tag, closing):
            self._as_word(tag.start, tag.end)
            self._mentioned_closing = closing[0] if closing else None
        elif tag.block:
            self._edits.append((tag.start, closing.end(), tag.block))
            self._position = closing.end()
        self._open = None

    def _is_only_mentioned(self, tag: _OpenTag, closing: regex.Match[str]) -> bool:
        if not (tag.is_doubtful or tag.is_in_a_sentence):
            return False
        following = self._following(closing.end())
        if _ONLY_A_JOINING_WORD.fullmatch(self._text, tag.end, closing.start()):
            return True
        if tag.block is None:
            return False  # Its words are spoken either way.
        stands_as_word = _IN_A_SENTENCE.match(self._text, closing.start()) and tag.is_doubtful
        return bool(stands_as_word and _SENTENCE_GOES_ON.match(following))

    def _match(self, pattern: regex.Pattern[str], position: int) -> regex.Match[str] | None:
        found = pattern.match(self._text, position, partial=not self._has_ended)
        if found and found.partial:
            raise _Undecided
        return found

    def _following(self, position: int) -> str:
        found = self._match(_NEXT_WORD, position)
        return found[0] if found else self._text[position:]

    def _as_word(self, start: int, end: int) -> None:
        if _BARE_TAG.fullmatch(self._text, start, end):
            self._edits.append((start, start, None))

    def _take(self, limit: int) -> MappedText:
        if limit == self._given:
            return EMPTY
        text, parts, position = MappedText.join(self._pieces), [], self._given
        for start, end, reason in self._edits:
            if reason:
                self._leave_out(text.span(start, end), reason)
            nowhere = text[start : start + 1].span(0, 0)
            parts += [
                text[position:start],
                MappedText.standing_for(" " if reason else "\\", nowhere),
            ]
            position = end
        parts.append(text[position:limit])
        self._edits = []
        self._forget(text, max(0, limit - _CONTEXT))
        self._given = min(limit, _CONTEXT)
        return MappedText.join(parts)

    def _forget(self, text: MappedText, length: int) -> None:
        self._pieces, self._text = [text[length:]], self._text[length:]
        self._position -= length
        if tag := self._open:
            tag.start, tag.end = tag.start - length, tag.end - length
            tag.searched_to -= length
