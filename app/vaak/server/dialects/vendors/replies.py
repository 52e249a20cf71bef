"""Audio as these APIs send it: in base64, beside the words whose times have become known."""

from __future__ import annotations

import base64
from abc import abstractmethod
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import asdict

from vaak.audio.encode import encode_stream
from vaak.core import WordTime
from vaak.server.dialects.vendors.pieces import PieceJoiner
from vaak.server.dialects.vendors.request import VendorRequest
from vaak.server.dialects.vendors.transcript import Transcript
from vaak.server.sockets import Json
from vaak.server.turns import Turn
from vaak.synthesis.stream import AsyncSpeechStream


async def timed_audio(
    stream: AsyncSpeechStream, request: VendorRequest
) -> AsyncGenerator[tuple[str, Sequence[WordTime]], None]:
    """The last words may come with no audio."""
    sent = 0
    async with aclosing(encode_stream(stream, request.encoder())) as pieces:
        async for audio in pieces:
            words, sent = stream.words[sent:], len(stream.words)
            yield base64.b64encode(audio).decode(), words
    if stream.words[sent:]:
        yield "", stream.words[sent:]


def report_of(stream: AsyncSpeechStream) -> Json:
    """No vendor has these fields, and their clients pass over them."""
    warnings, left_out = list(map(asdict, stream.warnings)), list(map(asdict, stream.left_out))
    return {name: each for name, each in (("warnings", warnings), ("left_out", left_out)) if each}


class VendorTurn(Turn):
    """Its text comes in pieces that a client has cut, and its audio is one stream."""

    request: VendorRequest

    def __init__(
        self, request: VendorRequest, context: str | None, joiner: PieceJoiner | None = None
    ) -> None:
        super().__init__(request, context, request.input if request.input.strip() else None)
        self._joiner = joiner or PieceJoiner()

    @abstractmethod
    async def send_audio(self, audio: str, words: Sequence[WordTime]) -> None: ...

    def add(self, text: str) -> None:
        super().add(self._joiner.push(text))

    def flush(self) -> None:
        super().add(self._joiner.flush())
        super().flush()

    async def send_speech(self, stream: AsyncSpeechStream) -> None:
        has_text, transcript = False, Transcript()
        async with aclosing(timed_audio(stream, self.request)) as pieces:
            async for audio, words in pieces:
                # A turn that is only opened and closed has no audio, not even a silence.
                if has_text := has_text or bool(self.text.strip()):
                    timed = transcript.covering(self.text, words) if words else []
                    await self.send_audio(audio, timed)
        if stream.words and (rest := transcript.rest(self.text)):
            await self.send_audio("", rest)
