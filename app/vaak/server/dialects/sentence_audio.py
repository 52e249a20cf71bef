"""One sentence's audio on the text socket: a file of its own, or chunks with word times."""

from __future__ import annotations

import base64
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing

from vaak.audio.encode import SAMPLE_WIDTHS, encode_stream
from vaak.core import Chunk, WordTime
from vaak.server.requests import AudioRequest
from vaak.server.sockets import Json
from vaak.synthesis.stream import AsyncSpeechStream


class SentenceAudio:
    """`starts` is the sentence's time within its utterance, in seconds."""

    def __init__(
        self,
        send: Callable[[Json | bytes], Awaitable[None]],
        place: Json,
        config: AudioRequest,
        starts: float,
    ) -> None:
        self._send = send
        self._place = place
        self._has_word_times = config.word_timestamps
        self._encoder = config.encoder()
        self._starts = starts
        self._unsent_words: list[WordTime] = []
        self._chunk_count = self._byte_count = 0
        self.seconds = 0.0

    @property
    def padding(self) -> float:
        """The seconds of silence that filled its last frame."""
        form = self._encoder.format
        if not form.frame_ms:
            return 0.0
        return self._byte_count / SAMPLE_WIDTHS[form.name] / self._encoder.rate - self.seconds

    async def send(self, first: Chunk, stream: AsyncSpeechStream) -> None:
        about = {"format": self._encoder.format.name, "sample_rate": self._encoder.rate}
        await self._send(
            {"type": "audio.start", **self._place, "sentence_text": first.text, **about}
        )
        async with aclosing(encode_stream(self._chunks(first, stream), self._encoder)) as pieces:
            async for audio in pieces:
                await self._send(self._as_event(audio) if self._has_word_times else audio)
                self._byte_count += len(audio)
        if self._has_word_times and self._unsent_words:
            await self._send(self._as_event(b""))
        await self._send(
            {"type": "audio.done", **self._place, "total_bytes": self._byte_count, "error": False}
        )

    async def _chunks(self, chunk: Chunk, stream: AsyncSpeechStream) -> AsyncIterator[Chunk]:
        while True:
            self._unsent_words += chunk.words
            self.seconds += len(chunk.samples) / chunk.sample_rate
            yield chunk
            if chunk.last:
                return
            chunk = await anext(stream)

    def _as_event(self, audio: bytes) -> Json:
        words, self._unsent_words = self._unsent_words, []
        bytes_a_ms = SAMPLE_WIDTHS[self._encoder.format.name] * self._encoder.rate / 1000
        self._chunk_count += 1
        return {
            "type": "audio.chunk",
            **self._place,
            "chunk_id": self._chunk_count - 1,
            "chunk_start_ms": round(self._byte_count / bytes_a_ms),
            "chunk_end_ms": round((self._byte_count + len(audio)) / bytes_a_ms),
            "sample_rate": self._encoder.rate,
            "audio_b64": base64.b64encode(audio).decode(),
            "timestamps": list(map(self._timestamp, words)) or None,
        }

    def _timestamp(self, word: WordTime) -> Json:
        return {
            "word": word.text,
            "start_ms": max(0, round(1000 * (word.start - self._starts))),
            "end_ms": max(0, round(1000 * (word.end - self._starts))),
            "span": word.span,
            **({"estimated": True} if word.estimated else {}),
        }
