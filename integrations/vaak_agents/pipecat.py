"""Vaak as a Pipecat service."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator
from typing import Any

from pipecat.frames.frames import ErrorFrame, Frame, TTSAudioRawFrame, TTSStoppedFrame
from pipecat.processors.frame_processor import FrameProcessorSetup
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TTSService

from vaak_agents.connection import DEFAULT_URL, Connection, SpeechError, Utterance, Word
from vaak_agents.transcript import Transcript

# Of Pipecat's wait for a context's next audio. A voice's first use may include its download.
_PATIENCE_SECONDS = 30


class VaakTTSService(TTSService):
    """Streams text in, and gives audio at the pipeline's sample rate with the time of each word.

    Args:
        voice: Any of the server's voices, such as "hi_female".
        base_url: The server's address.
        api_key: By default, the environment's VAAK_API_KEY.
        options: Other fields of a speech request, such as `speed`.
        **kwargs: As for Pipecat's `TTSService`.
    """

    Settings = TTSSettings

    def __init__(
        self,
        *,
        voice: str | None = None,
        base_url: str = DEFAULT_URL,
        api_key: str | None = None,
        options: dict[str, Any] | None = None,
        settings: TTSSettings | None = None,
        **kwargs: Any,
    ) -> None:
        chosen = TTSSettings(model=None, voice=voice, language=None)
        if settings:
            chosen.apply_update(settings)
        kwargs.setdefault("stop_frame_timeout_s", _PATIENCE_SECONDS)
        super().__init__(push_text_frames=False, push_start_frame=True, settings=chosen, **kwargs)
        self._connection = Connection(base_url, api_key)
        self._options = options or {}
        self._transcripts: dict[str, Transcript] = {}
        self._utterances: dict[str, tuple[Utterance, asyncio.Task[None]]] = {}

    def can_generate_metrics(self) -> bool:
        return True

    async def setup(self, setup: FrameProcessorSetup) -> None:
        await super().setup(setup)
        try:
            await self._connection.open()
        except SpeechError as error:
            await self.push_error(error_msg=str(error), exception=error)

    async def cleanup(self) -> None:
        await super().cleanup()
        for context_id in list(self._utterances):
            await self._forget(context_id)
        await self._connection.aclose()

    async def run_tts(self, text: str, context_id: str) -> AsyncGenerator[Frame | None, None]:
        if context_id not in self._utterances:
            settings = {
                name: getattr(self._settings, name) for name in ("model", "voice", "language")
            }
            options = self._options | {name: value for name, value in settings.items() if value}
            try:
                utterance = await self._connection.utterance(self.sample_rate, options)
            except SpeechError as error:
                yield ErrorFrame(error=str(error), exception=error)
                await self._end_context(context_id)
                return
            self._transcripts[context_id] = Transcript()
            self._utterances[context_id] = (
                utterance,
                self.create_task(self._play(utterance, context_id)),
            )
        # Whole sentences come without the space between them.
        text = text if self._is_streaming_tokens else f"{text} "
        self._transcripts[context_id].add(text)
        await self._utterances[context_id][0].write(text)
        await self.start_tts_usage_metrics(text)
        yield None

    async def flush_audio(self, context_id: str | None = None) -> None:
        if speaking := self._utterances.get(context_id or self.get_active_audio_context_id() or ""):
            await speaking[0].end()

    async def on_audio_context_interrupted(self, context_id: str) -> None:
        await self.stop_all_metrics()
        await self._forget(context_id)
        await super().on_audio_context_interrupted(context_id)

    async def _play(self, utterance: Utterance, context_id: str) -> None:
        try:
            async for item in utterance:
                if isinstance(item, Word):
                    words = self._transcripts[context_id].up_to(item)
                    times = [(word.text, word.start, word.end) for word in words]
                    await self.add_word_timestamps(times, context_id)
                else:
                    frame = TTSAudioRawFrame(item, self.sample_rate, 1, context_id=context_id)
                    await self.append_to_audio_context(context_id, frame)
        except SpeechError as error:
            await utterance.cancel()
            await self.push_error(error_msg=str(error), exception=error)
            # The rest of the reply is dropped. In a new utterance, it would pass for all of it.
            await utterance.text_ended.wait()
        del self._utterances[context_id], self._transcripts[context_id]
        await self._end_context(context_id)

    async def _end_context(self, context_id: str) -> None:
        await self.append_to_audio_context(context_id, TTSStoppedFrame(context_id=context_id))
        await self.remove_audio_context(context_id)

    async def _forget(self, context_id: str) -> None:
        if speaking := self._utterances.get(context_id):
            utterance, playing = speaking
            await self.cancel_task(playing)
            self._utterances.pop(context_id, None)
            self._transcripts.pop(context_id, None)
            await utterance.cancel()
