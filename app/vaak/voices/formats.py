"""The files of one stored voice, in every format there has been. docs/voices.md describes them."""

from __future__ import annotations

import hashlib
import io
import json
import re
import secrets
import unicodedata
import wave
from pathlib import Path
from typing import Literal

from vaak.core import SAMPLE_RATE, Reference, Samples, Voice
from vaak.voices.folders import Record

METADATA, RECORDING = "voice.json", "recording.wav"
ANY_ID = re.compile(r"voice_[0-9a-f]{20,24}")
FORMAT_1_ID = re.compile(r"voice_[0-9a-f]{20}")


class VoiceMetadata(Record):
    """`format` is that of the file. Only format 2 is written."""

    format: Literal[1, 2]
    language: str
    transcript: str | None
    consent: str | None

    @property
    def voice(self) -> Voice:
        owner = self.owner.label if self.owner else None
        return Voice(self.id, self.name, self.language, created_at=self.created_at, owner=owner)

    def lookup_keys(self) -> set[str]:
        return {name_key(self.id), name_key(self.name)}


def parse_metadata(text: str) -> VoiceMetadata:
    """Format 1 had no owners, so its voices are shared. Their files are left as they are."""
    fields = json.loads(text)
    if isinstance(fields, dict) and fields.get("format") == 1:
        fields["owner"] = None
    return VoiceMetadata.model_validate(fields)


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def new_id() -> str:
    """Longer than format 1's, as a Vaak of that format deletes any folder named as its ids are."""
    return f"voice_{secrets.token_hex(12)}"


def format_1_id(name: str) -> str:
    return "voice_" + hashlib.sha256(name_key(name).encode(errors="replace")).hexdigest()[:20]


def samples_to_clone(recording: bytes, param: str) -> Samples:
    """Rounded as they would be stored, so that a recording clones alike if it is sent or stored."""
    from vaak.audio import read
    from vaak.audio.pcm import from_pcm, to_pcm

    return from_pcm(to_pcm(read.read_reference(recording, param)))


def files_of(reference: Reference) -> dict[str, bytes]:
    from vaak.audio.pcm import to_pcm

    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        writer.writeframes(to_pcm(reference.samples))
    return {RECORDING: file.getvalue()}


def read_reference(folder: Path, transcript: str | None) -> Reference:
    from vaak.audio.pcm import from_pcm

    with wave.open(str(folder / RECORDING)) as recording:
        if recording.getparams()[:3] != (1, 2, SAMPLE_RATE):
            raise ValueError(f"{RECORDING} is not 24 kHz 16-bit mono")
        samples = from_pcm(recording.readframes(recording.getnframes()))
        if len(samples) < recording.getnframes():
            raise ValueError(f"{RECORDING} is cut short")
    return Reference(samples, transcript, folder)
