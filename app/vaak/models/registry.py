"""The models of one process. The first loads at start-up, and the others on first use."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from vaak.core import Voice
from vaak.errors import BadInput, ModelUnavailable
from vaak.files import asset
from vaak.models.backends import Backends, load_backend
from vaak.models.choice import choose_models
from vaak.models.model import Model
from vaak.options import Options
from vaak.settings import Settings

log = logging.getLogger(__name__)


class Registry:
    def __init__(self, models: Sequence[Model], reason: str) -> None:
        self._models = {model.name: model for model in models}
        self.default = models[0]
        self.reason = reason
        shipped = sorted(card.stem for card in asset("models").glob("*.toml"))
        self._known_names = [name.lower() for name in (*self._models, *shipped)]

    @classmethod
    def from_settings(cls, settings: Settings, backends: Backends) -> Registry:
        names, reason = choose_models(settings)
        models: list[Model] = []
        for name in names:
            model = Model(load_backend(name, settings, backends))
            if any(model.name == earlier.name for earlier in models):
                message = f"VAAK_MODEL: two models are named {model.name}."
                raise BadInput(message, param="VAAK_MODEL")
            models.append(model)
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

    def check_model_name(self, name: str | None) -> None:
        """Another vendor's name is ignored, but a slip in one of ours would change the voice."""
        asked = (name or "").strip().lower()
        if not asked or asked in self._known_names or self.named(name):
            return
        from rapidfuzz.distance import OSA  # Slow to import, and most commands name no model.

        for known in self._known_names:
            slips = 1 if len(known) <= 5 else 2
            if OSA.distance(asked, known, score_cutoff=slips) <= slips:
                message = f"model: there is no {name!r}. This server has {', '.join(self._models)}."
                raise BadInput(message, param="model", code="model_not_found")

    def check_engine_options(self, options: Options) -> None:
        """A name that no model takes is a mistake. One text may be spoken by several models."""
        for name in options.given_engine_options:
            known = [each for model in self for each in model.backend.options_type.model_fields]
            if name not in known:
                choices = ", ".join(dict.fromkeys(known)) or "none"
                message = f"engine_options: no model here takes {name!r}. They take {choices}."
                raise BadInput(message, param=f"engine_options.{name}")

    def failure(self) -> str | None:
        return next(filter(None, (model.failure() for model in self)), None)

    def trouble(self) -> str | None:
        return next(filter(None, (model.trouble() for model in self)), None)

    def batch_sizes(self) -> Mapping[int, int]:
        return sum((Counter(dict(model.batch_sizes())) for model in self), Counter())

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
