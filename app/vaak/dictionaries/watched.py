"""A dictionary in a file that may be edited while the server runs."""

from __future__ import annotations

import logging
import threading
import time
from pathlib import Path

from vaak.dictionaries.entries import lexicon_of
from vaak.dictionaries.reading import read_entries
from vaak.errors import BadInput
from vaak.files import read_bytes
from vaak.text.lexicon import Lexicon

log = logging.getLogger(__name__)

# A file's size and times can miss a change, as on a network disk, so it is read this often anyway.
_FRESH_SECONDS = 1.0


class WatchedDictionary:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._stamp: object = None
        self._fresh_until = 0.0
        self._data: bytes | None = None
        self._lexicon: Lexicon | None = None
        self._problem: str | None = None

    def read(self) -> tuple[Lexicon | None, str | None]:
        """The last good lexicon, if there has been one, and what is wrong with the file now."""
        with self._lock:
            stamp = self._file_stamp()
            if stamp != self._stamp or time.monotonic() >= self._fresh_until:
                self._refresh()
                self._stamp, self._fresh_until = stamp, time.monotonic() + _FRESH_SECONDS
            return self._lexicon, self._problem

    def _refresh(self) -> None:
        earlier, self._data = self._data, None
        try:
            self._data = read_bytes(self._path)
            if self._data != earlier:
                self._lexicon, self._problem = self._parse(self._data), None
        except BadInput as error:
            problem = str(error)
            if str(self._path) not in problem:
                problem = f"{self._path}: {problem}"
            if problem != self._problem:
                log.error("A key's dictionary is broken. %s", problem)
            self._problem = problem

    def _parse(self, data: bytes) -> Lexicon:
        # An editor empties a file before it writes it, and a full disk leaves it so.
        if not data.strip() and self._lexicon and self._lexicon.size:
            raise BadInput(f"{self._path} is empty. To have no entries, leave a # comment in it.")
        return lexicon_of(read_entries(data, str(self._path)))

    def _file_stamp(self) -> object:
        try:
            facts = self._path.stat()
        except OSError:
            return None
        return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
