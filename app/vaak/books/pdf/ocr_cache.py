"""What Tesseract has answered, kept for the next run."""

from __future__ import annotations

import gzip
import time
import zlib
from contextlib import suppress
from pathlib import Path

from vaak.errors import BadInput, StorageFailed
from vaak.files import remove_abandoned_drafts, replacing

_KEPT_SECONDS = 30 * 24 * 3600


class OcrCache:
    """An entry is its key and its text in gzip, whose checksum shows any damage.

    With no `cache_dir` it keeps nothing. `failure` says why something could not be kept.
    """

    def __init__(self, cache_dir: Path | None) -> None:
        self._folder = cache_dir / "ocr" if cache_dir else None
        self.failure: str | None = None

    def get(self, key: str) -> str | None:
        if not self._folder:
            return None
        path = self._folder / f"{key}.gz"
        try:
            stored_key, _, text = gzip.decompress(path.read_bytes()).decode().partition("\n")
        except (OSError, EOFError, zlib.error, UnicodeDecodeError):
            return None
        with suppress(OSError):
            path.touch()
        return text if stored_key == key else None

    def put(self, key: str, text: str) -> None:
        if not self._folder:
            return
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(self._folder / f"{key}.gz") as file:
                file.write(gzip.compress(f"{key}\n{text}".encode()))
        except (OSError, BadInput, StorageFailed):
            self.failure = f"OCR's results are not kept, as {self._folder} cannot be written."

    def remove_unused(self) -> None:
        if not self._folder:
            return
        with suppress(OSError):  # Another run may be doing the same.
            remove_abandoned_drafts(self._folder)
            for path in self._folder.glob("*.gz"):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()
