"""Makes a stage fast: compiled once for every batch size, and on CUDA replayed as a graph."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

Step = Callable[..., tuple[Tensor, Tensor]]

_CPU_OPTIONS = {
    # Run from C++, a step holds the GIL only to enter and to leave, so workers scale with cores.
    "cpp_wrapper": True,
    "cpp.threads": 1,
    "cpp.enable_floating_point_contract_flag": "fast",
}


def has_cpp_compiler() -> bool:
    from torch._inductor import cpp_builder, exc

    try:
        cpp_builder.get_cpp_compiler()
    except exc.InvalidCxxCompiler:
        return False
    return True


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
