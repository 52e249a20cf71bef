"""From what a request asks for, and the script of its text, to a voice of one of the models."""

from __future__ import annotations

import asyncio
import copy
import difflib
import logging
import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from vaak.core import Reference, Voice
from vaak.engines.built_in import FOR_CLONING
from vaak.errors import BadInput, ModelUnavailable
from vaak.models.model import Model
from vaak.models.registry import Registry
from vaak.options import Options
from vaak.settings import Settings
from vaak.text import normalize
from vaak.text.languages import find_language, language_of_script, languages
from vaak.text.markup.styles import Styles
from vaak.voices.formats import name_key, samples_to_clone
from vaak.voices.owners import ANYONE, OPERATOR, Caller
from vaak.voices.store import VoiceStore

log = logging.getLogger(__name__)


_INDIAN_ENGLISH = re.compile(r"(?i)\s*en(?:[-_]latn)?[-_]in\s*")


class Route(NamedTuple):
    """`language` is the one that numbers are read in."""

    voice: Voice
    language: str


class Router:
    """The first model that has a voice speaks it, unless a business may not use that one.

    The stored voices that it finds are those that its `caller` may use.
    """

    def __init__(self, registry: Registry, settings: Settings, is_shared: bool) -> None:
        self._registry = registry
        self._settings = settings
        self.store = VoiceStore(settings.vaak_voice_dir)
        self.default_voice = registry.default.catalog.default
        self.presets = registry.presets
        self.styles = [style for model in registry for style in model.card.styles]
        self._cloner = next((model for model in registry if model.capabilities.clones), None)
        self.is_shared = is_shared
        # On a server, a route that does not say who calls gets no key's voices.
        self.caller = ANYONE if is_shared else OPERATOR
        self._warn_once = cache(partial(log.warning, "%s"))
        self._warm: set[str] = set()

    def seen_by(self, caller: Caller) -> Router:
        view = copy.copy(self)
        view.caller = caller
        return view

    def model_of(self, voice: Voice) -> Model:
        return self._registry.model_of(voice)

    def voices(self) -> list[Voice]:
        """Reads the disk. Stored voices are listed only if a model can use them."""
        if self._cloner is None:
            return list(self.presets)
        stored = self.store.voices(self.caller)
        return self.presets + [replace(each, model=self._cloner.name) for each in stored]

    def is_preset(self, name: str) -> bool:
        return any(model.catalog.knows(name) for model in self._registry)

    def unalias(self, name: str) -> str:
        """Only an operator's own aliases."""
        named = {name_key(alias): to for alias, to in self._settings.vaak_voice_aliases.items()}
        return named.get(name_key(name), name)

    async def route(self, options: Options, text: str) -> Route:
        self._registry.check_model_name(options.model)
        self._registry.check_engine_options(options)
        asked_language = find_language(options.language).code if options.language else None
        if options.reference_audio is not None:
            return await self._route_reference(options, options.reference_audio, text)
        if options.reference_transcript:
            raise BadInput("reference_transcript needs reference_audio.", param="reference_audio")

        model = self._registry.named(options.model)
        voice = await self.find_voice(options.voice, model)
        if not self.follows_text(options) or voice.reference:
            language = voice.language if _is_named(options) else _language_of(text, voice.language)
            return Route(voice, asked_language or language)
        language = asked_language or _language_of(text, voice.language)
        return Route(self._in_language(voice, language, options), language)

    async def check(self, options: Options, text: str = "") -> None:
        """Refuses a wrong voice, language, style, option or recording. It loads no model."""
        Styles(self.styles).choose(options.style, options.instructions)
        voice, _ = await self.route(options, text)
        self.check_language(options, voice)
        self.model_of(voice).segment_limit(voice, options)

    def check_language(self, options: Options, voice: Voice) -> None:
        """Refuses a language that was asked for, if it needs a voice of its own and has none."""
        if not options.language or voice.reference:
            return
        language = find_language(options.language)
        voices = [voice] if self.follows_text(options) else [voice, *self.presets]
        if language.needs_own_voice and all(each.language != language.code for each in voices):
            raise BadInput(
                f"language: {voice.model} has no {language.name} voice. Name a model that has one, "
                "with `model` or VAAK_MODEL. docs/languages.md lists them.",
                param="language",
                code="voice_unavailable",
            )

    def follows_text(self, options: Options) -> bool:
        """No voice, or an alias, says nothing of language."""
        return not _is_named(options) or self._registry.default.catalog.is_alias(options.voice)

    def _in_language(self, voice: Voice, language: str, options: Options) -> Voice:
        if _INDIAN_ENGLISH.fullmatch(options.language or ""):
            models = self._models_to_choose_from(voice, options)
            for model in sorted(models, key=lambda model: model.card.is_restricted):
                if indian := model.catalog.preset(f"en_in_{voice.gender or 'female'}"):
                    return indian
        return self.counterpart(voice, language, options)

    def counterpart(self, voice: Voice, language: str, options: Options) -> Voice:
        """The preset that is most like this voice in that language."""
        if language == voice.language:
            return voice
        models = self._models_to_choose_from(voice, options)
        if self._registry.named(options.model):
            presets = models[0].catalog.presets
        else:
            presets = [each for each in self.presets if self.model_of(each) in models]
        speakers = [each for each in presets if each.language == language]
        of_its_gender = [each for each in speakers if each.gender == voice.gender]
        return (of_its_gender or speakers or [voice])[0]

    def _models_to_choose_from(self, voice: Voice, options: Options) -> list[Model]:
        """A restricted model must be asked for: by name, by a voice, or by coming first."""
        if named := self._registry.named(options.model):
            return [named]
        asked_for = (voice.model, self._registry.default.name)
        return [m for m in self._registry if m.name in asked_for or not m.card.is_restricted]

    def is_asked_for(self, model: Model, options: Options) -> bool:
        """By its name, or by coming first."""
        return model in (self._registry.default, self._registry.named(options.model))

    async def warm_up(self, language: str) -> None:
        """Readies a language's rules off the event loop, the first time that it is met."""
        if language not in self._warm:
            await asyncio.to_thread(normalize.warm_up, language)
            self._warm.add(language)

    async def available(self, voice: Voice, options: Options, *, downloads: bool = True) -> Voice:
        """The voice, downloaded; or if it cannot be, the next model's voice of the same id.

        Without `downloads`, it only foresees which of them that would be.
        """
        may_replace = not (options.strict or self._registry.named(options.model))
        stand_ins = self._registry.stand_ins(voice)
        if voice.id.startswith("en_in_") and self.follows_text(options):  # Any English will do.
            english = voice.id.replace("_in_", "_")
            stand_ins += [each for each in self.presets if each.id == english and each.commercial]
        *others, last = [voice, *(stand_ins if may_replace else [])]
        for candidate in others:
            with suppress(ModelUnavailable):
                return await self._prepared(candidate, options, downloads)
        return await self._prepared(last, options, downloads)

    async def _prepared(self, voice: Voice, options: Options, downloads: bool) -> Voice:
        model = self.model_of(voice)
        model.engine_options(options)  # A wrong value must not cost a download.
        seconds = 2 * self._settings.vaak_stall_seconds if self.is_shared else None
        try:
            async with asyncio.timeout(seconds):
                return await (model.prepare(voice) if downloads else model.foresee(voice))
        except TimeoutError:
            message = f"The voice {voice.id} is still being downloaded: try again shortly."
            raise ModelUnavailable(message, code="still_downloading") from None

    async def _route_reference(self, options: Options, recording: bytes, text: str) -> Route:
        model = self.cloning_model("reference_audio", self._registry.named(options.model))
        samples = await asyncio.to_thread(samples_to_clone, recording, "reference_audio")
        reference = Reference(samples, (options.reference_transcript or "").strip() or None)
        if options.language:
            language = find_language(options.language).code
        else:
            named = model.catalog.preset(model.catalog.unalias(options.voice or self.default_voice))
            language = _language_of(text, named.language if named else "en")
        voice = Voice("reference", "Reference", language, reference=reference, model=model.name)
        return Route(voice, language)

    async def find_voice(self, name: str | None, only: Model | None = None) -> Voice:
        default = only.catalog.default_preset.id if only else self.default_voice
        asked = (name or "").strip()
        if (
            not asked
            and only
            and not only.catalog.knows(self.default_voice)
            and not only.capabilities.clones
        ):
            asked = default
        name = unicodedata.normalize("NFC", asked or (self._settings.vaak_default_voice or default))
        models = [only] if only else list(self._registry)
        for model in models:
            if voice := await model.find_voice(model.catalog.unalias(name)):
                return voice if only else self._registry.preferred_to(voice, name)
        target = self._registry.default.catalog.unalias(name)
        if stored := await asyncio.to_thread(self.store.load, target, self.caller):
            return replace(stored, model=self.cloning_model("voice", only).name)
        # The name that a setting leads to may be that of another key's voice.
        raise _not_found(target if self.caller.is_operator else asked or "default", models)

    def cloning_model(self, param: str, only: Model | None = None) -> Model:
        """Every use of a recording comes through here."""
        models = [only] if only else list(self._registry)
        cloner = next((model for model in models if model.capabilities.clones), None)
        if cloner is None:
            raise BadInput(
                f"{param}: {_names(models)} cannot clone voices. Name a model that can, with "
                f"--model or VAAK_MODEL. {FOR_CLONING}",
                param=param,
                code="cloning_unsupported",
            )
        if caveat := cloner.capabilities.cloning_caveat:
            self._warn_once(caveat)
        return cloner

    def check_new_name(self, name: str) -> None:
        if self.is_preset(name):
            raise BadInput(f"name: {name!r} is a preset voice. Choose another.", param="name")

    async def check_settings(self) -> None:
        """A setting that names no voice stops start-up, before any model is loaded."""
        aliases = [("VAAK_VOICE_ALIASES", name) for name in self._settings.vaak_voice_aliases]
        for setting, name in [("VAAK_DEFAULT_VOICE", self.default_voice), *aliases]:
            try:
                await self.seen_by(OPERATOR).find_voice(name)
            except BadInput as error:
                if error.code != "voice_ambiguous":  # Each key then gets its own of that name.
                    raise BadInput(f"{setting}: {error}", param=setting) from None


def _is_named(options: Options) -> bool:
    return bool(options.voice and options.voice.strip())


def _names(models: list[Model]) -> str:
    *others, last = (model.name for model in models)
    return f"{', '.join(others)} and {last}" if others else last


def _not_found(name: str, models: list[Model]) -> BadInput:
    known = dict.fromkeys(voice.id for each in models for voice in each.catalog.presets)
    nearest = difflib.get_close_matches(name, known, n=3, cutoff=0.5) or list(known)[:3]
    others = " ".join(model.capabilities.other_voices for model in models)
    lacks, has = ("has no", "It has") if len(models) == 1 else ("have no", "They have")
    message = f"voice: {_names(models)} {lacks} voice {name!r}. {has} {', '.join(nearest)}, and "
    message += f"the others that `vaak voices` and /v1/audio/voices list. {others}"
    return BadInput(message.strip(), param="voice", code="voice_not_found")


def _language_of(text: str, usual: str) -> str:
    """The language that the text's script suggests, unless `usual` is written in it too."""
    written, spoken = language_of_script(text), languages().get(usual)
    if written is None:
        return usual
    # Hindi is only what Devanagari suggests when nothing in the text says otherwise.
    shares_script = spoken and spoken.script == written.script
    return usual if shares_script and (usual != "hi" or written.code == "hi") else written.code
