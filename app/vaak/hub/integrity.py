"""Whether a model file is whole: by the hub's checksum, or else by the file's own structure."""

from __future__ import annotations

import hashlib
import json
import mmap
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from vaak.hub.cache import checksum_of

_CUT_SHORT = "it is cut short"
_LFS_POINTER = b"version https://git-lfs"
_BLOCK = 1 << 20
# Fields of ONNX's ModelProto. The second is written after the first, so a cut file lacks it.
_GRAPH, _OPSET = 7, 8
# A Kokoro voice has 256 floats for each length of sentence.
_STYLE_BYTES, _STYLES = 1024, 510


class Inspector:
    """A large file is read once. A receipt then vouches for it, for as long as it is untouched."""

    def __init__(self, receipts: Path) -> None:
        self._receipts = receipts

    def damage(self, path: Path, trusts_receipt: bool = True) -> str | None:
        """What is wrong with the file, in words."""
        facts = path.stat()
        if facts.st_size <= _BLOCK:
            return _damage(path)
        receipt = self._receipts / hashlib.sha256(bytes(path.resolve())).hexdigest()
        state = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}".encode()
        with suppress(OSError):
            if trusts_receipt and receipt.read_bytes() == state:
                return None
        damage = _damage(path)
        with suppress(OSError):  # With no receipt, the file is only read again.
            self._receipts.mkdir(parents=True, exist_ok=True)
            receipt.write_bytes(b"" if damage else state)
        return damage


def _damage(path: Path) -> str | None:
    if checksum := checksum_of(path):
        return None if _has_checksum(path, checksum) else "its checksum is wrong"
    with path.open("rb") as file:
        start = file.read(len(_LFS_POINTER))
    if not start:
        return "it is empty"
    if start == _LFS_POINTER:
        return "it is only a Git LFS pointer"
    check = _CHECKS.get(path.name) or _CHECKS.get(path.suffix)
    return check(path) if check else None


def _has_checksum(path: Path, checksum: str) -> bool:
    """The hub hashes a large file's content, and a small one as Git does, after a header."""
    algorithm = "sha256" if len(checksum) == 64 else "sha1"
    for header in (b"", b"blob %d\0" % path.stat().st_size):
        digest = hashlib.new(algorithm, header, usedforsecurity=False)
        with path.open("rb") as file:
            while block := file.read(_BLOCK):
                digest.update(block)
        if digest.hexdigest() == checksum:
            return True
    return False


def _json_damage(path: Path) -> str | None:
    try:
        content = json.loads(path.read_bytes())
    except ValueError:
        return "it is not valid JSON"
    if path.name.endswith(".safetensors.index.json") and isinstance(content, dict):
        for shard in sorted(set(content.get("weight_map", {}).values())):
            if not path.with_name(shard).is_file():
                return f"it lists {shard}, which is missing"
    return None


def _safetensors_damage(path: Path) -> str | None:
    size = path.stat().st_size
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        if 8 + header_size > size:
            return _CUT_SHORT
        try:
            tensors = json.loads(file.read(header_size))
            ends = [tensors[name]["data_offsets"][1] for name in tensors if name != "__metadata__"]
            return _CUT_SHORT if 8 + header_size + max(ends, default=0) > size else None
        except (ValueError, LookupError, TypeError):
            return "its header cannot be read"


def _onnx_damage(path: Path) -> str | None:
    """Steps over the outermost fields of the protobuf, which must end where the file does."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        position, fields = 0, set()
        try:
            while position < len(data):
                tag, position = _varint(data, position)
                field, wire_type = divmod(tag, 8)
                if not field or wire_type not in (0, 2):
                    return "it is not an ONNX model"
                value, position = _varint(data, position)
                position += value if wire_type == 2 else 0
                fields.add(field)
        except IndexError:
            return _CUT_SHORT
        return None if position == len(data) and {_GRAPH, _OPSET} <= fields else _CUT_SHORT


def _varint(data: mmap.mmap, start: int) -> tuple[int, int]:
    value = 0
    for count in range(10):
        byte = data[start + count]
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            break
    return value, start + count + 1


def _torch_damage(path: Path) -> str | None:
    with path.open("rb") as file:
        if file.read(1) == b"\x80":  # A pickle, as torch wrote before 1.6. It has no checksums.
            return None
    try:
        with zipfile.ZipFile(path) as archive:
            return "its checksum is wrong" if archive.testzip() else None
    except zipfile.BadZipFile:
        return _CUT_SHORT


def _kokoro_voice_damage(path: Path) -> str | None:
    data = path.read_bytes()
    if len(data) < _STYLES * _STYLE_BYTES:
        return _CUT_SHORT
    if len(data) % _STYLE_BYTES:
        return "it is not a Kokoro voice file"
    return "part of it is blank" if bytes(_STYLE_BYTES) in data[: _STYLES * _STYLE_BYTES] else None


_CHECKS: dict[str, Callable[[Path], str | None]] = {
    ".json": _json_damage,
    ".safetensors": _safetensors_damage,
    ".onnx": _onnx_damage,
    "pytorch_model.bin": _torch_damage,
    ".bin": _kokoro_voice_damage,
}
