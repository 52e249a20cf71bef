"""Builds a small C++ kernel for this CPU, the first time that it is needed."""

from __future__ import annotations

import platform
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from vaak.engines.acceleration import cached
from vaak.errors import ModelUnavailable
from vaak.settings import BuildEnvironment

# Rows and columns are scaled to this length for a 16-bit product. It is under 2^15, so that one
# value fits, with room for what rounding adds.
INT16_NORM = 32_000
# By Linux's names for what the CPU needs, the fastest first. The last has vectors of four floats.
_INSTRUCTION_SETS = {
    "avx512-vnni": ("fma", "avx512bw", "avx512_vnni"),
    "avx512": ("fma", "avx512bw"),
    "avx-vnni": ("fma", "avx2", "avx_vnni"),
    "avx2": ("fma", "avx2"),
    "portable": (),
}


def instruction_sets() -> list[str]:
    """Those that this CPU has, the fastest first."""
    description = Path("/proc/cpuinfo")
    features = set(description.read_text().split()) if description.exists() else set()
    return [name for name, needed in _INSTRUCTION_SETS.items() if features.issuperset(needed)]


def find_compiler() -> str | None:
    chosen = BuildEnvironment().cxx
    return next(filter(shutil.which, [chosen] if chosen else ["g++", "clang++"]), None)


def build_library(
    source: Path, instruction_set: str, cache: Path, flags: Sequence[str] = (), version: str = ""
) -> Path:
    """`version` names anything else that it is built against. A cached one needs no compiler."""
    target = [f"-m{feature.replace('_', '')}" for feature in _INSTRUCTION_SETS[instruction_set]]
    arguments = [*target, *flags, "-O3", "-std=c++20", "-shared", "-fPIC"]

    def build(folder: Path) -> None:
        if (compiler := find_compiler()) is None:
            raise ModelUnavailable(f"{source.name} needs a C++ compiler, such as g++")
        command = [compiler, str(source), *arguments, "-o", str(folder / "kernel.so")]
        done = subprocess.run(command, input="", capture_output=True, text=True, check=False)
        if done.returncode:
            raise ModelUnavailable(f"{source.name} did not compile: {done.stderr[-400:]}")

    key = source.read_bytes(), arguments, version, platform.system(), platform.machine()
    return cached(cache / "kernels", key, build) / "kernel.so"
