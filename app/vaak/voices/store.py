"""Stored voices, a folder each. docs/voices.md describes the format.

A folder is written under a hidden name and then renamed, so a voice is there whole or not at all.
Nothing is cached, so processes that share the directory see each other's changes.
"""

from __future__ import annotations

import errno
import hashlib
import io
import logging
import os
import re
import shutil
import time
import unicodedata
import uuid
import wave
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal
from weakref import WeakValueDictionary

from pydantic import BaseModel, Field, ValidationError

from vaak.core import SAMPLE_RATE, Reference, Voice
from vaak.errors import BadInput, NotFound, StorageFailed
from vaak.files import replacing

log = logging.getLogger(__name__)

METADATA, RECORDING, CODES = "voice.json", "recording.wav", "codes.json"
LONGEST_NAME = 64
_ABANDONED_SECONDS = 3600

_ID = re.compile(r"voice_[0-9a-f]{20}")
_Code = Annotated[int, Field(ge=0, lt=4096)]


class VoiceMetadata(BaseModel):
    format: Literal[1]
    id: str
    name: str
    language: str
    transcript: str | None
    consent: str | None
    created_at: int

    @property
    def voice(self) -> Voice:
        return Voice(self.id, self.name, self.language, created_at=self.created_at)


class Codes(BaseModel):
    codec: str
    frames: list[Annotated[tuple[_Code, ...], Field(min_length=7, max_length=7)]] = Field(
        min_length=1
    )


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _id_of(name: str) -> str:
    return "voice_" + hashlib.sha256(name_key(name).encode(errors="replace")).hexdigest()[:20]


def _as_wav(reference: Reference) -> bytes:
    from vaak.audio.pcm import to_pcm

    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        writer.writeframes(to_pcm(reference.samples))
    return file.getvalue()


def _read_reference(folder: Path, transcript: str | None) -> Reference:
    from vaak.audio.pcm import from_pcm

    codes = Codes.model_validate_json((folder / CODES).read_bytes())
    with wave.open(str(folder / RECORDING)) as recording:
        if recording.getparams()[:3] != (1, 2, SAMPLE_RATE):
            raise ValueError(f"{RECORDING} is not 24 kHz 16-bit mono")
        samples = from_pcm(recording.readframes(recording.getnframes()))
        if len(samples) < recording.getnframes():
            raise ValueError(f"{RECORDING} is cut short")
    return Reference(samples, transcript, tuple(codes.frames), codes.codec)


class VoiceStore:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._reported: set[Path] = set()
        # A recording is megabytes, so all who are using one share it. A text may name it often.
        self._in_use: WeakValueDictionary[object, Reference] = WeakValueDictionary()

    def voices(self) -> list[Voice]:
        by_id = {metadata.id: metadata for _, metadata in self._all_metadata()}.values()
        return [each.voice for each in sorted(by_id, key=lambda r: (r.created_at, r.name))]

    def load(self, name: str) -> Voice | None:
        """With its reference, ready to speak."""
        if not (found := self._find(name)):
            return None
        folder, metadata = found[0]
        try:
            files = [(folder / each).stat() for each in (METADATA, RECORDING, CODES)]
            version = folder, *((each.st_ino, each.st_mtime_ns, each.st_size) for each in files)
            reference = self._in_use.get(version) or _read_reference(folder, metadata.transcript)
        except (OSError, ValueError, EOFError, wave.Error) as error:
            if not folder.exists():  # It has just been removed.
                return None
            self._report(folder, error)
            raise BadInput(
                f"voice: the files of {metadata.name!r} are damaged. Remove it and add it again.",
                param="voice",
                code="voice_damaged",
            ) from error
        self._in_use[version] = reference
        return replace(metadata.voice, reference=reference)

    def check_name(self, name: str) -> None:
        visible = name.replace("\u200c", "").replace("\u200d", "")
        plain = visible.isprintable() and not {"/", "\\"} & set(name)
        if not (plain and any(map(str.isalnum, name)) and len(name) <= LONGEST_NAME):
            raise BadInput(
                f"name: use 1 to {LONGEST_NAME} printable characters, and no slash.", param="name"
            )
        if self._find(name):
            raise self._taken(name)

    def add(self, name: str, language: str, reference: Reference, consent: str | None) -> Voice:
        assert reference.codec
        self.check_name(name)
        # The id follows from the name, so that of two racing writers only one rename succeeds.
        metadata = VoiceMetadata(
            format=1,
            id=_id_of(name),
            name=name.strip(),
            language=language,
            transcript=reference.transcript,
            consent=consent,
            created_at=int(time.time()),
        )
        codes = Codes(codec=reference.codec, frames=list(reference.frames))
        files = {
            RECORDING: _as_wav(reference),
            CODES: codes.model_dump_json().encode(),
            METADATA: metadata.model_dump_json(indent=2).encode(),
        }
        draft, folder = self._hidden(), self._directory / metadata.id
        try:
            draft.mkdir(parents=True)
            for file_name, content in files.items():
                with replacing(draft / file_name) as file:
                    file.write(content)
            _sync(draft)
            draft.rename(folder)
            _sync(self._directory)
        except (OSError, BadInput, StorageFailed) as error:
            if folder.exists() or getattr(error, "errno", None) in (errno.ENOTEMPTY, errno.EEXIST):
                raise self._taken(name) from error
            raise StorageFailed(f"The voice was not stored: {error}") from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        self._sweep()
        return metadata.voice

    def remove(self, name: str) -> Voice:
        found = [(folder, metadata.voice) for folder, metadata in self._find(name)]
        for voice_id in () if found else (_id_of(name), name.strip()):
            # A folder that is too damaged to read still has the id that its name gave it.
            if _ID.fullmatch(voice_id) and (self._directory / voice_id).is_dir():
                found = [(self._directory / voice_id, Voice(voice_id, name, "en"))]
        for folder, _ in found:
            try:
                doomed = folder.rename(self._hidden())
            except FileNotFoundError:  # Another process was first.
                continue
            except OSError as error:
                raise StorageFailed(f"The voice was not removed: {error}") from error
            shutil.rmtree(doomed, ignore_errors=True)
        if not found:
            raise NotFound(f"There is no stored voice {name!r}.", param="voice")
        return found[0][1]

    def _find(self, name: str) -> list[tuple[Path, VoiceMetadata]]:
        key = name_key(name)
        return [
            (f, r) for f, r in self._all_metadata() if key in (name_key(r.id), name_key(r.name))
        ]

    def _all_metadata(self) -> Iterator[tuple[Path, VoiceMetadata]]:
        for folder in sorted(self._directory.glob("[!.]*/")):
            try:
                metadata = VoiceMetadata.model_validate_json(
                    (folder / METADATA).read_text("utf-8-sig")
                )
            except (OSError, ValueError) as error:
                if folder.exists():
                    self._report(folder, error)
            else:
                yield folder, metadata

    def _report(self, folder: Path, error: Exception) -> None:
        if folder not in self._reported:
            self._reported.add(folder)
            if isinstance(error, ValidationError):
                error = BadInput.from_validation(error.errors())
            log.warning("The voice in %s is damaged, or from a newer Vaak: %s", folder, error)

    def _hidden(self) -> Path:
        return self._directory / f".draft-{uuid.uuid4().hex}"

    def _sweep(self) -> None:
        """Clears what killed writers left."""
        for draft in self._directory.glob(".draft-*"):
            if time.time() - _changed_at(draft) > _ABANDONED_SECONDS:
                shutil.rmtree(draft, ignore_errors=True)

    @staticmethod
    def _taken(name: str) -> BadInput:
        message = f"name: there is already a voice {name!r}. Remove it first, or choose another."
        return BadInput(message, param="name", code="voice_exists")


def _changed_at(path: Path) -> float:
    try:
        return path.stat().st_ctime
    except FileNotFoundError:
        return time.time()


def _sync(directory: Path) -> None:
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
