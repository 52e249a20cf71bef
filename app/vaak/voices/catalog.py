"""One model's preset voices by id, name or alias, whatever the case or surrounding spaces."""

from __future__ import annotations

from vaak.cards import Card
from vaak.core import Gender, Voice
from vaak.settings import Settings
from vaak.voices.formats import name_key

OPENAI_VOICES: dict[str, Gender] = {
    **dict.fromkeys(("alloy", "coral", "nova", "sage", "shimmer", "marin"), "female"),
    **dict.fromkeys(("ash", "ballad", "echo", "fable", "onyx", "verse", "cedar"), "male"),
}
# For other vendors' voices, of which only the gender is known.
ANY_VOICE: dict[Gender, str] = {"female": "any:female", "male": "any:male"}


class Catalog:
    def __init__(self, presets: list[Voice], settings: Settings, card: Card) -> None:
        self.presets = presets
        # Where two voices answer to one word, an id beats a name, and the earlier voice the later.
        self._by_name: dict[str, Voice] = {}
        for field in ("id", "name", "speaker"):
            for voice in presets:
                self._by_name.setdefault(name_key(getattr(voice, field) or voice.id), voice)
        for voice in (each for each in presets if each.id in card.voices):
            for other_id in card.voices[voice.id].other_ids:
                self._by_name.setdefault(name_key(other_id), voice)

        self._aliases: dict[str, str] = {}
        for alias, gender in (OPENAI_VOICES | {name: g for g, name in ANY_VOICE.items()}).items():
            if alias not in self._by_name:
                voice = self._first("en", gender) or self._first(None, gender) or presets[0]
                self._aliases[alias] = voice.id
        for alias, target in settings.vaak_voice_aliases.items():
            self._aliases[name_key(alias)] = target.strip()

        usual = self._by_name.get("en_female", presets[0])
        self.default = settings.vaak_default_voice or usual.id
        self.default_preset = self.preset(self.unalias(self.default)) or presets[0]

    def is_alias(self, name: str | None) -> bool:
        return name_key(name or self.default) in self._aliases

    def unalias(self, name: str) -> str:
        return self._aliases.get(name_key(name), name)

    def knows(self, name: str) -> bool:
        return name_key(name) in self._by_name or name_key(name) in self._aliases

    def preset(self, name: str) -> Voice | None:
        return self._by_name.get(name_key(name))

    def _first(self, language: str | None, gender: Gender | None) -> Voice | None:
        for voice in self.presets:
            if language in (None, voice.language) and gender in (None, voice.gender):
                return voice
        return None
