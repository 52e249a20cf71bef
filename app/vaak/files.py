"""Finding our own files, reading users' and replacing them safely."""

import errno
import os
import shutil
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

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.ENOTSUP)
_ANY_DRAFT = f".{'[0-9a-f]' * 32}.part"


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


def decode_utf8(data: bytes, name: object) -> str:
    """For what must be UTF-8, as TOML and a request's JSON must. decoding.py reads the rest."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{name} is not UTF-8 (at byte {error.start}). Save it as UTF-8.") from error
    if "\0" in text:
        raise BadInput(f"{name} is not UTF-8 text: it holds NUL bytes. Save it as UTF-8.")
    return text


def read_text(path: Path) -> str:
    return decode_utf8(read_bytes(path), path)


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """Refuses an output that another run is making. A run that was killed holds nothing."""
    from filelock import FileLock, Timeout  # It is slow to import, and few commands need it.

    marker = path.resolve().with_name(f".{path.name[-60:]}.lock")
    lock = FileLock(marker, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise BadInput(f"Another run is writing {path}. Wait, or name another file.") from None
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise BadInput(f"Cannot write {path}: {error.strerror}.") from error
    try:
        yield
    finally:
        with suppress(OSError):
            marker.unlink()
        lock.release()


@contextmanager
def locked(path: Path, is_shared: bool = False) -> Iterator[None]:
    """Holds a folder or file until the block or the process ends. Waits for any other holder."""
    if not _HAS_LOCKS:
        yield
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        with suppress(OSError):  # The file system has no locks.
            fcntl.flock(descriptor, fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    if path.is_dir():
        raise BadInput(f"Cannot write {path}: it is a folder.")
    if path.exists() and not path.is_file():
        raise BadInput(f"Cannot write {path}: it is not a regular file.")
    path = path.resolve()
    draft = _draft_beside(path)
    try:
        file = draft.open("w+b")
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from error
    try:
        with _drafting(draft):
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise StorageFailed(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A folder that becomes `path` once it is filled, unless another run has made that first."""
    draft = _draft_beside(path)
    draft.mkdir(parents=True)
    with _drafting(draft):
        yield draft
        try:
            draft.rename(path)
        except OSError:
            if not path.is_dir():
                raise


def remove_folder(path: Path) -> None:
    """It is renamed first, so that nobody finds half of it."""
    with suppress(FileNotFoundError):
        _remove_draft(path.rename(_draft_beside(path)))


def remove_abandoned_drafts(folder: Path) -> None:
    """Those that a killed process left. An empty one may be too new to have been locked."""
    for draft in folder.glob(_ANY_DRAFT):
        with suppress(OSError):
            has_content = any(draft.iterdir()) if draft.is_dir() else draft.stat().st_size
            if has_content and _is_abandoned(draft):
                _remove_draft(draft)


def _draft_beside(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}.part")


@contextmanager
def _drafting(draft: Path) -> Iterator[None]:
    """The draft is marked as in use during the block, and is gone after it."""
    try:
        with locked(draft, is_shared=True):
            yield
    finally:
        _remove_draft(draft)


def _remove_draft(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft, ignore_errors=True)
    else:
        draft.unlink(missing_ok=True)


def _is_abandoned(draft: Path) -> bool:
    """On a file system that has no locks, nothing is."""
    if not _HAS_LOCKS:
        return False
    descriptor = os.open(draft, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    finally:
        os.close(descriptor)
    return True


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
