"""From our settings and the card in the machine to vLLM's engine arguments. Policy only."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from vaak.engines.snac_lm.checkpoint import Checkpoint
from vaak.engines.snac_lm.plugin import ARCHITECTURE
from vaak.settings import Settings

FP8_OFF = "To turn FP8 off, set VLLM_QUANTIZATION=none and VLLM_KV_CACHE_DTYPE=auto."
_CPU_CACHE_BYTES = 1 << 30


@dataclass(frozen=True)
class Gpu:
    capability: tuple[int, int]
    flashinfer: bool

    @property
    def native_fp8(self) -> bool:
        return self.capability >= (8, 9)

    def has_fp8_attention(self, backend: str | None) -> bool:
        usable = {"FLASH_ATTN": self.capability[0] in (9, 10), "FLASHINFER": self.flashinfer}
        return usable.get(backend, False) if backend else any(usable.values())


def engine_arguments(
    settings: Settings, checkpoint: Checkpoint, gpu: Gpu | None, streams: int
) -> dict[str, Any]:
    prequantized = "quantization_config" in checkpoint.config
    fp8 = gpu is not None and gpu.native_fp8
    quantization = {
        "auto": "fp8_per_tensor" if fp8 and not prequantized else None,
        "fp8": "fp8" if prequantized else "fp8_per_tensor",
        "none": None,
    }.get(settings.vllm_quantization, settings.vllm_quantization)
    fp8_cache = gpu and fp8 and gpu.has_fp8_attention(settings.vllm_attention_backend)
    longest = checkpoint.config.get("max_position_embeddings", settings.vllm_max_model_len)
    eager = settings.vllm_enforce_eager
    arguments = {
        "model": str(checkpoint.model),
        "skip_tokenizer_init": True,
        "generation_config": "vllm",
        "dtype": settings.vllm_dtype,
        "quantization": quantization,
        "kv_cache_dtype": settings.vllm_kv_cache_dtype or ("fp8" if fp8_cache else "auto"),
        "attention_backend": settings.vllm_attention_backend,
        "max_model_len": min(settings.vllm_max_model_len, longest),
        "tensor_parallel_size": settings.vllm_tensor_parallel_size,
        "data_parallel_size": settings.vaak_data_parallel_size,
        "enforce_eager": gpu is None if eager is None else eager,
        "gpu_memory_utilization": settings.vllm_gpu_memory_utilization or _share(settings, gpu),
        # Each stream has its segment and the next one in flight.
        "max_num_seqs": min(512, max(16, 2 * streams // settings.vaak_data_parallel_size)),
        "scheduling_policy": "priority",
    }
    if gpu is None:
        arguments["kv_cache_memory_bytes"] = _CPU_CACHE_BYTES
    # The head is a plain slice of rows only while it is on one card and not quantised.
    plain_llama = checkpoint.config.get("architectures") == ["LlamaForCausalLM"]
    whole_head = settings.vllm_tensor_parallel_size == 1 and not prequantized
    if settings.vaak_speech_head and plain_llama and whole_head:
        arguments["hf_overrides"] = {"architectures": [ARCHITECTURE]}
    return arguments


def _share(settings: Settings, gpu: Gpu | None) -> float:
    """Of the device's memory. A decoder on the same card needs some of it."""
    if gpu is None:
        return 0.1
    return 0.8 if settings.snac_device == "cuda" else 0.9
