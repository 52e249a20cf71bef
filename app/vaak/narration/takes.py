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
    """`heard_by` names the Whisper that gave the verdict. `word_times` are the spoken words'."""

    length: int
    takes: int = 1
    warnings: list[str] = []
    verdict: Verdict | None = None
    heard_by: str | None = None
    word_times: list[tuple[float, float]] = []


class TakeCache:
    """A file a phrase: a line of JSON, then 16-bit samples. One that is not whole is ignored."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def info(self, key: str) -> TakeInfo | None:
        path = self._folder / key
        try:
            with path.open("rb") as file:
                header = file.readline()
            info = TakeInfo.model_validate_json(header)
        except (FileNotFoundError, ValueError):
            return None
        return info if path.stat().st_size == len(header) + 2 * info.length else None

    def load(self, key: str) -> tuple[TakeInfo, Samples] | None:
        if (info := self.info(key)) is None:
            return None
        (self._folder / key).touch()
        return info, from_pcm((self._folder / key).read_bytes().partition(b"\n")[2])

    def save(self, key: str, info: TakeInfo, samples: Samples) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._folder / key) as file:
            file.write(info.model_dump_json().encode() + b"\n")
            file.write(to_pcm(samples))

    def forget_old(self) -> None:
        for path in self._folder.glob("*"):
            with suppress(FileNotFoundError):  # Another run may be doing the same.
                if time.time() - path.stat().st_mtime > KEPT_DAYS * 86400:
                    path.unlink()
