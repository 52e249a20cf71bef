"""The int16 kernel against a plain product, on every vector path that this CPU has."""

import subprocess
import sys

import pytest
import torch

from tests.support import CACHE, ROOT
from vaak.engines.snac import int16

pytestmark = pytest.mark.xdist_group("vllm")


def decibels(exact, other):
    return float(10 * torch.log10(exact.square().sum() / (exact - other).square().sum()))


def check_kernel(path):
    int16.load_kernel(CACHE, path)
    torch.manual_seed(0)
    for rows, depth, width in [(1, 7, 3), (5, 64, 64), (103, 2048, 130)]:
        weight, x = torch.randn(width, depth), torch.randn(2, rows, depth)
        product = int16.Int16Product(weight)
        assert decibels(x @ weight.T, product(x)) > 60
        assert torch.equal(product(x)[1, -1], product(x[1:, -1:])[0, 0])
        assert not product(torch.zeros(1, depth)).any()
        # Rows that lie along a column of the weights give the largest sum that there can be.
        for size in (1e-25, 1, -1e25):
            worst = size * weight.double()
            assert decibels(worst @ weight.double().T, product(worst.float()).double()) > 60


def test_the_fastest_path_is_close_ignores_its_batch_and_cannot_overflow():
    check_kernel(None)


@pytest.mark.slow
@pytest.mark.parametrize("path", int16.usable_paths()[1:])
def test_so_is_every_other_path(path):
    code = f"from tests.engines.test_int16 import check_kernel; check_kernel({path!r})"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
