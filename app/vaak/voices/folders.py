"""A directory of folders, each with a JSON record, which several processes may share.

A folder is written under a hidden name and then renamed, so it is there whole or not at all.
The records are indexed in memory, and are checked against the disk when the directory changes.
"""

from __future__ import annotations

import logging
import math
import os
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from vaak.errors import BadInput, StorageFailed
from vaak.files import locked, new_folder, remove_abandoned_drafts
from vaak.voices.owners import Caller, Owner, slow_hash
from vaak.voices.privacy import make_private, write_private

log = logging.getLogger(__name__)

# The directories of other things, which stand among the folders of the voices.
CONSENTS, DICTIONARIES = NOT_VOICES = ("voice-consents", "pronunciation-dictionaries")

# A record that is edited by hand does not change its directory.
_TRUSTED_SECONDS = 30

_Stamp = tuple[int, int, int]


class Record(BaseModel):
    id: str
    name: str
    created_at: int
    owner: Owner | None

    def lookup_keys(self) -> set[str]:
        """What it can be looked up by."""
        return {self.id}


R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Entry(Generic[R]):
    """If it `is_damaged`, `record` is what the folder held when it could last be read."""

    folder: Path
    record: R
    is_damaged: bool = False


class Folders(Generic[R]):
    def __init__(
        self,
        directory: Path,
        record_file: str,
        parse: Callable[[str], R],
        skip: Collection[str] = (),
    ) -> None:
        self._directory, self._record_file = directory, record_file
        self._parse, self._skip = parse, skip
        self._lock = threading.Lock()
        self._stamps: dict[str, _Stamp | None] = {}
        self._entries: dict[str, Entry[R]] = {}
        self._by_key: dict[str, set[str]] = {}
        self._unreadable: set[str] = set()
        self._salts: set[str] = set()
        self._reported: set[Path] = set()
        self._directory_stamp: _Stamp | None = None
        self._stamp_seen_at = self._trusted_until = -math.inf

    def all(self) -> list[Entry[R]]:
        """The oldest first."""
        with self._lock:
            self._scan()
            return sorted(self._entries.values(), key=_age)

    def find(self, key: str) -> list[Entry[R]]:
        """The oldest first. Each is as it is on the disk now."""
        with self._lock:
            is_stale = _stamp_of(self._directory) != self._directory_stamp
            if is_stale or time.monotonic() >= self._trusted_until:
                self._scan()
            # An unreadable folder may be one that is still being copied in.
            for name in self._unreadable | self._by_key.get(key, set()):
                self._update(name)
            return sorted((self._entries[name] for name in self._by_key.get(key, ())), key=_age)

    def keys_near(self, key: str, slips: int) -> list[str]:
        """As they were at the last `find`."""
        from rapidfuzz.distance import OSA  # Slow to import, and only a server needs it.

        with self._lock:
            keys = list(self._by_key)
        return [each for each in keys if OSA.distance(key, each, score_cutoff=slips) <= slips]

    def unreadable(self) -> dict[str, str]:
        """By folder, whatever text is left of each record that could not be read."""
        with self._lock:
            left = dict.fromkeys(self._unreadable, "")
        for name in left:
            with suppress(OSError):
                path = self._directory / name / self._record_file
                left[name] = path.read_text("utf-8", errors="replace")
        return left

    def close_to_others(self) -> None:
        """For folders that were copied in, or stored by an earlier Vaak."""
        for entry in self.all():
            make_private(entry.folder)

    def hashes_of(self, caller: Caller) -> set[str]:
        """The caller's key, under each salt that has been met here."""
        with self._lock:
            salts = list(self._salts)
        return {slow_hash(caller.digest, salt) for salt in salts} if caller.digest else set()

    def owned_by(self, caller: Caller, entries: list[Entry[R]]) -> list[Entry[R]]:
        """The key is hashed whatever was found, so the time taken tells nothing of others'."""
        hashes = self.hashes_of(caller)
        return [e for e in entries if e.record.owner and e.record.owner.scrypt in hashes]

    @contextmanager
    def changing(self, failure: str) -> Iterator[None]:
        """No other process changes the directory meanwhile. `failure` starts any disk error."""
        try:
            if not self._directory.is_dir():
                self._directory.mkdir(parents=True, exist_ok=True)
                make_private(self._directory)
            with locked(self._directory):
                self._trusted_until = -math.inf
                yield
        except (OSError, StorageFailed) as error:
            raise StorageFailed(f"{failure}: {error}") from error
        except BadInput as error:
            if isinstance(error.__cause__, OSError):
                raise StorageFailed(f"{failure}: {error}") from error
            raise
        finally:
            self._trusted_until = -math.inf

    def add(self, record: R, files: Mapping[str, bytes]) -> None:
        remove_abandoned_drafts(self._directory)
        with new_folder(self._directory / record.id) as draft:
            make_private(draft)
            for name, content in files.items():
                write_private(draft / name, content)
            self.rewrite(draft, record)
        _sync(self._directory)

    def rewrite(self, folder: Path, record: R) -> None:
        make_private(folder)
        write_private(folder / self._record_file, record.model_dump_json(indent=2).encode())
        _sync(folder)
        os.utime(self._directory)  # That is what other processes watch.

    def report(self, folder: Path, error: Exception) -> None:
        if folder not in self._reported:
            self._reported.add(folder)
            if isinstance(error, ValidationError):
                error = BadInput.from_validation(error.errors())
            log.warning("The folder %s is damaged, or from a newer Vaak: %s", folder, error)

    def _scan(self) -> None:
        stamp, now = _stamp_of(self._directory), time.monotonic()
        if stamp != self._directory_stamp:
            self._directory_stamp, self._stamp_seen_at = stamp, now
        # Two changes within one tick of the file system's clock leave the same time on it.
        tick = 0.02 if stamp and stamp[1] % 10**9 else 2
        self._trusted_until = now + (_TRUSTED_SECONDS if now > self._stamp_seen_at + tick else 0)
        names = self._folder_names()
        for name in self._stamps.keys() - names:
            self._forget(name)
        for name in names:
            self._update(name)

    def _folder_names(self) -> set[str]:
        try:
            with os.scandir(self._directory) as listing:
                return {each.name for each in listing if each.name[0] != "." and each.is_dir()}
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return set()

    def _update(self, name: str) -> None:
        stamp = _stamp_of(f"{self._directory}/{name}/{self._record_file}")
        if name in self._stamps and stamp == self._stamps[name]:
            return
        folder, earlier = self._directory / name, self._forget(name)
        if stamp is None and name in self._skip:
            return
        try:
            entry = Entry(folder, self._parse((folder / self._record_file).read_text("utf-8-sig")))
        except (OSError, ValueError) as error:
            if _stamp_of(folder) is None:  # It has just been removed.
                return
            self.report(folder, error)
            self._unreadable.add(name)
            # The disk may answer next time, but the same bytes will not parse.
            self._stamps[name] = None if isinstance(error, OSError) else stamp
            if earlier:
                self._index(Entry(folder, earlier.record, is_damaged=True))
        else:
            self._stamps[name] = stamp
            self._index(entry)

    def _index(self, entry: Entry[R]) -> None:
        self._entries[entry.folder.name] = entry
        for key in entry.record.lookup_keys():
            self._by_key.setdefault(key, set()).add(entry.folder.name)
        if entry.record.owner:
            self._salts.add(entry.record.owner.salt)

    def _forget(self, name: str) -> Entry[R] | None:
        self._stamps.pop(name, None)
        self._unreadable.discard(name)
        entry = self._entries.pop(name, None)
        for key in entry.record.lookup_keys() if entry else ():
            self._by_key[key].remove(name)
            if not self._by_key[key]:
                del self._by_key[key]
        return entry


def _age(entry: Entry[R]) -> tuple[int, str, str]:
    return entry.record.created_at, entry.record.name, entry.record.id


def _stamp_of(path: Path | str) -> _Stamp | None:
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path for each folder would triple a scan.
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns, status.st_size


def _sync(directory: Path) -> None:
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
