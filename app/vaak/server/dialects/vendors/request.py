"""A vendor's request as one of ours, with a voice of ours in the place of theirs."""

from __future__ import annotations

import asyncio
import difflib
import math
from dataclasses import replace
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from vaak.audio.bit_rates import kilobit_rates
from vaak.audio.encode import Format, find_format
from vaak.errors import BadInput
from vaak.models.router import Router
from vaak.options import LOUDEST_DB, QUIETEST_DB
from vaak.server.requests import SpeechRequest
from vaak.text.languages import find_language
from vaak.voices.catalog import ANY_VOICE
from vaak.voices.vendors import gender_of, is_vendors_voice


class Fields(BaseModel):
    """A vendor's message. Nulls, and fields that mean nothing here, are passed over."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {name: value for name, value in values.items() if value is not None}

    @classmethod
    def parse(cls, values: Any) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise BadInput.from_validation(error.errors()) from None


class VendorRequest(SpeechRequest):
    """They also choose the `codec` inside a wav file."""

    input: str = ""
    codec: str | None = None

    def audio_format(self) -> tuple[Format, int]:
        form, rate = super().audio_format()
        return replace(form, codec=self.codec or form.codec), rate


async def translated(router: Router, **fields: Any) -> VendorRequest:
    """`fields` have our names, but the vendor's `voice`. All but the text is checked."""
    request = VendorRequest.parse(fields)
    request = request.model_copy(update={"bit_rate": _nearest_bit_rate(request)})
    request.audio_format()
    voice = await our_voice(router, request.voice, request.language)
    return request.model_copy(update={"voice": voice})


def _nearest_bit_rate(request: VendorRequest) -> int | None:
    """Their clients send one by default, whatever the format and the sample rate."""
    if (asked := request.bit_rate) is None:
        return None
    form = find_format(request.response_format)
    offered = [1_000 * each for each in kilobit_rates(form.codec, form.rate(request.sample_rate))]
    return min(offered, key=lambda each: abs(each - asked), default=None)


async def our_voice(router: Router, name: str | None, language: str | None) -> str | None:
    """None is the default voice. That and an alias follow the request's language."""
    code = find_language(language).code if language else None
    if not name:
        return None
    try:
        voice = await router.find_voice(name)
    except BadInput as error:
        if error.code != "voice_not_found" or not await _is_theirs(router, name):
            raise
        gender = gender_of(name)
        return ANY_VOICE[gender] if gender else None
    # Where an operator's alias speaks the language already, it is that very voice.
    return router.unalias(name) if voice.language == code else name


async def _is_theirs(router: Router, name: str) -> bool:
    """Any other name is one of ours that is mistyped or gone, and no voice may stand in for it."""
    if router.is_preset(name) or not is_vendors_voice(name):  # It may be an alias of a lost voice.
        return False
    return not await asyncio.to_thread(_may_be_ours, router, name)


def _may_be_ours(router: Router, name: str) -> bool:
    if router.store.has_lost(name, router.caller):
        return True
    if gender_of(name):  # A listed name is spelt just as its vendor spells it.
        return False
    presets = {each.id for each in router.presets}
    is_like_a_preset = bool(difflib.get_close_matches(name, presets, cutoff=0.8))
    return is_like_a_preset or router.store.has_one_like(name, router.caller)


def as_decibels(gain: float) -> float:
    return max(QUIETEST_DB, min(20 * math.log10(gain), LOUDEST_DB))
