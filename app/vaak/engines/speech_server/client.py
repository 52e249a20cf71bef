"""HTTP to a speech server, with each way in which that can fail put into words."""

from __future__ import annotations

import asyncio
import json
import re
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import httpx
from pydantic import SecretStr

from vaak.core import Samples
from vaak.engines.speech_server import failures
from vaak.engines.speech_server.card import ServerCard
from vaak.engines.speech_server.key import read_key, without_key
from vaak.engines.speech_server.reply import ReplyReader
from vaak.engines.speech_server.request import Body
from vaak.engines.speech_server.wav import CUT_SHORT
from vaak.errors import BadInput

_PAUSES_BEFORE_RETRIES = (0.25, 1.0)
_CONNECT_SECONDS = 5
_PULSE_SECONDS = 5
_LONGEST_ERROR_BYTES = 1 << 16
_LONGEST_QUOTE = 300
_UNREACHABLE = "cannot be reached"
_OVERLOADED = re.compile(rb"overload|busy|queue", re.IGNORECASE)

Deliver = Callable[[Samples], None]


class SpeechClient:
    """Making one blocks. `streams` is whether the last reply began before its length was known."""

    def __init__(self, card: ServerCard, stall_seconds: float) -> None:
        self._card = card
        self._stall_seconds = stall_seconds
        self._key = read_key(card)
        self._certificates = ssl.create_default_context()
        self.streams = False

    async def renew_key(self) -> None:
        try:
            self._key = await asyncio.to_thread(read_key, self._card)
        except BadInput as error:
            raise failures.Unusable("needs a key that cannot be read", str(error)) from None

    async def pulse(self) -> int | None:
        """The status of the server's health route, if it answers. Only a change means anything."""
        try:
            async with (
                asyncio.timeout(min(_PULSE_SECONDS, self._stall_seconds)),
                self._connection() as http,
                http.stream("GET", self._card.health_url) as reply,
            ):
                return reply.status_code
        except (OSError, httpx.RequestError):
            return None

    async def speak(self, body: Body, deliver: Deliver) -> None:
        """Cancelling it closes the connection. It never asks again once audio has been given."""
        has_delivered = False

        def deliver_and_note(samples: Samples) -> None:
            nonlocal has_delivered
            has_delivered = True
            deliver(samples)

        for pause in _PAUSES_BEFORE_RETRIES:
            try:
                return await self.speak_once(body, deliver_and_note)
            except failures.ServerFailed as failure:
                if has_delivered or not failure.may_pass:
                    raise
            await asyncio.sleep(pause)
        return await self.speak_once(body, deliver)

    async def speak_once(self, body: Body, deliver: Deliver) -> None:
        key, loop = self._key, asyncio.get_running_loop()
        headers = {"authorization": f"Bearer {key.get_secret_value()}"} if key else {}
        with self._naming_failures():
            async with (
                asyncio.timeout(self._stall_seconds) as stall,
                self._connection() as http,
                http.stream("POST", self._card.url, json=body, headers=headers) as reply,
            ):
                if reply.status_code != 200:
                    raise _failure_of(reply.status_code, await _error_body(reply), key)
                self.streams = "content-length" not in reply.headers
                reader = ReplyReader(reply.headers, self._card.pcm_rate)
                async for piece in reply.aiter_bytes():
                    if len(samples := reader.push(piece)):  # Only audio counts as progress.
                        stall.reschedule(loop.time() + self._stall_seconds)
                        deliver(samples)
                deliver(reader.flush())

    def _connection(self) -> httpx.AsyncClient:
        """Each is used once, so none is stale, and closing it tells the server to stop."""
        return httpx.AsyncClient(
            headers={"accept-encoding": "identity"},
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            verify=self._certificates,
            follow_redirects=False,  # The key and the text go only to the card's address.
            trust_env=False,  # Nor do they go to a proxy that is set for downloads.
        )

    @contextmanager
    def _naming_failures(self) -> Iterator[None]:
        """The causes are dropped, because they can quote the server, which can quote the key."""
        try:
            yield
        except TimeoutError:
            state = f"has given no audio for {self._stall_seconds:g} seconds"
            raise failures.Stalled(state) from None
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            if "CERTIFICATE" in str(error):
                raise failures.Unusable("has a certificate that is not trusted") from None
            if "SSL" in str(error):
                raise failures.Unreachable("does not answer over https") from None
            raise failures.Unreachable(_UNREACHABLE) from None
        except (OSError, httpx.RequestError):  # httpx lets a TLS error through as it is.
            raise failures.Faltered(CUT_SHORT) from None


async def _error_body(reply: httpx.Response) -> bytes:
    body = b""
    async for piece in reply.aiter_bytes():
        body += piece
        if len(body) > _LONGEST_ERROR_BYTES:
            break
    return body


def _failure_of(status: int, body: bytes, key: SecretStr | None) -> failures.ServerFailed:
    if status == 401:
        return failures.Unusable("refuses the key" if key else "needs a key")
    if status == 403:  # It may be only this voice or this text that is forbidden.
        return failures.ServerFailed("forbids the request. Check the key")
    if 300 <= status < 400:
        return failures.Unusable(
            "redirects, which Vaak does not follow. Put the new url on the card"
        )
    if status == 429 or (status == 503 and _OVERLOADED.search(body)):
        return failures.Busy("is too busy")
    if status == 503:
        return failures.NotReady("is not ready, and may be loading its model")
    if status in (502, 504):
        return failures.NotReady(f"{_UNREACHABLE} through its gateway")
    message, param = _error_in(body)
    words = without_key(message, key)[:_LONGEST_QUOTE]
    if status >= 500:
        return failures.Faltered(f"failed with status {status}", words)
    if status in (404, 405):
        return failures.ServerFailed(f"has no such route, model or voice (status {status})", words)
    refusal = failures.Refused(f"refused the request with status {status}", words)
    refusal.param = param and without_key(param, key)
    return refusal


def _error_in(body: bytes) -> tuple[str, str | None]:
    """The message and the field at fault. FastAPI also echoes the text, which is left out."""
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        return "", None
    for wrapper in ("detail", "error"):
        if isinstance(error, dict):
            error = error.get(wrapper, error)
    match error:
        case str():
            return error, None
        case {"message": str(message), "param": str(param)}:
            return message, param
        case {"message": str(message)}:
            return message, None
        case [{"loc": [*_, field], "msg": str(message)}, *_]:
            return f"{field}: {message}", str(field)
    return "", None
