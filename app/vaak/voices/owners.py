"""Who is asking, and how a stored thing is marked as one API key's without storing the key."""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from vaak.errors import NotFound
from vaak.files import read_text
from vaak.voices.privacy import write_private

SALT_FILE = "owners.salt"
SHARED = "shared"
UNNAMED = "unnamed"


@dataclass(frozen=True)
class Caller:
    """The holder of the API key with this `digest`, or else the operator, or else anyone."""

    digest: str | None = field(default=None, repr=False)
    key_name: str = ""
    is_only_key: bool = False
    is_operator: bool = False


# The command line and the library, which can read the whole directory anyway.
OPERATOR = Caller(is_operator=True)
# A caller of a server that has no keys.
ANYONE = Caller()


class Owner(BaseModel):
    """It carries its salt, so that a folder keeps its owner when it is copied to another server."""

    model_config = ConfigDict(frozen=True)

    salt: str
    scrypt: str
    key_name: str

    @property
    def label(self) -> str:
        return f"{self.key_name}-{self.scrypt[:8]}"


@lru_cache(1 << 16)
def slow_hash(digest: str, salt: str) -> str:
    """Each guess at a key costs 32 MiB and a tenth of a second, so call this in a thread."""
    return hashlib.scrypt(
        digest.encode(), salt=salt.encode(), n=1 << 15, r=8, p=1, maxmem=1 << 26, dklen=16
    ).hex()


def owner_for(caller: Caller, directory: Path) -> Owner | None:
    """A directory has one salt for all that is stored in it, so each key is hashed only once."""
    if caller.digest is None:
        return None
    path = directory / SALT_FILE
    if not path.exists():
        write_private(path, secrets.token_hex(16).encode())
    salt = read_text(path).strip()
    return Owner(salt=salt, scrypt=slow_hash(caller.digest, salt), key_name=caller.key_name)


def label_of(owner: Owner | None) -> str:
    return owner.label if owner else SHARED


def hash_of(owner: Owner | None) -> str:
    """What tells owners apart. A label does not, as a key may be given another name."""
    return owner.scrypt if owner else SHARED


def labels_by_hash(oldest_first: Iterable[Owner | None]) -> dict[str, str]:
    """One label for each key: the latest under which it had a name."""
    named_last = sorted(oldest_first, key=lambda each: bool(each and each.key_name != UNNAMED))
    return {hash_of(each): label_of(each) for each in named_last}


def hashes_labelled(label: str, owners: Sequence[Owner | None], digests: Iterable[str]) -> set[str]:
    """All those of one key. A folder from another server has another salt, and so another hash."""
    hashes = {hash_of(each) for each in owners if label_of(each) == label}
    if not hashes:
        known = ", ".join(sorted(labels_by_hash(owners).values())) or "none"
        raise NotFound(f"{label!r} owns nothing. The owners are: {known}.")
    salts = {each.salt for each in owners if each}
    for digest in digests if len(salts) > 1 else ():
        if (of_key := {slow_hash(digest, salt) for salt in salts}) & hashes:
            return hashes | of_key
    return hashes


def is_or_follows(caller: Caller, owner: Owner) -> bool:
    """A key has taken another's place if it has that key's name, or is the server's only one."""
    if caller.digest is None:
        return False
    has_its_name = caller.key_name == owner.key_name != UNNAMED
    is_it = slow_hash(caller.digest, owner.salt) == owner.scrypt
    return is_it or has_its_name or caller.is_only_key
