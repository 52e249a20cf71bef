"""Whether the default voice and the preloaded ones can speak, and the attempts to make them."""

from __future__ import annotations

import asyncio
import logging
import time
from typing import Literal

from vaak.core import Voice
from vaak.errors import BadInput, ModelUnavailable, VaakError
from vaak.models.registry import Registry
from vaak.models.router import Router
from vaak.options import Options
from vaak.settings import Settings
from vaak.tasks import stop_and_wait
from vaak.voices.owners import OPERATOR

log = logging.getLogger(__name__)

_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 1, 30


class _NeededVoice:
    """Once it has loaded it is trusted, loaded or not, until something casts doubt on it."""

    def __init__(self, name: str, router: Router, is_preloaded: bool) -> None:
        self._name, self._router, self._is_preloaded = name, router, is_preloaded
        self._voice: Voice | None = None
        self._wait = _FIRST_WAIT_SECONDS
        self._next_attempt_at = 0.0
        self._attempt: asyncio.Task[None] | None = None
        self.problem: str | None = None

    @property
    def can_speak(self) -> bool:
        return self._voice is not None and self.problem is None

    @property
    def is_loading(self) -> bool:
        return self._attempt is not None and not self._attempt.done()

    def tend(self) -> None:
        if self._voice and (trouble := self._router.model_of(self._voice).trouble()):
            self._note(trouble)  # Kept, because unloading the model would hide its outage.
        is_due = time.monotonic() >= self._next_attempt_at
        if is_due and self._is_in_doubt and not self.is_loading:
            self._attempt = asyncio.create_task(self._try())

    async def aclose(self) -> None:
        if self._attempt:
            await stop_and_wait(self._attempt)

    @property
    def _is_in_doubt(self) -> bool:
        """A failed load may have been another voice's fault, so it only leads to an attempt."""
        if self._voice is None or self.problem:
            return True
        return self._router.model_of(self._voice).has_failed_to_load(self._voice)

    async def _try(self) -> None:
        try:
            self._voice = await self._load()
        except Exception as error:  # noqa: BLE001 - whatever it is, it is why /readyz is 503.
            self._note(str(error), None if isinstance(error, VaakError) else error)
            self._next_attempt_at = time.monotonic() + self._wait
            self._wait = min(2 * self._wait, _LONGEST_WAIT_SECONDS)
            return
        if self._is_preloaded or self.problem:
            log.info("The voice %s can speak", self._name)
        self.problem, self._wait = None, _FIRST_WAIT_SECONDS
        self._next_attempt_at = time.monotonic() + self._wait

    async def _load(self) -> Voice:
        """A stand-in will do for the default, as at start-up, but not for a preloaded voice."""
        router = self._router
        voice = await router.available(await self._find(), Options(strict=self._is_preloaded))
        if trouble := router.model_of(voice).trouble():
            raise ModelUnavailable(trouble)
        if self._is_preloaded:
            await router.warm_up(voice.language)
        return voice

    async def _find(self) -> Voice:
        try:
            return await self._router.find_voice(self._name)
        except BadInput as error:
            if self._is_preloaded or error.code != "voice_ambiguous":
                raise
            # Each key has its own default voice of this name, and one model speaks them all.
            return self._router.cloning_model("voice").catalog.default_preset

    def _note(self, problem: str, unexpected: Exception | None = None) -> None:
        if problem != self.problem:
            message = "Not ready: the voice %s cannot speak, and will be tried again. %s"
            log.warning(message, self._name, problem, exc_info=unexpected)
        self.problem = problem


class Readiness:
    """It does nothing between calls of `tend`, which never waits."""

    def __init__(self, registry: Registry, settings: Settings) -> None:
        self._router = router = Router(registry, settings, is_shared=True).seen_by(OPERATOR)
        self._registry, self._preloaded = registry, settings.vaak_preload
        is_preloaded = {router.default_voice: False} | dict.fromkeys(self._preloaded, True)
        self._voices = [_NeededVoice(name, router, flag) for name, flag in is_preloaded.items()]

    async def check_names(self) -> None:
        """A mistyped name stops start-up, before any model is loaded."""
        for name in self._preloaded:
            try:
                await self._router.find_voice(name)
            except BadInput as error:
                message = f"VAAK_PRELOAD: {str(error).removeprefix('voice: ')}"
                raise BadInput(message, param="VAAK_PRELOAD") from None
            except ModelUnavailable as error:  # Its catalogue may be out of reach only for now.
                log.warning("VAAK_PRELOAD: the name %s cannot be checked yet. %s", name, error)

    def warn_of_preloads(self) -> None:
        """The server takes requests before these have loaded, and one may never load."""
        if self._preloaded and self.status != "ready":
            names = ", ".join(self._preloaded)
            log.warning("/readyz is 503 until the voices of VAAK_PRELOAD can speak: %s", names)

    def tend(self) -> None:
        """Notes any outage, and starts the attempts that are due."""
        for voice in self._voices:
            voice.tend()

    @property
    def is_loading(self) -> bool:
        return any(voice.is_loading for voice in self._voices)

    @property
    def status(self) -> Literal["ready", "loading", "unavailable", "failed"]:
        if self._registry.failure():  # Whichever model it is, the server is about to exit.
            return "failed"
        if any(voice.problem for voice in self._voices):
            return "unavailable"
        return "ready" if all(voice.can_speak for voice in self._voices) else "loading"

    async def aclose(self) -> None:
        for voice in self._voices:
            await voice.aclose()
