"""A request's text, whole or still being written, as the pieces that the planner reads."""

from __future__ import annotations

import asyncio
import io
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Sequence
from functools import partial
from typing import Protocol

import regex

from vaak.core import MAX_INPUT_CHARACTERS
from vaak.errors import BadInput
from vaak.synthesis.text_work import LONGEST_ON_LOOP
from vaak.tasks import stop_and_wait
from vaak.text.languages import sentence_marks
from vaak.text.ledger import LeaveOut
from vaak.text.mapped import MappedText, Span
from vaak.text.markup.cells import CellMask, has_mask, inside_markup
from vaak.text.markup.events import Event
from vaak.text.markup.mentions import Mentions
from vaak.text.markup.styles import Styles
from vaak.text.markup.tokens import NOT_WORDS
from vaak.text.scripts import INDIAN_LETTER

# A writer who stops this long after punctuation has ended the clause, though no space says so.
SETTLE_SECONDS = 0.2
# Text is read this much at a time, so that a long one costs nothing before its first segment.
_PIECE = 256
_SAMPLE = 2000

# "1." and "1," may yet become "1.5" and "1,250", and " ." may become " .5".
_STOP = rf"(?:[{sentence_marks()}|!?…]|(?<!\d),|(?<![\d\s])\.|\.(?=\D))"
_TAG = r"</?\w[^<>]*>|\[[^\]]*\]"
_EMOJI = r"\u200d\ufe0f\p{Emoji_Modifier}\p{Extended_Pictographic}"
_ENDS_AT_STOP = regex.compile(rf"""{_STOP}(?:["'”’»)\]*_`~{_EMOJI}]|{_TAG})*\Z""")
_NO_WORD_AFTER_STOP = regex.compile(rf"{_STOP}(?:{_TAG}|[^\p{{L}}\p{{N}}<\[])*+\Z")
_ANOTHER_VOICE = regex.compile(r"(?i)(?:\[|<(?:!--)?)\h{0,9}+voice\b")
_MAY_OPEN_BLOCK = regex.compile(r"[<\[◁]")
_TAIL = 60
_TELLS_THE_SCRIPT = regex.compile(rf"{INDIAN_LETTER}|.{{40}}", regex.DOTALL)
_HAS_CLAUSE = regex.compile(r"[.,!?…|]")


class Lull:
    """The writer has paused after punctuation."""


class Flush(Lull):
    """The writer wants all of the text so far spoken, as if a line had ended there."""


class TextSource(Protocol):
    @property
    def whole_text(self) -> str | None:
        """None if it is still being written."""

    async def sample(self, position: int = 0, patient: bool = False) -> str:
        """Enough of the text from here on to tell its script.

        If `patient`, a short opening such as "OK," is not enough, as the voice depends on it.
        """

    def pieces(
        self, styles: Styles, leave_out: LeaveOut
    ) -> AsyncGenerator[MappedText | Lull, None]: ...

    def written(self, span: Span) -> str:
        """Text that `pieces` has given already."""

    async def aclose(self) -> None: ...


def open_text(text: str | AsyncIterable[str | Flush]) -> TextSource:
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


class _Opening:
    """The start of a text, less any reasoning, which may be in another language than the rest."""

    def __init__(self) -> None:
        self._mentions = Mentions((), leave_out=lambda *_: None)
        self.text = ""

    @property
    def is_full(self) -> bool:
        return len(self.text) >= 4 * _SAMPLE

    async def add(self, piece: str) -> None:
        await self._read(partial(self._mentions.push, MappedText.as_written(piece)), len(piece))

    async def end(self) -> None:
        await self._read(self._mentions.flush, 0)

    async def _read(self, step: Callable[[], MappedText], length: int) -> None:
        is_long = self._mentions.backlog + length > LONGEST_ON_LOOP
        self.text += (await asyncio.to_thread(step) if is_long else step()).text


class WholeText:
    def __init__(self, text: str) -> None:
        self.whole_text = text

    async def sample(self, position: int = 0, patient: bool = False) -> str:
        text = self.whole_text[position : position + 4 * _SAMPLE]
        if not position and _MAY_OPEN_BLOCK.search(text):
            text = await self._without_reasoning()
        one_voice = _ANOTHER_VOICE.split(text, maxsplit=1)[0]
        return NOT_WORDS.sub("", one_voice)[:_SAMPLE]

    async def _without_reasoning(self) -> str:
        opening = _Opening()
        for start in range(0, len(self.whole_text), _SAMPLE):
            await opening.add(self.whole_text[start : start + _SAMPLE])
            if opening.is_full:
                break
        await opening.end()
        return opening.text[: 4 * _SAMPLE]

    async def pieces(
        self, styles: Styles, leave_out: LeaveOut
    ) -> AsyncGenerator[MappedText | Lull, None]:
        text = self.whole_text
        for part in styles.with_tags_first(text, leave_out):
            if isinstance(part, MappedText):
                yield part
                continue
            for start in range(part.start, part.end, _PIECE):
                yield MappedText.as_written(text[start : min(part.end, start + _PIECE)], start)

    def written(self, span: Span) -> str:
        return self.whole_text[span.start : span.end]

    async def aclose(self) -> None:
        pass


class FilledText(WholeText):
    """A template with a row's `cells` in it. In its pieces they are masked, as cells.py tells."""

    def __init__(self, text: str, cells: Sequence[Span]) -> None:
        super().__init__(text)
        self.cells = cells

    async def sample(self, position: int = 0, patient: bool = False) -> str:
        """A name in another script must not change the voice, so the template's words decide.

        The cells count only where they hold most of the letters, as in "Note: {message}".
        """
        characters = list(self.whole_text)
        for start, end in self.cells:
            characters[start:end] = " " * (end - start)
        own_letters = sum(map(str.isalpha, regex.sub(_TAG, "", "".join(characters))))
        cells = "".join(self.whole_text[start:end] for start, end in self.cells)
        has_most = own_letters > sum(map(str.isalpha, cells))
        telling = "".join(characters) if has_most else self.whole_text
        return await WholeText(telling).sample(position)

    def pieces(
        self, styles: Styles, leave_out: LeaveOut
    ) -> AsyncGenerator[MappedText | Lull, None]:
        masked = CellMask(self.whole_text, self.cells).masked()
        return WholeText(masked).pieces(styles, leave_out)

    async def with_cells(
        self, scanned: AsyncGenerator[Event | Lull, None]
    ) -> AsyncGenerator[Event | Lull, None]:
        """Puts them back into what the scanner made of its pieces. None may have been lost."""
        try:
            events = [event async for event in scanned if not isinstance(event, Lull)]
        except BadInput as error:
            if has_mask(str(error)):
                raise inside_markup() from None
            raise
        mask = CellMask(self.whole_text, self.cells)
        restored = [mask.restored(event) for event in events]
        mask.check_all_restored()
        for event in restored:
            yield event


class LiveText:
    whole_text = None

    def __init__(self, pieces: AsyncIterable[str | Flush]) -> None:
        self._incoming = aiter(pieces)
        self._first_words = ""
        self._opening = _Opening()
        self._is_sampled = False
        self._given = io.StringIO(newline="")
        self._arrival: asyncio.Future[str | Flush | None] | None = None

    async def sample(self, position: int = 0, patient: bool = False) -> str:
        """Always the first words: the rest may not exist yet."""
        while not self._is_sampled:
            words = self._sampled_words()
            has_clause = _HAS_CLAUSE.search(words) is not None
            is_enough = _TELLS_THE_SCRIPT.search(words) or (has_clause and not patient)
            if is_enough or self._opening.is_full:
                break
            arrival = self._next_piece()
            await asyncio.wait([arrival], timeout=SETTLE_SECONDS if has_clause else None)
            piece = arrival.result() if arrival.done() else None
            if piece is None or (isinstance(piece, Flush) and words.strip()):
                await self._opening.end()
                break
            if isinstance(piece, str):
                self._first_words += piece
                await self._opening.add(piece)
            self._arrival = None
        self._is_sampled = True
        return self._sampled_words()

    async def pieces(
        self, styles: Styles, leave_out: LeaveOut
    ) -> AsyncGenerator[MappedText | Lull, None]:
        await self.sample()
        piece: str | Flush | None = self._first_words
        position, tail = 0, ""
        while piece is not None:
            if isinstance(piece, Flush):
                yield piece
                piece = tail = ""
            self._given.seek(position)
            self._given.write(piece)
            for start in range(0, len(piece), _PIECE):
                yield MappedText.as_written(piece[start : start + _PIECE], position + start)
            position += len(piece)
            tail = (tail + piece)[-_TAIL:]

            waited_already = self._arrival is not None
            arrival = self._next_piece()
            if _NO_WORD_AFTER_STOP.search(tail):
                await asyncio.wait([arrival], timeout=0 if waited_already else SETTLE_SECONDS)
                if not arrival.done():
                    if _ENDS_AT_STOP.search(tail):
                        yield MappedText.standing_for(" ", Span(position, position))
                    yield Lull()
            piece = await asyncio.shield(arrival)
            self._arrival = None

    async def aclose(self) -> None:
        if self._arrival:
            await stop_and_wait(self._arrival)

    def written(self, span: Span) -> str:
        self._given.seek(span.start)
        return self._given.read(max(0, span.end - span.start))

    def _next_piece(self) -> asyncio.Future[str | Flush | None]:
        """A task, because a wait for it may time out without ending the caller's iterator."""
        self._arrival = self._arrival or asyncio.ensure_future(anext(self._incoming, None))
        return self._arrival

    def _sampled_words(self) -> str:
        return NOT_WORDS.sub("", self._opening.text[: 4 * _SAMPLE])
