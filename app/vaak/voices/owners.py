"""Who is asking, and how a stored thing is marked as one API key's without storing the key."""

from __future__ import annotations

import hashlib
import secrets
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from vaak.files import read_text, write_text

SALT_FILE = "owners.salt"
SHARED = "shared"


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
        write_text(path, secrets.token_hex(16))
    salt = read_text(path).strip()
    return Owner(salt=salt, scrypt=slow_hash(caller.digest, salt), key_name=caller.key_name)


def label_of(owner: Owner | None) -> str:
    return owner.label if owner else SHARED
