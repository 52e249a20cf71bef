"""API keys: from a setting, and from a file that is read again whenever it changes."""

from __future__ import annotations

import asyncio
import hashlib
import logging
import math
import re
import time
from dataclasses import dataclass
from pathlib import Path

from vaak.decoding import read_user_text
from vaak.errors import BadInput
from vaak.server.quotas import UNITS, Quota, parse_quotas
from vaak.settings import Settings
from vaak.voices.owners import UNNAMED

log = logging.getLogger(__name__)

# Anything shorter may be a stray word, such as TODO, which anyone could guess.
# A file that is being saved is empty or missing for a moment, so a key has this long to come back.
SAVING_SECONDS = 2.0
_RETRY_SECONDS = 0.05
# A file's size and times can miss a change, as on a network disk, so it is read this often anyway.
_FRESH_SECONDS = 1.0

_LINE_END = re.compile(r"\r\n?|\n")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_ATTRIBUTE = re.compile(r"\s+(\w+)\s*=\s*")
# What is left of a key that was deleted, or is typed in its place, must not become a key itself.
_NOTE = r"(?:todo|fixme|tbd|revoked|removed|deleted|disabled|expired|none|changeme)\b"
_NAMES = "name|streams|metrics|dictionary|characters|requests"
_KEY = re.compile(rf"(?!(?i:(?:{_NAMES})=|{_NOTE}\W*$))(?=.*[^\W_])\S+")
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
    dictionary: Path | None = None
    quotas: tuple[Quota, ...] = ()


def digest_of(key: bytes) -> str:
    return hashlib.sha256(key).hexdigest()


class KeyRing:
    """Only a good line of today's file is a key. With none left, everyone is refused."""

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
        self.is_required = bool(self._fixed or self._path)
        self._left_at: dict[str, float] = {}
        self._version, self._read_at = self._file_version(), time.monotonic()
        self._keys, self._problems = self._read()
        if self._problems:
            raise BadInput(self._problems[0], param="VAAK_API_KEY_FILE")

    @property
    def has_one_key(self) -> bool:
        """A bad line may be somebody else's key."""
        return len(self._keys) == 1 and not self._problems

    @property
    def digests(self) -> list[str]:
        return list(self._keys)

    @property
    def all(self) -> list[Key]:
        return list(self._keys.values())

    def find(self, digest: str) -> Key | None:
        self._refresh()
        return self._keys.get(digest)

    async def wait_for(self, digest: str, seconds: float = SAVING_SECONDS) -> Key | None:
        """As `find`, but a key that has just left has until `seconds` after that to come back."""
        while (key := self.find(digest)) is None:
            if time.monotonic() > self._left_at.get(digest, -math.inf) + seconds:
                break
            await asyncio.sleep(_RETRY_SECONDS)
        return key

    def _refresh(self) -> None:
        version, now = self._file_version(), time.monotonic()
        if version == self._version and now < self._read_at + _FRESH_SECONDS:
            return
        self._version, self._read_at = version, now
        keys, problems = self._read()
        if (keys, problems) == (self._keys, self._problems):
            return
        self._left_at = {key: at for key, at in self._left_at.items() if now < at + SAVING_SECONDS}
        self._left_at |= dict.fromkeys(self._keys.keys() - keys.keys(), now)
        self._keys, self._problems = keys, problems
        for problem in problems:
            log.error("%s", problem)
        log.info("The key file has changed, and there are now %d keys", len(keys))

    def _file_version(self) -> object:
        try:
            facts = self._path.stat() if self._path else None
        except OSError:
            return None
        return facts and (facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)

    def _read(self) -> tuple[dict[str, Key], list[str]]:
        keys, problems = _read_file(self._path) if self._path else ([], [])
        return {key.digest: key for key in self._fixed + keys}, problems


def _read_file(path: Path) -> tuple[list[Key], list[str]]:
    """The keys of its good lines, and what is wrong, in words that show no key."""
    try:
        lines = _LINE_END.split(read_user_text(path))
    except BadInput as error:
        return [], [f"VAAK_API_KEY_FILE gives no key. {error}"]
    keys: dict[str, Key] = {}
    first_lines: dict[str, int] = {}
    problems = []
    for number, line in enumerate(lines, start=1):
        if not (entry := _COMMENT.sub("", line).strip()):
            continue
        if (key := _parse(entry, path.parent)) is None:
            problems.append(
                f"VAAK_API_KEY_FILE, line {number}, gives no key. Write it as "
                "`KEY name=support streams=4 characters=500000/day dictionary=FILE # comment`. "
                "A quota is by the second, minute, hour or day. A key has no space, and "
                "`openssl rand -hex 24` makes one."
            )
            continue
        first_line = first_lines.setdefault(key.digest, number)
        if (earlier := keys.setdefault(key.digest, key)) != key:
            keys[key.digest] = _stricter(earlier, key)
            problems.append(
                f"VAAK_API_KEY_FILE, line {number}, has the key of line {first_line} with another "
                "name or limit. Delete one of them."
            )
    if not (keys or problems):
        problems.append("VAAK_API_KEY_FILE holds no key.")
    return list(keys.values()), problems


def _stricter(first: Key, second: Key) -> Key:
    name = second.name if first.name == UNNAMED else first.name
    streams = min(filter(None, (first.streams, second.streams)), default=None)
    sees_all, dictionary = first.sees_all and second.sees_all, first.dictionary or second.dictionary
    quotas = tuple(sorted({*first.quotas, *second.quotas}))
    return Key(first.digest, name, streams, sees_all, dictionary, quotas)


def _parse(entry: str, folder: Path) -> Key | None:
    key, *parts = _ATTRIBUTE.split(entry)
    attributes, quotas = {}, set()
    for written, quoted in zip(parts[::2], parts[1::2], strict=True):
        attribute, value = written.lower(), quoted.strip('"“”')
        if attribute in UNITS and (given := parse_quotas(attribute, value)):
            quotas.update(given)
        elif attribute == "dictionary" and attribute in attributes:
            return None  # One of the two would be dropped.
        else:
            attributes[attribute] = value
    name, streams = attributes.pop("name", UNNAMED), attributes.pop("streams", None)
    metrics, file = attributes.pop("metrics", "own"), attributes.pop("dictionary", None)
    is_key = _KEY.fullmatch(key) and key.isprintable()
    is_count = streams is None or re.fullmatch("[1-9][0-9]{0,5}", streams)
    is_name = _NAME.fullmatch(name) and name.isprintable()
    if attributes or not (is_key and is_count and is_name):
        return None
    if metrics not in ("own", "all") or file == "":
        return None
    return Key(
        digest_of(key.encode()),
        name,
        int(streams) if streams else None,
        metrics == "all",
        folder / file if file else None,
        tuple(sorted(quotas)),
    )
