"""Loads any OpenAI-compatible speech server, and counts what its listeners would hear."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx
import numpy as np

BYTES_PER_SECOND = 48_000  # OpenAI's pcm: 24 kHz, 16 bits, mono.
ON_TIME_SHARE = 0.99


@dataclass
class Listener:
    """Plays from the first byte, with no buffer but what has arrived."""

    asked_at: float
    first_audio: float | None = None
    audio_seconds: float = 0.0
    dry_seconds: float = 0.0
    dry_at: float = 0.0
    took: float = 0.0
    error: str | None = None

    def receive(self, size: int, now: float) -> None:
        if self.first_audio is None:
            self.first_audio, self.dry_at = now - self.asked_at, now
        self.dry_seconds += max(0.0, now - self.dry_at)
        self.dry_at = max(now, self.dry_at) + size / BYTES_PER_SECOND
        self.audio_seconds += size / BYTES_PER_SECOND
        self.took = now - self.asked_at


@dataclass(frozen=True)
class Load:
    url: str
    body: dict[str, Any]
    headers: dict[str, str] = field(default_factory=dict)
    timeout: float = 120.0

    @property
    def endpoint(self) -> str:
        base = self.url.rstrip("/").removesuffix("/audio/speech").removesuffix("/v1")
        return f"{base}/v1/audio/speech"

    async def listen(self, client: httpx.AsyncClient) -> Listener:
        listener, body = Listener(time.monotonic()), self.body | {"response_format": "pcm"}
        try:
            async with (
                asyncio.timeout(self.timeout),
                client.stream("POST", self.endpoint, json=body, headers=self.headers) as reply,
            ):
                if reply.is_error:
                    listener.error = f"{reply.status_code} {(await reply.aread())[:300]!r}"
                    return listener
                async for piece in reply.aiter_raw():
                    listener.receive(len(piece), time.monotonic())
        except (httpx.HTTPError, TimeoutError) as error:
            listener.error = f"{type(error).__name__} {error}"
        if listener.first_audio is None:
            listener.error = listener.error or "no audio"
        return listener

    async def level(
        self, streams: int, each: int, spread: float, on_request: Callable[[], object]
    ) -> list[Listener]:
        """Callers begin over `spread` seconds, and ask again once they have heard a reply."""
        listeners: list[Listener] = []
        trust = httpx.create_ssl_context()

        async def caller(number: int) -> None:
            async with httpx.AsyncClient(timeout=None, verify=trust) as client:
                next_at = started + spread * number / streams
                for _ in range(each):
                    await asyncio.sleep(next_at - time.monotonic())
                    listeners.append(listener := await self.listen(client))
                    next_at = listener.dry_at or time.monotonic() + spread
                    on_request()

        started = time.monotonic()
        await asyncio.gather(*map(caller, range(streams)))
        return listeners


def summarise(streams: int, listeners: Sequence[Listener]) -> dict[str, Any]:
    """A stream that was refused or broke was not on time."""
    heard = [each for each in listeners if not each.error]
    firsts = [1000 * (each.first_audio or 0) for each in heard]
    speeds = [each.audio_seconds / each.took for each in heard]
    return {
        "streams": streams,
        "requests": len(listeners),
        "failed": len(listeners) - len(heard),
        "first_audio_ms": {
            f"p{p}": round(float(np.percentile(firsts, p)), 1) if heard else None
            for p in (50, 95, 99)
        },
        "times_real_time": round(float(np.median(speeds)), 2) if heard else None,
        "on_time": round(sum(not each.dry_seconds for each in heard) / len(listeners), 4),
    }


async def search(
    run: Callable[[int], Awaitable[dict[str, Any]]], most: int
) -> list[dict[str, Any]]:
    """Doubles until streams run dry, then halves the gap to within a tenth."""
    levels, good, bad = [], 0, most + 1
    while bad - good > max(1, good // 10):
        streams = min(most, max(1, 2 * good)) if bad > most else (good + bad) // 2
        levels.append(await run(streams))
        good, bad = (streams, bad) if levels[-1]["on_time"] >= ON_TIME_SHARE else (good, streams)
    return sorted(levels, key=lambda level: level["streams"])


def most_on_time(levels: Sequence[dict[str, Any]]) -> int:
    return max((each["streams"] for each in levels if each["on_time"] >= ON_TIME_SHARE), default=0)
