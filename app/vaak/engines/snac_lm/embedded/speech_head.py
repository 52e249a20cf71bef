"""A Llama that computes logits only for the ids that can be speech.

They are under a fifth of the vocabulary, and with FP8 weights the full head is a quarter of all
that the card reads for each token.
"""

import torch
from vllm.model_executor.models.llama import LlamaForCausalLM

from vaak.engines.snac_lm.ids import SPEECH, SPEECH_IDS

# cuBLAS's fast kernels want a multiple of 8 rows. vLLM pads the weight, so the extra ones exist.
ALIGNED_ROWS = slice(SPEECH.start, SPEECH.stop + -SPEECH_IDS % 8)


class VaakSpeechLlamaForCausalLM(LlamaForCausalLM):  # type: ignore[misc]
    def compute_logits(self, hidden_states: torch.Tensor) -> torch.Tensor:
        aligned = torch.nn.functional.linear(hidden_states, self.lm_head.weight[ALIGNED_ROWS])
        speech = aligned[..., :SPEECH_IDS]
        logits = speech.new_full((*speech.shape[:-1], self.config.vocab_size), -torch.inf)
        logits[..., SPEECH] = speech * self.logits_processor.scale
        return logits
