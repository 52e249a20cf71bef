"""What ElevenLabs' requests say, over HTTP and on its sockets alike."""

from __future__ import annotations

import regex
from starlette.requests import HTTPConnection

from vaak.dictionaries.store import Dictionary
from vaak.errors import BadInput, VaakError
from vaak.server.dialects.vendors.request import Fields, VendorRequest, translated
from vaak.server.errors import QUOTA_EXCEEDED, status_of
from vaak.server.service import Service

KEY_HEADER = "xi-api-key"
_FORMAT = regex.compile(r"(mp3|opus|pcm|wav|ulaw|alaw)_(\d{4,5})(?:_([1-9]\d{1,2}))?")


class _VoiceSettings(Fields):
    speed: float = 1.0


def version_id(dictionary: Dictionary) -> str:
    return f"v{dictionary.version}"


def version_number(version_id: str) -> int:
    """An id that is not one of ours gives 0, which no dictionary has."""
    found = regex.fullmatch(r"v([0-9]{1,12})", version_id)
    return int(found[1]) if found else 0


class _Locator(Fields):
    pronunciation_dictionary_id: str
    version_id: str = ""

    def as_ours(self) -> dict[str, object]:
        version = version_number(self.version_id) if self.version_id else None
        return {"id": self.pronunciation_dictionary_id, "version": version}


class Message(Fields):
    """A body, or a message on a socket."""

    text: str | None = None
    voice_settings: _VoiceSettings = _VoiceSettings()
    language_code: str | None = None
    seed: int | None = None
    pronunciation_dictionary_locators: tuple[_Locator, ...] = ()

    async def as_ours(
        self, connection: HTTPConnection, service: Service, **more: object
    ) -> VendorRequest:
        query = connection.query_params
        if not (form := _FORMAT.fullmatch(query.get("output_format") or "mp3_44100_128")):
            message = "output_format: write it as mp3_44100_128, pcm_16000 or ulaw_8000."
            raise BadInput(message, param="output_format", code="invalid_output_format")
        codec, rate, kilobits = form.groups("0")
        return await translated(
            service.router_for(connection),
            voice=connection.path_params["voice_id"],
            language=self.language_code or query.get("language_code") or None,
            speed=self.voice_settings.speed,
            seed=query.get("seed") if self.seed is None else self.seed,
            dictionaries=[each.as_ours() for each in self.pronunciation_dictionary_locators],
            response_format=codec.replace("ulaw", "mulaw"),
            sample_rate=rate,
            bit_rate=1000 * int(kilobits) or None,
            **more,
        )


def status_name(error: VaakError) -> str:
    if error.code == "input_too_long":
        return "max_character_limit_exceeded"
    if error.code == QUOTA_EXCEEDED:
        return error.code
    return "too_many_concurrent_requests" if status_of(error) == 429 else error.code
