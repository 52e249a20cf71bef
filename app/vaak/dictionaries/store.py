"""Named dictionaries on the disk. For a key, another key's dictionary does not exist.

Each has a folder, with a small record that names the file of its entries. A change writes a new
file of entries and then replaces the record, so a reader finds one version or the other.
"""

from __future__ import annotations

import hashlib
import secrets
import threading
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Literal
from weakref import WeakValueDictionary

from cachetools import LRUCache
from pydantic import Field

from vaak.dictionaries import history
from vaak.dictionaries.entries import Entry, distinct, lexicon_of
from vaak.dictionaries.history import Row
from vaak.errors import BadInput, NotFound
from vaak.files import remove_abandoned_drafts, remove_folder
from vaak.text.lexicon import Lexicon
from vaak.voices import folders
from vaak.voices.folders import DICTIONARIES, Folders, Record
from vaak.voices.owners import Caller, Owner, hash_of, owner_for
from vaak.voices.privacy import write_private

MOST_DICTIONARIES = 1_000
MOST_STORED_BYTES = 256 << 20
LONGEST_NAME = 200
LONGEST_DESCRIPTION = 2_000
_MOST_CACHED_ENTRIES = 500_000
_FAILURE = "The dictionary was not stored"


class Dictionary(Record):
    format: Literal[1]
    description: str | None = None
    archived_at: int | None = None
    version: int = 1
    oldest_version: int = 1
    entry_count: int
    stored_bytes: int
    sha256: str = Field(pattern="^[0-9a-f]{64}$")

    def lookup_keys(self) -> set[str]:
        return {self.id, self.name}

    @property
    def entries_file(self) -> str:
        return f"entries-{self.sha256[:16]}.jsonl"


_Stored = folders.Entry[Dictionary]


class DictionaryStore:
    """Its methods use the disk, so call them in a thread. A `name` may also be an id."""

    def __init__(self, voice_directory: Path) -> None:
        self._voice_directory = voice_directory
        directory = voice_directory / DICTIONARIES
        self._folders = Folders(directory, "dictionary.json", Dictionary.model_validate_json)
        self._lock = threading.Lock()
        self._building: WeakValueDictionary[object, threading.Lock] = WeakValueDictionary()
        self._lexicons: LRUCache[object, Lexicon] = LRUCache(
            _MOST_CACHED_ENTRIES, lambda lexicon: 100 + lexicon.size
        )

    def oldest_first(self, caller: Caller) -> list[Dictionary]:
        own = self._own(self._folders.all(), caller)
        return sorted((each.record for each in own), key=lambda each: each.id)

    def read(
        self, name: str, caller: Caller, version: int | None = None
    ) -> tuple[Dictionary, list[Entry]]:
        while True:
            stored = self._find(name, caller)
            try:
                rows = self._rows(stored)
            except BadInput:
                if self._find(name, caller) == stored:
                    raise
            else:  # Otherwise it was changed while it was being read.
                return stored.record, history.entries_in(rows, _version(stored.record, version))

    def lexicon(self, name: str, caller: Caller, version: int | None = None) -> Lexicon:
        """Requests that want a new version together wait for one of them to build it."""
        record = self._find(name, caller).record
        key = record.id, _version(record, version)
        with self._lock:
            building = self._building.setdefault(key, threading.Lock())
        with building:
            with self._lock:
                lexicon = self._lexicons.get((key, record.sha256))
            if lexicon is None:
                lexicon = lexicon_of(self.read(record.id, caller, key[1])[1])
                with self._lock:
                    self._lexicons[key, record.sha256] = lexicon
        return lexicon

    def add(
        self,
        name: str | None,
        entries: Sequence[Entry],
        caller: Caller,
        description: str | None = None,
    ) -> Dictionary:
        """Its name need not be new, as the vendors' need not. Without one, it is the id."""
        with self._folders.changing(_FAILURE):
            return self._add(name, entries, caller, description)

    def put(self, name: str, entries: Sequence[Entry], caller: Caller) -> Dictionary:
        """Makes the dictionary, or replaces its entries."""
        with self._folders.changing(_FAILURE):
            if not self._own(self._folders.find(name), caller):
                return self._add(name, entries, caller, None)
            return self._change(self._find(name, caller), caller, lambda _: entries, {})

    def change(
        self,
        name: str,
        caller: Caller,
        edit: Callable[[list[Entry]], Sequence[Entry]] = list,
        *,
        new_name: str | None = None,
        is_archived: bool | None = None,
    ) -> Dictionary:
        """If `edit` changes the entries, that makes a new version."""
        fields: dict[str, object] = {}
        if new_name is not None:
            fields["name"] = _checked_name(new_name)
        if is_archived is not None:
            fields["archived_at"] = int(time.time()) if is_archived else None
        self._find(name, caller)  # A refusal does not need a disk that can be written.
        with self._folders.changing(_FAILURE):
            return self._change(self._find(name, caller), caller, edit, fields)

    def remove(self, name: str, caller: Caller) -> Dictionary:
        self._find(name, caller)
        with self._folders.changing("The dictionary was not removed"):
            stored = self._find(name, caller)
            remove_folder(stored.folder)
        return stored.record

    def owners(self) -> list[Owner | None]:
        return [each.record.owner for each in self._folders.all()]

    def give_all(self, hashes: Collection[str], to: Caller) -> int:
        if not any(hash_of(each) in hashes for each in self.owners()):
            return 0
        with self._folders.changing("Not every dictionary was changed"):
            change = {"owner": owner_for(to, self._voice_directory)}
            theirs = [each for each in self._folders.all() if hash_of(each.record.owner) in hashes]
            for stored in theirs:
                self._folders.rewrite(stored.folder, stored.record.model_copy(update=change))
        return len(theirs)

    def _add(
        self, name: str | None, entries: Sequence[Entry], caller: Caller, description: str | None
    ) -> Dictionary:
        if description and not _is_text(description, LONGEST_DESCRIPTION):
            message = f"description: use at most {LONGEST_DESCRIPTION:,} characters."
            raise BadInput(message, param="description")
        now = time.time_ns()
        # Ids sort by age, so a list can go on after one that has been deleted.
        new_id = f"dict_{now:016x}{secrets.token_hex(8)}"
        entries = distinct(entries)
        data = history.encode(history.with_version([], entries, 1))
        record = Dictionary(
            format=1,
            id=new_id,
            name=new_id if name is None else _checked_name(name),
            description=description,
            created_at=now // 10**9,
            owner=owner_for(caller, self._voice_directory),
            entry_count=len(entries),
            stored_bytes=len(data),
            sha256=hashlib.sha256(data).hexdigest(),
        )
        self._check_room(record, caller)
        self._folders.add(record, {record.entries_file: data})
        return record

    def _change(
        self,
        stored: _Stored,
        caller: Caller,
        edit: Callable[[list[Entry]], Sequence[Entry]],
        fields: dict[str, object],
    ) -> Dictionary:
        record, rows = stored.record.model_copy(update=fields), self._rows(stored)
        earlier = history.entries_in(rows, record.version)
        if (entries := distinct(edit(earlier))) != earlier:
            version = record.version + 1
            rows = history.with_version(rows, entries, version)
            rows, oldest = history.pruned(rows, record.oldest_version)
            data = history.encode(rows)
            versions = {"version": version, "oldest_version": oldest, "entry_count": len(entries)}
            file = {"stored_bytes": len(data), "sha256": hashlib.sha256(data).hexdigest()}
            record = record.model_copy(update=versions | file)
            self._check_room(record, caller)
            write_private(stored.folder / record.entries_file, data)
        if record != stored.record:
            self._folders.rewrite(stored.folder, record)
        remove_abandoned_drafts(stored.folder)
        for path in stored.folder.glob("entries-*.jsonl"):
            if path.name != record.entries_file:
                path.unlink()
        return record

    def _check_room(self, record: Dictionary, caller: Caller) -> None:
        all_own = [record, *(each for each in self.oldest_first(caller) if each.id != record.id)]
        is_too_many = record.version == 1 and len(all_own) > MOST_DICTIONARIES
        if is_too_many or sum(each.stored_bytes for each in all_own) > MOST_STORED_BYTES:
            raise BadInput(
                f"A key may keep {MOST_DICTIONARIES:,} dictionaries, of {MOST_STORED_BYTES >> 20} "
                "MiB in all. Delete some with DELETE /v1/audio/dictionaries/ID.",
                code="too_many_dictionaries",
            )

    def _rows(self, stored: _Stored) -> list[Row]:
        record = stored.record
        try:
            data = (stored.folder / record.entries_file).read_bytes()
        except OSError:
            data = None
        if stored.is_damaged or data is None or hashlib.sha256(data).hexdigest() != record.sha256:
            message = f"The files of the dictionary {record.id} are damaged. Delete it, and add it."
            raise BadInput(message, param="dictionaries", code="dictionary_damaged")
        return history.decode(data)

    def _find(self, name: str, caller: Caller) -> _Stored:
        found = self._own(self._folders.find(name), caller)
        found = [each for each in found if each.record.id == name] or found
        if not found:
            message = f"There is no dictionary {name[:LONGEST_NAME]!r}."
            raise NotFound(message, param="dictionaries", code="dictionary_not_found")
        if len(ids := sorted({each.record.id for each in found})) > 1:
            message = f"Several dictionaries are named {name!r}. Use an id: {', '.join(ids[:10])}."
            raise BadInput(message, param="dictionaries", code="dictionary_ambiguous")
        return found[0]

    def _own(self, found: list[_Stored], caller: Caller) -> list[_Stored]:
        if caller.digest:
            return self._folders.owned_by(caller, found)
        return [each for each in found if each.record.owner is None]


def _version(record: Dictionary, asked: int | None) -> int:
    if asked is None:
        return record.version
    if not record.oldest_version <= asked <= record.version:
        message = (
            f"The dictionary {record.id} has no such version. "
            f"It has {record.oldest_version} to {record.version}."
        )
        raise NotFound(message, param="dictionaries", code="dictionary_version_not_found")
    return asked


def _checked_name(name: str) -> str:
    if not (name.strip() and _is_text(name, LONGEST_NAME)):
        raise BadInput(f"name: use 1 to {LONGEST_NAME} characters.", param="name")
    return name


def _is_text(text: str, longest: int) -> bool:
    return len(text) <= longest and text.encode(errors="replace").decode() == text
