"""A JSON object with whole files of audio in it, which is never all in memory."""

from __future__ import annotations

import base64
import json
import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Self

from vaak.audio.encode import Encoder, encode_to_file
from vaak.server.dialects.vendors.request import VendorRequest
from vaak.server.http.response import ResponseWriter
from vaak.server.sockets import Json
from vaak.synthesis.stream import AsyncSpeechStream
from vaak.tasks import in_thread

_IN_MEMORY = 1 << 20
# A multiple of three, so that the blocks' base64 can be joined.
_BLOCK = 3 << 16


class WholeReply:
    """Its audio waits in temporary files, so that a failure at any point still gets a status."""

    def __init__(self) -> None:
        self._parts: list[bytes | tempfile.SpooledTemporaryFile[bytes]] = []
        self._length = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for part in self._parts:
            if not isinstance(part, bytes):
                part.close()

    def add(self, json_text: bytes) -> None:
        self._parts.append(json_text)
        self._length += len(json_text)

    async def add_audio(self, stream: AsyncSpeechStream, request: VendorRequest) -> None:
        """As a string of base64."""
        self.add(b'"')
        self._parts.append(file := tempfile.SpooledTemporaryFile(_IN_MEMORY))  # noqa: SIM115
        await encode_to_file(stream, Encoder(*request.audio_format(), file))
        self._length += 4 * ((file.seek(0, 2) + 2) // 3)
        self.add(b'"')

    async def send(self, writer: ResponseWriter, last_fields: Json) -> None:
        """Ends the object with these fields, of which there must be one at least."""
        self.add(b", " + await in_thread(partial(_as_json, last_fields)))
        writer.headers |= {"content-type": "application/json", "content-length": str(self._length)}
        blocks = self._blocks()
        while block := await in_thread(partial(next, blocks, b"")):
            await writer.write(block)
        await writer.write(b"", more=False)

    def _blocks(self) -> Iterator[bytes]:
        for part in self._parts:
            if isinstance(part, bytes):
                yield part
            else:
                part.seek(0)
                yield from map(base64.b64encode, iter(partial(part.read, _BLOCK), b""))


def _as_json(fields: Json) -> bytes:
    """Without the opening brace. Unlike `json.dumps`, this lets other threads run meanwhile."""
    return "".join(json.JSONEncoder().iterencode(fields)).removeprefix("{").encode()
