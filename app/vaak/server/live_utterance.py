"""One utterance on the text socket, from its first `input.text` until it has been spoken."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator

from vaak.synthesis.stream import AsyncSpeechStream

_PIECE = 256


class LiveUtterance:
    def __init__(self, index: int, context_id: str | None) -> None:
        self.index = index
        self.context_id = context_id
        self.pending = ""
        self.ended = self.abandoned = self.starved = False
        self.job: asyncio.Task[None] | None = None
        self.stream: AsyncSpeechStream | None = None
        self._read: list[str] = []
        self._changed = asyncio.Event()

    @property
    def place(self) -> dict[str, object]:
        """What names it in an event."""
        context = {} if self.context_id is None else {"context_id": self.context_id}
        return {"utterance_index": self.index, **context}

    @property
    def has_audio(self) -> bool:
        return self.stream is not None and self.stream.stats.audio_seconds > 0

    def write(self, text: str, end: bool = False) -> None:
        self.pending += "" if self.abandoned else text
        self.ended = end
        self._changed.set()

    def abandon(self) -> None:
        self.abandoned, self.pending = True, ""

    async def pieces(self) -> AsyncIterator[str]:
        while self.pending or not self.ended:
            if self.pending:
                piece, self.pending = self.pending[:_PIECE], self.pending[_PIECE:]
                self._read.append(piece)
                yield piece
                continue
            self._changed.clear()
            self.starved = True
            await self._changed.wait()
            self.starved = False

    def text_heard(self, seconds: float) -> str:
        words = self.stream.words_heard(seconds) if self.stream else []
        return "".join(self._read)[: words[-1].span[1]] if words else ""
