"""Finding our own files, reading users' and replacing them safely."""

import errno
import os
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from vaak.errors import BadInput, StorageFailed

_HAS_LOCKS = sys.platform != "win32"
if _HAS_LOCKS:
    import fcntl


def asset(*parts: str) -> Path:
    """A wheel keeps `assets/` inside the package, a checkout beside `app/`."""
    package = Path(__file__).parent
    packed = package / "assets"
    return (packed if packed.is_dir() else package.parents[1] / "assets").joinpath(*parts)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from error


def decode_text(data: bytes, name: object) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{name} is not UTF-8 (at byte {error.start}). Save it as UTF-8.") from error
    if "\0" in text:
        raise BadInput(f"{name} is not UTF-8 text: it holds NUL bytes. Save it as UTF-8.")
    return text


def read_text(path: Path) -> str:
    return decode_text(read_bytes(path), path)


@contextmanager
def held(path: Path) -> Iterator[None]:
    """Marks a file or folder as in use, until the block or the process ends."""
    if not _HAS_LOCKS:
        yield
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        with suppress(OSError):  # The file system has no locks, and then nothing is abandoned.
            fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield
    finally:
        os.close(descriptor)


def is_abandoned(path: Path) -> bool:
    if not _HAS_LOCKS:
        return False
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    finally:
        os.close(descriptor)
    return True


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Refuses an output that another run is making. A run that was killed holds nothing."""
    if not _HAS_LOCKS:
        yield
        return
    marker = path.resolve().with_name(f".{path.name[-60:]}.lock")
    try:
        file = marker.open("ab")
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from error
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"Another run is writing {path}. Wait, or name another file.") from None
        except OSError:
            pass  # The file system has no locks.
        try:
            yield
        finally:
            marker.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Waits until no other run is changing the folder."""
    if not _HAS_LOCKS:
        yield
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # The file system has no locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def remove_abandoned_drafts(folder: Path) -> None:
    """Those of `replacing`, in a process that was killed. An empty one may be a moment old."""
    for draft in folder.glob(f".{'[0-9a-f]' * 32}.part"):
        with suppress(OSError):
            if draft.stat().st_size and is_abandoned(draft):
                draft.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    if path.is_dir():
        raise BadInput(f"Cannot write {path}: it is a folder.")
    if path.exists() and not path.is_file():
        raise BadInput(f"Cannot write {path}: it is not a regular file.")
    path = path.resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        file = draft.open("w+b")
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from error
    try:
        with held(draft):
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise StorageFailed(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def check_outputs(inputs: Iterable[Path | int], *outputs: Path | None) -> None:
    """Before the work, so that hours of it do not end at a misspelt folder or erase an input.

    An input is a path, or the descriptor of an open file.
    """
    read = {_identity(each) for each in inputs} - {None}
    written = set()
    for path in filter(None, outputs):
        if _identity(path) in read:
            raise BadInput(f"{path} is an input of this command, and would be overwritten.")
        if _is_among_chosen_takes(Path(os.path.realpath(path))):
            raise BadInput(f"{path} is in a folder of chosen takes. Name another place.")
        identity = _identity(path) or os.path.realpath(path)
        if identity in written:
            raise BadInput(f"{path} is named twice, and would be overwritten.")
        if path.is_dir() or not path.parent.is_dir():
            raise BadInput(f"Cannot write {path}: it is a folder, or its folder does not exist.")
        written.add(identity)


def _is_among_chosen_takes(path: Path) -> bool:
    """They are an editor's work, whichever script they belong to."""
    is_a_take = path.stem.isdecimal() and (path.parent / "editions").is_dir()
    return is_a_take or any(folder.suffix == ".takes" for folder in path.parents[:2])


def _identity(file: Path | int) -> tuple[int, int] | None:
    """The same under every name that a file has, through links of either kind."""
    try:
        status = os.fstat(file) if isinstance(file, int) else file.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
