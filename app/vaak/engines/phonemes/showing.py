"""A transcription as a person sees it, and the sounds with which they may correct it."""

from __future__ import annotations

import tomllib
from collections.abc import Mapping
from functools import cache

from vaak.engines.backend import ShownPhonemes
from vaak.engines.phonemes import ipa
from vaak.engines.phonemes.accent import Accent
from vaak.engines.phonemes.transcription import Transcription
from vaak.files import asset, read_text
from vaak.text.languages import languages


def shown(transcription: Transcription, accent: Accent) -> ShownPhonemes:
    return ShownPhonemes(transcription.shown, _by_word(transcription), sounds_of(accent))


def _by_word(transcription: Transcription) -> dict[int, str]:
    owners = iter(transcription.owners)
    found: dict[int, str] = {}
    owner = None
    for sentence in transcription.sentences:
        for symbol in sentence:
            if symbol != " ":
                owner = next(owners, None)
            if owner is not None:
                found[owner] = found.get(owner, "") + symbol
    return {index: _as_ipa(sounds).strip() for index, sounds in found.items()}


def sounds_of(accent: Accent) -> dict[str, str]:
    """Those of assets/sounds.toml that the voice has, as it says them, each with its example."""
    charts = _charts()
    is_indian = accent.language in languages() and accent.given("ʈ") == "ʈ"
    english = [(accent.american(sound), example) for sound, example in charts["english"].items()]
    offered: dict[str, str] = {}
    for sound, example in [
        *charts["marks"].items(),
        *(charts["indian"].items() if is_indian else english),
    ]:
        own, lacking = ipa.within(accent.given(sound), accent.symbols)
        if own and not lacking:
            offered.setdefault(_as_ipa(own), example)
    return offered


@cache
def _charts() -> Mapping[str, Mapping[str, str]]:
    return tomllib.loads(read_text(asset("sounds.toml")))


def _as_ipa(sounds: str) -> str:
    """Kokoro's own letters would mean nothing to a reader."""
    return ipa.respelt(sounds, ipa.table("kokoros_letters"))
