"""Describing a host, through the real NVML bindings and a library that plays the driver."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from vaak.engines.gpus import Driver, Gpu
from vaak.engines.snac_lm.embedded import host

L4 = Gpu("NVIDIA L4", (8, 9), 24_000_000_000, 300.048e9)
SECRETIVE = Gpu("GRID A100", (8, 0))


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    folder, source = tmp_path_factory.mktemp("driver"), Path(__file__).with_name("nvml.cpp")
    library = folder / "libnvidia-ml.so.1"
    subprocess.run(["g++", "-shared", "-fPIC", source, "-o", library], check=True)
    return folder


@pytest.mark.parametrize(
    ("visible", "gpus"),
    [(None, (L4, SECRETIVE)), ("1", (SECRETIVE,)), ("GPU-l4", (L4,)), ("-1", ())],
)
def test_the_driver_describes_the_visible_cards_and_they_choose_the_model(driver, visible, gpus):
    code = """if True:
        from vaak.engines.built_in import default_models
        from vaak.engines.gpus import ask_driver
        from vaak.settings import Settings
        print(ask_driver(), default_models(Settings())[0][0])
    """
    env = os.environ | {"LD_LIBRARY_PATH": str(driver), "CUDA_VISIBLE_DEVICES": visible or ""}
    answer = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    assert answer.strip() == f"{Driver(gpus, '535.183.01', 12)} {'svara' if gpus else 'piper'}"


@pytest.mark.parametrize(
    ("installed", "usable"),
    [
        ({}, False),
        ({"flashinfer_cubin": "0.7.0.post1"}, False),
        ({"flashinfer_jit_cache": "0.6.4+cu130"}, False),
        ({"flashinfer_jit_cache": "0.7.0.post1+cu130"}, True),
    ],
)
def test_flashinfers_kernels_count_only_if_they_match(installed, usable, tmp_path, monkeypatch):
    for name, version in {
        "flashinfer_python": "0.7.0.post1",
        "vllm": "0.32.0",
        **installed,
    }.items():
        (folder := tmp_path / f"{name}-{version}.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    assert host.has_flashinfer_kernels() == usable


def test_the_tests_own_vllm_is_known_for_a_cpu_build():
    machine = host.describe_host()
    assert machine.build == "cpu"
    assert machine.gpus == ()
    assert machine.compiler
