"""One model: its card and voices, and its engine for as long as that is loaded."""

from __future__ import annotations

import asyncio
import ctypes
import gc
import logging
import math
import sys
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from vaak.core import EngineInfo, Reference, Voice
from vaak.engines.backend import Backend
from vaak.engines.engine import Engine
from vaak.errors import ModelUnavailable, VaakError
from vaak.options import EngineOptions, Options
from vaak.tasks import IdleTimer, stop_and_wait
from vaak.voices.catalog import Catalog

log = logging.getLogger(__name__)

RETRY_SECONDS = 10
_NOT_OPEN = "The speaker is not open. Use it in a `with` or `async with` block."


class Model:
    """The engine is reached only through `in_use`, so it is never unloaded under anyone."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.card = backend.card
        self.name = backend.card.name
        self.capabilities = backend.capabilities
        self.catalog = Catalog(backend.presets(), backend.settings, backend.card)
        self.is_open = False
        # Why its last load failed, in words that anyone may be shown.
        self.load_failure: str | None = None
        self._idle = IdleTimer(backend.settings.vaak_unload_seconds, self._begin_unloading)
        self._engine: Engine | None = None
        self._last_info: EngineInfo | None = None
        self._revision: str | None = None
        self._has_read_revision = False
        self._loading: asyncio.Task[None] | None = None
        self._unloading: asyncio.Task[None] | None = None
        self._unavailable: dict[str | None, tuple[float, str]] = {}
        self._unreachable: dict[str | None, tuple[float, str]] = {}

    @asynccontextmanager
    async def in_use(self, warm_voice: Voice | None = None) -> AsyncIterator[Engine]:
        """The engine, which is loaded if need be, and stays loaded until the block ends."""
        with self._idle.in_use():
            yield await self._loaded(warm_voice)

    @property
    def users(self) -> int:
        return self._idle.users

    async def load(self, warm_voice: Voice) -> None:
        async with self.in_use(warm_voice):
            pass

    def _begin_unloading(self) -> None:
        """Nobody is using it. The next user loads it again."""
        if self._engine and not self._engine.failure():  # A failure must still restart the server.
            log.info("Unloading %s, which has been idle", self.name)
            self._last_info = self._engine.info
            self._unloading = asyncio.create_task(_free(self._engine))
            self._engine = None

    async def aclose(self) -> None:
        """For good, whoever is using it."""
        self.is_open = False
        self._idle.close()
        if self._loading:
            await stop_and_wait(self._loading)
        if self._change:
            await asyncio.wait([self._change])
        engine, self._engine, self._last_info = self._engine, None, None
        if engine:
            await engine.aclose()

    @property
    def _change(self) -> asyncio.Task[None] | None:
        """The loading or unloading that is under way."""
        tasks = (self._loading, self._unloading)
        return next((task for task in tasks if task and not task.done()), None)

    async def _loaded(self, warm_voice: Voice | None) -> Engine:
        """Callers share one attempt, which goes on if they leave. A failed one can be repeated."""
        if warm_voice is None or warm_voice.reference:
            warm_voice = self.catalog.default_preset
        while self._engine is None:
            if not self.is_open:
                raise VaakError(_NOT_OPEN)
            if self._change:
                await asyncio.wait([self._change])  # If another's voice fails it, ours may not.
            else:
                self._loading = asyncio.create_task(self._start(warm_voice))
                await asyncio.shield(self._loading)
        return self._engine

    async def _start(self, warm_voice: Voice) -> None:
        with self._idle.in_use():  # Its callers may all leave before it has loaded.
            try:
                self._engine = await self.backend.start(warm_voice)
            except Exception as error:
                log.info("%s did not load: %s", self.name, error)  # A stand-in may hide it.
                summary = error.summary if isinstance(error, VaakError) else None
                self.load_failure = summary or "The server's log has the cause."
                raise
            self.load_failure = None
            await self._read_revision(warm_voice)

    async def revision(self) -> str | None:
        """The commit of its weights when it last loaded, which a later `vaak pull` leaves as it is.

        Before its first load, it is that of the weights on the disk.
        """
        if not self._has_read_revision:
            await self._read_revision(self.catalog.default_preset)
        return self._revision

    async def _read_revision(self, voice: Voice) -> None:
        with suppress(OSError):  # A cache that cannot be listed may still be used.
            self._revision = await asyncio.to_thread(self.backend.revision, voice)
        self._has_read_revision = True

    def has_failed_to_load(self, voice: Voice) -> bool:
        """Whether the last attempt failed, for the model or for this voice."""
        return self.load_failure is not None or voice.speaker in self._unavailable

    async def prepare(self, voice: Voice) -> Voice:
        """Loads the model if need be. A voice that could not be had is not retried at once."""
        failed_at, cause = self._unavailable.get(voice.speaker, (-math.inf, ""))
        if time.monotonic() - failed_at < RETRY_SECONDS:
            raise ModelUnavailable(cause)
        try:
            async with self.in_use(voice) as engine:
                prepared = await engine.prepare(voice)
        except ModelUnavailable as error:
            if voice.speaker:
                self._unavailable[voice.speaker] = time.monotonic(), str(error)
            raise
        self._unavailable.pop(voice.speaker, None)
        self._unreachable.pop(voice.speaker, None)
        return prepared

    async def foresee(self, voice: Voice) -> Voice:
        """Fails where `prepare` is likely to, but loads nothing and fetches only small files."""
        files = self.backend.files
        if await asyncio.to_thread(files.are_here, voice):
            return voice
        if voice.speaker in self._unavailable:  # Its small files may be here, and not its weights.
            raise ModelUnavailable(self._unavailable[voice.speaker][1])
        failed_at, cause = self._unreachable.get(voice.speaker, (-math.inf, ""))
        if time.monotonic() - failed_at < RETRY_SECONDS:
            raise ModelUnavailable(cause)
        try:
            await asyncio.to_thread(files.probe, voice)
        except ModelUnavailable as error:
            self._unreachable[voice.speaker] = time.monotonic(), str(error)
            raise
        return voice

    async def try_reference(self, reference: Reference) -> None:
        """A loaded model refuses a recording that it cannot use, and readies one that it can."""
        if self.is_loaded:
            voice = Voice("reference", "Reference", "en", reference=reference)
            self.segment_limit(voice, Options())
            await self.prepare(voice)

    async def find_voice(self, name: str) -> Voice | None:
        if preset := self.catalog.preset(name):
            return preset
        found = await asyncio.to_thread(self.backend.find_voice, name)
        return replace(found, model=self.name, licence=self.card.licence) if found else None

    def engine_options(self, options: Options) -> EngineOptions:
        return self.backend.options_type.of(options)

    def segment_limit(self, voice: Voice, options: Options) -> int:
        """Refuses options that are wrong, and a voice that leaves no room to speak."""
        own = self.engine_options(options)
        exact = self._engine.segment_limit(voice, own) if self._engine else None
        return exact or self.backend.segment_limit(own)

    def is_slow_to_start(self, voice: Voice) -> bool:
        if not self.capabilities.is_slow_to_start:
            return False
        return not (self._engine and self._engine.streams_sentences(voice))

    @property
    def is_loaded(self) -> bool:
        return self._engine is not None

    @property
    def info(self) -> EngineInfo:
        """As it is loaded now, or as it last was."""
        if (info := self._engine.info if self._engine else self._last_info) is None:
            raise VaakError(_NOT_OPEN)
        return info

    @property
    def capacity(self) -> int:
        return self._engine.info.capacity if self._engine else 0

    def failure(self) -> str | None:
        return self._engine.failure() if self._engine else None

    def trouble(self) -> str | None:
        """Why it cannot speak: a failure, which takes a restart, or an outage, which passes."""
        return self.failure() or (self._engine.outage() if self._engine else None)

    def batch_sizes(self) -> Mapping[int, int]:
        return self._engine.batch_sizes() if self._engine else {}


async def _free(engine: Engine) -> None:
    await engine.aclose()
    del engine
    await asyncio.to_thread(_return_freed_memory)


def _return_freed_memory() -> None:
    """glibc keeps what has been freed for this process, until it is asked to give it back."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
