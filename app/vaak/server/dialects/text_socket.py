"""WS /v1/audio/speech/stream: text in as it is written, audio out a sentence at a time."""

from __future__ import annotations

import asyncio
from contextlib import nullcontext

from fastapi import APIRouter, WebSocket
from pydantic import BaseModel, Field, ValidationError

from vaak.core import MAX_INPUT_CHARACTERS
from vaak.errors import BadInput, VaakError
from vaak.server.dialects.speech import summary
from vaak.server.errors import describe
from vaak.server.live_utterance import LiveUtterance
from vaak.server.requests import AudioRequest
from vaak.server.routes.sentence_audio import SAMPLE_WIDTHS, SentenceAudio
from vaak.server.service import InjectedService, Service
from vaak.server.sockets import MAX_OPEN, Json, Session
from vaak.synthesis.stream import AsyncSpeechStream

router = APIRouter()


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


class TextStream(Session):
    """The utterances of one context are spoken in order. Contexts do not wait for each other."""

    def __init__(self, socket: WebSocket, service: Service) -> None:
        super().__init__(socket, service)
        self._config = AudioRequest(response_format="wav")
        self._unfinished: list[LiveUtterance] = []
        # Audio is sent faster than it is played, so a cancel often comes after its utterance's end.
        self._recent: list[LiveUtterance] = []
        self._writing: dict[str | None, LiveUtterance] = {}
        self._count = 0
        # Binary audio says nothing of its context, so only one sentence is on the wire at a time.
        self._wire = asyncio.Lock()

    def is_speaking(self) -> bool:
        return any(each.stream and not each.starved for each in self._unfinished)

    async def handle(self, event: Json) -> None:
        match event.get("type"):
            case "session.config":
                await self._configure(event)
            case "input.text":
                self._write(event.get("text"), _Addressed.of(event).context_id)
            case "input.done":
                context_id = _Addressed.of(event).context_id
                self._open_utterance(context_id).write("", end=True)
                del self._writing[context_id]
            case "input.cancel":
                await self._cancel(_Addressed.of(event))
            case "session.close":
                self.closing = True
                for utterance in self._writing.values():
                    utterance.write("", end=True)
            case other:
                raise BadInput(
                    f"{str(other)[:80]!r} is not a message type. Use session.config, input.text, "
                    "input.done, input.cancel or session.close.",
                    param="type",
                )

    async def report(self, error: VaakError, event: Json) -> None:
        context_id = event.get("context_id")
        is_named = isinstance(context_id, str) and len(context_id) <= 200
        await self.send(_error(error) | ({"context_id": context_id} if is_named else {}))

    async def _configure(self, event: Json) -> None:
        usual_format = "pcm" if event.get("word_timestamps") else "wav"
        fields = event | {"response_format": event.get("response_format") or usual_format}
        config = await asyncio.to_thread(AudioRequest.parse, fields)  # It may hold a recording.
        if config.audio_format()[0].name not in SAMPLE_WIDTHS and config.word_timestamps:
            message = f"word_timestamps: they need a response_format of {', '.join(SAMPLE_WIDTHS)}."
            raise BadInput(message, param="word_timestamps")
        await self.service.synthesizer.plan("", config)  # Refuses a wrong voice or style.
        self._config = config

    def _write(self, text: object, context_id: str | None) -> None:
        if not isinstance(text, str):
            raise BadInput("input.text needs `text`, a string.", param="text")
        if sum(len(each.pending) for each in self._unfinished) + len(text) > MAX_INPUT_CHARACTERS:
            raise BadInput(
                f"Over {MAX_INPUT_CHARACTERS:,} characters would be waiting. These were dropped.",
                param="text",
                code="input_too_long",
            )
        self._open_utterance(context_id).write(text)

    def _open_utterance(self, context_id: str | None) -> LiveUtterance:
        if context_id not in self._writing:
            self.check_room(len(self._writing))
            utterance = LiveUtterance(self._count, context_id)
            earlier = [each.job for each in self._unfinished if each.context_id == context_id]
            utterance.job = self.start(
                self._speak(utterance, self._config, earlier[-1] if earlier else None)
            )
            self._count += 1
            self._writing[context_id] = utterance
            self._unfinished.append(utterance)
            self._recent = [*self._recent[1 - MAX_OPEN :], utterance]
        return self._writing[context_id]

    async def _cancel(self, named: _Addressed) -> None:
        """With no context named, all of them."""

        def is_named(utterance: LiveUtterance) -> bool:
            return named.context_id in (None, utterance.context_id)

        cancelled = list(filter(is_named, self._unfinished))
        await self.cancel(*(each.job for each in cancelled if each.job))
        self._unfinished = [each for each in self._unfinished if not is_named(each)]
        self._writing = {key: each for key, each in self._writing.items() if not is_named(each)}
        answer: Json = {
            "type": "input.cancelled",
            "utterance_indexes": [each.index for each in cancelled],
        }
        if named.context_id is not None:
            answer["context_id"] = named.context_id
        if named.played_ms is not None:
            played = (each for each in reversed(self._recent) if is_named(each) and each.has_audio)
            last = next(
                (each for each in played if named.utterance_index in (None, each.index)), None
            )
            answer["heard_text"] = last.text_heard(named.played_ms / 1000) if last else ""
        await self.send(answer)

    async def _speak(
        self, utterance: LiveUtterance, config: AudioRequest, earlier: asyncio.Task[None] | None
    ) -> None:
        if earlier:
            await asyncio.wait([earlier])
        timed = config.model_copy(update={"word_timestamps": True})  # A cancel may need them.
        try:
            with self.logged() as request_log:
                async with self.service.speaking(utterance.pieces(), timed, request_log) as stream:
                    utterance.stream = stream
                    await self._send_sentences(stream, utterance, config)
        except VaakError as error:
            utterance.abandon()
            await self.send(_error(error) | utterance.place)
        else:
            counts = {**utterance.place, "total_sentences": len(stream.segments)}
            await self.send(
                {"type": "session.done", **counts, **summary(stream, config.word_timestamps)}
            )
        self._unfinished.remove(utterance)

    async def _send_sentences(
        self, stream: AsyncSpeechStream, utterance: LiveUtterance, config: AudioRequest
    ) -> None:
        seconds = 0.0
        # Text with nothing to say gives a chunk of silence, which is no sentence.
        while (chunk := await anext(stream, None)) is not None and (chunk.text or stream.segments):
            place = {**utterance.place, "sentence_index": chunk.segment}
            sentence = SentenceAudio(self.send, place, config, seconds)
            async with nullcontext() if config.word_timestamps else self._wire:
                await sentence.send(chunk, stream)
            seconds += sentence.seconds


@router.websocket("/v1/audio/speech/stream")
async def text_stream(socket: WebSocket, service: InjectedService) -> None:
    await TextStream(socket, service).run()
