"""Finished phrases on disk, so that a run resumes and an edit costs only what it changed."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from vaak.asr.compare import Verdict
from vaak.audio.pcm import from_pcm, to_pcm
from vaak.core import Samples
from vaak.files import replacing

KEPT_DAYS = 30


class TakeInfo(BaseModel):
    """`heard_by` names the Whisper that gave the verdict."""

    length: int
    takes: int = 1
    warnings: list[str] = []
    verdict: Verdict | None = None
    heard_by: str | None = None


class TakeCache:
    """A file a phrase: a line of JSON, then 16-bit samples. One that is not whole is ignored."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def load(self, key: str) -> tuple[TakeInfo, Samples] | None:
        try:
            header, _, pcm = (self._folder / key).read_bytes().partition(b"\n")
            info = TakeInfo.model_validate_json(header)
        except (FileNotFoundError, ValueError):
            return None
        if len(pcm) != 2 * info.length:
            return None
        (self._folder / key).touch()
        return info, from_pcm(pcm)

    def save(self, key: str, info: TakeInfo, samples: Samples) -> None:
        with replacing(self._folder / key) as file:
            file.write(info.model_dump_json().encode() + b"\n")
            file.write(to_pcm(samples))

    def forget_old(self) -> None:
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):  # Another run may be doing the same.
                if time.time() - path.stat().st_mtime > KEPT_DAYS * 86400:
                    path.unlink()
