"""The models of one process. The first loads at start-up, and the others on first use."""

from __future__ import annotations

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from vaak.cards import load_card
from vaak.core import Engine, Reference, Sampling, Voice
from vaak.engines.backend import Backend
from vaak.errors import BadInput, ModelUnavailable, VaakError
from vaak.models.backends import Backends, backend_for
from vaak.models.choice import choose_models
from vaak.settings import Settings
from vaak.tasks import stop_and_wait
from vaak.voices.catalog import Catalog

log = logging.getLogger(__name__)

RETRY_SECONDS = 10
_NOT_OPEN = "The speaker is not open. Use it in a `with` or `async with` block."


class Model:
    """A card with its preset voices, and its engine once that has been loaded."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.card = backend.card
        self.name = backend.card.name
        self.catalog = Catalog(backend.presets(), backend.settings, backend.card)
        self.is_open = False
        self._unavailable: dict[str | None, tuple[float, str]] = {}
        self._engine: Engine | None = None
        self._loading: asyncio.Task[Engine] | None = None

    @property
    def is_loaded(self) -> bool:
        return self._engine is not None

    @property
    def engine(self) -> Engine:
        if self._engine is None:
            raise VaakError(_NOT_OPEN)
        return self._engine

    async def load(self, warm_voice: Voice | None = None) -> Engine:
        """Callers share one attempt, which goes on if they leave. A failed one can be repeated."""
        voice = (
            warm_voice if warm_voice and not warm_voice.reference else self.catalog.default_preset
        )
        while self._engine is None:
            if not self.is_open:
                raise VaakError(_NOT_OPEN)
            if self._loading is None or self._loading.done():
                self._loading = asyncio.create_task(self._start(voice))
                return await asyncio.shield(self._loading)
            await asyncio.wait([self._loading])  # If another's voice fails it, ours may not.
        return self._engine

    async def _start(self, warm_voice: Voice) -> Engine:
        self._engine = await self.backend.start(warm_voice)
        return self._engine

    async def prepare(self, voice: Voice) -> Voice:
        """Loads the model if need be. A voice that could not be had is not retried at once."""
        failed_at, cause = self._unavailable.get(voice.speaker, (-math.inf, ""))
        if time.monotonic() - failed_at < RETRY_SECONDS:
            raise ModelUnavailable(cause)
        try:
            return await (await self.load(voice)).prepare(voice)
        except ModelUnavailable as error:
            if voice.speaker:
                self._unavailable[voice.speaker] = time.monotonic(), str(error)
            raise

    async def aclose(self) -> None:
        self.is_open = False
        if self._loading:
            await stop_and_wait(self._loading)
        engine, self._engine = self._engine, None
        if engine:
            await engine.aclose()

    def failure(self) -> str | None:
        return self._engine.failure() if self._engine else None

    def trouble(self) -> str | None:
        """Why it cannot speak: a failure, which takes a restart, or an outage, which passes."""
        return self.failure() or self.backend.outage()

    def segment_limit(self, voice: Voice, sampling: Sampling) -> int:
        if self._engine:
            return self._engine.segment_limit(voice, sampling)
        return self.backend.segment_limit(sampling)

    async def find_voice(self, name: str) -> Voice | None:
        if preset := self.catalog.preset(name):
            return preset
        found = await asyncio.to_thread(self.backend.find_voice, name)
        return replace(found, model=self.name, licence=self.card.licence) if found else None

    async def encode_reference(self, reference: Reference) -> Reference:
        """Refuses one that would leave a loaded model no room to speak."""
        if self._engine is None:
            return await self.backend.encode_reference(reference)
        voice = Voice("reference", "Reference", "en", reference=reference)
        self._engine.segment_limit(voice, Sampling())
        encoded = (await self._engine.prepare(voice)).reference
        assert encoded
        return encoded


class Registry:
    def __init__(self, models: Sequence[Model], reason: str) -> None:
        self._models = {model.name: model for model in models}
        self.default = models[0]
        self.reason = reason

    @classmethod
    def from_settings(cls, settings: Settings, backends: Backends) -> Registry:
        names, reason = choose_models(settings)
        models: list[Model] = []
        for card in map(load_card, names):
            if any(card.name == model.name for model in models):
                raise BadInput(f"VAAK_MODEL: two models are named {card.name}.", param="VAAK_MODEL")
            models.append(Model(backend_for(card, settings, backends)))
        return cls(models, reason)

    def __iter__(self) -> Iterator[Model]:
        return iter(self._models.values())

    def model_of(self, voice: Voice) -> Model:
        assert voice.model
        return self._models[voice.model]

    def named(self, name: str | None) -> Model | None:
        return next((model for model in self if name and model.card.answers_to(name)), None)

    @property
    def presets(self) -> list[Voice]:
        """In order of preference: by their models, with those that a business may not use last."""
        presets = (each for model in self for each in model.catalog.presets)
        return sorted(presets, key=lambda voice: not voice.commercial)

    def stand_ins(self, voice: Voice) -> list[Voice]:
        """The other models' presets of the same id, if a business may use them."""
        others = (each for each in self.presets if each.model != voice.model)
        return [each for each in others if each.id == voice.id and each.commercial]

    def preferred_to(self, voice: Voice, name: str) -> Voice:
        """One that a business may not use gives way to another that answers to the same name."""
        for other in () if voice.commercial else self.stand_ins(voice):
            catalog = self.model_of(other).catalog
            if catalog.preset(catalog.unalias(name)) == other:
                return other
        return voice

    def failure(self) -> str | None:
        return next(filter(None, (model.failure() for model in self)), None)

    def trouble(self) -> str | None:
        return next(filter(None, (model.trouble() for model in self)), None)

    def batch_sizes(self) -> Mapping[int, int]:
        loaded = (model.engine for model in self if model.is_loaded)
        return sum((Counter(dict(engine.batch_sizes())) for engine in loaded), Counter())

    async def open(self) -> None:
        first, *others = self._models
        log.info("Speaking with %s, because %s", first, self.reason)
        if others:
            log.info("Loading on first use: %s", ", ".join(others))
        for model in self:
            model.is_open = True
        try:
            await self._load_default()
        except BaseException:
            await self.aclose()
            raise

    async def _load_default(self) -> None:
        model, voice = self.default, self.default.catalog.default_preset
        if (preferred := self.preferred_to(voice, model.catalog.default)) != voice:
            await model.load(model.catalog.presets[0])
            with suppress(ModelUnavailable):  # A request for it is told why.
                await self.model_of(preferred).load(preferred)
            return
        try:
            await model.load(voice)
        except ModelUnavailable:
            if voice == model.catalog.presets[0] or not self.stand_ins(voice):
                raise
            await model.load(model.catalog.presets[0])

    async def aclose(self) -> None:
        for model in self:
            await model.aclose()
