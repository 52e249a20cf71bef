"""Starts the job for each segment: from the cache if it is there, and otherwise on its model."""

from __future__ import annotations

import asyncio
from collections.abc import Hashable
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial

from vaak.core import Utterance, Voice
from vaak.engines.engine import Engine
from vaak.models.model import Model
from vaak.synthesis.cache import SegmentCache
from vaak.synthesis.request import Request
from vaak.synthesis.segment_job import SegmentJob, derive_seed
from vaak.synthesis.sound import sound_name, utterance_of
from vaak.synthesis.take import Studio
from vaak.text.segment import Segment

# So few characters are over before a running estimate of their loudness has settled.
_SHORT_PROMPT = 40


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
        key = None if is_in_parts else self._cache_key(utterance, model)
        cached = self._cache.get(key) if key else None
        if cached and cached.is_approximate and not request.has_listener:
            cached = None  # Nobody is waiting, so it is made again exactly.
        if cached:
            request.report.stats.cached_segments += 1
        else:
            # Whoever meets it in the cache may want its word times.
            wants_times = options.word_timestamps or key is not None
            utterance = replace(
                utterance, voice=await self._ready(voice, model), wants_word_times=wants_times
            )
        is_soon_whole = (
            not request.has_listener or bool(cached) or len(segment.text) <= _SHORT_PROMPT
        )
        studio = Studio(
            speak=cached.replay if cached else self._engines[model].speak,
            has_listener=request.has_listener,
            is_measured=options.loudness is not None and is_soon_whole,
            keep=partial(self._cache.put, key) if key and not cached else None,
        )
        job = SegmentJob(
            request,
            segment,
            studio=studio,
            utterance=utterance,
            index=self.count,
            longest_text=longest_text,
        )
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

    def _cache_key(self, utterance: Utterance, model: Model) -> Hashable | None:
        """Unasked, the cache is used only where the audio would be the same without it."""
        is_deterministic = model.capabilities.is_deterministic
        repeats = is_deterministic or utterance.seed is not None
        asked = self._request.options.cache
        if not self._cache.most_bytes or not (repeats if asked is None else asked):
            return None
        seed = None if is_deterministic else derive_seed(utterance.seed, self.count, 0)
        name = sound_name(model.card, [replace(utterance, seed=seed)])
        # A quick answer would tell one key what another has said.
        return self._request.caller.digest, model.name, utterance.voice.language, name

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
