"""Turns of speech, apart from any protocol: text goes in, and audio, times and an end come out.

A dialect subclasses `Turn` to send those. Order, limits, cancelling and the log are here.
So is the rule that an utterance which has lost any of its text never ends normally.
"""

from __future__ import annotations

import asyncio
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from vaak.core import MAX_INPUT_CHARACTERS
from vaak.errors import BadInput, VaakError
from vaak.server.errors import as_public_error
from vaak.server.request_log import RequestLog
from vaak.server.requests import AudioRequest
from vaak.server.service import Service
from vaak.synthesis.source import Flush
from vaak.synthesis.stream import AsyncSpeechStream
from vaak.tasks import stop_and_wait

MAX_OPEN = 64
MOST_LOST = 1000
_SLICE = 256


@dataclass
class _Loss:
    """Of an unfinished utterance that has failed."""

    had_begun: bool
    has_dropped_text: bool = False


class Piece(NamedTuple):
    """A client's message, as a piece of the utterance that is being written in its context."""

    context: str | None
    text: object = None  # As it was sent, unchecked.
    ends_utterance: bool = False


def text_lost() -> BadInput:
    message = "This utterance lost text to an earlier error, so the rest of it was dropped."
    return BadInput(message, code="text_lost")


def settings_refused(message_type: str) -> BadInput:
    """The earlier settings must not stand in for them, as they may have another voice."""
    message = f"The last {message_type} was refused. Send a valid one before any more text."
    return BadInput(message, code="settings_refused")


class Turn(ABC):
    """One reply. Its text is either `whole_text`, or is added as it is written."""

    def __init__(
        self, request: AudioRequest, context: str | None = None, whole_text: str | None = None
    ) -> None:
        self.request = request
        self.context = context
        self.whole_text = whole_text
        self.stream: AsyncSpeechStream | None = None
        # The turn in which the same utterance goes on, if a protocol says one in several.
        self.following: Turn | None = None
        self.is_ended = self._has_text = whole_text is not None
        self.is_over = self.is_starved = self.is_resuming = False
        self.unread_characters = 0
        self._unread: deque[str | Flush] = deque()
        self._read: list[str] = []
        self._changed = asyncio.Event()

    @abstractmethod
    async def send_speech(self, stream: AsyncSpeechStream) -> None: ...

    @abstractmethod
    async def send_done(self, stream: AsyncSpeechStream) -> None: ...

    @abstractmethod
    async def send_error(self, error: VaakError) -> None: ...

    def add(self, text: str) -> None:
        """The rest of a turn that has failed is dropped."""
        if not self.is_over:
            self._unread.extend(text[at : at + _SLICE] for at in range(0, len(text), _SLICE))
            self.unread_characters += len(text)
            self._has_text |= bool(text.strip())
            self._changed.set()

    def flush(self) -> None:
        """Has all that was added spoken now, though its sentence may not have ended."""
        if not (self.is_over or (self._unread and isinstance(self._unread[-1], Flush))):
            self._unread.append(Flush())
            self._changed.set()

    def end(self) -> None:
        self.is_ended = True
        self._changed.set()

    def go_on_in(self, following: Turn) -> None:
        """Ends this turn, but not its utterance."""
        self.following = following
        following.is_resuming = self._has_text or self.is_resuming
        self.end()

    def give_up(self) -> None:
        self.is_over = True
        self._changed.set()

    async def wait_to_begin(self) -> None:
        """A context that has only been opened is no request yet, and holds nothing."""
        while not (self._has_text or self.is_resuming or self.is_ended or self.is_over):
            self._changed.clear()
            await self._changed.wait()

    def with_following(self) -> Iterator[Turn]:
        turn: Turn | None = self
        while turn:
            yield turn
            turn = turn.following

    @property
    def text(self) -> str:
        """As far as it has been read. The spans of words are places in it."""
        return "".join(self._read) if self.whole_text is None else self.whole_text

    def text_heard(self, seconds: float) -> str:
        words = self.stream.words_heard(seconds) if self.stream else []
        return self.text[: words[-1].span[1]] if words else ""

    async def pieces(self) -> AsyncIterator[str | Flush]:
        while self._unread or not self.is_ended:
            if not self._unread:
                self._changed.clear()
                self.is_starved = True
                await self._changed.wait()
                self.is_starved = False
                continue
            piece = self._unread.popleft()
            if isinstance(piece, str):
                self.unread_characters -= len(piece)
                self._read.append(piece)
            yield piece


class Turns:
    """One connection's. A context's turns are spoken in order, and contexts run side by side."""

    def __init__(
        self, service: Service, route: str, socket_log: RequestLog, most_running: int
    ) -> None:
        self._service = service
        self._route = route
        self._socket_log = socket_log
        self._running = asyncio.Semaphore(most_running)
        self._jobs: dict[Turn, asyncio.Task[None]] = {}
        self._latest: dict[str | None, Turn] = {}
        self._lost: dict[str | None, _Loss] = {}

    @property
    def is_speaking(self) -> bool:
        return any(turn.stream and not turn.is_starved for turn in self._jobs)

    def being_written(self, context: str | None) -> Turn | None:
        turn = self._latest.get(context)
        return turn if turn and not turn.is_ended else None

    @property
    def contexts_being_written(self) -> list[str | None]:
        return [key for key, turn in self._latest.items() if not (turn.is_ended or turn.is_over)]

    def has_lost(self, context: str | None) -> bool:
        return context in self._lost

    async def refuse(self, piece: Piece) -> Turn | None:
        """Stops the utterance that it was for. Gives the turn that must send the error, if any."""
        turn = self.being_written(piece.context)
        if not piece.ends_utterance:
            self.lose(piece.context, had_begun=turn is not None)
        if turn is None:
            return None
        del self._latest[piece.context]
        stopped = [each for each in self._jobs if turn in each.with_following()]
        await stop_and_wait(*map(self._jobs.pop, stopped))
        return turn

    def drop(self, piece: Piece) -> bool:
        """For an utterance that is lost. True at its end, if there is dropped text to report."""
        text = "" if piece.text is None else piece.text
        loss = self._lost[piece.context]
        loss.has_dropped_text |= bool(isinstance(text, str) and text.strip())
        if piece.ends_utterance:
            del self._lost[piece.context]
            self._latest.pop(piece.context, None)
        if not isinstance(text, str):
            raise BadInput("The text must be a string.", param="text")
        self.check_room_for(text)
        return piece.ends_utterance and loss.has_dropped_text

    def lose(self, context: str | None, had_begun: bool = True) -> None:
        """The rest of the utterance that is being written there will be dropped."""
        self._lost[context] = _Loss(had_begun)
        if len(self._lost) > MOST_LOST:  # A client need not end what has failed.
            del self._lost[next(iter(self._lost))]

    def start_afresh(self) -> None:
        """A client that sends new settings has given up an utterance that was never let begin."""
        self._lost = {key: loss for key, loss in self._lost.items() if loss.had_begun}

    def check_room(self) -> None:
        self._latest = {key: self._latest[key] for key in self.contexts_being_written}
        if max(len(self._jobs), len(self._latest)) >= MAX_OPEN:
            message = f"This socket has {MAX_OPEN} responses open, which is the limit."
            raise BadInput(message, code="too_many_responses")

    def check_room_for(self, text: str) -> None:
        waiting = sum(turn.unread_characters for turn in self._jobs)
        if waiting + len(text) > MAX_INPUT_CHARACTERS:
            raise BadInput(
                f"Over {MAX_INPUT_CHARACTERS:,} characters would be waiting. These were dropped.",
                param="text",
                code="input_too_long",
            )

    def open(self, turn: Turn) -> Turn:
        self.check_room()
        earlier = [job for each, job in self._jobs.items() if each.context == turn.context]
        self._jobs[turn] = asyncio.create_task(self._take_turn(turn, earlier))
        self._jobs[turn].add_done_callback(lambda _: self._jobs.pop(turn, None))
        self._latest[turn.context] = turn
        return turn

    def end_all(self) -> None:
        for turn in self._latest.values():
            turn.end()

    async def cancel(self, context: str | None = None) -> list[Turn]:
        """One context's turns, or all. Once this returns, they send nothing more."""
        cancelled = [t for t in self._jobs if context in (None, t.context) and not t.is_over]
        await stop_and_wait(*map(self._jobs.pop, cancelled))
        self._latest = {key: t for key, t in self._latest.items() if context not in (None, key)}
        self._lost = {key: t for key, t in self._lost.items() if context not in (None, key)}
        return cancelled

    async def wait(self) -> None:
        if self._jobs:
            await asyncio.wait(self._jobs.values())

    async def aclose(self) -> list[Turn]:
        """Gives a turn of each context that was cut short."""
        unfinished = {turn.context: turn for turn in self._jobs if not turn.is_over}
        await stop_and_wait(*self._jobs.values())
        return list(unfinished.values())

    async def _take_turn(self, turn: Turn, earlier: list[asyncio.Task[None]]) -> None:
        """Each turn is logged and counted as a request of its own."""
        await turn.wait_to_begin()
        request_log = self._socket_log.for_turn()
        with self._service.replying(request_log, turn.is_resuming):
            if earlier:
                await asyncio.wait(earlier)
            if not turn.is_over:  # As it is if an earlier turn of its utterance has failed.
                request_log.begin()
                await self._speak(turn, request_log)

    async def _speak(self, turn: Turn, request_log: RequestLog) -> None:
        text = turn.pieces() if turn.whole_text is None else turn.whole_text
        timed = turn.request.model_copy(update={"word_timestamps": True})  # A cancel may need them.
        failure = None
        speaking = self._service.speaking(text, timed, request_log, turn=turn)
        try:
            async with self._running, speaking as stream:
                turn.stream = stream
                await turn.send_speech(stream)
        except asyncio.CancelledError:
            request_log.outcome = "cancelled"
            raise
        except Exception as cause:  # noqa: BLE001 - logged, and reported to the client.
            failure = as_public_error(cause)
            request_log.failed(failure)
        finally:
            self._service.finish(f"{self._route}#speech", request_log)
        turn.is_over = True
        await (self._fail(turn, failure) if failure else turn.send_done(stream))

    async def _fail(self, turn: Turn, error: VaakError) -> None:
        for each in turn.with_following():
            each.give_up()
            if not each.is_ended:
                self.lose(each.context)
        await turn.send_error(error)
