"""What a Realtime client sends, checked."""

from __future__ import annotations

import json
from typing import Any

from pydantic import BaseModel, Field, ValidationError, field_validator

from vaak.errors import BadInput
from vaak.server.requests import AudioRequest, refuse_unknown_fields, with_our_names
from vaak.server.sockets import Json

MOST_PARTS = 100
MOST_METADATA = 16_384
_FORMATS = {"audio/pcm": "pcm", "audio/pcmu": "mulaw", "audio/pcma": "alaw"}
TEXT_TO_AUDIO_ONLY = (
    "Vaak only reads text aloud. Send the text in parts of type input_text, either with "
    "conversation.item.create or in the response.input of response.create."
)


class _Audio(BaseModel):
    output: dict[str, Any] | None = None


class _Part(BaseModel):
    type: str
    text: str = ""


class Item(BaseModel):
    id: str | None = Field(None, max_length=200)
    role: str = Field("user", max_length=20)
    content: list[_Part] = Field([], max_length=MOST_PARTS, fail_fast=True)

    @classmethod
    def of(cls, event: Json) -> Item:
        try:
            return cls.model_validate(event.get("item"))
        except ValidationError as error:
            raise BadInput.from_validation(error.errors(), "item") from None

    def texts(self) -> list[str]:
        """What is to be spoken of it. Instructions and the assistant's own past words are not."""
        parts = [] if self.role in ("system", "developer") else self.content
        parts = [part for part in parts if part.type != "output_text"]
        if any(part.type != "input_text" for part in parts):
            raise BadInput(TEXT_TO_AUDIO_ONLY, param="content", code="unsupported")
        return [part.text for part in parts]


class Body(BaseModel):
    """Of a session or a response. `instructions` are a preamble to a chat model: never spoken."""

    audio: _Audio | None = None
    input: list[Item] | None = Field(None, max_length=MOST_PARTS)
    metadata: dict[str, Any] | None = Field(None, max_length=64)
    output_modalities: list[str] | None = Field(None, max_length=MOST_PARTS)

    @field_validator("metadata")
    @classmethod
    def _can_be_echoed(cls, metadata: dict[str, Any] | None) -> dict[str, Any] | None:
        if len(json.dumps(metadata, allow_nan=False, ensure_ascii=False)) > MOST_METADATA:
            raise ValueError(f"the limit is {MOST_METADATA:,} characters")
        return metadata

    @classmethod
    def of(cls, event: Json, key: str) -> Body:
        try:
            body = cls.model_validate(event.get(key) or {})
        except ValidationError as error:
            raise BadInput.from_validation(error.errors(), key) from None
        if "audio" not in (body.output_modalities or ["audio"]):
            raise BadInput(TEXT_TO_AUDIO_ONLY, param="output_modalities", code="unsupported")
        return body

    def output_over(self, earlier: Json) -> Json:
        changes = with_our_names((self.audio and self.audio.output) or {})
        known = {"format", *AudioRequest.model_fields}
        output = earlier | {name: value for name, value in changes.items() if value is not None}
        if output.get("strict"):
            refuse_unknown_fields(output, known)
        return {name: value for name, value in output.items() if name in known}

    def texts(self) -> list[str]:
        return [text for item in self.input or () for text in item.texts()]


def names_a_voice(update: Json) -> bool:
    """Of a session.update that has not been checked."""
    inner: object = update
    for name in ("session", "audio", "output"):
        inner = inner.get(name) if isinstance(inner, dict) else None
    names = ("voice", "reference_audio", "ref_audio")
    return isinstance(inner, dict) and any(inner.get(name) for name in names)


def audio_request(output: Json) -> AudioRequest:
    audio_format = output["format"]
    kind = audio_format.get("type", "audio/pcm") if isinstance(audio_format, dict) else None
    name = _FORMATS.get(str(kind))
    if name is None:
        raise BadInput(f"format.type: use {', '.join(_FORMATS)}.", param="audio.output.format")
    rate = audio_format.get("rate") if name == "pcm" else None
    # Only what has been checked is echoed.
    output["format"] = {
        key: audio_format[key]
        for key in ("type", "rate")
        if isinstance(audio_format.get(key), str | int)
    }
    fields = {field: value for field, value in output.items() if field != "format"}
    request = AudioRequest.parse(fields | {"response_format": name, "sample_rate": rate})
    request.audio_format()
    return request
