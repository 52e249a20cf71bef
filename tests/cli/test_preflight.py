"""`vaak serve` and `vaak doctor` on described hosts: the same verdict, and before the download."""

import json
import os
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from tests.support.hosts import A100, H100, L4, RTX_3070_TI, RTX_4090, SVARA_CONFIG, T4, V100, host
from vaak.engines.snac_lm.embedded.host import Host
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
    (model / "tokenizer.json").touch()
    exported = {}

    async def start(*_):
        exported.update(os.environ)
        raise ModelUnavailable(STARTED)

    def on_host(machine, settings=(), free_disk=100e9):
        monkeypatch.setattr(os, "environ", os.environ | dict(settings) | {"VLLM_MODEL": str(model)})
        monkeypatch.setattr("vaak.engines.snac_lm.embedded.start.start_snac_lm", start)
        monkeypatch.setattr("vaak.engines.snac_lm.embedded.host.describe_host", lambda: machine)
        monkeypatch.setattr(Hub, "missing_bytes", lambda *_: 6.6e9)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free_disk))
        serve = run("serve", "--port", 0, "--model", card)
        return SimpleNamespace(serve=serve, doctor=run("doctor", "--model", card), env=exported)

    return on_host


def assert_both_refuse(done, remedy):
    assert (done.serve.code, done.doctor.code) == (3, 1)
    assert STARTED not in done.serve.err
    assert remedy in done.serve.err
    assert remedy in done.doctor.out


REFUSED = {
    "no card": (host(), {}, "NVIDIA Container Toolkit"),
    "too few cards": (host(L4), {"VAAK_DATA_PARALLEL_SIZE": "2"}, "Lower VLLM_TENSOR_PARALLEL"),
    "an old card": (host(V100), {}, "Use a T4"),
    "an old driver in the image": (
        host(A100, **OLD, compatibility_libraries=True),
        {},
        "580 or later, or set VLLM_ENABLE_CUDA_COMPATIBILITY=1",
    ),
    "an old driver outside it": (host(A100, **OLD), COMPATIBLE, "or install NVIDIA's cuda-compat"),
    "an old driver on a GeForce": (
        host(RTX_4090, **OLD, compatibility_libraries=True),
        COMPATIBLE,
        "Upgrade it to 580 or later. ",
    ),
    "an ancient driver": (
        host(T4, driver="470.256.02", driver_cuda=11, compatibility_libraries=True),
        COMPATIBLE,
        "Upgrade it to 580 or later. ",
    ),
    "torch for a CPU": (host(L4, torch_cuda=None), {}, "--force-reinstall"),
    "no headers": (host(H100, python_headers=False), {"SNAC_COMPILE": "0"}, "python3-dev"),
    "no headers for the decoder": (Host("cpu", python_headers=False), {}, "SNAC_COMPILE=false"),
    "no compiler": (host(H100, c_compiler=False, cpp_compiler=False), {}, "apt install g++"),
    "a shared card": (
        host(replace(L4, free_memory=12 << 30)),
        {},
        "set VLLM_GPU_MEMORY_UTILIZATION=0.48, or stop the other programs",
    ),
    "a full card": (host(replace(L4, free_memory=2 << 30)), {}, "To make room, stop the other"),
    "a full second card": (
        host(L4, replace(L4, free_memory=2 << 30)),
        {"VAAK_DATA_PARALLEL_SIZE": "2"},
        "stop the other programs",
    ),
    "too small a share": (
        host(L4),
        {"VLLM_GPU_MEMORY_UTILIZATION": "0.1"},
        "set VLLM_GPU_MEMORY_UTILIZATION=0.93",
    ),
    "a small card": (host(RTX_3070_TI), {"VLLM_QUANTIZATION": "none"}, "VLLM_QUANTIZATION=fp8"),
    "an FP8 cache with no kernels": (host(L4), {"VLLM_KV_CACHE_DTYPE": "fp8"}, "download-kernels"),
    "FlashInfer with no kernels": (
        host(H100),
        {"VLLM_ATTENTION_BACKEND": "FLASHINFER"},
        "or unset VLLM_ATTENTION_BACKEND",
    ),
    "an FP8 cache on a T4": (
        host(T4, flashinfer_kernels=True),
        {"VLLM_KV_CACHE_DTYPE": "fp8"},
        "Unset VLLM_KV_CACHE_DTYPE",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_host_that_cannot_run_it_is_told_the_remedy(on_host, case):
    machine, settings, remedy = REFUSED[case]
    assert_both_refuse(on_host(machine, settings), remedy)


def test_the_disk_must_hold_the_download_and_the_compiled_code(on_host, run):
    assert_both_refuse(on_host(host(H100), free_disk=5e9), "HF_HOME")
    pulled = run("pull", "my.toml")
    assert (pulled.code, "5.0 GB free" in pulled.err) == (3, True)


@pytest.mark.parametrize("toolkit", [False, True])
@pytest.mark.parametrize("gpu", [H100, L4, A100, T4, RTX_3070_TI], ids=lambda gpu: gpu.name)
def test_a_plain_install_starts_with_vllms_own_sampler(on_host, gpu, toolkit):
    done = on_host(host(gpu, toolkit=toolkit))
    assert (STARTED in done.serve.err, done.doctor.code) == (True, 0)
    assert done.env["VLLM_USE_FLASHINFER_SAMPLER"] == "0"
    assert done.env["FLASHINFER_WORKSPACE_BASE"].startswith(done.env["VAAK_CACHE_DIR"])


def test_an_old_driver_starts_through_the_compatibility_libraries(on_host):
    machine = host(A100, **OLD, compatibility_libraries=True, flashinfer_kernels=True)
    done = on_host(machine, COMPATIBLE)
    assert (done.env["VLLM_ENABLE_CUDA_COMPATIBILITY"], done.doctor.code) == ("1", 0)
    assert "VLLM_USE_FLASHINFER_SAMPLER" not in done.env


@pytest.mark.parametrize(
    ("machine", "settings", "warning"),
    [
        (host(T4), {"VLLM_QUANTIZATION": "none"}, "about 41 tokens a second"),
        (host(L4, toolkit=True), {"VLLM_KV_CACHE_DTYPE": "fp8"}, "compiles them for minutes"),
    ],
)
def test_what_only_slows_it_is_a_warning(on_host, machine, settings, warning):
    done = on_host(machine, settings)
    assert (STARTED in done.serve.err, warning in done.serve.err) == (True, True)
    assert (done.doctor.code, warning in done.doctor.out) == (0, True)


def test_the_hub_says_what_is_left_to_download(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    hub, wanted = Hub(Settings.load()), ("openai/whisper-base", ["config.json"])
    missing = hub.missing_bytes(*wanted)
    assert missing == (hub.folder(*wanted) / "config.json").stat().st_size
    assert hub.missing_bytes(*wanted) == 0
