"""From what a request asks for, and the script of its text, to a voice of one of the models."""

from __future__ import annotations

import asyncio
import logging
import unicodedata
from dataclasses import replace
from typing import NamedTuple

from vaak.audio.read import read_reference
from vaak.core import Reference, Voice
from vaak.errors import BadInput
from vaak.models.registry import Model, Registry
from vaak.options import Options
from vaak.settings import Settings
from vaak.text.languages import find_language, language_of_script, languages
from vaak.voices.store import VoiceStore

log = logging.getLogger(__name__)


class Route(NamedTuple):
    """`language` is the one that numbers are read in."""

    voice: Voice
    language: str


class Router:
    """The first model that has a voice speaks it."""

    def __init__(self, registry: Registry, settings: Settings) -> None:
        self._registry = registry
        self._settings = settings
        self.store = VoiceStore(settings.vaak_voice_dir)
        self.default_voice = registry.default.catalog.default
        self.presets = [voice for model in registry for voice in model.catalog.presets]
        self.styles = [style for model in registry for style in model.card.styles]
        self._cloner = next((model for model in registry if model.backend.clones), None)
        self._has_warned_of_cloning = False

    def model_of(self, voice: Voice) -> Model:
        return self._registry.model_of(voice)

    def voices(self) -> list[Voice]:
        """Reads the disk. Stored voices are listed only if a model can use them."""
        if self._cloner is None:
            return list(self.presets)
        return self.presets + [replace(v, model=self._cloner.name) for v in self.store.voices()]

    def is_preset(self, name: str) -> bool:
        return any(model.catalog.knows(name) for model in self._registry)

    async def route(self, options: Options, text: str) -> Route:
        asked_language = find_language(options.language).code if options.language else None
        if options.reference_audio is not None:
            return await self._route_reference(options, options.reference_audio, text)
        if options.reference_transcript:
            raise BadInput("reference_transcript needs reference_audio.", param="reference_audio")

        voice = await self.find_voice(options.voice)
        language = asked_language or _language_of(text, voice.language)
        catalog = self.model_of(voice).catalog
        if voice.reference is None and catalog.is_alias(options.voice):
            # An alias says nothing of language, so it follows the text's where the model can.
            voice = catalog.counterpart(voice, language) or voice
        is_named = bool(options.voice and options.voice.strip())
        return Route(voice, (asked_language or voice.language) if is_named else language)

    async def _route_reference(self, options: Options, recording: bytes, text: str) -> Route:
        model = self.cloning_model("reference_audio")
        samples = await asyncio.to_thread(read_reference, recording)
        reference = Reference(samples, (options.reference_transcript or "").strip() or None)
        if options.language:
            language = find_language(options.language).code
        else:
            named = model.catalog.preset(model.catalog.unalias(options.voice or self.default_voice))
            language = _language_of(text, named.language if named else "en")
        voice = Voice("reference", "Reference", language, reference=reference, model=model.name)
        return Route(voice, language)

    async def find_voice(self, name: str | None) -> Voice:
        name = unicodedata.normalize("NFC", (name or "").strip() or self.default_voice)
        for model in self._registry:
            if voice := await model.find_voice(model.catalog.unalias(name)):
                return voice
        name = self._registry.default.catalog.unalias(name)
        if stored := await asyncio.to_thread(self.store.load, name):
            return replace(stored, model=self.cloning_model("voice").name)
        raise self._not_found(name)

    def cloning_model(self, param: str) -> Model:
        """Every use of a recording comes through here."""
        if self._cloner is None:
            raise BadInput(
                f"{param}: {self._model_names()} cannot clone voices. That takes svara-clone.",
                param=param,
                code="cloning_unsupported",
            )
        if self._cloner.card.may_be_svara_v1 and not self._has_warned_of_cloning:
            self._has_warned_of_cloning = True
            log.warning(
                "Svara v1 cloned badly in the only public measurement: 3 of 48 takes were right. "
                "VAAK_MODEL=svara-clone is the checkpoint that its makers clone with."
            )
        return self._cloner

    def check_new_name(self, name: str) -> None:
        if self.is_preset(name):
            raise BadInput(f"name: {name!r} is a preset voice. Choose another.", param="name")

    async def check_settings(self) -> None:
        """A setting that names no voice stops start-up, before any model is loaded."""
        aliases = [("VAAK_VOICE_ALIASES", name) for name in self._settings.vaak_voice_aliases]
        for setting, name in [("VAAK_DEFAULT_VOICE", self.default_voice), *aliases]:
            try:
                await self.find_voice(name)
            except BadInput as error:
                raise BadInput(f"{setting}: {error}", param=setting) from None

    def _model_names(self) -> str:
        return " or ".join(model.name for model in self._registry)

    def _not_found(self, name: str) -> BadInput:
        known = ", ".join(dict.fromkeys(voice.id for voice in self.presets))
        others = " ".join(model.backend.other_voices for model in self._registry)
        message = (
            f"voice: {self._model_names()} has no voice {name!r}. "
            f"It has {known}, and OpenAI's names. {others}"
        )
        return BadInput(message.strip(), param="voice", code="voice_not_found")


def _language_of(text: str, usual: str) -> str:
    """The language that the text's script suggests, unless `usual` is written in it too."""
    written, spoken = language_of_script(text), languages().get(usual)
    if written is None or (spoken and spoken.script == written.script):
        return usual
    return written.code
