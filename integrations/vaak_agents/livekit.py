"""Vaak as a LiveKit `TTS`."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import Any

from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    APIConnectionError,
    APIConnectOptions,
    APIStatusError,
    APITimeoutError,
    tts,
    utils,
)
from livekit.agents.voice.io import TimedString

from vaak_agents.connection import (
    DEFAULT_URL,
    Connection,
    SpeechError,
    SpeechTimeout,
    Utterance,
    Word,
)


class TTS(tts.TTS):
    """Streams text in, and gives audio with the time of each word.

    Args:
        voice: Any of the server's voices, such as "hi_female".
        sample_rate: 8000 to 48000.
        base_url: The server's address.
        api_key: By default, the environment's VAAK_API_KEY.
        **options: Other fields of a speech request, such as `speed` or `language`.
    """

    def __init__(
        self,
        *,
        voice: str | None = None,
        sample_rate: int = 24_000,
        base_url: str = DEFAULT_URL,
        api_key: str | None = None,
        **options: Any,
    ) -> None:
        capabilities = tts.TTSCapabilities(streaming=True, aligned_transcript=True)
        super().__init__(capabilities=capabilities, sample_rate=sample_rate, num_channels=1)
        self._connection = Connection(base_url, api_key)
        self._options = {"voice": voice, **options}
        self._warming: asyncio.Task[None] | None = None

    @property
    def provider(self) -> str:
        return "Vaak"

    @property
    def model(self) -> str:
        return str(self._options.get("model") or "vaak")

    def update_options(self, **options: Any) -> None:
        """For the utterances that begin after this."""
        self._options |= options

    def prewarm(self) -> None:
        async def connect() -> None:
            with suppress(SpeechError):  # The first utterance tries again, and reports it.
                await self._connection.open()

        self._warming = asyncio.create_task(connect())

    def synthesize(
        self, text: str, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS
    ) -> tts.ChunkedStream:
        return self._synthesize_with_stream(text, conn_options=conn_options)

    def stream(
        self, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS
    ) -> tts.SynthesizeStream:
        return _Stream(self, conn_options)

    async def aclose(self) -> None:
        if self._warming:
            await self._warming
        await self._connection.aclose()


class _Stream(tts.SynthesizeStream):
    def __init__(self, vaak: TTS, conn_options: APIConnectOptions) -> None:
        super().__init__(tts=vaak, conn_options=conn_options)
        self._vaak = vaak

    async def _run(self, output_emitter: tts.AudioEmitter) -> None:
        vaak = self._vaak
        try:
            timeout = self._conn_options.timeout
            utterance = await vaak._connection.utterance(vaak.sample_rate, vaak._options, timeout)
            utterance.timeout = timeout
            await self._speak(utterance, output_emitter)
        except SpeechTimeout as error:
            raise APITimeoutError(str(error)) from error
        except SpeechError as error:
            if error.status is None:
                raise APIConnectionError(str(error)) from error
            raise APIStatusError(str(error), status_code=error.status) from error

    async def _speak(self, utterance: Utterance, output: tts.AudioEmitter) -> None:
        rate = self._vaak.sample_rate
        output.initialize(
            request_id=utterance.id,
            sample_rate=rate,
            num_channels=1,
            mime_type="audio/pcm",
            frame_size_ms=50,
            stream=True,
        )
        output.start_segment(segment_id=utterance.id)
        has_audio = False
        writing = asyncio.create_task(self._write(utterance))
        try:
            async for item in utterance:
                if isinstance(item, Word):
                    output.push_timed_transcript(
                        TimedString(f"{item.text} ", start_time=item.start, end_time=item.end)
                    )
                else:
                    output.push(item)
                    has_audio = True
            if not has_audio:
                # LiveKit takes no audio for an error, even if the text was only an emoji.
                output.push(bytes(2 * (rate // 50)))
            output.end_segment()
        finally:
            await utils.aio.cancel_and_wait(writing)
            await utterance.cancel()

    async def _write(self, utterance: Utterance) -> None:
        async for text in self._input_ch:
            if not isinstance(text, str):
                break  # A flush, which ends the one segment that a stream may have.
            self._mark_started()
            await utterance.write(text)
        await utterance.end()
