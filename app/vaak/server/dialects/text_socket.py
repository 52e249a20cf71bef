"""WS /v1/audio/speech/stream: text in as it is written, audio out a sentence at a time."""

from __future__ import annotations

import asyncio
from collections import deque
from contextlib import nullcontext

from fastapi import APIRouter, WebSocket
from pydantic import BaseModel, Field, ValidationError

from vaak.audio.encode import SAMPLE_WIDTHS
from vaak.errors import BadInput, VaakError
from vaak.server.dialects.padding import Padding
from vaak.server.dialects.sentence_audio import SentenceAudio
from vaak.server.dialects.speech import summary
from vaak.server.errors import describe
from vaak.server.requests import AudioRequest
from vaak.server.service import InjectedService, Service
from vaak.server.sockets import Json, Session, context_of
from vaak.server.turns import MAX_OPEN, Piece, Turn, settings_refused
from vaak.synthesis.stream import AsyncSpeechStream

router = APIRouter()

_PROTOCOL_FIELDS = ("type", "stream_audio", "split_granularity")


class _Addressed(BaseModel):
    """The fields by which a message names a context, or a place in its audio."""

    context_id: str | None = Field(None, max_length=200, coerce_numbers_to_str=True)
    utterance_index: int | None = None
    played_ms: float | None = Field(None, ge=0, allow_inf_nan=False)

    @classmethod
    def of(cls, event: Json) -> _Addressed:
        try:
            return cls.model_validate(event)
        except ValidationError as error:
            raise BadInput.from_validation(error.errors()) from None


def _error(error: VaakError) -> Json:
    return {"type": "error", "message": str(error), "error": describe(error)}


class _Reply(Turn):
    """What this protocol calls an utterance."""

    def __init__(
        self, session: TextStream, request: AudioRequest, context: str | None, index: int
    ) -> None:
        super().__init__(request, context)
        self.index = index
        self._session = session
        self._padding = Padding()
        named = {} if context is None else {"context_id": context}
        self._place: Json = {"utterance_index": index, **named}

    async def send_speech(self, stream: AsyncSpeechStream) -> None:
        seconds = 0.0
        # Text with nothing to say gives a chunk of silence, which is no sentence.
        while (chunk := await anext(stream, None)) is not None and (chunk.text or stream.segments):
            place = {**self._place, "sentence_index": chunk.segment}
            sentence = SentenceAudio(self._session.send, place, self.request, seconds)
            async with nullcontext() if self.request.word_timestamps else self._session.wire:
                await sentence.send(chunk, stream)
            seconds += sentence.seconds
            self._padding.add_sentence(sentence.seconds, sentence.padding)

    def text_heard(self, seconds: float) -> str:
        return super().text_heard(self._padding.as_made(seconds))

    async def send_done(self, stream: AsyncSpeechStream) -> None:
        done = {"type": "session.done", **self._place, "total_sentences": len(stream.segments)}
        done |= summary(stream, self.request.word_timestamps)
        done["segments"] = list(map(self._padding.segment_as_heard, done["segments"]))
        if "words" in done:
            done["words"] = list(map(self._padding.word_as_heard, done["words"]))
        await self._session.send(done)

    async def send_error(self, error: VaakError) -> None:
        await self._session.send(_error(error) | self._place)


class TextStream(Session):
    def __init__(self, socket: WebSocket, service: Service) -> None:
        super().__init__(socket, service)
        self._config: AudioRequest | None = AudioRequest(response_format="wav")
        # Audio is sent faster than it is played, so a cancel often comes after its utterance's end.
        self._recent: deque[_Reply] = deque(maxlen=MAX_OPEN)
        self._count = 0
        # Binary audio says nothing of its context, so only one sentence is on the wire at a time.
        self.wire = asyncio.Lock()

    async def handle(self, event: Json) -> None:
        match event.get("type"):
            case "session.config":
                self.turns.start_afresh()
                await self._configure(event)
            case "input.text":
                self._write(event.get("text"), _Addressed.of(event).context_id)
            case "input.done":
                self._turn(_Addressed.of(event).context_id).end()
            case "input.cancel":
                await self._cancel(_Addressed.of(event))
            case "session.close":
                self.closing = True
            case other:
                raise BadInput(
                    f"{str(other)[:80]!r} is not a message type. Use session.config, input.text, "
                    "input.done, input.cancel or session.close.",
                    param="type",
                )

    def piece_of(self, event: Json) -> Piece | None:
        kind, text = event.get("type"), event.get("text")
        if kind == "input.done":
            return Piece(context_of(event), ends_utterance=True)
        is_other = kind in ("session.config", "input.cancel", "session.close")
        if kind == "input.text" or (text is not None and not is_other):
            return Piece(context_of(event), text)
        return None

    async def report(self, error: VaakError, event: Json) -> None:
        context_id = event.get("context_id")
        is_named = isinstance(context_id, str) and len(context_id) <= 200
        await self.send(_error(error) | ({"context_id": context_id} if is_named else {}))

    async def _configure(self, event: Json) -> None:
        self._config = None
        usual_format = "pcm" if event.get("word_timestamps") or event.get("frame_ms") else "wav"
        fields = {name: value for name, value in event.items() if name not in _PROTOCOL_FIELDS}
        fields["response_format"] = event.get("response_format") or usual_format
        config = await asyncio.to_thread(AudioRequest.parse, fields)  # It may hold a recording.
        if config.audio_format()[0].name not in SAMPLE_WIDTHS and config.word_timestamps:
            message = f"word_timestamps: they need a response_format of {', '.join(SAMPLE_WIDTHS)}."
            raise BadInput(message, param="word_timestamps")
        await self.service.router_for(self.socket).check(config)
        self._config = config

    def _write(self, text: object, context_id: str | None) -> None:
        if not isinstance(text, str):
            raise BadInput("input.text needs `text`, a string.", param="text")
        self.turns.check_room_for(text)
        self._turn(context_id).add(text)

    def _turn(self, context_id: str | None) -> Turn:
        if turn := self.turns.being_written(context_id):
            return turn
        if self._config is None:
            raise settings_refused("session.config")
        reply = _Reply(self, self._config, context_id, self._count)
        self.turns.open(reply)
        self._count += 1
        self._recent.append(reply)
        return reply

    async def _cancel(self, named: _Addressed) -> None:
        cancelled = await self.turns.cancel(named.context_id)
        indexes = [each.index for each in cancelled if isinstance(each, _Reply)]
        answer: Json = {"type": "input.cancelled", "utterance_indexes": indexes}
        if named.context_id is not None:
            answer["context_id"] = named.context_id
        if named.played_ms is not None:
            played = [
                each
                for each in self._recent
                if named.context_id in (None, each.context)
                and named.utterance_index in (None, each.index)
                and each.stream
                and each.stream.stats.audio_seconds
            ]
            answer["heard_text"] = played[-1].text_heard(named.played_ms / 1000) if played else ""
        await self.send(answer)


@router.websocket("/v1/audio/speech/stream")
async def text_stream(socket: WebSocket, service: InjectedService) -> None:
    await TextStream(socket, service).run()
