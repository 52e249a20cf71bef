"""Prometheus metrics. Every label comes from a short, fixed list, or from the key file."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Metric,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from vaak.server.keys import Key
from vaak.server.slots import StreamSlots
from vaak.synthesis.cache import SegmentCache
from vaak.synthesis.request import Request
from vaak.synthesis.stream import AsyncSpeechStream
from vaak.voices.owners import UNNAMED, slow_hash

_SECONDS = (0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1, 2, 5, 10)
_BATCHES = (1, 2, 4, 8, 16, 64)


class _BatchSizes(Collector):
    def __init__(self, counts: Callable[[], Mapping[int, int]]) -> None:
        self._counts = counts

    def collect(self) -> Iterator[Metric]:
        counts = dict(self._counts())
        buckets = [
            (name, float(sum(n for size, n in counts.items() if size <= float(name))))
            for name in (*map(str, _BATCHES), "+Inf")
        ]
        total = sum(size * n for size, n in counts.items())
        yield HistogramMetricFamily("vaak_decode_batch_size", "Streams a step", buckets, total)


@dataclass(frozen=True)
class _Use:
    characters: int = 0
    audio_seconds: float = 0.0

    def plus(self, characters: int, audio_seconds: float) -> _Use:
        return _Use(self.characters + characters, self.audio_seconds + audio_seconds)


class _UseByKey(Collector):
    """Keys that were given one name are summed, so that a series outlives a change of key."""

    def __init__(self, uses: Mapping[tuple[str, str], _Use], reader: Key | None) -> None:
        self._by_label: dict[str, _Use] = {}
        for (digest, name), use in uses.items():
            is_known = name != UNNAMED or (reader and reader.digest == digest)
            label = name if is_known else f"{UNNAMED}-{slow_hash(digest, 'metrics')[:6]}"
            earlier = self._by_label.get(label, _Use())
            self._by_label[label] = earlier.plus(use.characters, use.audio_seconds)

    def collect(self) -> Iterator[Metric]:
        characters = CounterMetricFamily("vaak_key_characters", "Text read", labels=["key"])
        audio = CounterMetricFamily("vaak_key_audio_seconds", "Audio made", labels=["key"])
        for label, use in self._by_label.items():
            characters.add_metric([label], use.characters)
            audio.add_metric([label], use.audio_seconds)
        yield from (characters, audio)


class Metrics:
    def __init__(
        self, streams: StreamSlots, batches: Callable[[], Mapping[int, int]], cache: SegmentCache
    ) -> None:
        self._registry = own = CollectorRegistry()
        self.requests = Counter("vaak_requests", "Requests", ["route", "outcome"], registry=own)
        self._first_audio = Histogram(
            "vaak_time_to_first_audio_seconds", "With the queue", buckets=_SECONDS, registry=own
        )
        self._audio = Counter("vaak_audio_seconds", "Audio made", registry=own)
        self._late = Counter("vaak_late_chunks", "Chunks after a listener ran dry", registry=own)
        self._guards = Counter("vaak_guard_events", "Faults", ["code", "action"], registry=own)
        self._uses: dict[tuple[str, str], _Use] = {}
        self._hits = Counter("vaak_cache_hits", "Segments from the cache", registry=own)
        for name, meaning, value in (
            ("vaak_cache_bytes", "Size of the cache", lambda: cache.size),
            ("vaak_live_streams", "Streams being spoken", lambda: streams.live),
            ("vaak_queued_streams", "Streams waiting for a slot", lambda: streams.queued),
            ("vaak_max_streams", "Slots", lambda: streams.slots),
        ):
            Gauge(name, meaning, registry=own).set_function(value)
        own.register(_BatchSizes(batches))

    def observe(self, request: Request, stream: AsyncSpeechStream, key: Key | None) -> None:
        if key:
            use, stats = self._uses.get((key.digest, key.name), _Use()), stream.stats
            self._uses[key.digest, key.name] = use.plus(stats.characters, stats.audio_seconds)
        self._hits.inc(stream.stats.cached_segments)
        if stream.stats.time_to_first_audio is not None:
            self._first_audio.observe(stream.stats.time_to_first_audio)
        self._audio.inc(stream.stats.audio_seconds)
        self._late.inc(stream.stats.late_chunks)
        for warning in stream.warnings:
            self._guards.labels(warning.code, warning.action).inc()

    async def render(self, reader: Key | None) -> bytes:
        """A key is shown only its own use, since from any total it could work out the others'."""
        if reader and not reader.sees_all:
            own = {whose: use for whose, use in self._uses.items() if whose[0] == reader.digest}
            return generate_latest(_UseByKey(own, reader))
        by_key = await asyncio.to_thread(_UseByKey, dict(self._uses), reader)
        # vLLM's metrics, and the process's, are in the default registry.
        return b"".join(map(generate_latest, (self._registry, by_key, REGISTRY)))
