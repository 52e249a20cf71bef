"""Builds a small C++ kernel the first time that it is needed, and keeps it in the cache."""

from __future__ import annotations

import hashlib
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from vaak.errors import ModelUnavailable
from vaak.settings import CudaEnvironment


def build_library(source: Path, flags: Sequence[str], cache: Path, version: str = "") -> Path:
    """`version` names anything else that the library is built against."""
    command = [CudaEnvironment().cxx or "g++", "-O3", "-std=c++20", "-shared", "-fPIC"]
    # The macros say what -march=native means here, so machines can share a cache.
    target = [flag for flag in flags if flag.startswith("-m")]
    macros = _compile([*command, *target, "-dM", "-E", "-x", "c++", "-"], source)
    key = repr((source.read_bytes(), flags, version, sorted(macros.splitlines())))
    library = (
        cache / "kernels" / f"{source.stem}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.so"
    )
    if not library.exists():
        library.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=library.parent) as folder:
            draft = Path(folder, library.name)
            _compile([*command, str(source), *flags, "-o", str(draft)], source)
            draft.replace(library)
    return library


def _compile(command: list[str], source: Path) -> str:
    try:
        done = subprocess.run(command, input="", capture_output=True, text=True, check=False)
    except OSError as error:
        raise ModelUnavailable(f"{source.name} needs a C++ compiler, such as g++.") from error
    if done.returncode:
        raise ModelUnavailable(f"{source.name} did not compile: {done.stderr[-500:]}")
    return done.stdout
