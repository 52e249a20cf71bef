"""The one way in which a model is made faster: built once, kept in the cache, or done without.

Whatever is in the cache may be damaged, half written, or another user's. A cut library or weights
file would kill the process when it is mapped, so nothing is used before it has been checked.
"""

from __future__ import annotations

import hashlib
import json
import logging
import shutil
import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from vaak.errors import StorageFailed
from vaak.files import held, is_abandoned

log = logging.getLogger(__name__)

T = TypeVar("T")

_MANIFEST = "manifest.json"
_BLOCK = 1 << 20


def accelerated(fast: Callable[[], T], plain: Callable[[], T], without_it: str) -> T:
    """`without_it` tells the log what it costs to fall back on `plain`."""
    try:
        return fast()
    except Exception as cause:
        log.debug("Why it is not accelerated", exc_info=cause)
        log.warning("%s, because %s", without_it, str(cause)[:500] or repr(cause))
    return plain()


def cached(shelf: Path, key: object, build: Callable[[Path], object]) -> Path:
    """The folder that `build` fills. `key` is all that decides what it puts there."""
    folder = _folder(shelf, key)
    try:
        _sweep(shelf)
        if not _is_whole(folder):
            _build(folder, build)
    except OSError as error:
        remedy = "make room there, delete it, or set VAAK_CACHE_DIR"
        raise StorageFailed(f"{shelf} cannot be written ({error.strerror}): {remedy}") from error
    return folder


def found_in_cache(shelf: Path, key: object) -> Path | None:
    return folder if _is_whole(folder := _folder(shelf, key)) else None


def _folder(shelf: Path, key: object) -> Path:
    return shelf / hashlib.sha256(repr(key).encode()).hexdigest()[:16]


def version_of(source: Path) -> object:
    """For the key of what is made from a large file."""
    facts = source.stat()
    return str(source.resolve()), facts.st_size, facts.st_mtime_ns


def _build(folder: Path, build: Callable[[Path], object]) -> None:
    draft = folder.with_name(f"draft-{uuid.uuid4().hex}")
    draft.mkdir(parents=True)
    try:
        with held(draft):
            build(draft)
            for path in draft.iterdir():
                path.chmod(0o644)  # onnx writes for its owner alone, and an image has other users.
            (draft / _MANIFEST).write_text(json.dumps(_checksums(draft)))
            if not _is_whole(folder):  # Or another process has just done the same.
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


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


def _sweep(shelf: Path) -> None:
    """Removes what a process that was killed left behind."""
    for folder in shelf.glob("*/"):
        with suppress(OSError):
            is_unfinished = folder.name.startswith("draft-") or not (folder / _MANIFEST).exists()
            if is_unfinished and any(folder.iterdir()) and is_abandoned(folder):
                shutil.rmtree(folder)
