"""A Llama that computes logits only for the ids that can be speech.

They are under a fifth of the vocabulary, and with FP8 weights the full head is a quarter of all
that the card reads for each token.
"""

import torch
from vllm.model_executor.models.llama import LlamaForCausalLM

from vaak.engines.snac_lm.ids import SPEECH


class VaakSpeechLlamaForCausalLM(LlamaForCausalLM):  # type: ignore[misc]
    def compute_logits(self, hidden_states: torch.Tensor) -> torch.Tensor:
        speech = torch.nn.functional.linear(hidden_states, self.lm_head.weight[SPEECH])
        logits = speech.new_full((*speech.shape[:-1], self.config.vocab_size), -torch.inf)
        logits[..., SPEECH] = speech * self.logits_processor.scale
        return logits
