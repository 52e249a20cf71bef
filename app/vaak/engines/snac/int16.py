"""Builds and loads the kernel in int16_product.cpp, and packs weights for it."""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor, nn

from vaak.engines.native import INT16_NORM, build_library, instruction_sets

_SOURCE = Path(__file__).with_name("int16_product.cpp")
_panels: list[int] = []  # torch takes one definition of an operator for each process.


def usable_paths() -> list[str]:
    return [name for name in instruction_sets() if name != "portable"]


def load_kernel(cache: Path, path: str | None = None) -> None:
    if not _panels:
        path = path or usable_paths()[0]
        panel = 64 if path.startswith("avx512") else 16
        torch.ops.load_library(str(_build(path, panel, cache)))
        torch.library.register_fake("vaak::int16_product", _shape_only)
        _panels.append(panel)


def _shape_only(rows: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
    return rows.new_empty((*rows.shape[:-1], len(scales)))


def _build(path: str, panel: int, cache: Path) -> Path:
    home = Path(torch.__file__).parent
    flags = [
        *("-fopenmp-simd", f"-DNORM={INT16_NORM}.f", f"-DPACKED_PANEL={panel}"),
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
        *(f"-I{home / 'include'}", f"-L{home / 'lib'}", "-ltorch_cpu", "-lc10"),
    ]
    return build_library(_SOURCE, path, cache, flags, torch.__version__)


class Int16Product(nn.Module):
    """`weight` is (output, input). The kernel must have been loaded."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        panel, (self.width, depth) = _panels[0], weight.shape
        padded = nn.functional.pad(weight.detach().double(), (0, depth % 2, 0, -self.width % panel))
        scales = padded.norm(dim=1).clamp(min=1e-30) / INT16_NORM
        integers = (padded / scales[:, None]).round().to(torch.int16)
        packed = integers.unflatten(0, (-1, panel)).unflatten(2, (-1, 2)).transpose(1, 2)
        self.weight = nn.Buffer(packed.contiguous())
        self.scales = nn.Buffer(scales.float())

    def forward(self, x: Tensor) -> Tensor:
        product: Tensor = torch.ops.vaak.int16_product(x, self.weight, self.scales)
        return product[..., : self.width]
