"""The custom voices of Vapi and jambonz, whose platforms call these addresses."""

from __future__ import annotations

from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import AliasChoices, Field

from vaak.server.dialect import Dialect, key_in, path_of
from vaak.server.dialects.speech import audio_response
from vaak.server.dialects.vendors.request import Fields, VendorRequest, translated
from vaak.server.errors import error_response
from vaak.server.requests import read_json
from vaak.server.service import InjectedService

router = APIRouter(include_in_schema=False)

_FROM_THE_QUERY = ("voice", "language", "speed", "pitch", "loudness")


class _VoiceRequest(Fields):
    type: Literal["voice-request"] = "voice-request"
    text: str
    sample_rate: int = Field(alias="sampleRate")


class _Vapi(Fields):
    # The second spelling is in Vapi's own example.
    message: _VoiceRequest = Field(validation_alias=AliasChoices("message", "messsage"))


class _Jambonz(Fields):
    """SSML needs no `type`, as its tags are read in any text."""

    text: str
    voice: str | None = None
    language: str | None = None


def _options_in(request: Request) -> dict[str, str]:
    return {name: value for name, value in request.query_params.items() if name in _FROM_THE_QUERY}


@router.post("/hooks/vapi")
async def vapi(request: Request, service: InjectedService) -> Response:
    message = _Vapi.parse(await read_json(request)).message
    asked = {"input": message.text, "response_format": "pcm", "sample_rate": message.sample_rate}
    return audio_response(request, service, VendorRequest.parse(_options_in(request) | asked))


@router.post("/hooks/jambonz")
async def jambonz(request: Request, service: InjectedService) -> Response:
    body = _Jambonz.parse(await read_json(request))
    named = body.model_dump(include={"voice", "language"}, exclude_none=True)
    asked = await translated(service, **named | _options_in(request), input=body.text)
    return audio_response(request, service, asked)


HOOKS = Dialect(
    (router,),
    lambda connection: path_of(connection).startswith("/hooks/"),
    key_in("x-vapi-secret"),
    error_response,
    "x-vapi-secret: KEY` or `Authorization: Bearer KEY",
)
