"""A model's own Python environment, which uv builds once and the cache keeps."""

from __future__ import annotations

import hashlib
import logging
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

from vaak.errors import ModelUnavailable
from vaak.files import locked, new_folder, remove_abandoned_drafts, remove_folder
from vaak.settings import Settings
from vaak.worker_process import inherited_variables

log = logging.getLogger(__name__)

_RECIPE = {
    "--requirements": "requirements.txt",
    "--constraints": "constraints.txt",
    "--excludes": "excludes.txt",
}
# Chatterbox's torch has no wheels for a later Python, so uv then finds or downloads another.
_NEWEST_PYTHON = (3, 13)
# Where uv finds packages. Not UV_OVERRIDE and its like, which are meant for Vaak's own packages.
_FOR_UV = (
    r"UV_(?!OVERRIDE|CONSTRAINT|EXCLUDE|PYTHON$|SYSTEM_PYTHON|PUBLISH)\w+"
    r"|SSL_CERT_(FILE|DIR)|(?i:(https?|all|no)_proxy)|NETRC|XDG_\w+|PATH|HOME|TMPDIR"
)
_QUOTED_CHARACTERS = 1000


class Environment:
    """`recipe` is a folder with the files of `_RECIPE`. A change to one makes a new environment."""

    def __init__(self, name: str, recipe: Path, settings: Settings) -> None:
        self._name = name
        self._recipe = recipe
        self._is_offline = settings.hf_hub_offline
        digest = hashlib.sha256(f"{sys.version_info[:2]}".encode())
        for file in _RECIPE.values():
            digest.update((recipe / file).read_bytes())
        home = settings.vaak_cache_dir.absolute() / "environments"
        self.folder = home / f"{name}-{digest.hexdigest()[:12]}"
        self.python = self.folder / "bin" / "python"

    @property
    def is_built(self) -> bool:
        """`python` is a link, which breaks if the Python that it was built on is removed."""
        return self.python.exists()

    def build(self) -> None:
        """Unless it is there. It gets its name only once it is whole. This blocks."""
        if self.is_built:
            return
        home = self.folder.parent
        try:
            home.mkdir(parents=True, exist_ok=True)
            with locked(home):
                if not self.is_built:
                    remove_abandoned_drafts(home)
                    remove_folder(self.folder)
                    with new_folder(self.folder) as draft:
                        self._install(draft)
        except OSError as error:
            raise ModelUnavailable(
                f"{self._name}'s environment cannot be built in {home}: {error}."
            ) from error

    def _install(self, draft: Path) -> None:
        log.info("Installing %s's packages, which take several GB, in %s", self._name, self.folder)
        is_supported = sys.version_info[:2] <= _NEWEST_PYTHON
        python = sys.executable if is_supported else ".".join(map(str, _NEWEST_PYTHON))
        self._uv(draft, "venv", "--relocatable", "--no-project", "--python", python, str(draft))
        files = [f"{flag}={self._recipe / file}" for flag, file in _RECIPE.items()]
        self._uv(draft, "pip", "install", "--python", str(draft), *files)

    def _uv(self, draft: Path, *arguments: str) -> None:
        result = subprocess.run(
            [find_uv_bin(), "--quiet", *(["--offline"] if self._is_offline else []), *arguments],
            cwd=draft,  # Away from any project, whose settings uv would obey.
            env=inherited_variables(_FOR_UV),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
        if result.returncode:
            cause = " ".join(result.stderr.decode(errors="replace").split())[-_QUOTED_CHARACTERS:]
            remedy = "HF_HUB_OFFLINE is set: run `vaak pull` online. " if self._is_offline else ""
            raise ModelUnavailable(
                f"{self._name}'s packages cannot be installed. {remedy}uv said: {cause}"
            )
