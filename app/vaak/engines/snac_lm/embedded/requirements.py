"""What a host must have to run the model, each lack with its remedy. Policy only."""

from __future__ import annotations

import math
from collections.abc import Iterator

from vaak.engines.snac_lm.embedded.arguments import Launch
from vaak.engines.snac_lm.embedded.host import Gpu, Host
from vaak.engines.snac_lm.ids import TOKENS_PER_SECOND
from vaak.findings import Finding
from vaak.settings import Settings

_DRIVER_FOR_CUDA = {12: 525, 13: 580}
_OLDEST_COMPATIBLE_DRIVER = 535
# What the engine's own CUDA context takes before vLLM looks at what is free.
_CONTEXT_BYTES = 1 << 30
_CPU_VOICES = "VAAK_MODEL=piper needs no GPU."
_GET_KERNELS = "Run `vllm download-kernels` in Vaak's environment"


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB"


def check_host(host: Host, settings: Settings) -> Iterator[Finding]:
    """All that does not depend on the model."""
    yield _check_gpus(host, settings)
    if host.gpus:
        yield _check_driver(host, settings)
    yield _check_compiler(host, settings)


def check_launch(launch: Launch) -> Iterator[Finding]:
    if launch.host.gpus:
        yield _check_kernels(launch)
        yield from (_check_memory(launch, gpu) for gpu in _used(launch.host, launch.settings))
        yield _check_precision(launch)


def _wanted_gpus(settings: Settings) -> int:
    return settings.vllm_tensor_parallel_size * settings.vaak_data_parallel_size


def _used(host: Host, settings: Settings) -> tuple[Gpu, ...]:
    return host.gpus[: _wanted_gpus(settings)]


def _check_gpus(host: Host, settings: Settings) -> Finding:
    if host.build != "cuda":
        detail = f"none is used, because this is vLLM's {host.build} build"
        return Finding("GPU", detail, "note", "Svara keeps real time on an NVIDIA card.")
    if not host.gpus:
        remedy = (
            "Check that `nvidia-smi` lists one, and CUDA_VISIBLE_DEVICES. Docker needs the NVIDIA "
            f"Container Toolkit. {_CPU_VOICES}"
        )
        return Finding("GPU", "no NVIDIA card is visible", "problem", remedy)
    names = "; ".join(gpu.name for gpu in host.gpus)
    if len(host.gpus) < (wanted := _wanted_gpus(settings)):
        remedy = "Lower VLLM_TENSOR_PARALLEL_SIZE or VAAK_DATA_PARALLEL_SIZE."
        return Finding("GPU", f"{names}, but the settings take {wanted} cards", "problem", remedy)
    if any(gpu.capability < (7, 5) for gpu in _used(host, settings)):
        remedy = f"Use a T4, an RTX 20 series card or a newer one. {_CPU_VOICES}"
        return Finding("GPU", f"{names}: too old for vLLM", "problem", remedy)
    return Finding("GPU", names)


def _check_driver(host: Host, settings: Settings) -> Finding:
    assert host.gpu and host.driver
    if host.torch_cuda is None:
        remedy = "In Vaak's folder, run pip install --force-reinstall '.[gpu]'."
        return Finding("Driver", "torch is built without CUDA", "problem", remedy)
    if host.driver_cuda is None:
        remedy = "If vLLM does not start, install the driver's libcuda."
        return Finding("Driver", f"{host.driver}, for an unknown CUDA", "note", remedy)
    if host.driver_cuda >= host.torch_cuda:
        return Finding("Driver", host.driver)

    detail = f"{host.driver} is too old for CUDA {host.torch_cuda}, which vLLM is built for"
    upgrade = f"Upgrade it to {_DRIVER_FOR_CUDA.get(host.torch_cuda, 'the newest')} or later"
    is_consumer_card = any(line in host.gpu.name for line in ("GeForce", "TITAN"))
    if is_consumer_card or int(host.driver.partition(".")[0]) < _OLDEST_COMPATIBLE_DRIVER:
        return Finding("Driver", detail, "problem", f"{upgrade}. {_CPU_VOICES}")
    steps = []
    if not host.compatibility_libraries:
        steps.append(f"install NVIDIA's cuda-compat package for CUDA {host.torch_cuda}")
    if not settings.vllm_enable_cuda_compatibility:
        steps.append("set VLLM_ENABLE_CUDA_COMPATIBILITY=1")
    if steps:
        return Finding("Driver", detail, "problem", f"{upgrade}, or {' and '.join(steps)}.")
    return Finding("Driver", f"{host.driver}, through CUDA's compatibility libraries")


def _check_compiler(host: Host, settings: Settings) -> Finding:
    """On a GPU, Triton builds a C extension before its first kernel, even in eager mode."""
    on_gpu = host.build != "cpu"
    compiles_decoder = settings.snac_compile and settings.snac_device != "mps"
    if on_gpu and not host.c_compiler:
        remedy = "Install one, as with `apt install g++`."
        return Finding("Compiler", "there is no C compiler, which vLLM needs", "problem", remedy)
    if not host.python_headers and (on_gpu or (compiles_decoder and host.cpp_compiler)):
        remedy = "Install them, as with `apt install python3-dev`."
        if not on_gpu:
            remedy += " SNAC_COMPILE=false does without, at half the decoder's speed."
        return Finding("Compiler", "Python's headers (Python.h) are missing", "problem", remedy)
    if compiles_decoder and not host.cpp_compiler:
        remedy = "Install g++, or the decoder runs at half speed."
        return Finding("Compiler", "there is no C++ compiler", "note", remedy)
    return Finding("Compiler", "all that is needed is here")


def _check_kernels(launch: Launch) -> Finding:
    host = launch.host
    assert host.gpu
    asked = "VLLM_ATTENTION_BACKEND" if launch.attention_backend else "VLLM_KV_CACHE_DTYPE"
    if launch.needs_flashinfer and host.gpu.capability < (8, 0):
        detail = f"{asked} takes FlashInfer, which does not run on a {host.gpu.name}"
        return Finding("Kernels", detail, "problem", f"Unset {asked}.")
    if host.flashinfer_kernels:
        return Finding("Kernels", "FlashInfer's are installed")
    if not launch.needs_flashinfer:
        detail = "FlashInfer's are not installed, so vLLM's own sampler and attention are used"
        if host.gpu.native_fp8 and launch.cache_dtype == "auto":
            return Finding("Kernels", detail, "note", f"{_GET_KERNELS} for an FP8 cache.")
        return Finding("Kernels", detail)
    detail = f"{asked} takes FlashInfer, whose kernels are not installed"
    remedy = f"{_GET_KERNELS}, or unset {asked}."
    if host.toolkit:
        return Finding("Kernels", f"{detail}, so nvcc compiles them for minutes", "note", remedy)
    return Finding("Kernels", f"{detail}, and there is no CUDA toolkit", "problem", remedy)


def _check_memory(launch: Launch, gpu: Gpu) -> Finding:
    """vLLM takes its share of all the card's memory, and does not start unless that is free."""
    if gpu.memory is None or gpu.free_memory is None:
        return Finding("GPU memory", f"the driver does not give that of the {gpu.name}")
    needed = launch.memory_needed(launch.weight_bits) or 0
    share = launch.memory_share * gpu.memory
    state = f"the {gpu.name} has {gigabytes(gpu.free_memory)} free of {gigabytes(gpu.memory)}"
    if needed <= share <= gpu.free_memory:
        return Finding("GPU memory", f"{state}, and vLLM takes {gigabytes(share)}")

    detail = f"{state}; vLLM's share is {gigabytes(share)}, and the model needs {gigabytes(needed)}"
    possible = math.floor(100 * (gpu.free_memory - _CONTEXT_BYTES) / gpu.memory) / 100
    remedies = []
    if possible * gpu.memory >= needed:
        remedies.append(f"set VLLM_GPU_MEMORY_UTILIZATION={possible:g}")
    if share > gpu.free_memory:
        remedies.append("stop the other programs that `nvidia-smi` lists")
    if needed > share and launch.weight_bits > 8:
        remedies.append("set VLLM_QUANTIZATION=fp8")
    if needed > possible * gpu.memory:
        remedies.append("use a larger card")
    return Finding("GPU memory", detail, "problem", f"To make room, {', or '.join(remedies)}.")


def _check_precision(launch: Launch) -> Finding:
    weights = launch.quantization or ("quantised" if launch.prequantized else "unquantised")
    detail = f"{weights} weights, and a cache of type {launch.cache_dtype}"
    rate = launch.expected_token_rate(launch.weight_bits)
    if rate is None or rate >= TOKENS_PER_SECOND:
        return Finding("Precision", detail)
    detail += f"; expect about {rate:.0f} tokens a second, where real time is 82"
    return Finding("Precision", detail, "note", advice_for_speed(launch))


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
