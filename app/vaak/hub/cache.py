"""What the hub's library has on the disk. Nothing here uses the network.

It keeps a folder, the snapshot, for each commit. A file lies only in the snapshot of the commit at
which it was fetched, as a link to a blob that is named by the file's checksum.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import huggingface_hub.constants
from huggingface_hub.file_download import repo_folder_name

CACHE = Path(huggingface_hub.constants.HF_HUB_CACHE)
_CHECKSUM = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")


class Repository(NamedTuple):
    name: str
    revision: str | None

    @classmethod
    def parse(cls, source: str) -> Repository:
        name, _, revision = source.partition("@")
        return cls(name, revision or None)

    @property
    def folder(self) -> Path:
        return CACHE / repo_folder_name(repo_id=self.name, repo_type="model")

    def snapshots_with(self, patterns: Sequence[str]) -> list[Path]:
        """Those that have a file for each pattern, the latest first. A pin allows only its own."""
        ref = self.folder / "refs" / (self.revision or "main")
        commit = ref.read_text(errors="replace") if ref.is_file() else self.revision
        fetched_at = {}
        for snapshot in self.folder.glob("snapshots/*"):
            found = [matching(snapshot, [pattern]) for pattern in patterns]
            if all(found) and (snapshot.name == commit or not self.revision):
                fetched_at[snapshot] = found[0][0].lstat().st_mtime_ns
        return sorted(fetched_at, key=lambda s: (s.name == commit, fetched_at[s]), reverse=True)

    def is_listed(self, snapshot: Path) -> bool:
        """Whether the library knows the commit's files, and so can tell that one is missing."""
        return (self.folder / "trees" / f"{snapshot.name}.json").is_file()


def matching(folder: Path, patterns: Sequence[str]) -> list[Path]:
    named = {folder / pattern for pattern in patterns}
    globbed = {path for p in patterns if "*" in p or "?" in p for path in folder.glob(p)}
    return sorted(path for path in named | globbed if path.is_file())


def checksum_of(path: Path) -> str | None:
    """As the hub gave it. A cache that was copied without its links has lost them."""
    if not path.is_symlink():
        return None
    blob = path.readlink()
    return blob.name if blob.parent.name == "blobs" and _CHECKSUM.fullmatch(blob.name) else None
