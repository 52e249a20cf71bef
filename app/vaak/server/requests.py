"""Speech requests as clients send them."""

from __future__ import annotations

import asyncio
import base64
import difflib
import json
from collections.abc import Callable, Collection
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from starlette.requests import Request

from vaak.audio.encode import FORMATS, Encoder, Format, find_format
from vaak.core import MAX_INPUT_CHARACTERS
from vaak.errors import BadInput
from vaak.files import decode_utf8
from vaak.options import Options, ShortText

T = TypeVar("T")

MOST_ITEMS = 150_000
MOST_NAMED_DICTIONARIES = 10
_LARGE_BODY = 1 << 16
_WHITE_SPACE = dict.fromkeys(map(ord, " \t\r\n"))
_OTHER_NAMES = {"ref_audio": "reference_audio", "ref_text": "reference_transcript"}


async def off_loop_if_large(size: int, parse: Callable[[], T]) -> T:
    return await asyncio.to_thread(parse) if size > _LARGE_BODY else parse()


def parse_json(data: bytes | str, name: str) -> dict[str, Any]:
    """Whatever its Content-Type says: `curl -d` calls JSON a form."""
    text = data if isinstance(data, str) else decode_utf8(data, name)
    # Parsing costs by the item, not by the byte. Marks within text count too, as that is quick.
    if len(text) > MOST_ITEMS and sum(map(text.count, ",[{")) > MOST_ITEMS:
        message = f"{name} has over {MOST_ITEMS:,} commas and opening brackets, which is the limit."
        raise BadInput(message, code="request_too_complex")
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{name} is not valid JSON: {error}.", code="invalid_json") from None
    if not isinstance(value, dict):
        raise BadInput(f"{name} must be a JSON object.", code="invalid_json")
    return value


async def read_json(request: Request) -> dict[str, Any]:
    # Not request.body(), which would keep a reference's base64 for as long as the stream lasts.
    body = b"".join([piece async for piece in request.stream()])
    return await off_loop_if_large(len(body), lambda: parse_json(body, "The body"))


def with_our_names(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields, with vllm-omni's names for a cloning reference changed to ours."""
    renamed = dict(fields)
    for theirs, ours in _OTHER_NAMES.items():
        value = renamed.pop(theirs, None)
        if value in (None, ""):
            continue
        if renamed.get(ours) not in (None, value):
            raise BadInput(f"{theirs} is another name for {ours}. Send only one.", param=theirs)
        renamed[ours] = value
    return renamed


def refuse_unknown_fields(fields: dict[str, Any], known: Collection[str]) -> None:
    for name, value in fields.items():
        if name not in known and value is not None:
            shown = ascii(name[:80])[1:-1]
            nearest = difflib.get_close_matches(shown, list(known), n=1)
            hint = f" Did you mean {nearest[0]}?" if nearest else ""
            message = f"{shown}: there is no such field, and the request is strict.{hint}"
            raise BadInput(message, param=shown, code="unknown_field")


class DictionaryLocator(BaseModel):
    """A named dictionary, by its id or its name. Without a `version`, it is the latest."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    id: ShortText
    version: int | None = None


class AudioRequest(Options):
    """The options, and the form of the audio. Unless `strict`, unknown fields are passed over."""

    model_config = ConfigDict(extra="ignore")

    response_format: str = Field("mp3", examples=list(FORMATS))
    sample_rate: int | None = None
    bit_rate: int | None = Field(None, description="In bits a second, for mp3, opus and aac.")
    frame_ms: int | None = Field(None, description="Bare samples come in whole frames this long.")
    dictionaries: list[DictionaryLocator] = Field([], max_length=MOST_NAMED_DICTIONARIES)

    @classmethod
    def parse(cls, values: Any) -> Self:
        fields = with_our_names(values)
        request = super().parse(fields)
        if request.strict:
            refuse_unknown_fields(fields, {*cls.model_fields, *SpeechRequest.model_fields})
        return request

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, values: Any) -> Any:
        return {name: value for name, value in values.items() if value is not None}

    @field_validator("voice", mode="before")
    @classmethod
    def _voice_object(cls, voice: Any) -> Any:
        return voice.get("id", voice) if isinstance(voice, dict) else voice

    @field_validator("dictionaries", mode="before")
    @classmethod
    def _bare_names(cls, named: Any) -> Any:
        named = [named] if isinstance(named, str) else named
        if not isinstance(named, list):
            return named
        return [{"id": each} if isinstance(each, str) else each for each in named]

    @field_validator("reference_audio", mode="before")
    @classmethod
    def _base64(cls, encoded: Any) -> bytes:
        if isinstance(encoded, str) and encoded.isascii():
            if encoded.lstrip()[:5].lower() == "data:":
                encoded = encoded.rpartition(",")[2]
            letters = encoded.translate(_WHITE_SPACE).rstrip("=")
            try:
                return base64.b64decode(letters + "=" * (-len(letters) % 4), b"-_", validate=True)
            except ValueError:
                pass
        raise ValueError("send the recording as base64 or a data: URI. URLs and paths are not read")

    def audio_format(self) -> tuple[Format, int]:
        form = find_format(self.response_format)
        rate = form.rate(self.sample_rate)
        return form.at_bit_rate(self.bit_rate, rate).in_frames(self.frame_ms, rate), rate

    def encoder(self) -> Encoder:
        return Encoder(*self.audio_format())


class SpeechRequest(AudioRequest):
    input: str = Field(json_schema_extra={"minLength": 1, "maxLength": MAX_INPUT_CHARACTERS})
    stream: bool = True
    stream_format: Literal["audio", "sse"] = "audio"
    buffer_ms: int = Field(0, ge=0, le=5000)
    phonemes: bool = Field(False, description="For the preview: show each word and its phonemes.")


def _speech_schema() -> dict[str, Any]:
    """With no `$ref`, which would point nowhere once it is inside the OpenAPI document."""
    schema = SpeechRequest.model_json_schema()
    locator = schema.pop("$defs")[DictionaryLocator.__name__]
    schema["properties"]["dictionaries"]["items"] = {"anyOf": [{"type": "string"}, locator]}
    return schema


SPEECH_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": _speech_schema()}},
    }
}


async def read_speech_request(request: Request) -> SpeechRequest:
    fields = await read_json(request)
    size = sum(len(value) for value in fields.values() if isinstance(value, str | dict))
    return await off_loop_if_large(size, lambda: SpeechRequest.parse(fields))
