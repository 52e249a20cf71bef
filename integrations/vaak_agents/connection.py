"""One kept-alive socket to Vaak's text route, shared by any number of utterances."""

from __future__ import annotations

import asyncio
import base64
import json
import os
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

DEFAULT_URL = "http://localhost:8080"
# Well within the server's default limit on an idle socket.
_KEEP_ALIVE_SECONDS = 60
_STATUSES = {"invalid_request_error": 400, "authentication_error": 401, "rate_limit_error": 429}


class SpeechError(Exception):
    """`status` is the HTTP status of a refusal, or None if the connection failed."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class SpeechTimeout(SpeechError):
    """The server has gone silent."""


@dataclass(frozen=True)
class Word:
    """Seconds from the start of its utterance."""

    text: str
    start: float
    end: float


class Utterance:
    """Text goes in as it is written. Reading it gives each word, and then its 16-bit audio.

    With a `timeout`, reading gives up on a server that has been silent for that many seconds.
    """

    def __init__(self, socket: ClientConnection, sample_rate: int) -> None:
        self.id = uuid.uuid4().hex
        self.events: asyncio.Queue[dict[str, Any] | SpeechError] = asyncio.Queue()
        self.is_over = False
        self.text_ended = asyncio.Event()
        self.timeout: float | None = None
        self._ended_at: float | None = None
        self._socket = socket
        self._sample_rate = sample_rate

    async def write(self, text: str) -> None:
        if not self.is_over:
            await self._send("input.text", text=text)

    async def end(self) -> None:
        self._ended_at = time.monotonic()
        self.text_ended.set()
        if not self.is_over:
            await self._send("input.done")

    async def cancel(self) -> None:
        if not self.is_over:
            self.is_over = True
            await self._send("input.cancel")

    async def _send(self, kind: str, **fields: str) -> None:
        with suppress(ConnectionClosed):  # Whoever reads the utterance is about to be told.
            await self._socket.send(json.dumps({"type": kind, "context_id": self.id, **fields}))

    async def _next_event(self) -> dict[str, Any] | SpeechError:
        """Until the text has ended the server may have nothing to say, so it is only pinged."""
        if self.timeout is None:
            return await self.events.get()
        asked = time.monotonic()
        while True:
            with suppress(TimeoutError):
                return await asyncio.wait_for(self.events.get(), self.timeout / 10)
            if (
                self._ended_at
                and time.monotonic() - max(asked, self._ended_at) > 0.9 * self.timeout
            ):
                return SpeechTimeout(f"Vaak sent nothing for {self.timeout:g} seconds.")
            try:
                async with asyncio.timeout(0.8 * self.timeout):
                    await (await self._socket.ping())
            except TimeoutError:
                self._socket.transport.abort()  # The next utterance must not wait on it too.
                return SpeechTimeout("Vaak has stopped answering.")
            except ConnectionClosed:
                pass  # The connection's own reader tells why.

    async def __aiter__(self) -> AsyncIterator[Word | bytes]:
        seconds = sentence_start = 0.0
        while True:
            event = await self._next_event()
            if isinstance(event, SpeechError):
                raise event
            if event["type"] == "session.done":
                self.is_over = True
                return
            if event["type"] == "audio.start":
                sentence_start = seconds
            elif event["type"] == "audio.chunk":
                for word in event["timestamps"] or ():
                    start, end = (
                        sentence_start + word[key] / 1000 for key in ("start_ms", "end_ms")
                    )
                    yield Word(word["word"], start, end)
                if audio := base64.b64decode(event["audio_b64"]):
                    seconds += len(audio) / 2 / self._sample_rate
                    yield audio


class Connection:
    """Connects when it is first needed, and again whenever the socket has been lost."""

    def __init__(self, base_url: str, api_key: str | None) -> None:
        root = (
            base_url.rstrip("/")
            .removesuffix("/v1")
            .replace("http", "ws", base_url.startswith("http"))
        )
        self._url = f"{root}/v1/audio/speech/stream"
        key = api_key or os.environ.get("VAAK_API_KEY")
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._socket: ClientConnection | None = None
        self._reader: asyncio.Task[None] | None = None
        self._config = ""
        self._utterances: dict[str, Utterance] = {}
        self._opening = asyncio.Lock()

    async def open(self, timeout: float = 10) -> ClientConnection:
        async with self._opening:
            if self._socket is None:
                try:
                    socket = await connect(
                        self._url,
                        additional_headers=self._headers,
                        open_timeout=timeout,
                        max_size=None,
                    )
                except InvalidStatus as error:
                    status = error.response.status_code
                    raise SpeechError(
                        f"Vaak refused the connection with {status}.", status
                    ) from error
                except (OSError, WebSocketException) as error:
                    raise SpeechError(f"Cannot reach Vaak at {self._url}: {error}") from error
                self._socket, self._config = socket, ""
                self._reader = asyncio.create_task(self._read(socket))
            return self._socket

    async def utterance(
        self, sample_rate: int, options: dict[str, Any], timeout: float = 10
    ) -> Utterance:
        """`options` are fields of a speech request, such as `voice`."""
        socket = await self.open(timeout)
        utterance = Utterance(socket, sample_rate)
        self._utterances = {key: each for key, each in self._utterances.items() if not each.is_over}
        self._utterances[utterance.id] = utterance
        audio = {"response_format": "pcm", "sample_rate": sample_rate, "word_timestamps": True}
        config = json.dumps({**options, **audio, "type": "session.config"})
        if config != self._config:
            self._config = config
            with suppress(ConnectionClosed):
                await socket.send(config)
        return utterance

    async def aclose(self) -> None:
        if self._socket:
            await self._socket.close()
        if self._reader:
            await self._reader

    async def _read(self, socket: ClientConnection) -> None:
        failure = SpeechError("The connection to Vaak was lost.")
        try:
            while True:
                self._route(await self._receive(socket))
        except ConnectionClosed:
            pass
        except SpeechError as error:
            failure = error
        self._socket = None
        utterances, self._utterances = self._utterances, {}
        for utterance in utterances.values():
            utterance.events.put_nowait(failure)
        await socket.close()

    async def _receive(self, socket: ClientConnection) -> dict[str, Any]:
        while True:
            try:
                event: dict[str, Any] = json.loads(
                    await asyncio.wait_for(socket.recv(), _KEEP_ALIVE_SECONDS)
                )
                return event
            except TimeoutError:
                await socket.send(self._config or '{"type": "session.config"}')

    def _route(self, event: dict[str, Any]) -> None:
        item: dict[str, Any] | SpeechError = event
        if event["type"] == "error":
            is_idle = event["error"]["code"] == "idle_timeout"
            item = SpeechError(
                event["message"], None if is_idle else _STATUSES.get(event["error"]["type"], 500)
            )
            if "context_id" not in event:
                raise item  # A refused configuration would leave every utterance in another voice.
        if utterance := self._utterances.get(event.get("context_id", "")):
            utterance.events.put_nowait(item)
