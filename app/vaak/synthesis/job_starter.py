"""Starts the job for each segment: from the cache if it is there, and otherwise on its model."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from vaak.core import Utterance, Voice
from vaak.engines.engine import Engine
from vaak.models.model import Model
from vaak.synthesis.cache import CachedSegment, CacheKey, SegmentCache
from vaak.synthesis.fair_store import KeyDigest
from vaak.synthesis.request import Request
from vaak.synthesis.segment_job import SegmentJob, derive_seed
from vaak.synthesis.sound import sound_name, utterance_of
from vaak.synthesis.take import Studio
from vaak.text.segment import Reuse, Segment

# So few characters are over before a running estimate of their loudness has settled.
_SHORT_PROMPT = 40


class _CacheUse(NamedTuple):
    """A segment is looked for under `key`, and a good take of it is given to `keep`."""

    key: CacheKey | None = None
    keep: Callable[[CachedSegment], None] | None = None
    # Whoever meets it in the cache may want them.
    keeps_word_times: bool = False


def _key(owner: KeyDigest, utterance: Utterance, model: Model, kind: str = "") -> CacheKey:
    name = sound_name(model.card, [utterance])
    return CacheKey(owner, (model.name, utterance.voice.language, name, kind))


class JobStarter:
    """Serves one request, and keeps the models that it has used loaded until it is closed."""

    def __init__(self, request: Request, cache: SegmentCache) -> None:
        self.count = 0
        self._request = request
        self._cache = cache
        self._engines: dict[Model, Engine] = {}
        self._in_use = AsyncExitStack()
        self._prepared: dict[Voice, Voice] = {}
        self._lock = asyncio.Lock()
        self._recent_jobs: list[SegmentJob] = []
        self._longest_texts: dict[Voice, int] = {}

    async def start(self, segment: Segment, is_urgent: bool) -> SegmentJob:
        request = self._request
        options, voice = request.options, segment.delivery.voice
        model = request.router.model_of(voice)
        utterance = replace(
            utterance_of(segment, options, model), urgent=is_urgent, request_lock=self._lock
        )
        longest_text = self._longest_text(voice)
        is_in_parts = longest_text is not None and len(segment.text) > longest_text
        use = _CacheUse() if is_in_parts else self._cache_use(segment, utterance, model)
        cached = self._usable(self._cache.get(use.key)) if use.key else None
        if not cached:
            wants_times = options.word_timestamps or use.keeps_word_times
            utterance = replace(
                utterance, voice=await self._ready(voice, model), wants_word_times=wants_times
            )
        # Files that are made side by side share one take. A listener waits for nobody else's.
        shared_key = use.key if segment.reuse.takes_kept and not request.has_listener else None
        if shared_key and not cached:
            cached = self._usable(await self._cache.get_when_made(shared_key))
        if cached:
            request.report.stats.cached_segments += 1
        is_soon_whole = (
            not request.has_listener or bool(cached) or len(segment.text) <= _SHORT_PROMPT
        )
        studio = Studio(
            speak=cached.replay if cached else self._engines[model].speak,
            has_listener=request.has_listener,
            is_measured=options.loudness is not None and is_soon_whole,
            keep=None if cached else use.keep,
        )
        job = SegmentJob(
            request,
            segment,
            studio=studio,
            utterance=utterance,
            index=self.count,
            longest_text=longest_text,
        )
        if shared_key and not cached:
            self._cache.expect(shared_key, job.first_samples)
        self._recent_jobs.append(job)
        self.count += 1
        return job

    async def aclose(self) -> None:
        self._engines.clear()
        await self._in_use.aclose()

    def _longest_text(self, voice: Voice) -> int | None:
        """What earlier jobs have learnt, so that a slow voice is not cut off in every segment.

        The latest job is still running. What it knows by now is chance, so it is not asked.
        """
        if len(self._recent_jobs) > 1 and (finished := self._recent_jobs.pop(0)).longest_text:
            self._longest_texts[finished.segment.delivery.voice] = finished.longest_text
        return self._longest_texts.get(voice)

    def _usable(self, cached: CachedSegment | None) -> CachedSegment | None:
        """If nobody is waiting, a take that was hurried is made again exactly."""
        is_too_rough = cached and cached.is_approximate and not self._request.has_listener
        return None if is_too_rough else cached

    def _cache_use(self, segment: Segment, utterance: Utterance, model: Model) -> _CacheUse:
        """Unasked, it serves audio that would be the same anyway, and sentences that recur."""
        options, owner = self._request.options, self._request.caller.digest
        cache, reuse = self._cache, segment.reuse
        if options.cache is False or not cache.most_bytes:
            return _CacheUse()
        is_deterministic = model.capabilities.is_deterministic
        if options.cache or is_deterministic or utterance.seed is not None:
            seed = None if is_deterministic else derive_seed(utterance.seed, self.count, 0)
            key = _key(owner, replace(utterance, seed=seed), model)
            if reuse is Reuse.POSSIBLE:
                return _CacheUse(key, partial(cache.replace, key, is_on_trial=True), True)
            return _CacheUse(key, partial(cache.put, key), keeps_word_times=True)
        if reuse is Reuse.NONE or (reuse is Reuse.NEW and segment.joined):
            return _CacheUse()

        # Apart from the prompts that were cached on purpose, which no fresh take may replace.
        kind = "timed" if options.word_timestamps else "untimed"
        # Naming a cloned voice's sound hashes its recording, which first audio need not wait for.
        named = partial(_key, owner, utterance, model, kind)
        sought = named() if reuse.takes_kept else None
        is_on_trial = reuse in (Reuse.NEW, Reuse.POSSIBLE)
        return _CacheUse(sought, lambda take: cache.replace(sought or named(), take, is_on_trial))

    async def _ready(self, voice: Voice, model: Model) -> Voice:
        """The planner has fetched any preset. A recording is encoded before its slot is taken."""
        with self._request.report.stats.timing("voice"):
            if model not in self._engines:
                self._engines[model] = await self._in_use.enter_async_context(model.in_use(voice))
            if voice.reference and voice not in self._prepared:
                self._prepared[voice] = await model.prepare(voice)
        if lease := self._request.lease:
            await lease.acquire(model)
        return self._prepared.get(voice, voice)
