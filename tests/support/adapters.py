"""LoRA adapters for the miniature, in PEFT's format."""

import json

import torch
from safetensors.torch import save_file

from tests.support.miniature import CHAIN_WIDTH, WIDTH

LAST_MLP = "model.layers.1.mlp.down_proj"


def save_adapter(folder, down, up, module=LAST_MLP, **config):
    folder.mkdir()
    name = f"base_model.model.{module}"
    weights = {f"{name}.lora_A.weight": down, f"{name}.lora_B.weight": up}
    save_file(
        {key: each.contiguous() for key, each in weights.items()},
        folder / "adapter_model.safetensors",
    )
    plain = {"peft_type": "LORA", "r": len(down), "lora_alpha": len(down), "bias": "none"}
    targets = {"target_modules": [module.rpartition(".")[2]]}
    (folder / "adapter_config.json").write_text(json.dumps(plain | targets | config))


def teach(miniature, folder, prompt, answer):
    """An adapter with which one lesson's prompt is answered by another lesson's frames."""
    from transformers import LlamaForCausalLM

    model, seen = LlamaForCausalLM.from_pretrained(miniature.model, dtype=torch.float32), {}
    model.get_submodule(LAST_MLP).register_forward_pre_hook(
        lambda _, x: seen.update(inner=x[0][0, -1])
    )
    model.model.norm.register_forward_pre_hook(lambda _, x: seen.update(state=x[0][0, -1]))
    with torch.no_grad():
        model.model(torch.tensor([miniature.prompts[prompt]]))
    wanted = torch.eye(WIDTH)[CHAIN_WIDTH + list(miniature.prompts).index(answer)]
    change = seen["state"].norm() * wanted - seen["state"]
    save_adapter(folder, (seen["inner"] / seen["inner"].square().sum())[None], change[:, None])
