"""Prometheus metrics. Every label comes from a short, fixed list, the models, or the key file."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Gauge,
    Metric,
    generate_latest,
)
from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from vaak.server.keys import Key
from vaak.server.slots import SlotLease, StreamSlots
from vaak.synthesis.cache import SegmentCache
from vaak.synthesis.request import Request
from vaak.synthesis.stream import AsyncSpeechStream
from vaak.voices.owners import UNNAMED, slow_hash

_SECONDS = (0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.75, 1, 2, 5, 10, math.inf)
_BATCHES = (1, 2, 4, 8, 16, 64)
_NO_KEY = Key("", "none")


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


def _label_of(digest: str, name: str, reader: Key | None) -> str:
    """It may block."""
    is_known = name != UNNAMED or (reader and reader.digest == digest)
    return name if is_known else f"{UNNAMED}-{slow_hash(digest, 'metrics')[:6]}"


class _UseByKey(Collector):
    """Keys that were given one name are summed, so that a series outlives a change of key."""

    def __init__(self, uses: Mapping[tuple[str, str], _Use], reader: Key | None) -> None:
        self._by_label: dict[str, _Use] = {}
        for (digest, name), use in uses.items():
            label = _label_of(digest, name, reader)
            earlier = self._by_label.get(label, _Use())
            self._by_label[label] = earlier.plus(use.characters, use.audio_seconds)

    def collect(self) -> Iterator[Metric]:
        characters = CounterMetricFamily("vaak_key_characters", "Text read", labels=["key"])
        audio = CounterMetricFamily("vaak_key_audio_seconds", "Audio made", labels=["key"])
        for label, use in self._by_label.items():
            characters.add_metric([label], use.characters)
            audio.add_metric([label], use.audio_seconds)
        yield from (characters, audio)


class _Series(NamedTuple):
    digest: str
    name: str
    kind: str
    model: str


@dataclass(frozen=True)
class _Waits:
    """`counts` has, for each of the buckets' bounds, the waits that were no longer than it."""

    counts: tuple[int, ...] = (0,) * len(_SECONDS)
    seconds: float = 0.0

    @classmethod
    def of(cls, seconds: float) -> _Waits:
        return cls(tuple(int(seconds <= bound) for bound in _SECONDS), seconds)

    def plus(self, other: _Waits) -> _Waits:
        counts = map(sum, zip(self.counts, other.counts, strict=True))
        return _Waits(tuple(counts), self.seconds + other.seconds)


class _FirstAudio(Collector):
    """Not the library's histogram, because a key's label depends on who reads it."""

    def __init__(self, waits: Mapping[_Series, _Waits], reader: Key | None) -> None:
        self._by_labels: dict[tuple[str, str, str], _Waits] = {}
        for (digest, name, kind, model), each in waits.items():
            labels = kind, _label_of(digest, name, reader), model
            self._by_labels[labels] = self._by_labels.get(labels, _Waits()).plus(each)

    def collect(self) -> Iterator[Metric]:
        family = HistogramMetricFamily(
            "vaak_time_to_first_audio_seconds", "With the queue", labels=["kind", "key", "model"]
        )
        for labels, waits in self._by_labels.items():
            buckets = list(zip(map(floatToGoString, _SECONDS), waits.counts, strict=True))
            family.add_metric(labels, buckets, waits.seconds)
        yield family


def _kind_of(request: Request, stream: AsyncSpeechStream) -> str:
    """A reply that an engine made any part of has queued for a slot, however briefly."""
    took_a_slot = isinstance(request.lease, SlotLease) and request.lease.queued_seconds > 0
    if stream.stats.cached_segments and not took_a_slot:
        return "cache"
    return "live" if request.has_listener else "file"


class Metrics:
    def __init__(
        self, streams: StreamSlots, batches: Callable[[], Mapping[int, int]], cache: SegmentCache
    ) -> None:
        self._registry = own = CollectorRegistry()
        self.requests = Counter("vaak_requests", "Requests", ["route", "outcome"], registry=own)
        self._first_audio: dict[_Series, _Waits] = {}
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
        self._observe_first_audio(request, stream, key or _NO_KEY)
        self._audio.inc(stream.stats.audio_seconds)
        self._late.inc(stream.stats.late_chunks)
        for warning in stream.warnings:
            self._guards.labels(warning.code, warning.action).inc()

    def _observe_first_audio(self, request: Request, stream: AsyncSpeechStream, key: Key) -> None:
        seconds = stream.stats.time_to_first_audio
        if seconds is None or request.delivery is None:
            return
        model = request.router.model_of(request.delivery.voice)
        series = _Series(key.digest, key.name, _kind_of(request, stream), model.name)
        self._first_audio[series] = self._first_audio.get(series, _Waits()).plus(_Waits.of(seconds))

    async def render(self, reader: Key | None) -> bytes:
        """A key is shown only its own use, since from any total it could work out the others'."""
        only = reader.digest if reader and not reader.sees_all else None
        uses = {whose: use for whose, use in self._uses.items() if only in (None, whose[0])}
        waits = {s: each for s, each in self._first_audio.items() if only in (None, s.digest)}

        def by_key() -> bytes:
            collectors = _UseByKey(uses, reader), _FirstAudio(waits, reader)
            return b"".join(map(generate_latest, collectors))

        shown = await asyncio.to_thread(by_key)
        if only:
            return shown
        # vLLM's metrics, and the process's, are in the default registry.
        return generate_latest(self._registry) + shown + generate_latest(REGISTRY)
