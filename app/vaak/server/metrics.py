"""Prometheus metrics. Every label comes from a short, fixed list, or from the key file."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Metric,
    generate_latest,
)
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

from vaak.server.keys import Key
from vaak.server.slots import StreamSlots
from vaak.synthesis.cache import SegmentCache
from vaak.synthesis.stream import AsyncSpeechStream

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


class _OneKeysView(Collector):
    """A key's holder must not learn who else calls, or how much."""

    def __init__(self, registry: CollectorRegistry, name: str) -> None:
        self._registry, self._name = registry, name

    def collect(self) -> Iterator[Metric]:
        for metric in self._registry.collect():
            metric.samples = [
                each for each in metric.samples if each.labels.get("key", self._name) == self._name
            ]
            yield metric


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
        self._key_characters = Counter("vaak_key_characters", "Text read", ["key"], registry=own)
        self._key_audio = Counter("vaak_key_audio_seconds", "Audio made", ["key"], registry=own)
        self._hits = Counter("vaak_cache_hits", "Segments from the cache", registry=own)
        for name, meaning, value in (
            ("vaak_cache_bytes", "Size of the cache", lambda: cache.size),
            ("vaak_live_streams", "Streams being spoken", lambda: streams.live),
            ("vaak_queued_streams", "Streams waiting for a slot", lambda: streams.queued),
            ("vaak_max_streams", "Slots", lambda: streams.slots),
        ):
            Gauge(name, meaning, registry=own).set_function(value)
        own.register(_BatchSizes(batches))

    def observe(self, stream: AsyncSpeechStream, key_name: str | None) -> None:
        if key_name:
            self._key_characters.labels(key_name).inc(stream.stats.characters)
            self._key_audio.labels(key_name).inc(stream.stats.audio_seconds)
        self._hits.inc(stream.stats.cached_segments)
        if stream.stats.time_to_first_audio is not None:
            self._first_audio.observe(stream.stats.time_to_first_audio)
        self._audio.inc(stream.stats.audio_seconds)
        self._late.inc(stream.stats.late_chunks)
        for warning in stream.warnings:
            self._guards.labels(warning.code, warning.action).inc()

    def render(self, reader: Key | None) -> bytes:
        """vLLM's metrics, and the process's, are in the default registry."""
        own = self._registry
        shown = _OneKeysView(own, reader.name) if reader and not reader.sees_all else own
        return generate_latest(shown) + generate_latest(REGISTRY)
