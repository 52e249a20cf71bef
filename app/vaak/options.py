"""What a caller may ask of one piece of speech. The library and every route share these rules."""

from __future__ import annotations

from dataclasses import fields
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from vaak.core import Sampling
from vaak.errors import BadInput

MOST_PRONUNCIATIONS = 5_000
MOST_SEMITONES = 6
QUIETEST_DB, LOUDEST_DB = -40.0, 12.0
ShortText = Annotated[str, Field(max_length=200)]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    model: str | None = Field(
        None, description="A model of this server. Any other name is ignored."
    )
    voice: ShortText | None = None
    language: ShortText | None = None
    speed: float = Field(1.0, ge=0.25, le=4)
    pitch: float = Field(0.0, ge=-MOST_SEMITONES, le=MOST_SEMITONES)
    volume: float = Field(0.0, ge=QUIETEST_DB, le=LOUDEST_DB)
    style: ShortText | None = None
    instructions: str | None = Field(None, max_length=50_000)
    seed: int | None = Field(None, ge=-(2**63), lt=2**64)
    strict: bool = False
    word_timestamps: bool = False
    loudness: float | None = Field(None, ge=-40, le=-10)
    cache: bool | None = None

    normalize: bool = True
    pronunciations: dict[ShortText, ShortText] = Field({}, max_length=MOST_PRONUNCIATIONS)
    chunk_size: int = Field(200, ge=50, le=1000)
    first_chunk_size: int | None = Field(None, ge=10, le=1000)

    reference_audio: bytes | None = Field(None, strict=True, repr=False)
    reference_transcript: str | None = Field(None, max_length=2_000)

    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    top_k: int | None = Field(None, ge=-1, le=1_000_000)
    min_p: float | None = Field(None, ge=0, le=1)
    repetition_penalty: float | None = Field(None, ge=1, le=2)
    max_tokens: int | None = Field(None, ge=1, le=4096)

    @field_validator("pronunciations", mode="before")
    @classmethod
    def _counted_first(cls, table: Any) -> Any:
        if isinstance(table, dict) and len(table) > MOST_PRONUNCIATIONS:
            raise ValueError(f"the limit is {MOST_PRONUNCIATIONS:,} entries")
        return table

    @classmethod
    def parse(cls, values: Any) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise BadInput.from_validation(error.errors()) from None

    @property
    def sampling(self) -> Sampling:
        return Sampling(**{each.name: getattr(self, each.name) for each in fields(Sampling)})
