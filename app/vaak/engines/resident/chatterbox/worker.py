"""Chatterbox's own code, in its own environment. It makes a whole utterance at once."""

from __future__ import annotations

import copy
import io
import unicodedata
from pathlib import Path
from typing import Any

import torch
from chatterbox.models.s3tokenizer import SPEECH_VOCAB_SIZE
from chatterbox.mtl_tts import ChatterboxMultilingualTTS, punc_norm

from vaak.engines.resident.child.serving import BrokenTake, Speech, Step, serve
from vaak.engines.resident.child.tensors import (
    RecentVoices,
    as_wav,
    in_pieces,
    seed_torch,
    warm_up_recording,
)
from vaak.engines.resident.messages import Job, Ready, UnknownLetters

# With fewer, the package's check of its own alignment indexes an empty tensor.
_FEWEST_TEXT_TOKENS = 4


class Chatterbox:
    def __init__(self, weights: Path, step: Step) -> None:
        device = "cuda" if torch.cuda.is_available() else "cpu"
        self._model = model = ChatterboxMultilingualTTS.from_local(weights, device)
        self._built_in = model.conds
        self._cloned = RecentVoices(self._conditionals)
        self._conditionals(warm_up_recording())
        self._inference = model.t3.inference
        model.t3.inference = self._whole_speech_tokens
        # The package calls the blocks of its flow decoder, but only `forward` of the decoder.
        decoder_blocks = model.s3gen.flow.decoder.estimator.mid_blocks
        for module in (model.t3.tfmr, *(block[0] for block in decoder_blocks)):
            module.register_forward_pre_hook(lambda *_: step())
        self.ready = Ready(device, "float32", model.sr)

    def speak(self, job: Job) -> Speech:
        if unknown := frozenset(filter(self._is_unknown_letter, set(job.text))):
            yield UnknownLetters(unknown)
        voice = self._cloned.of(job.reference) if job.reference else self._built_in
        # The package keeps the voice on the model, and writes `exaggeration` into it.
        self._model.conds = copy.copy(voice)
        seed_torch(job.seed)
        text = self._long_enough(job.text, job.settings["language_id"])
        yield from in_pieces(self._model.generate(text, **job.settings))

    def _conditionals(self, recording: bytes) -> Any:
        with torch.inference_mode():
            self._model.prepare_conditionals(io.BytesIO(as_wav(recording)))
        return self._model.conds

    def _is_unknown_letter(self, character: str) -> bool:
        if unicodedata.category(character)[0] not in "LMN":
            return False
        tokenizer = self._model.tokenizer
        ids = tokenizer.encode(character)
        return not ids or tokenizer.tokenizer.token_to_id("[UNK]") in ids

    def _long_enough(self, text: str, language: str) -> str:
        while len(self._model.tokenizer.encode(punc_norm(text), language)) < _FEWEST_TEXT_TOKENS:
            text = f"{punc_norm(text)} ."
        return text

    def _whole_speech_tokens(self, **arguments: Any) -> torch.Tensor:
        """In place of T3's `inference`, which says nothing when it stops before the text does."""
        t3 = self._model.t3
        try:
            tokens: torch.Tensor = self._inference(**arguments)[0]
        finally:
            self._remove_attention_hooks()
        if tokens[-1] != t3.hp.stop_speech_token:
            raise BrokenTake("budget")
        # The package forces an end as soon as a token comes twice, wherever in the text that is.
        was_forced = len(tokens) > 2 and tokens[-2] == tokens[-3]
        if was_forced and not t3.patched_model.alignment_stream_analyzer.complete:
            raise BrokenTake("unfinished")
        speech = tokens[tokens < SPEECH_VOCAB_SIZE]
        if len(speech) < 2:  # Too short for the watermark's window.
            raise BrokenTake("empty")
        return speech[None]

    def _remove_attention_hooks(self) -> None:
        """The package adds three for each utterance, and would run them all for ever after."""
        for layer in self._model.t3.tfmr.layers:
            hooks = layer.self_attn._forward_hooks
            for key, hook in list(hooks.items()):
                if hook.__module__.startswith("chatterbox."):
                    del hooks[key]


if __name__ == "__main__":
    serve(Chatterbox)
