"""WS /v1/audio/speech/stream: text in as it is written, audio out a sentence at a time."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing

from fastapi import APIRouter, WebSocket

from vaak.audio.encode import encode_stream
from vaak.core import MAX_INPUT_CHARACTERS, Chunk
from vaak.errors import BadInput, VaakError
from vaak.server.errors import describe
from vaak.server.requests import AudioRequest
from vaak.server.routes.speech import summary
from vaak.server.service import InjectedService, Service
from vaak.server.sockets import Event, Session
from vaak.synthesis.stream import AsyncSpeechStream

router = APIRouter()


class LiveUtterance:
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


async def _segment(chunk: Chunk, stream: AsyncSpeechStream) -> AsyncIterator[Chunk]:
    """This chunk, and the rest of its segment."""
    yield chunk
    while not chunk.last:
        chunk = await anext(stream)
        yield chunk


def _error(error: VaakError) -> Event:
    return {"type": "error", "message": str(error), "error": describe(error)}


class TextStream(Session):
    def __init__(self, socket: WebSocket, service: Service) -> None:
        super().__init__(socket, service)
        self._config = AudioRequest(response_format="wav")
        self._utterances: list[LiveUtterance] = []
        self._writing: LiveUtterance | None = None
        self._count = 0
        self._in_order = asyncio.Lock()

    def is_speaking(self) -> bool:
        return bool(self._utterances) and not self._utterances[0].starved

    async def handle(self, event: Event) -> None:
        match event.get("type"):
            case "session.config":
                if event.get("word_timestamps"):
                    raise BadInput("word_timestamps are not supported.", param="word_timestamps")
                config = AudioRequest.parse(
                    event | {"response_format": event.get("response_format") or "wav"}
                )
                config.audio_format()
                await self.service.synthesizer.plan("", config)  # Refuses a wrong voice or style.
                self._config = config
            case "input.text":
                self._write(event.get("text"))
            case "input.done":
                self._open_utterance().write("", end=True)
                self._writing = None
            case "input.cancel":
                await self.cancel(*self.jobs)
                cancelled = [utterance.index for utterance in self._utterances]
                self._utterances, self._writing = [], None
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
        if (
            sum(len(utterance.pending) for utterance in self._utterances) + len(text)
            > MAX_INPUT_CHARACTERS
        ):
            raise BadInput(
                f"Over {MAX_INPUT_CHARACTERS:,} characters would be waiting. These were dropped.",
                param="text",
                code="input_too_long",
            )
        self._open_utterance().write(text)

    def _open_utterance(self) -> LiveUtterance:
        if self._writing is None:
            self.check_room()
            self._writing, self._count = LiveUtterance(self._count), self._count + 1
            self._utterances.append(self._writing)
            self.start(self._speak(self._writing, self._config))
        return self._writing

    async def _speak(self, utterance: LiveUtterance, config: AudioRequest) -> None:
        async with self._in_order:
            try:
                with self.logged() as request_log:
                    async with self.service.speaking(
                        utterance.pieces(), config, request_log
                    ) as stream:
                        await self._sentences(stream, utterance, config)
            except VaakError as error:
                utterance.abandoned = True
                await self.send(_error(error) | {"utterance_index": utterance.index})
            else:
                counts = {
                    "utterance_index": utterance.index,
                    "total_sentences": len(stream.segments),
                }
                await self.send({"type": "session.done", **counts, **summary(stream)})
            self._utterances.remove(utterance)

    async def _sentences(
        self, stream: AsyncSpeechStream, utterance: LiveUtterance, config: AudioRequest
    ) -> None:
        """Each sentence is a file of its own, as the protocol's clients expect."""
        while (chunk := await anext(stream, None)) is not None and (chunk.text or stream.segments):
            place = {"utterance_index": utterance.index, "sentence_index": chunk.segment}
            encoder, total = config.encoder(), 0
            about = {"format": encoder.format.name, "sample_rate": encoder.rate}
            await self.send({"type": "audio.start", **place, "sentence_text": chunk.text, **about})
            async with aclosing(encode_stream(_segment(chunk, stream), encoder)) as pieces:
                async for audio in pieces:
                    total += len(audio)
                    await self.send(audio)
            await self.send({"type": "audio.done", **place, "total_bytes": total, "error": False})


@router.websocket("/v1/audio/speech/stream")
async def text_stream(socket: WebSocket, service: InjectedService) -> None:
    await TextStream(socket, service).run()
