"""Which Whisper hears a language. docs/narration.md has the measurements behind it."""

from __future__ import annotations

from vaak.settings import Settings

SMALL, TURBO = "openai/whisper-small", "openai/whisper-large-v3-turbo"


def whisper_for(settings: Settings, language: str | None, translates: bool = False) -> str:
    """The small one tells the language, and hears English well. Turbo cannot translate."""
    if settings.vaak_asr_model:
        return settings.vaak_asr_model
    return SMALL if translates or language in (None, "en") else TURBO


def whispers(settings: Settings) -> list[str]:
    return [settings.vaak_asr_model] if settings.vaak_asr_model else [SMALL, TURBO]
