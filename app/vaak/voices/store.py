"""Stored voices, and who may see and change each.

A key has its own voices and can use the shared ones. For it, another key's voice does not exist.
"""

from __future__ import annotations

import time
import wave
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

from vaak.core import Reference, Voice
from vaak.errors import BadInput, NotFound
from vaak.files import remove_folder
from vaak.voices import formats
from vaak.voices.consents import ConsentStore
from vaak.voices.folders import NOT_VOICES, Entry, Folders
from vaak.voices.formats import METADATA, RECORDING, VoiceMetadata, name_key
from vaak.voices.owners import (
    ANYONE,
    OPERATOR,
    SALT_FILE,
    Caller,
    Owner,
    hash_of,
    hashes_labelled,
    is_or_follows,
    label_of,
    labels_by_hash,
    owner_for,
)
from vaak.voices.past_names import PastNames

LONGEST_NAME = 64

_Entries = list[Entry[VoiceMetadata]]


class VoiceStore:
    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._folders = Folders(directory, METADATA, formats.parse_metadata, skip=NOT_VOICES)
        self.consents = ConsentStore(directory)
        self._past_names = PastNames(directory)
        # A recording is megabytes, so all who are using one share it. A text may name it often.
        self._in_use: WeakValueDictionary[object, Reference] = WeakValueDictionary()

    def voices(self, caller: Caller = OPERATOR) -> list[Voice]:
        entries = [each for each in self._folders.all() if not each.is_damaged]
        if not caller.is_operator:
            entries = _shared(entries) + self._folders.owned_by(caller, entries)
        labels = labels_by_hash(each.record.owner for each in entries)
        records = {each.record.id: each.record for each in entries}.values()
        return [
            replace(each.voice, owner=labels[each.owner.scrypt]) if each.owner else each.voice
            for each in records
        ]

    def load(self, name: str, caller: Caller = OPERATOR) -> Voice | None:
        """With its reference, ready to speak."""
        found = self._find(name, caller)
        if not (found := _of_one_owner(_shared(found) or found, name, caller)):
            return None
        folder, metadata = found[0].folder, found[0].record
        if found[0].is_damaged:
            raise _damaged(metadata)
        try:
            files = [(folder / each).stat() for each in (METADATA, RECORDING)]
            version = folder, *((each.st_ino, each.st_mtime_ns, each.st_size) for each in files)
            reference = self._in_use.get(version)
            reference = reference or formats.read_reference(folder, metadata.transcript)
        except (OSError, ValueError, EOFError, wave.Error) as error:
            if not folder.exists():  # It has just been removed.
                return None
            self._folders.report(folder, error)
            raise _damaged(metadata) from None
        self._in_use[version] = reference
        return replace(metadata.voice, reference=reference)

    def check_name(self, name: str, caller: Caller = OPERATOR) -> None:
        visible = name.replace("\u200c", "").replace("\u200d", "")
        plain = visible.isprintable() and not {"/", "\\"} & set(name)
        if not (plain and any(map(str.isalnum, name)) and len(name) <= LONGEST_NAME):
            raise BadInput(
                f"name: use 1 to {LONGEST_NAME} printable characters, and no slash.", param="name"
            )
        if found := self._find(name, ANYONE if caller.is_operator else caller):
            message = f"name: there is already a voice {name!r}"
            if caller.digest and _shared(found):
                message += ", which every key shares. Choose another name."
            else:
                message += ". Remove it first, or choose another."
            raise BadInput(message, param="name", code="voice_exists")

    def add(
        self,
        name: str,
        language: str,
        reference: Reference,
        consent: str | None,
        caller: Caller = OPERATOR,
    ) -> Voice:
        """It is the caller's own if that is a key, and otherwise shared."""
        files = formats.files_of(reference)
        with self._folders.changing("The voice was not stored"):
            self.check_name(name, caller)
            metadata = VoiceMetadata(
                format=2,
                id=formats.new_id(),
                name=name.strip(),
                owner=owner_for(caller, self._directory),
                language=language,
                transcript=reference.transcript,
                consent=consent,
                created_at=int(time.time()),
            )
            self._folders.add(metadata, files)
            self._past_names.note(metadata.name, metadata.owner)
        return metadata.voice

    def remove(self, name: str, caller: Caller = OPERATOR) -> Voice:
        self._removable(name, caller)  # A refusal does not need a disk that can be written.
        with self._folders.changing("The voice was not removed"):
            voice, folders = self._removable(name, caller)
            for entry in self._folders.find(name_key(voice.id)):
                if entry.folder in folders:
                    self._past_names.note(entry.record.name, entry.record.owner)
            for folder in folders:
                remove_folder(folder)
        return voice

    def has_lost(self, name: str, caller: Caller) -> bool:
        """Whether the caller, or the key before it, has had a voice of this vendor-like name."""
        key = name_key(name)
        owners = [each.record.owner for each in self._folders.find(key)]
        owners += self._past_names.owners_of(name)
        if any(owner is None or is_or_follows(caller, owner) for owner in owners):
            return True
        # A damaged folder's owner is not known, so it may be anyone's.
        return any(
            folder == formats.format_1_id(name) or f'"{key}"' in name_key(remains)
            for folder, remains in self._folders.unreadable().items()
        )

    def has_one_like(self, name: str, caller: Caller) -> bool:
        """With up to one character in five mistyped."""
        near = self._folders.keys_near(name_key(name), len(name) // 5)
        return any(self._find(each, caller) for each in near)

    def close_to_others(self) -> None:
        self._folders.close_to_others()
        self.consents.close_to_others()

    def give(self, name: str, to: Caller) -> Voice:
        """The operator hands a voice to a key, or shares it by giving it to `ANYONE`."""
        with self._folders.changing("The voice was not changed"):
            if not (found := _of_one_owner(self._find(name, OPERATOR), name, OPERATOR)):
                raise _not_found(name)
            return self._hand_over(found, to)[0]

    def hashes_labelled(
        self, owner_label: str, digests: Iterable[str] = (), others: Iterable[Owner | None] = ()
    ) -> set[str]:
        """`digests` are those of the server's keys, and `others` own things that are not here."""
        owners = [*others, *self._past_names.owners(), *self.consents.owners()]
        owners += [each.record.owner for each in self._folders.all()]
        return hashes_labelled(owner_label, owners, digests)

    def give_all(
        self,
        owner_label: str,
        to: Caller,
        digests: Iterable[str] = (),
        others: Collection[Owner | None] = (),
    ) -> tuple[list[Voice], int]:
        """One owner's voices, which it returns, and its consents, which it counts."""
        with self._folders.changing("Not every voice was changed"):
            entries = self._folders.all()
            hashes = self.hashes_labelled(owner_label, digests, others)
            voices = self._hand_over([e for e in entries if hash_of(e.record.owner) in hashes], to)
            self._past_names.give_all(hashes, owner_for(to, self._directory))
        return voices, self.consents.give_all(hashes, to)

    def _hand_over(self, entries: _Entries, to: Caller) -> list[Voice]:
        """No voice is moved if the name of any is taken."""
        moving = {each.folder for each in entries}
        for entry in entries:
            for other in self._find(entry.record.name, to):
                if other.folder not in moving and (other.record.owner or to.digest is None):
                    message = (
                        f"{label_of(other.record.owner)} already has a voice named "
                        f"{other.record.name!r}. Remove {other.record.id} first."
                    )
                    raise BadInput(message, param="name", code="voice_exists")
        change = {"format": 2, "owner": owner_for(to, self._directory)}
        voices = {}
        for entry in entries:
            folder, metadata = entry.folder, entry.record.model_copy(update=change)
            if formats.FORMAT_1_ID.fullmatch(folder.name):  # An earlier Vaak could delete it.
                folder = folder.rename(folder.with_name(formats.new_id()))
            self._past_names.note(entry.record.name, entry.record.owner)
            self._folders.rewrite(folder, metadata)
            self._past_names.note(metadata.name, metadata.owner)
            voices[metadata.id] = metadata.voice
        return list(voices.values())

    def _find(self, name: str, caller: Caller) -> _Entries:
        """An id comes before a name, and a key's own voice before a shared one."""
        key = name_key(name)
        found = self._folders.find(key)
        if not caller.is_operator:
            found = self._folders.owned_by(caller, found) or _shared(found)
        return [each for each in found if name_key(each.record.id) == key] or found

    def _removable(self, name: str, caller: Caller) -> tuple[Voice, list[Path]]:
        if not (found := _of_one_owner(self._find(name, caller), name, caller)):
            folder = self._unreadable_folder(name, caller)
            return Voice(folder.name, name, "en"), [folder]
        for metadata in (each.record for each in found):
            # Format 1 kept no owner, but where there is one key, it is the one that stored them.
            is_its_own = metadata.owner or (metadata.format == 1 and caller.is_only_key)
            if caller.digest and not is_its_own:
                message = (
                    f"{metadata.name!r} is a shared voice, which only the operator can delete."
                )
                raise BadInput(message, param="voice", code="voice_shared")
        return found[0].record.voice, [each.folder for each in found]

    def _unreadable_folder(self, name: str, caller: Caller) -> Path:
        """Its owner is not known, so it is the operator's to remove if any key has stored here."""
        is_keyless = caller.digest is None and not (self._directory / SALT_FILE).exists()
        if caller.is_operator or is_keyless:
            readable = {each.folder for each in self._folders.all()}
            for voice_id in filter(formats.ANY_ID.fullmatch, (formats.format_1_id(name), name)):
                if (folder := self._directory / voice_id).is_dir() and folder not in readable:
                    return folder
        raise _not_found(name)


def _shared(entries: _Entries) -> _Entries:
    return [each for each in entries if each.record.owner is None]


def _of_one_owner(found: _Entries, name: str, caller: Caller) -> _Entries:
    """Only the operator can find the voices of several."""
    owners = {each.record.owner and each.record.owner.scrypt for each in found}
    if caller.is_operator and len(owners) > 1:
        ids = ", ".join(f"{each.record.id} ({label_of(each.record.owner)})" for each in found)
        message = f"voice: several voices are named {name!r}. Use an id: {ids}."
        raise BadInput(message, param="voice", code="voice_ambiguous")
    return found


def _not_found(name: str) -> NotFound:
    return NotFound(f"There is no stored voice {name!r}.", param="voice")


def _damaged(metadata: VoiceMetadata) -> BadInput:
    message = f"voice: the files of {metadata.name!r} are damaged. Remove it and add it again."
    return BadInput(message, param="voice", code="voice_damaged")
