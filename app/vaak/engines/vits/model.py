"""VITS, through transformers' own code. Each checkpoint is downloaded on first use."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import regex
import torch
from transformers import VitsModel, VitsTokenizer

from vaak.audio.filters import resample
from vaak.core import SAMPLE_RATE, Remark, Samples, Utterance
from vaak.engines.blocking.model import MOST_PHONEMES, BlockingModel, StopSignal, in_runs
from vaak.errors import BadInput, GenerationFailed, ModelUnavailable
from vaak.text.languages import sentence_marks

LOADED_CHECKPOINTS = 6
_SENTENCE_GAP = regex.compile(rf"(?<=[.!?{sentence_marks()}]) ")
# transformers draws its noise from torch's one generator, so only one take is made at a time.
_GENERATOR_LOCK = threading.Lock()


class Vits(BlockingModel):
    def __init__(self, folder_of: Callable[[str], Path]) -> None:
        self._folder_of = folder_of
        self._open = lru_cache(LOADED_CHECKPOINTS)(self._open_checkpoint)

    def load(self, speaker: str) -> tuple[Any, Any, int]:
        checkpoint, _, number = speaker.rpartition("#")
        model, tokenizer = self._open(checkpoint)
        if int(number) >= model.config.num_speakers:
            last = model.config.num_speakers - 1
            raise ModelUnavailable(f"{checkpoint} has the speakers 0 to {last}, and no {number}.")
        return model, tokenizer, int(number)

    def _open_checkpoint(self, checkpoint: str) -> tuple[Any, Any]:
        folder = self._folder_of(checkpoint)
        model, report = VitsModel.from_pretrained(folder, output_loading_info=True)
        if missing := sorted(report["missing_keys"]):  # transformers would make them up.
            raise ModelUnavailable(
                f"{checkpoint} is not a whole VITS checkpoint: it lacks {missing[0]}."
            )
        return model.eval(), VitsTokenizer.from_pretrained(folder)

    def pieces(self, utterance: Utterance, stop: StopSignal) -> Iterator[Samples]:
        model, tokenizer, number = self.load(str(utterance.voice.speaker))
        letters = regex.findall(r"[\p{L}\p{M}]", utterance.text)
        unknown = {each for each in set(letters) if not tokenizer.prepare_for_tokenization(each)[0]}
        if count := sum(letter in unknown for letter in letters):
            cause = f"the voice lacks {count} of its letters"
            utterance.progress.remarks.append(Remark("unreadable_text", "omitted", cause))
            utterance.progress.unread += [
                run.span()
                for run in regex.finditer(r"\L<unknown>+", utterance.text, unknown=unknown)
            ]
        if unknown == set(letters):
            message = f"input: {utterance.voice.id} has none of the letters of a sentence in it."
            raise BadInput(message, param="input", code="unreadable_text")
        for index, part in enumerate(in_runs(_SENTENCE_GAP.split(utterance.text), MOST_PHONEMES)):
            if all(letter in unknown or not letter.isalpha() for letter in part):
                continue
            inputs = tokenizer("".join(part), return_tensors="pt")
            utterance.progress.prompt_tokens += inputs["input_ids"].shape[1]
            with _GENERATOR_LOCK, torch.random.fork_rng(devices=[]), torch.inference_mode():
                if utterance.seed is None:
                    torch.default_generator.seed()
                else:
                    torch.default_generator.manual_seed(utterance.seed + index)
                try:
                    waveform = model(**inputs, speaker_id=number).waveform[0].float().numpy()
                except RuntimeError as error:
                    raise GenerationFailed(f"{utterance.voice.model} failed: {error}") from error
            yield resample(waveform, model.config.sampling_rate, SAMPLE_RATE)

    def close(self) -> None:
        self._open.cache_clear()
