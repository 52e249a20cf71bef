"""A batch's audio files. Each name has a row's number, and a digest of all that decides its sound.

A file gets its name only once it is whole. So the names are the whole record of what is done, and
no kill can leave that record wrong.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from vaak.audio.encode import FILE_FORMATS, Encoder, Format
from vaak.core import Samples
from vaak.files import replacing

DIGEST_LENGTH = 16
_STALE_IN_A_SMALL_BATCH = 2
_OURS = re.compile(
    rf"\.?\d{{5,}}-(?P<digest>[0-9a-f]{{{DIGEST_LENGTH}}})\.(?:{'|'.join(FILE_FORMATS)})"
)


@dataclass(frozen=True)
class Folder:
    path: Path
    format: Format
    sample_rate: int

    def file_for(self, number: int, digest: str) -> Path:
        return self.path / f"{number:05}-{digest}.{self.format.name}"

    def write(self, path: Path, samples: Samples) -> None:
        with (
            replacing(path) as file,
            closing(Encoder(self.format, self.sample_rate, file)) as encoder,
        ):
            encoder.push(samples)
            encoder.flush()


class EarlierFiles:
    """What earlier runs left in a folder. Each row claims its own, and the rest are stale."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._unclaimed: defaultdict[str, list[str]] = defaultdict(list)
        self._claimed: list[tuple[Path, Path]] = []
        with os.scandir(folder.path) as entries:
            for entry in entries:
                if (name := _OURS.fullmatch(entry.name)) and entry.is_file():
                    self._unclaimed[name["digest"]].append(entry.name)

    def __bool__(self) -> bool:
        return any(self._unclaimed.values())

    def paths(self) -> Iterator[Path]:
        return (self._folder.path / name for names in self._unclaimed.values() for name in names)

    def claim(self, number: int, digest: str) -> None:
        """Nothing on the disk changes yet."""
        names, wanted = self._unclaimed.get(digest), self._folder.file_for(number, digest)
        if not names:
            return
        name = wanted.name if wanted.name in names else names[-1]
        names.remove(name)
        self._claimed.append((self._folder.path / name, wanted))

    @property
    def stale_count(self) -> int:
        return sum(map(len, self._unclaimed.values()))

    @property
    def are_of_this_batch(self) -> bool:
        """An edit leaves nearly every file in use. Two batches may share some rows by chance."""
        kept, stale = len(self._claimed), self.stale_count
        return stale <= max(min(kept, _STALE_IN_A_SMALL_BATCH), (kept + stale) // 10)

    def rename_claimed(self) -> None:
        """A row that has only moved in the sheet takes its file along."""
        for path, wanted in self._claimed:
            path.replace(wanted)

    def remove(self) -> None:
        for path in self.paths():
            path.unlink(missing_ok=True)

    def hide(self) -> None:
        """For files that cannot be told to be stale or right. A later run may claim them."""
        for path in self.paths():
            path.replace(path.with_name(f".{path.name.removeprefix('.')}"))
