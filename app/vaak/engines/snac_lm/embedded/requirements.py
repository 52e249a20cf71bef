"""What a host must have, checked before a long download. vLLM itself explains the rest."""

from __future__ import annotations

from collections.abc import Iterator

from vaak.engines.snac_lm.embedded.arguments import Launch
from vaak.engines.snac_lm.embedded.host import Host
from vaak.findings import Finding
from vaak.settings import Settings

_DRIVER_FOR_CUDA = {12: 525, 13: 580}
_OLDEST_COMPATIBLE_DRIVER = 535
_OTHER_WAYS = "VAAK_TOKEN_SERVER takes llama.cpp, and VAAK_MODEL=piper needs no GPU."


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def check_host(host: Host, settings: Settings) -> Iterator[Finding]:
    """All that does not depend on the model."""
    yield _check_gpu(host)
    if host.gpus:
        yield _check_driver(host, settings)
    if host.build != "cpu" and not (host.compiler and host.python_headers):
        # Triton builds a C extension before its first kernel, even in eager mode.
        remedy = "Install them, as with `apt install g++ python3-dev`."
        yield Finding("Compiler", "vLLM needs one, and Python's headers", "problem", remedy)


def _check_gpu(host: Host) -> Finding:
    if host.build != "cuda":
        detail = f"none is used, because this is vLLM's {host.build} build"
        return Finding("GPU", detail, "note", "For live speech, this model needs an NVIDIA card.")
    if host.gpu is None:
        remedy = (
            "Check that `nvidia-smi` lists one, and CUDA_VISIBLE_DEVICES. Docker needs the NVIDIA "
            f"Container Toolkit. {_OTHER_WAYS}"
        )
        return Finding("GPU", "no NVIDIA card is visible", "problem", remedy)
    if host.gpu.capability < (7, 5):
        remedy = f"Use a T4, an RTX 20 series card or a newer one. {_OTHER_WAYS}"
        return Finding("GPU", f"{host.gpu.name}: too old for vLLM", "problem", remedy)
    return Finding("GPU", "; ".join(gpu.name for gpu in host.gpus))


def _check_driver(host: Host, settings: Settings) -> Finding:
    assert host.gpu and host.driver
    if host.torch_cuda is None:
        remedy = "In Vaak's folder, run pip install --force-reinstall '.[gpu]'."
        return Finding("Driver", "torch is built without CUDA", "problem", remedy)
    if host.driver_cuda is None or host.driver_cuda >= host.torch_cuda:
        return Finding("Driver", host.driver)
    detail = f"{host.driver} is too old for CUDA {host.torch_cuda}, which vLLM is built for"
    upgrade = f"Upgrade it to {_DRIVER_FOR_CUDA.get(host.torch_cuda, 'the newest')} or later"
    is_consumer_card = any(line in host.gpu.name for line in ("GeForce", "TITAN"))
    if is_consumer_card or int(host.driver.partition(".")[0]) < _OLDEST_COMPATIBLE_DRIVER:
        return Finding("Driver", detail, "problem", f"{upgrade}. {_OTHER_WAYS}")
    if settings.vllm_enable_cuda_compatibility:
        return Finding("Driver", f"{host.driver}, through NVIDIA's cuda-compat libraries")
    remedy = f"{upgrade}, or set VLLM_ENABLE_CUDA_COMPATIBILITY=1 and have NVIDIA's cuda-compat."
    return Finding("Driver", detail, "problem", remedy)


def check_memory(launch: Launch) -> Iterator[Finding]:
    """Whether the model could ever fit. What other programs hold may change."""
    gpu, needed = launch.host.gpu, launch.memory_needed(launch.weight_bits)
    if gpu and gpu.memory and needed:
        detail = (
            f"the {gpu.name} has {gigabytes(gpu.memory)}, and the model needs {gigabytes(needed)}"
        )
        if needed <= gpu.memory:
            yield Finding("GPU memory", detail)
        else:
            smaller = "Set VLLM_QUANTIZATION=fp8. " * (launch.weight_bits > 8)
            yield Finding("GPU memory", detail, "problem", smaller + _OTHER_WAYS)


def advice_for_speed(launch: Launch) -> str:
    gpu, steps = launch.host.gpu, []
    if gpu and gpu.weight_only_fp8 and launch.weight_bits > 8:
        steps.append("set VLLM_QUANTIZATION=fp8")
    if gpu and launch.settings.vllm_enforce_eager:
        steps.append("unset VLLM_ENFORCE_EAGER")
    steps.append("use a faster card" if gpu else "use a GPU")
    return (
        f"For live speech, {', or '.join(steps)}. Files, and callers with `buffer_ms`, still work."
    )
