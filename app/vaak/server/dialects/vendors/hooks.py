"""The custom voices of Vapi and jambonz, whose platforms call these addresses."""

from __future__ import annotations

from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import AliasChoices, AliasPath, Field
from starlette.requests import HTTPConnection

from vaak.server.dialect import Dialect, bearer_key, path_of
from vaak.server.dialects.speech import audio_response
from vaak.server.dialects.vendors.request import Fields, translated
from vaak.server.errors import error_response
from vaak.server.requests import read_json
from vaak.server.service import InjectedService

router = APIRouter(include_in_schema=False)

_FROM_THE_QUERY = ("voice", "language", "speed", "pitch", "loudness", "dictionaries")
_CUSTOM = "custom-voice"


class _Voice(Fields):
    provider: str = _CUSTOM
    voice_id: str | None = Field(None, alias="voiceId")
    fallbacks: list[_Voice] | None = Field(
        None, validation_alias=AliasPath("fallbackPlan", "voices")
    )


class _VoiceRequest(Fields):
    type: Literal["voice-request"] = "voice-request"
    text: str
    sample_rate: int = Field(alias="sampleRate")
    voice_id: str | None = Field(None, alias="voiceId")
    assistants_voice: _Voice | None = Field(
        None,
        validation_alias=AliasChoices(
            AliasPath("assistant", "voice"), AliasPath("call", "assistant", "voice")
        ),
    )

    def voice(self) -> str | None:
        """Vaak may be the assistant's own voice, or the one that it falls back to."""
        first = self.assistants_voice or _Voice()
        ours = (each for each in (first, *(first.fallbacks or ())) if each.provider == _CUSTOM)
        return self.voice_id or next(ours, _Voice()).voice_id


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
    fields = {"voice": message.voice()} | _options_in(request) | asked
    return audio_response(request, service, await translated(service.router_for(request), **fields))


@router.post("/hooks/jambonz")
async def jambonz(request: Request, service: InjectedService) -> Response:
    body = _Jambonz.parse(await read_json(request))
    named = body.model_dump(include={"voice", "language"}, exclude_none=True)
    fields = named | _options_in(request) | {"input": body.text}
    return audio_response(request, service, await translated(service.router_for(request), **fields))


def _key_of(connection: HTTPConnection) -> str:
    """A credential of Vapi's may use either header, with or without the word Bearer."""
    headers = connection.headers
    if secret := headers.get("x-vapi-secret"):
        return secret.removeprefix("Bearer ")
    return bearer_key(connection) or headers.get("authorization", "")


HOOKS = Dialect(
    (router,),
    lambda connection: path_of(connection).startswith("/hooks/"),
    _key_of,
    error_response,
    "x-vapi-secret: KEY` or `Authorization: Bearer KEY",
)
