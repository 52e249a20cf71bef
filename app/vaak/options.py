"""What a caller may ask of one piece of speech. The library and every route share these rules."""

from __future__ import annotations

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from vaak.errors import BadInput

MOST_PRONUNCIATIONS = 5_000
MOST_ENGINE_OPTIONS = 50
MOST_SEMITONES = 6
QUIETEST_DB, LOUDEST_DB = -40.0, 12.0
ShortText = Annotated[str, Field(max_length=200)]


def _scalar(value: object) -> object:
    if isinstance(value, list | dict):
        raise ValueError("give a number, a string, true or false")
    return value


Scalar = Annotated[
    bool | int | float | Annotated[str, Field(max_length=2_000)] | None, BeforeValidator(_scalar)
]


class EngineOptions(BaseModel):
    """An engine subclasses this with a field, and a default, for each option that it takes."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def of(cls, request: Options) -> Self:
        """Those of the request's options that this engine takes."""
        asked = {name: getattr(request, name) for name in SamplingFields.model_fields}
        asked["instructions"] = request.instructions or None
        asked |= request.given_engine_options
        own = {name: asked[name] for name in cls.model_fields if asked.get(name) is not None}
        try:
            return cls.model_validate(own)
        except ValidationError as error:
            named = ({**each, "loc": ("engine_options", *each["loc"])} for each in error.errors())
            raise BadInput.from_validation(named) from None


class SamplingFields(BaseModel):
    """They stand at the top of a request, and go to any engine with options of these names."""

    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    top_k: int | None = Field(None, ge=-1, le=1_000_000)
    min_p: float | None = Field(None, ge=0, le=1)
    repetition_penalty: float | None = Field(None, ge=1, le=2)
    max_tokens: int | None = Field(None, ge=1, le=4096)


class Options(SamplingFields):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    model: str | None = Field(
        None, description="A model of this server. Another vendor's name is ignored."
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

    engine_options: dict[ShortText, Scalar] = Field({}, max_length=MOST_ENGINE_OPTIONS)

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
    def given_engine_options(self) -> dict[str, object]:
        """A null is no value, as in the rest of a request."""
        return {name: value for name, value in self.engine_options.items() if value is not None}
