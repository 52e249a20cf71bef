"""GPU hosts and Svara's shape, as descriptions."""

from vaak.engines.gpus import Gpu
from vaak.engines.snac_lm.embedded.host import Host

MIB = 1 << 20

SVARA_CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "hidden_size": 3072,
    "intermediate_size": 8192,
    "num_hidden_layers": 28,
    "num_attention_heads": 24,
    "num_key_value_heads": 8,
    "head_dim": 128,
    "vocab_size": 156_940,
    "tie_word_embeddings": True,
    "max_position_embeddings": 131_072,
}


def card(name, capability, mebibytes, gigabytes_a_second):
    memory = mebibytes * MIB
    return Gpu(name, capability, memory, gigabytes_a_second * 1e9)


B200 = card("NVIDIA B200", (10, 0), 183_359, 7700)
H100 = card("NVIDIA H100 80GB HBM3", (9, 0), 81_559, 3350)
L4 = card("NVIDIA L4", (8, 9), 23_034, 300)
RTX_4090 = card("NVIDIA GeForce RTX 4090", (8, 9), 24_564, 1008)
RTX_3070_TI = card("NVIDIA GeForce RTX 3070 Ti", (8, 6), 8192, 700)
A100 = card("NVIDIA A100-SXM4-40GB", (8, 0), 40_960, 1555)
A10G = card("NVIDIA A10G", (8, 6), 23_028, 600)
T4 = card("Tesla T4", (7, 5), 15_360, 320)
V100 = card("Tesla V100-SXM2-16GB", (7, 0), 16_384, 900)


def host(*gpus, **changes):
    """With a driver that is new enough, and without FlashInfer's kernels."""
    sound = {"driver": "580.95.05", "driver_cuda": 13, "torch_cuda": 13}
    return Host("cuda", gpus, **sound | changes)
