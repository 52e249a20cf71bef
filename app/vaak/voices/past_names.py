"""Who has had a stored voice whose name could be taken for another vendor's.

Without this record, a request for such a voice would get a stock voice once its folder was gone.
"""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from vaak.errors import VaakError
from vaak.voices.formats import name_key
from vaak.voices.owners import Owner, hash_of
from vaak.voices.privacy import make_private, write_private
from vaak.voices.vendors import is_vendors_voice


class PastNames:
    """A folder for each name's hash, with a file for each owner. A shared voice's is empty."""

    def __init__(self, voice_directory: Path) -> None:
        self._directory = voice_directory / ".names"

    def note(self, name: str, owner: Owner | None) -> None:
        if is_vendors_voice(name) or is_vendors_voice(name_key(name)):
            self._mark(self._folder_of(name), owner)

    def owners_of(self, name: str) -> list[Owner | None]:
        return [owner for _, owner in _marks(self._folder_of(name), "*")]

    def owners(self) -> list[Owner | None]:
        return [owner for _, owner in _marks(self._directory, "*/*")]

    def give_all(self, hashes: Collection[str], to: Owner | None) -> None:
        """The earlier owner keeps them too, as its programs may still ask."""
        for folder, owner in list(_marks(self._directory, "*/*")):
            if hash_of(owner) in hashes:
                self._mark(folder, to)

    def _folder_of(self, name: str) -> Path:
        return self._directory / hashlib.sha256(name_key(name).encode(errors="replace")).hexdigest()

    def _mark(self, folder: Path, owner: Owner | None) -> None:
        with suppress(OSError, VaakError):  # A full disk must not keep a voice from being deleted.
            for each in (self._directory, folder):
                each.mkdir(exist_ok=True)
                make_private(each)
            content = owner.model_dump_json() if owner else ""
            write_private(folder / hashlib.sha256(content.encode()).hexdigest(), content.encode())


def _marks(folder: Path, pattern: str) -> Iterator[tuple[Path, Owner | None]]:
    with suppress(OSError):
        for path in folder.glob(pattern):
            if path.name.startswith("."):  # It is still being written.
                continue
            with suppress(OSError, ValueError):
                content = path.read_bytes()
                yield path.parent, Owner.model_validate_json(content) if content else None
