"""A stored voice's codes, cached in its folder. Format 1 of stored voices has the same file."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from vaak.engines.snac.frame import Frame
from vaak.errors import VaakError
from vaak.files import write_text

_FILE = "codes.json"
_Code = Annotated[int, Field(ge=0, lt=4096)]
_Frame = Annotated[tuple[_Code, ...], Field(min_length=7, max_length=7)]


class _Codes(BaseModel):
    codec: str
    frames: tuple[_Frame, ...] = Field(min_length=1)


def read_codes(folder: Path, codec: str) -> tuple[Frame, ...] | None:
    """None if there are none, or they are damaged, or another codec made them."""
    try:
        codes = _Codes.model_validate_json((folder / _FILE).read_bytes())
    except (OSError, ValueError):
        return None
    return codes.frames if codes.codec == codec else None


def keep_codes(folder: Path, codec: str, frames: tuple[Frame, ...]) -> None:
    """Codes that are there are never replaced: released versions named chosen takes by them."""
    with suppress(OSError, VaakError):  # The folder may be read-only, or have just been deleted.
        if not (folder / _FILE).exists():
            write_text(folder / _FILE, _Codes(codec=codec, frames=frames).model_dump_json())
