"""WS /v1/audio/speech/stream: text in as it is written, audio out a sentence at a time."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator

from fastapi import APIRouter, WebSocket

from vaak.core import MAX_INPUT_CHARACTERS
from vaak.errors import BadInput, VaakError
from vaak.pipeline.stream import AsyncStream
from vaak.server.errors import describe
from vaak.server.routes.speech import summary
from vaak.server.service import Served, Service, encode
from vaak.server.sockets import Event, Session
from vaak.server.wire import AudioRequest

router = APIRouter()


class Draft:
    """One utterance's text, from its first `input.text` to its `input.done`."""

    def __init__(self, index: int) -> None:
        self.index, self.pending = index, ""
        self.ended = self.abandoned = self.starved = False
        self._changed = asyncio.Event()

    def write(self, text: str, end: bool = False) -> None:
        self.pending += "" if self.abandoned else text
        self.ended = end
        self._changed.set()

    async def pieces(self) -> AsyncIterator[str]:
        while self.pending or not self.ended:
            if self.pending:
                piece, self.pending = self.pending[:256], self.pending[256:]
                yield piece
                continue
            self._changed.clear()
            self.starved = True
            await self._changed.wait()
            self.starved = False


def _error(error: VaakError) -> Event:
    return {"type": "error", "message": str(error), "error": describe(error)}


class TextStream(Session):
    def __init__(self, socket: WebSocket, service: Service) -> None:
        super().__init__(socket, service)
        self._asked = AudioRequest(response_format="wav")
        self._drafts: list[Draft] = []
        self._writing: Draft | None = None
        self._count = 0
        self._in_order = asyncio.Lock()

    def is_speaking(self) -> bool:
        return bool(self._drafts) and not self._drafts[0].starved

    async def handle(self, event: Event) -> None:
        match event.get("type"):
            case "session.config":
                if event.get("word_timestamps"):
                    raise BadInput("word_timestamps are not supported.", param="word_timestamps")
                asked = AudioRequest.parse(
                    event | {"response_format": event.get("response_format") or "wav"}
                )
                asked.audio_format()
                self.service.studio.script(await self.service.studio.voice_for(asked), asked)
                self._asked = asked
            case "input.text":
                self._write(event.get("text"))
            case "input.done":
                self._draft().write("", end=True)
                self._writing = None
            case "input.cancel":
                await self.cancel(*self.jobs)
                cancelled = [draft.index for draft in self._drafts]
                self._drafts, self._writing = [], None
                await self.send({"type": "input.cancelled", "utterance_indexes": cancelled})
            case "session.close":
                self.closing = True
                if self._writing:
                    self._writing.write("", end=True)
                await asyncio.gather(*self.jobs)
            case other:
                raise BadInput(
                    f"{str(other)[:80]!r} is not a message type. Use session.config, input.text, "
                    "input.done, input.cancel or session.close.",
                    param="type",
                )

    async def report(self, error: VaakError, event: Event) -> None:
        await self.send(_error(error))

    def _write(self, text: object) -> None:
        if not isinstance(text, str):
            raise BadInput("input.text needs `text`, a string.", param="text")
        if sum(len(draft.pending) for draft in self._drafts) + len(text) > MAX_INPUT_CHARACTERS:
            raise BadInput(
                f"Over {MAX_INPUT_CHARACTERS:,} characters would be waiting. These were dropped.",
                param="text",
                code="input_too_long",
            )
        self._draft().write(text)

    def _draft(self) -> Draft:
        if self._writing is None:
            self.check_room()
            self._writing, self._count = Draft(self._count), self._count + 1
            self._drafts.append(self._writing)
            self.start(self._speak(self._writing, self._asked))
        return self._writing

    async def _speak(self, draft: Draft, asked: AudioRequest) -> None:
        async with self._in_order:
            try:
                with self.recorded() as record:
                    async with self.service.speaking(draft.pieces(), asked, record) as stream:
                        await self._sentences(stream, draft, asked)
            except VaakError as error:
                draft.abandoned = True
                await self.send(_error(error) | {"utterance_index": draft.index})
            else:
                counts = {"utterance_index": draft.index, "total_sentences": len(stream.segments)}
                await self.send({"type": "session.done", **counts, **summary(stream)})
            self._drafts.remove(draft)

    async def _sentences(self, stream: AsyncStream, draft: Draft, asked: AudioRequest) -> None:
        """Each sentence is a file of its own, as the protocol's clients expect."""
        while (chunk := await anext(stream, None)) is not None and chunk.text:
            place = {"utterance_index": draft.index, "sentence_index": chunk.segment}
            encoder, total = asked.encoder(), 0
            about = {"format": encoder.format.name, "sample_rate": encoder.rate}
            await self.send({"type": "audio.start", **place, "sentence_text": chunk.text, **about})
            while True:
                audio = await encode(encoder, chunk.samples)
                audio += await encode(encoder, None) if chunk.last else b""
                if audio:
                    total += len(audio)
                    await self.send(audio)
                if chunk.last:
                    break
                chunk = await anext(stream)
            await self.send({"type": "audio.done", **place, "total_bytes": total, "error": False})


@router.websocket("/v1/audio/speech/stream")
async def text_stream(socket: WebSocket, service: Served) -> None:
    await TextStream(socket, service).run()
