"""Voices, with what this engine needs to prompt for them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from vaak.core import Voice
from vaak.engines.snac.frame import Frame


@dataclass(frozen=True, kw_only=True)
class PresetVoice(Voice):
    """`layout` is the prompt that it was trained in, and `adapter` is its LoRA, if it has one."""

    layout: str = field(repr=False)
    adapter: str | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class ClonedVoice(Voice):
    """`frames` are the codes of its reference."""

    frames: tuple[Frame, ...] = field(repr=False)


def adapter_of(voice: Voice) -> str | None:
    return voice.adapter if isinstance(voice, PresetVoice) else None


def by_adapter(voices: Iterable[Voice]) -> dict[str, PresetVoice]:
    """One voice for each adapter."""
    return {v.adapter: v for v in voices if isinstance(v, PresetVoice) and v.adapter}
