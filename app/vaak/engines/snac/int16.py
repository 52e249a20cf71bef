"""Builds and loads the kernel in int16_product.cpp, and packs weights for it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from vaak.engines.native import build_library

# Under 2^15, so that one value fits 16 bits, with room for what rounding adds to a norm.
NORM = 32_000
_SOURCE = Path(__file__).with_name("int16_product.cpp")


@dataclass(frozen=True)
class VectorPath:
    """`features` are torch's names for what the CPU needs, and `panel` is a tile's width."""

    features: tuple[str, ...]
    flags: str
    panel: int


# The fastest first.
VECTOR_PATHS = {
    "avx512-vnni": VectorPath(("avx512_bw", "avx512_vnni"), "-mavx512bw -mavx512vnni", 64),
    "avx512": VectorPath(("avx512_bw",), "-mavx512bw", 64),
    "avx-vnni": VectorPath(("avx2", "avx_vnni"), "-mavx2 -mavxvnni", 16),
    "avx2": VectorPath(("avx2",), "-mavx2", 16),
}
_loaded: list[VectorPath] = []  # torch takes one definition of an operator for each process.


def usable_paths() -> list[str]:
    has = torch.cpu.get_capabilities()
    return [name for name, path in VECTOR_PATHS.items() if all(map(has.get, path.features))]


def load_kernel(cache: Path, name: str | None = None) -> None:
    if not _loaded:
        path = VECTOR_PATHS[name or usable_paths()[0]]
        torch.ops.load_library(str(_build(path, cache)))
        torch.library.register_fake("vaak::int16_product", _shape_only)
        _loaded.append(path)


def _shape_only(rows: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
    return rows.new_empty((*rows.shape[:-1], len(scales)))


def _build(path: VectorPath, cache: Path) -> Path:
    home = Path(torch.__file__).parent
    flags = [
        *f"-fopenmp-simd -mfma {path.flags} -DNORM={NORM}.f -DPACKED_PANEL={path.panel}".split(),
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
        *(f"-I{home / 'include'}", f"-L{home / 'lib'}", "-ltorch_cpu", "-lc10"),
    ]
    return build_library(_SOURCE, flags, cache, torch.__version__)


class Int16Product(nn.Module):
    """`weight` is (output, input). The kernel must have been loaded."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        panel, (self.width, depth) = _loaded[0].panel, weight.shape
        padded = nn.functional.pad(weight.detach().double(), (0, depth % 2, 0, -self.width % panel))
        scales = padded.norm(dim=1).clamp(min=1e-30) / NORM
        integers = (padded / scales[:, None]).round().to(torch.int16)
        packed = integers.unflatten(0, (-1, panel)).unflatten(2, (-1, 2)).transpose(1, 2)
        self.weight = nn.Buffer(packed.contiguous())
        self.scales = nn.Buffer(scales.float())

    def forward(self, x: Tensor) -> Tensor:
        product: Tensor = torch.ops.vaak.int16_product(x, self.weight, self.scales)
        return product[..., : self.width]
