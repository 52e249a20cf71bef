"""With `--build FOLDER`, writes seeded miniatures of VoxCPM2: `good`, `endless` and `partial`."""

import json
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import LlamaTokenizerFast
from voxcpm.model.voxcpm2 import AudioVAEV2, VoxCPM2Model, VoxCPMConfig

BLOCK = {"hidden_dim": 32, "ffn_dim": 32, "num_heads": 2, "num_layers": 1, "kv_channels": 16}
CONFIG = {
    "architecture": "voxcpm2",
    "dtype": "float32",
    "lm_config": {
        "bos_token_id": 1,
        "eos_token_id": 2,
        "hidden_size": 32,
        "intermediate_size": 32,
        "max_position_embeddings": 1024,
        "num_attention_heads": 2,
        "num_hidden_layers": 1,
        "num_key_value_heads": 2,
        "rms_norm_eps": 1e-5,
        "rope_scaling": {
            "type": "longrope",
            "long_factor": [1] * 8,
            "short_factor": [1] * 8,
            "original_max_position_embeddings": 1024,
        },
        "vocab_size": 260,
        "use_mup": False,
        "scale_emb": 1,
        "dim_model_base": 32,
        "scale_depth": 1,
        "rope_theta": 10_000,
    },
    "max_length": 1024,
    "feat_dim": 8,
    "residual_lm_num_layers": 1,
    "scalar_quantization_latent_dim": 8,
    "encoder_config": BLOCK,
    "dit_config": BLOCK | {"cfm_config": {}},
    "audio_vae_config": {"encoder_dim": 2, "latent_dim": 8, "decoder_dim": 128, "cond_dim": 4},
}


def build(home):
    torch.manual_seed(0)
    tokens = ["<unk>", "<s>", "</s>", "▁", *(f"<0x{byte:02X}>" for byte in range(256))]
    tokenizer = LlamaTokenizerFast(vocab={each: at for at, each in enumerate(tokens)}, merges=[])
    config = VoxCPMConfig.model_validate(CONFIG)
    codec = AudioVAEV2(config=config.audio_vae_config)
    with torch.no_grad():
        # As it starts, the codec loses its input among its biases.
        for name, parameter in codec.named_parameters():
            if name.endswith(".bias"):
                parameter.zero_()
            elif name.endswith("weight_g"):
                parameter.fill_(1)
    model = VoxCPM2Model(config, tokenizer, codec, device="cpu")
    weights = {key: value for key, value in model.state_dict().items() if "audio_vae" not in key}
    weights["stop_proj.weight"] = torch.zeros(32, 32)
    weights["stop_proj.bias"] = torch.ones(32)
    stops = torch.stack([torch.zeros(32), torch.ones(32)])
    kinds = {
        "good": weights | {"stop_head.weight": stops},
        "endless": weights | {"stop_head.weight": -stops},
        "partial": {key: value for key, value in weights.items() if "residual_lm" not in key},
    }
    for name, tensors in kinds.items():
        (folder := home / name).mkdir()
        (folder / "config.json").write_text(json.dumps(CONFIG))
        tokenizer.save_pretrained(folder)
        save_file(tensors, folder / "model.safetensors")
        torch.save(codec.state_dict(), folder / "audiovae.pth")


build(Path(sys.argv[2]))
