"""Recordings in which a person agrees to be cloned. Each is seen only by whoever stored it."""

from __future__ import annotations

import io
import secrets
import time
from collections.abc import Collection
from pathlib import Path
from typing import Literal

from vaak.errors import BadInput, NotFound
from vaak.files import remove_folder
from vaak.voices.folders import CONSENTS, Entry, Folders, Record
from vaak.voices.owners import Caller, Owner, hash_of, owner_for

LONGEST_NAME = 256
LONGEST_SECONDS = 600

_CHECKED_RATE = 8000


class Consent(Record):
    format: Literal[1]
    language: str


class ConsentStore:
    def __init__(self, voice_directory: Path) -> None:
        self._voice_directory = voice_directory
        directory = voice_directory / CONSENTS
        self._folders = Folders(directory, "consent.json", Consent.model_validate_json)

    def newest_first(self, caller: Caller) -> list[Consent]:
        own = self._own(self._folders.all(), caller)
        return sorted((each.record for each in own), key=lambda each: each.id, reverse=True)

    def get(self, consent_id: str, caller: Caller) -> Consent:
        return self._entry(consent_id, caller).record

    def add(self, name: str, language: str, recording: bytes, caller: Caller) -> Consent:
        """The recording is evidence, so it is kept exactly as it came."""
        _check_name(name)
        _check_language(language)
        _check_recording(recording)
        with self._folders.changing("The consent was not stored"):
            now = time.time_ns()
            consent = Consent(
                format=1,
                # Ids sort by age, so a list can go on after one that has been deleted.
                id=f"cons_{now:016x}{secrets.token_hex(8)}",
                name=name,
                language=language,
                created_at=now // 10**9,
                owner=owner_for(caller, self._voice_directory),
            )
            self._folders.add(consent, {"recording": recording})
        return consent

    def rename(self, consent_id: str, name: str, caller: Caller) -> Consent:
        _check_name(name)
        self._entry(consent_id, caller)  # A refusal does not need a disk that can be written.
        with self._folders.changing("The consent was not changed"):
            entry = self._entry(consent_id, caller)
            consent = entry.record.model_copy(update={"name": name})
            self._folders.rewrite(entry.folder, consent)
        return consent

    def remove(self, consent_id: str, caller: Caller) -> None:
        folder = self._entry(consent_id, caller).folder
        with self._folders.changing("The consent was not removed"):
            remove_folder(folder)

    def owners(self) -> list[Owner | None]:
        return [each.record.owner for each in self._folders.all()]

    def give_all(self, hashes: Collection[str], to: Caller) -> int:
        if not any(hash_of(each) in hashes for each in self.owners()):
            return 0
        with self._folders.changing("Not every consent was changed"):
            change = {"owner": owner_for(to, self._voice_directory)}
            theirs = [each for each in self._folders.all() if hash_of(each.record.owner) in hashes]
            for entry in theirs:
                self._folders.rewrite(entry.folder, entry.record.model_copy(update=change))
        return len(theirs)

    def close_to_others(self) -> None:
        self._folders.close_to_others()

    def _entry(self, consent_id: str, caller: Caller) -> Entry[Consent]:
        if own := self._own(self._folders.find(consent_id), caller):
            return own[0]
        raise NotFound(f"There is no voice consent {consent_id[:80]!r}.", param="consent_id")

    def _own(self, entries: list[Entry[Consent]], caller: Caller) -> list[Entry[Consent]]:
        if caller.digest:
            return self._folders.owned_by(caller, entries)
        return [each for each in entries if each.record.owner is None]


def _check_name(name: str) -> None:
    is_text = name.encode(errors="replace").decode() == name
    if not (name.strip() and len(name) <= LONGEST_NAME and is_text):
        raise BadInput(f"name: use 1 to {LONGEST_NAME} characters.", param="name")


def _check_language(language: str) -> None:
    import langcodes

    if len(language) > 100 or not langcodes.tag_is_valid(language):
        raise BadInput("language: use a BCP 47 tag, such as hi-IN.", param="language")


def _check_recording(recording: bytes) -> None:
    from vaak.audio.read import MAX_REFERENCE_BYTES, read_audio

    if len(recording) > MAX_REFERENCE_BYTES:
        raise BadInput("recording is too large: the limit is 10 MiB.", param="recording")
    samples = read_audio(
        io.BytesIO(recording), _CHECKED_RATE, LONGEST_SECONDS, "recording", "recording"
    )
    if not samples.any():
        raise BadInput("recording is silent.", param="recording", code="silent_audio")
