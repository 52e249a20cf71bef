"""API keys: from a setting, and from a file that is read again whenever it changes."""

from __future__ import annotations

import hashlib
import logging
import re
from dataclasses import dataclass
from pathlib import Path

from vaak.errors import BadInput
from vaak.files import read_text
from vaak.settings import Settings

log = logging.getLogger(__name__)

UNNAMED = "unnamed"
_ATTRIBUTE = re.compile(r"\s+(\w+)\s*=\s*")
_NAME = re.compile(r"[^\s=\"]{1,64}")


@dataclass(frozen=True)
class Key:
    """Only the key's digest is kept. Looking one up tells nothing of how near a guess was.

    One that `sees_all` is shown every key's usage, and any other only its own.
    """

    digest: str
    name: str = UNNAMED
    streams: int | None = None
    sees_all: bool = False


def digest_of(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()


class KeyRing:
    """A key that was asked for and is empty must not leave the server open."""

    def __init__(self, settings: Settings) -> None:
        self._path = settings.vaak_api_key_file
        self._fixed: list[Key] = []
        if settings.vaak_api_key is not None:
            listed = (key.strip() for key in settings.vaak_api_key.get_secret_value().split(","))
            digests = {digest_of(key.encode()) for key in listed if key}
            # One key is the operator's. Several are a team's, and must not see each other's use.
            self._fixed = [Key(digest, sees_all=len(digests) == 1) for digest in digests]
            if not self._fixed:
                raise BadInput("VAAK_API_KEY holds no key.", param="VAAK_API_KEY")
        self._version = self._file_version()
        self._keys = self._read()

    @property
    def is_required(self) -> bool:
        return bool(self._keys)

    @property
    def has_one_key(self) -> bool:
        return len(self._keys) == 1

    def find(self, digest: str) -> Key | None:
        if (version := self._file_version()) != self._version:
            self._version = version
            try:
                self._keys = self._read()
                log.info("The key file has changed, and there are now %d keys", len(self._keys))
            except BadInput as error:
                log.error("The old keys stay in use. %s", error)
        return self._keys.get(digest)

    def _file_version(self) -> object:
        try:
            facts = self._path.stat() if self._path else None
        except OSError:
            return None
        return facts and (facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)

    def _read(self) -> dict[str, Key]:
        keys = self._fixed + (_read_file(self._path) if self._path else [])
        return {key.digest: key for key in keys}


def _read_file(path: Path) -> list[Key]:
    lines = enumerate(map(str.strip, read_text(path).splitlines()), start=1)
    keys = [_parse(line, number) for number, line in lines if line and not line.startswith("#")]
    if not keys:
        raise BadInput("VAAK_API_KEY_FILE holds no key.", param="VAAK_API_KEY_FILE")
    return keys


def _parse(line: str, number: int) -> Key:
    key, *parts = _ATTRIBUTE.split(line)
    attributes = {
        name.lower(): value.strip('"“”')
        for name, value in zip(parts[::2], parts[1::2], strict=True)
    }
    name, streams = attributes.pop("name", UNNAMED), attributes.pop("streams", None)
    metrics = attributes.pop("metrics", "own")
    is_count = streams is None or re.fullmatch("[1-9][0-9]{0,5}", streams)
    is_name = _NAME.fullmatch(name) and name.isprintable()
    if attributes or not is_count or not is_name or metrics not in ("own", "all"):
        message = f"VAAK_API_KEY_FILE, line {number}: write it as `KEY name=support streams=4`."
        raise BadInput(message, param="VAAK_API_KEY_FILE")
    return Key(digest_of(key.encode()), name, int(streams) if streams else None, metrics == "all")
