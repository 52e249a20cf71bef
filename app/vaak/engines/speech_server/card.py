"""A speech server's card, of which only the `url` must be given."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import httpx
from pydantic import (
    AfterValidator,
    Field,
    JsonValue,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from vaak.audio.read import HIGHEST_RATE, LOWEST_RATE
from vaak.cards import Card, CardFile, CardVoice, Origin, folder_of
from vaak.core import Voice
from vaak.text.languages import languages

# The speaker for which no voice is named, so that the server chooses.
DEFAULT_SPEAKER = "(default)"
_ROUTE = "/audio/speech"
_SET_ELSEWHERE = {
    "input": "Vaak sends the text",
    "model": "give it at the top of the card",
    "voice": "list it under [voices]",
    "response_format": "Vaak asks for wav, or for pcm if the card has pcm_rate",
}


def _can_be_sent(fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
    for name, advice in _SET_ELSEWHERE.items():
        if name in fields:
            raise ValueError(f"{name} does not go here: {advice}")
    json.dumps(fields, allow_nan=False)  # TOML has inf and nan, and JSON has neither.
    return fields


Fields = Annotated[dict[str, JsonValue], AfterValidator(_can_be_sent)]


class ServerVoice(CardVoice):
    fields: Fields = Field({})


class ServerCard(Card):
    licence: str = "That of the model on the server"
    voices: Mapping[str, ServerVoice] = Field(min_length=1)
    url: str
    model: str | None = Field(None, min_length=1)
    fields: Fields = Field({})
    pcm_rate: int | None = Field(None, ge=LOWEST_RATE, le=HIGHEST_RATE)
    # None of these changes the sound, and so none is part of its name.
    clones: bool = Field(False, exclude=True)
    concurrency: int = Field(4, ge=1, le=1000, exclude=True)
    key: SecretStr | None = Field(None, exclude=True)
    key_env: str | None = Field(None, pattern=r"^[A-Z_][A-Z0-9_]*$", exclude=True)
    key_file: Path | None = Field(None, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _with_what_goes_unsaid(cls, table: dict[str, Any], validation: ValidationInfo) -> Any:
        assert isinstance(validation.context, CardFile)
        voices = table["voices"] if "voices" in table else _default_voices()
        if isinstance(voices, dict):
            voices = {
                name: {"speaker": name} | voice if isinstance(voice, dict) else voice
                for name, voice in voices.items()
            }
        return {"name": validation.context.path.stem} | table | {"voices": voices}

    @field_validator("url")
    @classmethod
    def _whole_route(cls, url: str) -> str:
        """People copy the server's address, the one for OpenAI's clients, or the route itself."""
        try:
            parts = httpx.URL(url.strip())
        except httpx.InvalidURL:
            raise ValueError("write it as http://host:port") from None
        has_port = parts.port is None or 0 < parts.port < 65536
        if parts.scheme not in ("http", "https") or not parts.host or not has_port:
            raise ValueError("write it as http://host:port")
        if parts.userinfo or "?" in url or "#" in url:
            raise ValueError("give only the address here, and a key in key_env or key_file")
        address = str(parts).rstrip("/")
        if address.endswith(_ROUTE):
            return address
        return f"{address.removesuffix('/v1')}/v1{_ROUTE}"

    @field_validator("key_file")
    @classmethod
    def _beside_the_card(cls, path: Path, validation: ValidationInfo) -> Path:
        return (folder_of(validation) / path.expanduser()).absolute()

    @model_validator(mode="after")
    def _one_key(self) -> Self:
        if sum(each is not None for each in (self.key, self.key_env, self.key_file)) > 1:
            raise ValueError("give only one of key, key_env and key_file")
        return self

    @property
    def health_url(self) -> str:
        return self.url.removesuffix(_ROUTE).removesuffix("/v1") + "/health"

    def origin_of(self, voice: Voice) -> Origin:
        """Not the address, so that moving the server loses no chosen take."""
        return Origin(self.model or self.name, voice.speaker)


def _default_voices() -> dict[str, dict[str, str]]:
    """The route does not tell which languages a server speaks, so it is offered every one."""
    codes = dict.fromkeys(("en", *languages()))
    return {f"{code}_default": {"speaker": DEFAULT_SPEAKER, "language": code} for code in codes}
