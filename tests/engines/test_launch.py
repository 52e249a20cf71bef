"""What vLLM is told, on each described host."""

from pathlib import Path

import pytest

from tests.support.hosts import A10G, A100, B200, H100, L4, RTX_3070_TI, SVARA_CONFIG, T4, host
from vaak.engines.gpus import Gpu
from vaak.engines.snac_lm.embedded.arguments import Launch
from vaak.engines.snac_lm.embedded.footprint import Footprint
from vaak.engines.snac_lm.sampling import Sampling
from vaak.errors import BadInput
from vaak.models.backends import load_card
from vaak.settings import Settings

pytestmark = pytest.mark.xdist_group("vllm")

FP8 = "fp8_per_tensor"


def parsed_by_vllm(machine, config=SVARA_CONFIG, **settings):
    from vllm import AsyncEngineArgs
    from vllm.config import AttentionConfig, CacheConfig, SchedulerConfig
    from vllm.model_executor.layers.quantization import get_quantization_config

    launch = Launch(Settings.load(**settings), config, machine)
    built = AsyncEngineArgs(**launch.engine_arguments(Path.cwd(), 100))
    assert built.max_num_seqs * built.data_parallel_size == 200
    assert not built.quantization or get_quantization_config(built.quantization)
    CacheConfig(
        cache_dtype=built.kv_cache_dtype, gpu_memory_utilization=built.gpu_memory_utilization
    )
    AttentionConfig(backend=built.attention_backend)
    SchedulerConfig.default_factory(policy=built.scheduling_policy, max_num_seqs=built.max_num_seqs)
    return built


def test_the_footprint_is_svaras():
    footprint = Footprint.of(SVARA_CONFIG)
    assert footprint.bytes_held(16, 16, 0) == pytest.approx(6.6e9, rel=0.01)
    assert footprint.bytes_read_per_token(8, speech_head=False) == pytest.approx(3783e6, rel=0.001)
    assert footprint.cache_per_token == 28 * 2 * 8 * 128
    assert Footprint.of({"n_embd": 768}) is None


@pytest.mark.parametrize(
    ("gpu", "weights", "cache", "cache_with_kernels"),
    [
        (H100, FP8, "fp8", "fp8"),
        (L4, FP8, "auto", "fp8"),
        (A100, None, "auto", "auto"),
        (A10G, FP8, "auto", "auto"),  # Too slow in 16 bits.
        (T4, FP8, "auto", "auto"),
        (RTX_3070_TI, FP8, "auto", "auto"),  # Too small in 16 bits.
        (Gpu("A virtual A100", (8, 0)), None, "auto", "auto"),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_only_real_kernels_bring_flashinfer(gpu, weights, cache, cache_with_kernels):
    for kernels, expected in ((False, cache), (True, cache_with_kernels)):
        machine = host(gpu, flashinfer_kernels=kernels)
        built, launch = parsed_by_vllm(machine), Launch(Settings.load(), SVARA_CONFIG, machine)
        assert (built.quantization, built.kv_cache_dtype) == (weights, expected)
        assert launch.environment() == ({} if kernels else {"VLLM_USE_FLASHINFER_SAMPLER": "0"})


def test_an_fp8_cache_is_not_chosen_where_its_kernel_would_need_nvcc():
    machine = host(Gpu("NVIDIA GeForce RTX 5090", (12, 0)), flashinfer_kernels=True)
    assert parsed_by_vllm(machine).kv_cache_dtype == "auto"
    four_to_a_group = SVARA_CONFIG | {"num_attention_heads": 32}
    assert parsed_by_vllm(machine, four_to_a_group).kv_cache_dtype == "fp8"


def test_blackwell_is_kept_from_flashinfer_without_its_kernels():
    assert parsed_by_vllm(host(B200)).attention_backend == "FLASH_ATTN"
    assert parsed_by_vllm(host(B200, flashinfer_kernels=True)).attention_backend is None


@pytest.mark.parametrize(
    ("gpu", "settings", "expected"),
    [
        (A100, {"vllm_quantization": "FP8"}, (FP8, "auto", True)),
        (T4, {"vllm_quantization": "none"}, (None, "auto", True)),
        (H100, {"vllm_attention_backend": "flashinfer"}, (FP8, "auto", True)),
        (H100, {"vllm_quantization": "none", "vllm_kv_cache_dtype": "auto"}, (None, "auto", True)),
        (H100, {"vllm_tensor_parallel_size": 2}, (FP8, "fp8", False)),
        (H100, {"vaak_data_parallel_size": 2, "vaak_speech_head": False}, (FP8, "fp8", False)),
    ],
)
def test_what_the_user_sets_stands(gpu, settings, expected):
    built = parsed_by_vllm(host(gpu, gpu), **settings)
    assert (built.quantization, built.kv_cache_dtype, bool(built.hf_overrides)) == expected
    assert built.tensor_parallel_size == settings.get("vllm_tensor_parallel_size", 1)


def test_a_quantised_checkpoint_is_left_as_it_is():
    built = parsed_by_vllm(host(H100), SVARA_CONFIG | {"quantization_config": {}})
    assert built.quantization is None
    assert not built.hf_overrides


@pytest.mark.parametrize("name", ["vllm_quantization", "vllm_attention_backend"])
def test_a_name_that_vllm_lacks_is_refused(name):
    from vaak.engines.snac_lm.embedded.tokens import check_names

    with pytest.raises(BadInput, match=name.upper()):
        check_names(Settings.load(**{name: "fastest"}))


def test_the_speech_heads_rows_are_aligned_and_exist():
    from vllm.model_executor.layers.vocab_parallel_embedding import pad_vocab_size

    from vaak.engines.snac_lm.embedded.speech_head import ALIGNED_ROWS

    assert (ALIGNED_ROWS.start, ALIGNED_ROWS.stop) == (128_256, 156_944)
    assert ALIGNED_ROWS.stop <= pad_vocab_size(156_940)


@pytest.mark.parametrize(
    ("sampling", "top_k"),
    [
        (load_card("orpheus").sampling, 40),
        (Sampling(top_p=0.9), 28_672),
        (Sampling(top_p=0.9, top_k=-1), 28_672),
        (Sampling(top_p=0.9, top_k=1_000_000), 28_672),
        (Sampling(top_p=1, top_k=0), 0),
    ],
)
def test_top_p_never_goes_without_a_top_k(sampling, top_k):
    from vaak.engines.snac_lm.tokens import sampling_values

    assert sampling_values(sampling)["top_k"] == top_k
