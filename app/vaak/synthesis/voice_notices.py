"""Tells a caller where the voice that speaks may not be the one that they expect."""

from __future__ import annotations

from vaak.core import Voice
from vaak.errors import BadInput
from vaak.options import Options
from vaak.synthesis.request import Request
from vaak.text.languages import languages


class VoiceNotices:
    def __init__(self, request: Request) -> None:
        self._router = request.router
        self._report = request.report
        self._is_strict = request.options.strict

    def no_voice(self, voice: Voice, language: str) -> None:
        """This voice is all that there is for that language. A strict request is refused."""
        cause = f"{voice.model} has no {languages()[language].name} voice"
        if self._is_strict:
            message = f"input: {cause}, and the request is strict."
            raise BadInput(message, param="input", code="voice_unavailable")
        self._report.warn_once("voice_unavailable", "kept", f"{cause}, so {voice.id} speaks.")

    def stood_in(self, voice: Voice, wanted: Voice) -> None:
        message = f"{wanted.model}'s {wanted.id} cannot be downloaded, so {voice.model}'s speaks."
        if lender := languages().get(voice.borrowed_from or ""):
            message += f" It is borrowed from {lender.name}, and has its accent."
        self._report.warn_once("voice_unavailable", "replaced", message)

    def chosen(self, voice: Voice, options: Options) -> None:
        model = self._router.model_of(voice)
        if model.card.is_restricted and not self._router.is_asked_for(model, options):
            message = (
                f"Only {model.name} has {voice.id}, and its licence restricts its use. "
                "Name that model to speak without this warning."
            )
            self._report.warn_once("restricted_model", "kept", message)
        name = (options.voice or "").strip()
        is_a_vendors = name and model.catalog.is_alias(name) and self._router.unalias(name) == name
        if is_a_vendors and model.capabilities.chooses_own_voice:
            message = f"{model.name}'s card lists no voices, so its default voice speaks."
            self._report.warn_once("unsupported_option", "ignored", message)
