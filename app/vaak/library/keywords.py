"""The library's keyword arguments, typed so that an editor can complete them."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, TypedDict

Recording = bytes | str | os.PathLike[str]


class SpeechOptions(TypedDict, total=False):
    """What `speak` and `stream` take. docs/api.md gives each one's range and default."""

    model: str | None
    language: str | None
    speed: float
    pitch: float
    volume: float
    style: str | None
    instructions: str | None
    seed: int | None
    strict: bool
    word_timestamps: bool
    loudness: float | None
    cache: bool | None
    normalize: bool
    pronunciations: Mapping[str, str]
    chunk_size: int
    first_chunk_size: int | None
    reference_audio: Recording | None
    reference_transcript: str | None
    temperature: float | None
    top_p: float | None
    top_k: int | None
    min_p: float | None
    repetition_penalty: float | None
    max_tokens: int | None
    engine_options: Mapping[str, float | str | None]


class NarrationOptions(TypedDict, total=False):
    """What `narrate` takes. docs/narration.md explains them, as the flags of `vaak speak`."""

    model: str | None
    language: str | None
    speed: float
    pitch: float
    style: str | None
    seed: int | None
    normalize: bool
    pronunciations: Mapping[str, str]
    engine_options: Mapping[str, float | str | None]
    format: str | None
    sample_rate: int | None
    bit_rate: int | None
    loudness: float
    subtitles: str | os.PathLike[str] | None
    split: bool
    preset: str | None
    chapters: str | None
    chapter_gap: float
    keep_all: bool
    pages: str | int | None
    ocr: Literal["auto", "always", "never"]
    verify: bool
    retakes: int
    redo: Sequence[int | str]
    use_take: Mapping[int, int]
    takes: str | os.PathLike[str] | None
    on_progress: Callable[[str, int, int], object]
