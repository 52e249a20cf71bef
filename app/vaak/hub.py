"""Model files, from a local folder or the Hugging Face hub."""

from __future__ import annotations

import errno
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import huggingface_hub
import huggingface_hub.constants
from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError
from huggingface_hub.file_download import repo_folder_name

# The client that it uses, which is not always the package of that name.
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from vaak.errors import ModelUnavailable
from vaak.settings import Settings

log = logging.getLogger(__name__)

CACHE = Path(huggingface_hub.constants.HF_HUB_CACHE)
_FAILURES = (OSError, EntryNotFoundError, httpx.HTTPError)


class Hub:
    """A source is a folder if there is one of that name, and otherwise a repository."""

    def __init__(self, settings: Settings) -> None:
        self._token = settings.hf_token.get_secret_value() if settings.hf_token else None
        self._offline = settings.hf_hub_offline

    def file(self, source: str, name: str) -> Path:
        """One file. A cached copy is used as it is, so that a start needs no network."""
        if (folder := Path(source).expanduser()).is_dir():
            if not (folder / name).is_file():
                raise ModelUnavailable(f"The folder {source} has no {name}.")
            return folder / name
        with self._explaining(source, f"{name} from {source}"):
            if cached := _cached_file(source, name):
                return cached
            log.info("Fetching %s from %s", name, source)
            path = huggingface_hub.hf_hub_download(
                source, name, token=self._token, local_files_only=self._offline
            )
        return Path(path)

    def has(self, source: str, name: str) -> bool:
        """Whether the file is here already."""
        if (folder := Path(source).expanduser()).is_dir():
            return (folder / name).is_file()
        with suppress(HFValidationError):
            return _cached_file(source, name) is not None
        return False

    def folder(self, source: str, patterns: Sequence[str]) -> Path:
        """Weights, with their small files: the hub's newest, or else the last that came whole."""
        if (folder := Path(source).expanduser()).is_dir():
            return folder
        with self._explaining(source, source):
            try:
                newest = self._snapshot(source, patterns, self._offline)
            except _FAILURES:
                if earlier := self._cached_weights(source, patterns):
                    return earlier
                raise
        return newest if _has_weights(newest) else self._cached_weights(source, patterns) or newest

    def _cached_weights(self, source: str, patterns: Sequence[str]) -> Path | None:
        for snapshot in filter(_has_weights, _snapshots(source)):
            with suppress(*_FAILURES):  # Its download was cut short.
                return self._snapshot(source, patterns, is_offline=True, commit=snapshot.name)
        return None

    def _snapshot(
        self, source: str, patterns: Sequence[str], is_offline: bool, commit: str | None = None
    ) -> Path:
        path = huggingface_hub.snapshot_download(
            source,
            revision=commit,
            allow_patterns=list(patterns),
            token=self._token,
            local_files_only=is_offline,
        )
        return Path(path)

    def missing_bytes(self, source: str, patterns: Sequence[str]) -> int:
        """What `folder` would download. With no hub to ask, it would download nothing."""
        if self._offline or Path(source).expanduser().is_dir():
            return 0
        try:
            files = huggingface_hub.snapshot_download(
                source, allow_patterns=list(patterns), token=self._token, dry_run=True
            )
        except OSError:
            return 0
        return sum(file.file_size or 0 for file in files if file.will_download)

    @contextmanager
    def _explaining(self, source: str, wanted: str) -> Iterator[None]:
        try:
            yield
        except HFValidationError as error:
            raise ModelUnavailable(f"{source} is neither a folder nor a repository.") from error
        except _FAILURES as error:
            log.debug("The hub's own account of it", exc_info=error)
            raise ModelUnavailable(
                f"Cannot fetch {wanted}, because {self._cause(error)}."
            ) from error

    def _cause(self, error: BaseException) -> str:
        """With its remedy. The hub's own messages run to several lines of URLs."""
        if self._offline:
            return "it is not in the cache and HF_HUB_OFFLINE is set: run `vaak pull` online"
        for each in (error, error.__cause__):
            if isinstance(each, HfHubHTTPError):
                status = each.response.status_code
                return f"the hub answered {status}: check the name, and HF_TOKEN if it is gated"
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            return f"the cache cannot be written ({error.strerror}): make room, or set HF_HOME"
        return "the hub did not answer in full: check the network and try again"


def _cached_file(repository: str, name: str) -> Path | None:
    if isinstance(newest := huggingface_hub.try_to_load_from_cache(repository, name), str):
        return Path(newest)
    return next((each / name for each in _snapshots(repository) if (each / name).is_file()), None)


def _snapshots(repository: str) -> list[Path]:
    """The latest first. A file lies only in that of the commit at which it was fetched."""
    folder = CACHE / repo_folder_name(repo_id=repository, repo_type="model") / "snapshots"
    return sorted(folder.glob("*"), key=lambda each: each.stat().st_mtime, reverse=True)


def _has_weights(snapshot: Path) -> bool:
    return any(snapshot.glob("*.safetensors"))
