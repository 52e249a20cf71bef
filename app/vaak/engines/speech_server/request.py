"""An utterance as the body of OpenAI's speech route."""

from __future__ import annotations

import base64
import io
import wave

from pydantic import Field, JsonValue

from vaak.audio.pcm import to_pcm
from vaak.core import SAMPLE_RATE, Reference, Utterance
from vaak.engines.speech_server.card import DEFAULT_SPEAKER, ServerCard
from vaak.options import EngineOptions

Body = dict[str, JsonValue]


class ServerOptions(EngineOptions):
    """Each is sent only if a request gives it, because a strict server refuses what it lacks."""

    instructions: str | None = Field(None, max_length=50_000)
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    top_k: int | None = Field(None, ge=-1)
    repetition_penalty: float | None = Field(None, ge=1, le=2)


def body_of(utterance: Utterance, card: ServerCard) -> Body:
    """The request's own choices beat the voice's fields, and those beat the card's."""
    voice = utterance.voice
    listed = None if voice.reference else card.voices.get(voice.id)
    fields = card.fields | (listed.fields if listed else {})
    body: Body = {
        "model": card.model,
        "input": utterance.text,
        "voice": None if voice.speaker == DEFAULT_SPEAKER else voice.speaker,
        "response_format": "pcm" if card.pcm_rate else "wav",
        "stream_format": "audio",
    }
    for name, value in fields.items():
        body[name] = voice.language if value == "{language}" else value
    if utterance.style:
        body["instructions"] = utterance.style
    if utterance.seed is not None:
        body["seed"] = utterance.seed % 2**63
    body |= utterance.options.model_dump(exclude_none=True)
    if voice.reference:
        body |= {"ref_audio": _data_uri(voice.reference), "ref_text": voice.reference.transcript}
    # TOML has no null, so an empty string is how a card leaves a field out.
    return {name: v for name, v in body.items() if v is not None and fields.get(name) != ""}


def _data_uri(reference: Reference) -> str:
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        wav.writeframes(to_pcm(reference.samples))
    return f"data:audio/wav;base64,{base64.b64encode(file.getvalue()).decode()}"
