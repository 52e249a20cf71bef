"""A speech server on loopback that answers with whatever bytes a test gives it."""

import asyncio
import json
import struct
from contextlib import asynccontextmanager, suppress

import numpy as np

from tests.support.signals import tone

UNKNOWN = 0xFFFFFFFF
LAST_CHUNK = b"0\r\n\r\n"
HANG = object()


def server_card(folder, url, more=""):
    path = folder / "far.toml"
    path.write_text(f'engine = "server"\nurl = "{url}"\n{more}')
    return path


def pcm(seconds=0.5, rate=24_000, channels=1):
    return (np.repeat(tone(seconds, rate=rate), channels) * 32767).astype("<i2").tobytes()


def wav(data, rate=24_000, channels=1, size=None):
    form = struct.pack("<IHHIIHH", 16, 1, channels, rate, 2 * rate * channels, 2 * channels, 16)
    size = len(data) if size is None else size
    riff = struct.pack("<I", min(size + 36, UNKNOWN))
    return b"RIFF" + riff + b"WAVEfmt " + form + b"data" + struct.pack("<I", size) + data


def head(*headers, status=200):
    return "\r\n".join([f"HTTP/1.1 {status} Status", *headers, "", ""]).encode()


def whole(body, *headers, status=200):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    return [head(f"Content-Length: {len(body)}", *headers, status=status) + body]


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


def begun(data):
    return head("Transfer-Encoding: chunked") + chunk(data)


SPEECH = whole(wav(pcm()))
STREAM = begun(wav(pcm(), size=UNKNOWN))


class ScriptedServer:
    """A reply is a list of bytes to send, events to wait for, and HANG, which waits for a close.

    Each of `next` is used once, and then `usual`, which may be a function of the request's body.
    """

    def __init__(self):
        self.usual, self.next = SPEECH, []
        self.bodies, self.heads = [], []
        self.open = self.port = 0

    async def start(self, tls=None):
        self._server = await asyncio.start_server(self._answer, "127.0.0.1", self.port, ssl=tls)
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def stop(self):
        self._server.close()

    async def _answer(self, reader, writer):
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            lines = (await reader.readuntil(b"\r\n\r\n")).decode().splitlines()
            self.heads.append(lines)
            if lines[0].startswith("GET"):
                writer.write(whole(b"", status=404)[0])
            else:
                length = next(each for each in lines if each.lower().startswith("content-length"))
                self.bodies.append(json.loads(await reader.readexactly(int(length.split()[1]))))
                await self._play(self.next.pop(0) if self.next else self.usual, reader, writer)
        writer.close()

    async def _play(self, reply, reader, writer):
        self.open += 1
        try:
            for step in reply(self.bodies[-1]) if callable(reply) else reply:
                if isinstance(step, bytes):
                    writer.write(step)
                    await writer.drain()
                else:
                    await (reader.read() if step is HANG else step.wait())
        finally:
            self.open -= 1


@asynccontextmanager
async def scripted_server(tls=None):
    server = ScriptedServer()
    await server.start(tls)
    try:
        yield server
    finally:
        server.stop()
