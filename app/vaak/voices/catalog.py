"""Voices by id, name or alias, whatever the case or surrounding spaces."""

from __future__ import annotations

import asyncio
import logging
import unicodedata
from collections.abc import Awaitable, Callable

from vaak.cards import Card
from vaak.core import Gender, Voice
from vaak.errors import BadInput
from vaak.settings import Settings
from vaak.text.languages import language_of_script, languages
from vaak.voices.store import VoiceStore, name_key

log = logging.getLogger(__name__)

OPENAI_VOICES: dict[str, Gender] = {
    **dict.fromkeys(("alloy", "coral", "nova", "sage", "shimmer", "marin"), "female"),
    **dict.fromkeys(("ash", "ballad", "echo", "fable", "onyx", "verse", "cedar"), "male"),
}

FindVoice = Callable[[str], Awaitable[Voice | None]]


class Catalog:
    def __init__(self, card: Card, settings: Settings) -> None:
        self._card, self.presets = card, card.presets(settings.vaak_layout)
        self._warned_of_cloning = False
        self.store = VoiceStore(settings.vaak_voice_dir)
        self._by_name = {
            name_key(name): voice
            for names in ("speaker", "name", "id")
            for voice in reversed(self.presets)
            if (name := getattr(voice, names))
        }
        self._aliases = {
            alias: (self._like("en", gender) or self._like(None, gender) or self.presets[0]).id
            for alias, gender in OPENAI_VOICES.items()
            if alias not in self._by_name
        } | {name_key(alias): to.strip() for alias, to in settings.vaak_voice_aliases.items()}
        fallback = self._by_name.get("en_female", self.presets[0])
        self.default = settings.vaak_default_voice or fallback.id

    def voices(self) -> list[Voice]:
        """Reads the disk. Stored voices are listed only on a model that can use them."""
        return self.presets + (self.store.voices() if self._card.clones else [])

    def is_alias(self, name: str | None) -> bool:
        return name_key(name or self.default) in self._aliases

    def preset(self, name: str) -> Voice | None:
        key = name_key(name)
        return self._by_name.get(name_key(self._aliases.get(key, key)))

    async def resolve(self, name: str | None, find: FindVoice) -> Voice:
        name = unicodedata.normalize("NFC", (name or "").strip() or self.default)
        name = self._aliases.get(name_key(name), name)
        if voice := self._by_name.get(name_key(name)) or await find(name):
            return voice
        if voice := await asyncio.to_thread(self.store.load, name):
            self.require_cloning("voice")
            return voice
        more = " Piper's whole catalogue works by name too." if self._card.engine == "piper" else ""
        raise BadInput(
            f"voice: {self._card.name} has no voice {name!r}. It has "
            f"{', '.join(voice.id for voice in self.presets)}, and OpenAI's names.{more}",
            param="voice",
            code="voice_not_found",
        )

    def for_text(self, voice: Voice, text: str, language: str | None) -> Voice:
        """An alias says nothing of language, so it follows the text's where the model can."""
        if language is None:
            written, spoken = language_of_script(text), languages().get(voice.language)
            if written is None or (spoken and spoken.script == written.script):
                return voice
            language = written.code
        if language == voice.language:
            return voice
        return self._like(language, voice.gender) or self._like(language, None) or voice

    def require_cloning(self, param: str) -> None:
        """Every use of a recording comes through here."""
        if not self._card.clones:
            raise BadInput(
                f"{param}: {self._card.name} cannot clone voices. That takes svara-clone.",
                param=param,
                code="cloning_unsupported",
            )
        if self._card.may_be_svara_v1 and not self._warned_of_cloning:
            self._warned_of_cloning = True
            log.warning(
                "Svara v1 cloned badly in the only public measurement: 3 of 48 takes were right. "
                "VAAK_MODEL=svara-clone is the checkpoint that its makers clone with."
            )

    def check_new_name(self, name: str) -> None:
        self.require_cloning("audio_sample")
        if name_key(name) in self._by_name or name_key(name) in self._aliases:
            raise BadInput(f"name: {name!r} is a preset voice. Choose another.", param="name")
        self.store.check_name(name)

    def _like(self, language: str | None, gender: Gender | None) -> Voice | None:
        for voice in self.presets:
            if language in (None, voice.language) and gender in (None, voice.gender):
                return voice
        return None
