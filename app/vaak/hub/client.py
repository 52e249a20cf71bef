"""Finds a model's files, fetches those that are missing, and mends those that are damaged."""

from __future__ import annotations

import errno
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import (
    EntryNotFoundError,
    HfHubHTTPError,
    HFValidationError,
    RevisionNotFoundError,
)

# The client that it uses, which is not always the package of that name.
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from vaak.errors import ModelUnavailable
from vaak.hub.cache import Repository, checksum_of, matching
from vaak.hub.integrity import Inspector
from vaak.settings import Settings

log = logging.getLogger(__name__)

_FAILURES = (OSError, EntryNotFoundError, httpx.HTTPError)
_WEIGHTS = "*.safetensors"
# A model's folder may also hold its user's own JSON, which is none of our business.
_MODELS_JSON = ("config.json", "index.json", "tokenizer.json", "vocab.json", "tokens.json")

_refreshed: ContextVar[set[tuple[str, ...]] | None] = ContextVar("refreshed", default=None)


@contextmanager
def refreshing() -> Iterator[None]:
    """Within it, whatever is asked for is once brought up to date, and read in full."""
    token = _refreshed.set(set())
    try:
        yield
    finally:
        _refreshed.reset(token)


class Hub:
    """A source is a folder if there is one of that name, and otherwise `repository[@revision]`.

    A whole copy in the cache is used as it is, so that a start needs no network.
    """

    def __init__(self, settings: Settings) -> None:
        self._token = settings.hf_token.get_secret_value() if settings.hf_token else None
        self._offline = settings.hf_hub_offline
        self._inspector = Inspector(settings.vaak_cache_dir / "checked")

    def file(self, source: str, name: str) -> Path:
        return self.files(source, name)[0]

    def files(self, source: str, *names: str) -> list[Path]:
        """All of one commit, so that a retrained model never meets its older self's config."""
        if folder := _local(source):
            for name in names:
                if not (folder / name).is_file():
                    raise ModelUnavailable(f"The folder {source} has no {name}.")
            return [self.checked(folder / name) for name in names]
        repository = Repository.parse(source)
        with self._explaining(source, f"{names[0]} from {source}"), _once(source, names) as is_due:
            cached = repository.snapshots_with(names)
            if is_due and not self._offline:
                # A download alone would fall back on the cache, and hide that the hub is down.
                url = huggingface_hub.hf_hub_url(
                    repository.name, names[0], revision=repository.revision
                )
                huggingface_hub.get_hf_file_metadata(url, token=self._token)
                cached = []
            snapshot = cached[0] if cached else self._download(repository, names)
            paths = [snapshot / name for name in names]
            self._mend(repository, snapshot, paths, trusts_receipts=not is_due)
        return paths

    def folder(self, source: str, patterns: Sequence[str]) -> Path:
        """Safetensors weights, with their small files."""
        if folder := _local(source):
            for path in matching(folder, patterns):
                if path.suffix == ".safetensors" or path.name.endswith(_MODELS_JSON):
                    self.checked(path)
            return folder
        repository = Repository.parse(source)
        with self._explaining(source, source), _once(source, patterns) as is_due:
            if is_due and not self._offline:
                huggingface_hub.model_info(
                    repository.name, revision=repository.revision, token=self._token
                )
                snapshot = self._snapshot(repository, patterns, is_offline=False)
            else:
                snapshot = self._usual_snapshot(repository, patterns)
            paths = matching(snapshot, patterns)
            self._mend(repository, snapshot, paths, trusts_receipts=not is_due)
        return snapshot

    def checked(self, path: Path) -> Path:
        """A file of the user's own, which is refused if it is damaged, and never touched."""
        try:
            with _once(str(path), ()) as is_due:
                damage = self._inspector.damage(path, trusts_receipt=not is_due)
        except OSError as error:
            raise ModelUnavailable(f"{path} cannot be read: {error.strerror}.") from error
        if damage:
            raise ModelUnavailable(f"{path} is damaged: {damage}. Replace it with a whole copy.")
        return path

    def has(self, source: str, name: str) -> bool:
        """Whether the file is here already."""
        return bool(_found(source, name))

    def version(self, source: str, pattern: str = _WEIGHTS) -> str | None:
        """Of the files that are here already. It changes when one is replaced by another."""
        return " ".join(map(_version_of, _found(source, pattern))) or None

    def missing_bytes(self, source: str, patterns: Sequence[str]) -> int:
        """What `folder` would download. With no hub to ask, it would download nothing."""
        if self._offline or _local(source):
            return 0
        repository = Repository.parse(source)
        if _refreshed.get() is None and self._cached_snapshot(repository, patterns):
            return 0
        try:
            files = huggingface_hub.snapshot_download(
                repository.name,
                revision=repository.revision,
                allow_patterns=list(patterns),
                token=self._token,
                dry_run=True,
            )
        except OSError:
            return 0
        return sum(file.file_size or 0 for file in files if file.will_download)

    def _download(self, repository: Repository, names: Sequence[str]) -> Path:
        """The snapshot that has the files. The first of them settles the commit."""
        revision = repository.revision
        for name in names:
            log.info("Fetching %s from %s", name, repository.name)
            path = huggingface_hub.hf_hub_download(
                repository.name,
                name,
                revision=revision,
                token=self._token,
                local_files_only=self._offline,
            )
            snapshot = Path(path).parents[name.count("/")]
            revision = snapshot.name
        return snapshot

    def _usual_snapshot(self, repository: Repository, patterns: Sequence[str]) -> Path:
        cached = self._cached_snapshot(repository, patterns)
        if cached and (self._offline or repository.is_listed(cached)):
            return cached
        try:
            current = self._snapshot(repository, patterns, self._offline)
        except _FAILURES:
            if cached:
                return cached
            raise
        return current if matching(current, [_WEIGHTS]) else cached or current

    def _cached_snapshot(self, repository: Repository, patterns: Sequence[str]) -> Path | None:
        for snapshot in repository.snapshots_with([_WEIGHTS]):
            with suppress(*_FAILURES):  # Its download was cut short.
                at_commit = repository._replace(revision=snapshot.name)
                return self._snapshot(at_commit, patterns, is_offline=True)
        return None

    def _snapshot(self, repository: Repository, patterns: Sequence[str], is_offline: bool) -> Path:
        path = huggingface_hub.snapshot_download(
            repository.name,
            revision=repository.revision,
            allow_patterns=list(patterns),
            token=self._token,
            local_files_only=is_offline,
        )
        return Path(path)

    def _mend(
        self, repository: Repository, snapshot: Path, paths: Sequence[Path], trusts_receipts: bool
    ) -> None:
        """A damaged file is fetched again at its own commit, so that it still fits the others."""
        for path in paths:
            if not (damage := self._inspector.damage(path, trusts_receipts)):
                continue
            name = path.relative_to(snapshot).as_posix()
            problem = f"{name} from {repository.name} is damaged: {damage}"
            if self._offline:
                raise ModelUnavailable(f"{problem}. HF_HUB_OFFLINE is set: run `vaak pull` online.")
            log.warning("%s. Fetching it again", problem)
            try:
                huggingface_hub.hf_hub_download(
                    repository.name,
                    name,
                    revision=snapshot.name,
                    token=self._token,
                    force_download=True,
                )
            except (*_FAILURES, ValueError) as error:  # The last is a forced download's own.
                message = f"{problem}. It cannot be fetched again, because {self._cause(error)}."
                raise ModelUnavailable(message) from error
            if self._inspector.damage(path, trusts_receipt=False):
                raise ModelUnavailable(f"{problem}. A new copy is no better: check any proxy.")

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
            if isinstance(each, RevisionNotFoundError):
                return "the repository has no such revision"
            if isinstance(each, HfHubHTTPError):
                status = each.response.status_code
                return f"the hub answered {status}: check the name, and HF_TOKEN if it is gated"
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES, errno.EROFS):
            return f"the cache cannot be written ({error.strerror}): make room, or set HF_HOME"
        return "the hub did not answer in full: check the network and try again"


def commit_of(source: str, version: str) -> str | None:
    """The commit that has the first of the files of a `Hub.version`. A folder has none."""
    if _local(source):
        return None
    wanted = version.split()[0]
    with suppress(HFValidationError):
        for snapshot in Repository.parse(source).snapshots_with(["**/*"]):
            if wanted in map(_version_of, matching(snapshot, ["**/*"])):
                return snapshot.name
    return None


def _version_of(path: Path) -> str:
    return checksum_of(path) or f"{path.stat().st_size}:{path.stat().st_mtime_ns}"


def _local(source: str) -> Path | None:
    return folder if (folder := Path(source).expanduser()).is_dir() else None


def _found(source: str, pattern: str) -> list[Path]:
    if folder := _local(source):
        return matching(folder, [pattern])
    with suppress(HFValidationError):
        for snapshot in Repository.parse(source).snapshots_with([pattern]):
            return matching(snapshot, [pattern])
    return []


@contextmanager
def _once(source: str, names: Sequence[str]) -> Iterator[bool]:
    """Whether these files are due to be refreshed. Once the block has succeeded, they are not."""
    done, key = _refreshed.get(), (source, *names)
    yield done is not None and key not in done
    if done is not None:
        done.add(key)
