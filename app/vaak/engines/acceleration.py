"""The one way in which a model is made faster: built once, kept in the cache, or done without.

Whatever is in the cache may be damaged, half written, or another user's. A cut library or weights
file would kill the process when it is mapped, so nothing is used before it has been checked.
"""

from __future__ import annotations

import hashlib
import json
import logging
import warnings
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from vaak.errors import StorageFailed, VaakError
from vaak.files import new_folder, remove_abandoned_drafts, remove_folder

log = logging.getLogger(__name__)

T = TypeVar("T")

_MANIFEST = "manifest.json"
_BLOCK = 1 << 20


def accelerated(fast: Callable[[], T], plain: Callable[[], T], without_it: str) -> T:
    """`without_it` tells the log what it costs to fall back on `plain`.

    `fast` raises a `VaakError` for what this machine or model lacks. Anything else may be a bug, so
    it is logged in full and raises a warning, which the tests turn into an error.
    """
    try:
        return fast()
    except VaakError as cause:
        log.warning("%s, because %s", without_it, cause)
    except Exception as cause:
        log.exception("%s, because of an unexpected error", without_it)
        warnings.warn(f"A fast path failed: {cause!r:.500}", RuntimeWarning, stacklevel=2)
    return plain()


def cached(shelf: Path, key: object, build: Callable[[Path], object]) -> Path:
    """The folder that `build` fills. `key` is all that decides what it puts there."""
    folder = shelf / hashlib.sha256(repr(key).encode()).hexdigest()[:16]
    try:
        remove_abandoned_drafts(shelf)
        if not _is_whole(folder):
            _build(folder, build)
    except OSError as error:
        remedy = "make room there, delete it, or set VAAK_CACHE_DIR"
        raise StorageFailed(f"{shelf} cannot be written ({error.strerror}): {remedy}") from error
    return folder


def version_of(source: Path) -> object:
    """For the key of what is made from a large file."""
    facts = source.stat()
    return str(source.resolve()), facts.st_size, facts.st_mtime_ns


def _build(folder: Path, build: Callable[[Path], object]) -> None:
    with new_folder(folder) as draft:
        build(draft)
        for path in draft.iterdir():
            path.chmod(0o644)  # onnx writes for its owner alone, and an image has other users.
        (draft / _MANIFEST).write_text(json.dumps(_checksums(draft)))
        if not _is_whole(folder):  # Or another process has just done the same.
            remove_folder(folder)


def _is_whole(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / _MANIFEST).read_bytes()) == _checksums(folder))
    except (OSError, ValueError):
        return False


def _checksums(folder: Path) -> dict[str, int]:
    checksums = {}
    for path in (each for each in folder.iterdir() if each.name != _MANIFEST):
        checksum = 0
        with path.open("rb") as file:
            while block := file.read(_BLOCK):
                checksum = zlib.crc32(block, checksum)
        checksums[path.name] = checksum
    return checksums
