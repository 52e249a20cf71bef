"""From our settings, the model's config and the host to what vLLM is told. Policy only."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vaak.engines.gpus import Gpu
from vaak.engines.snac_lm.embedded.adapters import RANKS, Adapter
from vaak.engines.snac_lm.embedded.footprint import Footprint
from vaak.engines.snac_lm.embedded.host import Host
from vaak.engines.snac_lm.ids import TOKENS_PER_SECOND
from vaak.engines.snac_lm.plugin import ARCHITECTURE
from vaak.settings import Settings

ONLINE_FP8 = "fp8_per_tensor"
# An estimate of the share of its memory's peak bandwidth that a card reaches while it decodes.
_REACHED_BANDWIDTH = 0.75
# An estimate for activations, the sampler's logits and CUDA graphs.
_WORKING_BYTES = 1 << 30
_CPU_CACHE_BYTES = 1 << 30
# Each holds memory on the card. Any more take turns there, and wait in the host's memory.
ADAPTERS_IN_A_BATCH = 8
# Query heads to a key head, for which FlashInfer ships its XQA kernel. Svara has 3.
_XQA_HEAD_GROUPS = (1, 2, 4, 8)


@dataclass(frozen=True)
class Launch:
    """How one model is run on one host. What the user has set always stands."""

    settings: Settings
    config: Mapping[str, Any]
    host: Host
    adapters: tuple[Adapter, ...] = ()

    @property
    def prequantized(self) -> bool:
        return "quantization_config" in self.config

    @property
    def quantization(self) -> str | None:
        match self.settings.vllm_quantization:
            case "auto":
                return ONLINE_FP8 if not self.prequantized and self._wants_fp8() else None
            case "fp8":
                return "fp8" if self.prequantized else ONLINE_FP8
            case "none":
                return None
            case method:
                return method

    @property
    def weight_bits(self) -> int:
        """Where a method leaves it open, the fewest, so that nothing that fits is refused."""
        if "fp8" in (self.quantization or ""):
            return 8
        if self.quantization or self.prequantized:
            return 4
        return self._unquantized_bits

    @property
    def cache_dtype(self) -> str:
        if self.settings.vllm_kv_cache_dtype:
            return self.settings.vllm_kv_cache_dtype
        gpu = self.host.gpu
        if gpu is None or not gpu.native_fp8:
            return "auto"
        usable = {
            "FLASH_ATTN": gpu.capability[0] in (9, 10),
            "FLASHINFER": self.host.flashinfer_kernels and not self._needs_nvcc(gpu),
        }
        backend = self.settings.vllm_attention_backend
        return "fp8" if (usable.get(backend) if backend else any(usable.values())) else "auto"

    @property
    def attention_backend(self) -> str | None:
        """None leaves it to vLLM, which on Blackwell takes FlashInfer with or without kernels."""
        gpu = self.host.gpu
        if gpu and gpu.capability[0] == 10 and not self.host.flashinfer_kernels:
            return self.settings.vllm_attention_backend or "FLASH_ATTN"
        return self.settings.vllm_attention_backend

    @property
    def speech_head(self) -> bool:
        """The head is a plain slice of rows only while it is on one card and not quantised."""
        plain_llama = self.config.get("architectures") == ["LlamaForCausalLM"]
        whole_head = self.settings.vllm_tensor_parallel_size == 1 and not self.prequantized
        adapted = any(adapter.changes_head for adapter in self.adapters)
        return self.settings.vaak_speech_head and plain_llama and whole_head and not adapted

    @property
    def context_length(self) -> int:
        asked = self.settings.vllm_max_model_len
        return int(min(asked, self.config.get("max_position_embeddings", asked)))

    @property
    def memory_share(self) -> float:
        """Of the device's memory. A decoder on the same card needs some of it."""
        if self.settings.vllm_gpu_memory_utilization:
            return self.settings.vllm_gpu_memory_utilization
        if self.host.build == "cpu":
            return 0.1
        return 0.8 if self.settings.snac_device == "cuda" else 0.9

    def memory_needed(self, weight_bits: int) -> int | None:
        """On each card, for the model and one full context."""
        if (footprint := Footprint.of(self.config)) is None:
            return None
        cache_bits = self._unquantized_bits if self.cache_dtype == "auto" else 8
        held = footprint.bytes_held(weight_bits, cache_bits, self.context_length)
        return held // self.settings.vllm_tensor_parallel_size + _WORKING_BYTES

    def expected_token_rate(self, weight_bits: int) -> float | None:
        """For one stream, whose every token waits for all the weights to be read."""
        footprint, gpu = Footprint.of(self.config), self.host.gpu
        if footprint is None or gpu is None or gpu.bandwidth is None:
            return None
        bandwidth = _REACHED_BANDWIDTH * gpu.bandwidth * self.settings.vllm_tensor_parallel_size
        return bandwidth / footprint.bytes_read_per_token(weight_bits, self.speech_head)

    def environment(self) -> dict[str, str]:
        """What vLLM takes only from the environment."""
        if self.host.build == "cuda" and not self.host.flashinfer_kernels:
            # vLLM 0.32 does not check for the kernels, and dies at its first sample without them.
            return {"VLLM_USE_FLASHINFER_SAMPLER": "0"}
        return {}

    def engine_arguments(self, weights: Path, streams: int) -> dict[str, Any]:
        settings, on_cpu = self.settings, self.host.build == "cpu"
        eager = settings.vllm_enforce_eager
        arguments = {
            "model": str(weights),
            "skip_tokenizer_init": True,
            "generation_config": "vllm",
            "dtype": settings.vllm_dtype,
            "quantization": self.quantization,
            "kv_cache_dtype": self.cache_dtype,
            "attention_backend": self.attention_backend,
            "max_model_len": self.context_length,
            "tensor_parallel_size": settings.vllm_tensor_parallel_size,
            "data_parallel_size": settings.vaak_data_parallel_size,
            "enforce_eager": on_cpu if eager is None else eager,
            "gpu_memory_utilization": self.memory_share,
            # Each stream has its segment and the next one in flight.
            "max_num_seqs": min(512, max(16, 2 * streams // settings.vaak_data_parallel_size)),
            "scheduling_policy": "priority",
        }
        if on_cpu:
            arguments["kv_cache_memory_bytes"] = _CPU_CACHE_BYTES
        if self.speech_head:
            arguments["hf_overrides"] = {"architectures": [ARCHITECTURE]}
        if self.adapters:
            highest = max(adapter.rank for adapter in self.adapters)
            # vLLM's CPU kernels give a request with no adapter the last one, so that stays empty.
            count = len(self.adapters)
            resident = count + 1 if on_cpu else min(count, ADAPTERS_IN_A_BATCH)
            arguments |= {
                "enable_lora": True,
                "max_loras": resident,
                "max_cpu_loras": max(resident, count),
                "max_lora_rank": next(rank for rank in RANKS if rank >= highest),
            }
        return arguments

    @property
    def _unquantized_bits(self) -> int:
        return 32 if self.settings.vllm_dtype == "float32" else 16

    def _needs_nvcc(self, gpu: Gpu) -> bool:
        """On these cards vLLM has FlashInfer decode with XQA, which may have to be compiled."""
        heads = self.config.get("num_attention_heads", 1)
        group = heads // (self.config.get("num_key_value_heads") or heads)
        uses_xqa = gpu.capability == (9, 0) or gpu.capability[0] == 12
        return uses_xqa and group not in _XQA_HEAD_GROUPS

    def _wants_fp8(self) -> bool:
        """Where it is not native, it costs a large batch some speed, so it needs a reason."""
        gpu = self.host.gpu
        if gpu is None or not gpu.weight_only_fp8:
            return False
        if gpu.native_fp8:
            return True
        rate, needed = self.expected_token_rate(16), self.memory_needed(16)
        too_slow = rate is not None and rate < TOKENS_PER_SECOND
        too_large = bool(needed and gpu.memory and needed > self.memory_share * gpu.memory)
        return too_slow or too_large
