"""Makes a stage fast: compiled once for every batch size, and on CUDA replayed as a graph."""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from vaak.engines.native import find_compiler
from vaak.errors import ModelUnavailable

Step = Callable[..., tuple[Tensor, Tensor]]

_CPU_OPTIONS = {
    # Run from C++, a step holds the GIL only to enter and to leave, so workers scale with cores.
    "cpp_wrapper": True,
    "cpp.threads": 1,
    "cpp.enable_floating_point_contract_flag": "fast",
}


def prepare_compiler() -> None:
    """Gives torch our compiler, and clears its cache of any library that was cut short."""
    from torch._inductor import config
    from torch._inductor.runtime.cache_dir_utils import cache_dir

    if (compiler := find_compiler()) is None:
        raise ModelUnavailable("there is no C++ compiler, such as g++")
    config.cpp.cxx = (None, compiler)
    for library in filter(_is_cut_short, Path(cache_dir()).glob("*/*.so")):
        library.unlink(missing_ok=True)


def _is_cut_short(library: Path) -> bool:
    """Loading it would be a SIGBUS. An ELF file ends with the table that its header points to."""
    with library.open("rb") as file:
        header = file.read(64)
    if len(header) < 64 or not any(header):
        return True
    if not header.startswith(b"\x7fELF"):
        return False
    table_start, entry_size, entries = struct.unpack_from("<Q10xHH", header, 40)
    return bool(library.stat().st_size < table_start + entry_size * entries)


def compiled(step: Step, example: Sequence[Tensor]) -> Step:
    """Compiles now, and never again: with no guards, nothing can ask for a recompile.

    An `example` with one stream fixes the batch at one. A larger one leaves the batch free.
    """
    options: dict[str, Any] = {"guard_filter_fn": torch.compiler.skip_all_guards_unsafe}
    if example[0].is_cpu:
        options |= _CPU_OPTIONS
    if len(example[0]) > 1:
        for tensor in example:
            torch._dynamo.mark_dynamic(tensor, 0)
    fast: Step = torch.compile(  # type: ignore[call-overload]
        step, fullgraph=True, dynamic=False, isolate_recompiles=True, options=options
    )
    fast(*example)
    return fast


class Padded:
    """Pads a batch up to the nearest of a few sizes, each with its own step."""

    def __init__(self, steps: dict[int, Step]) -> None:
        self._steps = steps

    def __call__(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        count = len(inputs[0])
        size = min(each for each in self._steps if each >= count)
        padded = (torch.cat([x, x.new_zeros(size - count, *x.shape[1:])]) for x in inputs)
        output, state = self._steps[size](*padded)
        return output[:count], state[:count]


def cuda_graph(step: Step, example: Sequence[Tensor]) -> Step:
    """One launch in place of a hundred. It reuses its buffers, so it serves one thread."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):  # cuBLAS must have set itself up before a capture.
        step(*example)
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output, state = step(*example)

    def replay(*inputs: Tensor) -> tuple[Tensor, Tensor]:
        for buffer, given in zip(example, inputs, strict=True):
            buffer.copy_(given)
        graph.replay()
        return output.clone(), state.clone()

    return replay
