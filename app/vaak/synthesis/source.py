"""A request's text, whole or still being written, as the pieces that the planner reads."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable
from typing import Protocol

import regex

from vaak.core import MAX_INPUT_CHARACTERS
from vaak.errors import BadInput
from vaak.text.mapped import MappedText, Span
from vaak.text.markup_tokens import NOT_WORDS
from vaak.text.styles import Styles

# A writer who stops this long after punctuation has ended the clause, though no space says so.
SETTLE_SECONDS = 0.2
# Text is read this much at a time, so that a long one costs nothing before its first segment.
_PIECE = 256
_PIECES_A_TURN = 8
_SAMPLE = 2000

# "1." and "1," may yet become "1.5" and "1,250".
_STOP = r"(?:[।॥|!?…]|(?<!\d)[.,]|\.(?=\D))"
_TAG = r"</?\w[^<>]*>|\[[^\]]*\]"
_EMOJI = r"\u200d\ufe0f\p{Emoji_Modifier}\p{Extended_Pictographic}"
_ENDS_AT_STOP = regex.compile(rf"""{_STOP}(?:["'”’»)\]*_`~{_EMOJI}]|{_TAG})*\Z""")
_NO_WORD_AFTER_STOP = regex.compile(rf"{_STOP}(?:{_TAG}|[^\p{{L}}\p{{N}}<\[])*+\Z")
_ANOTHER_VOICE = regex.compile(r"(?i)(?:\[|<(?:!--)?)\h{0,9}+voice\b")
_TAIL = 60
_TELLS_THE_SCRIPT = regex.compile(r"[\u0900-\u0d7f]|[.,!?…|]|.{40}", regex.DOTALL)


class Lull:
    """The writer has paused after punctuation."""


class TextSource(Protocol):
    @property
    def whole_text(self) -> str | None:
        """None if it is still being written."""

    async def sample(self, position: int = 0) -> str:
        """Enough of the text from here on to tell its script."""

    def pieces(self, styles: Styles) -> AsyncGenerator[MappedText | Lull, None]: ...


def open_text(text: str | AsyncIterable[str]) -> TextSource:
    if isinstance(text, AsyncIterable):
        return LiveText(text)
    check_text(text)
    return WholeText(text)


def check_text(text: object) -> None:
    if not isinstance(text, str) or not text.strip():
        raise BadInput("input: it is blank. Give some text to speak.", param="input")
    if len(text) > MAX_INPUT_CHARACTERS:
        raise BadInput(
            f"input: it has {len(text):,} characters, and the limit is {MAX_INPUT_CHARACTERS:,}.",
            param="input",
            code="input_too_long",
        )


class WholeText:
    def __init__(self, text: str) -> None:
        self.whole_text = text

    async def sample(self, position: int = 0) -> str:
        text = self.whole_text[position : position + 4 * _SAMPLE]
        one_voice = _ANOTHER_VOICE.split(text, maxsplit=1)[0]
        return NOT_WORDS.sub("", one_voice)[:_SAMPLE]

    async def pieces(self, styles: Styles) -> AsyncGenerator[MappedText | Lull, None]:
        text, count = self.whole_text, 0
        for part in styles.with_tags_first(text):
            if isinstance(part, MappedText):
                yield part
                continue
            for start in range(part.start, part.end, _PIECE):
                yield MappedText.as_written(text[start : min(part.end, start + _PIECE)], start)
                count += 1
                if count % _PIECES_A_TURN == 0:
                    await asyncio.sleep(0)  # Other requests share the event loop.


class LiveText:
    whole_text = None

    def __init__(self, pieces: AsyncIterable[str]) -> None:
        self._incoming = aiter(pieces)
        self._first_words: str | None = None

    async def sample(self, position: int = 0) -> str:
        """Always the first words, and never more than a clause: the rest may not exist yet."""
        if self._first_words is None:
            self._first_words = ""
            async for piece in self._incoming:
                self._first_words += piece
                words = NOT_WORDS.sub("", self._first_words[: 4 * _SAMPLE])
                if _TELLS_THE_SCRIPT.search(words) or len(self._first_words) > 4 * _SAMPLE:
                    break
        return NOT_WORDS.sub("", self._first_words[: 4 * _SAMPLE])

    async def pieces(self, styles: Styles) -> AsyncGenerator[MappedText | Lull, None]:
        await self.sample()
        piece = self._first_words
        position, tail = 0, ""
        arrival: asyncio.Future[str | None] | None = None
        try:
            while piece is not None:
                for start in range(0, len(piece), _PIECE):
                    yield MappedText.as_written(piece[start : start + _PIECE], position + start)
                position += len(piece)
                tail = (tail + piece)[-_TAIL:]

                arrival = asyncio.ensure_future(anext(self._incoming, None))
                if _NO_WORD_AFTER_STOP.search(tail):
                    await asyncio.wait([arrival], timeout=SETTLE_SECONDS)
                    if not arrival.done():
                        if _ENDS_AT_STOP.search(tail):
                            yield MappedText.standing_for(" ", Span(position, position))
                        yield Lull()
                piece = await asyncio.shield(arrival)
        finally:
            if arrival:
                arrival.cancel()
                await asyncio.gather(arrival, return_exceptions=True)
