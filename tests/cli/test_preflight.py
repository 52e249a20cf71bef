"""`vaak serve` and `vaak doctor` on described hosts: the same verdict, and before the download."""

import json
import os
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.support.hosts import A100, H100, L4, RTX_3070_TI, RTX_4090, SVARA_CONFIG, T4, V100, host
from vaak.errors import ModelUnavailable
from vaak.hub import Hub
from vaak.settings import Settings

pytestmark = pytest.mark.xdist_group("vllm")

OLD = {"driver": "535.183.01", "driver_cuda": 12}
COMPATIBLE = {"VLLM_ENABLE_CUDA_COMPATIBILITY": "yes"}
STARTED = "the start went on"


@pytest.fixture
def on_host(run, card, monkeypatch, tmp_path):
    """Runs both commands. Start-up ends where it would first load or download anything large."""
    (model := tmp_path / "model").mkdir()
    (model / "config.json").write_text(json.dumps(SVARA_CONFIG))
    (model / "tokenizer.json").write_text("{}")
    exported = {}
    monkeypatch.delenv("FLASHINFER_WORKSPACE_BASE", raising=False)  # An earlier start set it.

    async def start(*_):
        exported.update(os.environ)
        raise ModelUnavailable(STARTED)

    def on_host(machine, settings=(), free_disk=100e9):
        os.environ.update(settings, VLLM_MODEL=str(model))
        monkeypatch.setattr("vaak.engines.snac_lm.embedded.start.start_snac_lm", start)
        monkeypatch.setattr("vaak.engines.snac_lm.embedded.host.describe_host", lambda: machine)
        monkeypatch.setattr(Hub, "missing_bytes", lambda *_: 6.6e9)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free_disk))
        serve = run("serve", "--port", 0, "--model", card)
        return SimpleNamespace(serve=serve, doctor=run("doctor", "--model", card), env=exported)

    # Put back in place: a library that is imported meanwhile keeps the object that it finds.
    before = dict(os.environ)
    yield on_host
    os.environ.clear()
    os.environ.update(before)


def assert_both_refuse(done, remedy):
    assert (done.serve.code, done.doctor.code) == (3, 1)
    assert STARTED not in done.serve.err
    assert remedy in done.serve.err
    assert remedy in done.doctor.out


REFUSED = {
    "no card": (host(), {}, "NVIDIA Container Toolkit"),
    "an old card": (host(V100), {}, "Use a T4"),
    "an old driver": (host(A100, **OLD), {}, "580 or later, or set VLLM_ENABLE_CUDA_COMPAT"),
    "an old driver on a GeForce": (host(RTX_4090, **OLD), COMPATIBLE, "to 580 or later. "),
    "an ancient driver": (host(T4, driver="470.256.02", driver_cuda=11), COMPATIBLE, "or later. "),
    "torch for a CPU": (host(L4, torch_cuda=None), {}, "--force-reinstall"),
    "no headers": (host(H100, python_headers=False), {"SNAC_COMPILE": "0"}, "python3-dev"),
    "no compiler": (host(H100, compiler=False), {}, "apt install g++"),
    "a small card": (host(replace(RTX_3070_TI, memory=4 << 30)), {}, "VAAK_TOKEN_SERVER"),
    "too large unquantised": (
        host(replace(RTX_3070_TI, memory=6 << 30)),
        {"VLLM_QUANTIZATION": "none"},
        "VLLM_QUANTIZATION=fp8",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_host_that_cannot_run_it_is_told_the_remedy(on_host, case):
    machine, settings, remedy = REFUSED[case]
    assert_both_refuse(on_host(machine, settings), remedy)


def test_the_disk_must_hold_the_download_and_the_compiled_code(on_host, run):
    assert_both_refuse(on_host(host(H100), free_disk=5e9), "HF_HOME")
    pulled = run("pull", "my.toml")
    assert "5.0 GB free" in pulled.err
    assert pulled.code == 3


@pytest.mark.parametrize("gpu", [H100, L4, A100, T4, RTX_3070_TI], ids=lambda gpu: gpu.name)
def test_a_plain_install_starts_with_vllms_own_sampler(on_host, gpu):
    done = on_host(host(gpu))
    assert STARTED in done.serve.err
    assert done.doctor.code == 0
    assert done.env["VLLM_USE_FLASHINFER_SAMPLER"] == "0"
    assert done.env["FLASHINFER_WORKSPACE_BASE"].startswith(done.env["VAAK_CACHE_DIR"])


def test_an_old_driver_starts_through_the_compatibility_libraries(on_host):
    machine = host(A100, **OLD, flashinfer_kernels=True)
    done = on_host(machine, COMPATIBLE)
    assert (done.env["VLLM_ENABLE_CUDA_COMPATIBILITY"], done.doctor.code) == ("1", 0)
    assert "VLLM_USE_FLASHINFER_SAMPLER" not in done.env


def test_the_hub_says_what_is_left_to_download(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    hub, wanted = Hub(Settings.load()), ("openai/whisper-base", ["config.json"])
    missing = hub.missing_bytes(*wanted)
    assert missing == (hub.folder(*wanted) / "config.json").stat().st_size
    assert hub.missing_bytes(*wanted) == 0
