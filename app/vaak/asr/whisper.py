"""One pass of Whisper over one window, through transformers."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np
import torch
import transformers

from vaak.asr.transcript import RATE, TranscriptSegment, WindowRequest, WindowResult
from vaak.core import Samples, TimedText
from vaak.errors import BadInput

_LONGEST_PROMPT = 200
_SECONDS_A_TIMESTAMP = 0.02
# Whisper's own rule for a window without speech: it thinks so, and doubts what it wrote.
_NO_SPEECH_PROB, _DOUBTFUL_LOGPROB = 0.6, -1.0
_LOOP_TOKENS, _LONGEST_PERIOD = 60, 20


def _is_looping(tokens: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
    """A sentence that is really said again has new timestamps between, and so is no loop."""
    last = tokens[0, -_LOOP_TOKENS:].tolist()
    periods = range(1, _LONGEST_PERIOD + 1) if len(last) == _LOOP_TOKENS else ()
    return torch.tensor([any(last[period:] == last[:-period] for period in periods)])


def _is_steady(samples: Samples) -> bool:
    """Speech rises and falls. Over hiss or hum, Whisper can be sure of words that it made up."""
    powers = [np.square(part).mean() for part in np.array_split(samples, len(samples) * 10 // RATE)]
    return bool(max(powers) < 2 * np.percentile(powers, 10))


def _temperature(request: WindowRequest) -> float:
    """A tiny one means none, and would overflow the logits that it divides."""
    return request.temperature if request.temperature >= 0.01 else 0.0


class Whisper:
    def __init__(self, folder: str) -> None:
        self._processor = transformers.WhisperProcessor.from_pretrained(folder)
        self._model = transformers.WhisperForConditionalGeneration.from_pretrained(
            folder, dtype=torch.float32
        )
        config = self._model.generation_config
        self._multilingual = getattr(config, "is_multilingual", False)
        tokens = config.lang_to_id if self._multilingual else {"<|en|>": 0}
        self._languages = {token[2:-2]: number for token, number in tokens.items()}
        self._start = config.decoder_start_token_id
        self._end = self._processor.tokenizer.eos_token_id
        self._no_speech = config.no_timestamps_token_id - 1
        self._time_zero = config.no_timestamps_token_id + 1

    @torch.inference_mode()
    def answer(self, request: WindowRequest) -> WindowResult:
        if request.language not in (None, *self._languages):
            raise BadInput(
                f"language: Whisper does not know {request.language!r}.",
                param="language",
                code="language_unsupported",
            )
        features = self._processor(
            request.samples, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True
        )
        # Word timings switch to an attention that keeps its weights: gigabytes, in the encoder.
        self._model.set_attn_implementation("sdpa")
        encoded = self._model.get_encoder()(features.input_features)
        first_logits = self._model(
            encoder_outputs=encoded, decoder_input_ids=torch.tensor([[self._start]])
        ).logits[0, 0]
        no_speech_prob = float(first_logits.softmax(-1)[self._no_speech])
        language = request.language or max(
            self._languages, key=lambda code: first_logits[self._languages[code]]
        )
        is_noise = no_speech_prob > _NO_SPEECH_PROB and _is_steady(request.samples)
        if is_noise or request.only_language:
            return WindowResult(language)
        result = self._generate(request, language, encoded, features.attention_mask)
        logprobs = (torch.cat(result["scores"]) * (_temperature(request) or 1)).log_softmax(-1)
        written = result["sequences"][0, -len(logprobs) :]
        avg_logprob = float(logprobs.gather(1, written[:, None]).mean())
        tokens = written.tolist()
        ended = tokens[-1] == self._end
        if no_speech_prob > _NO_SPEECH_PROB and (avg_logprob < _DOUBTFUL_LOGPROB or not ended):
            return WindowResult(language)
        # A token's time is where it ends, so these are the edges on both sides of each.
        edges = result["token_timestamps"][0, -len(tokens) - 1 :].tolist() if request.words else []
        statistics = {"avg_logprob": avg_logprob, "no_speech_prob": no_speech_prob}
        return self._read(request, language, tokens, edges, statistics)

    def _generate(self, request: WindowRequest, language: str, encoded: Any, mask: Any) -> Any:
        options: dict[str, Any] = {}
        if self._multilingual:
            task = "translate" if request.translate else "transcribe"
            options = {"language": language, "task": task}
        if request.prompt:
            prompt = self._processor.get_prompt_ids(
                request.prompt.replace("<|", "< |"), return_tensors="pt"
            )
            options["prompt_ids"] = torch.cat([prompt[:1], prompt[1:][-_LONGEST_PROMPT:]])
        return self._model.generate(
            **options,
            encoder_outputs=encoded,
            attention_mask=mask,
            temperature=_temperature(request),
            top_k=0,
            num_beams=1,
            stopping_criteria=transformers.StoppingCriteriaList([_is_looping]),
            force_unique_generate_call=True,
            return_timestamps=True,
            return_token_timestamps=request.words,
            return_dict_in_generate=True,
            output_scores=True,
        )

    def _read(
        self,
        request: WindowRequest,
        language: str,
        tokens: list[int],
        edges: list[float],
        statistics: dict[str, Any],
    ) -> WindowResult:
        """Text stands between two timestamps. One that opens nothing says that more follows."""
        tokenizer, length = self._processor.tokenizer, len(request.samples) / RATE

        def span(places: list[int], start: float, end: float) -> tuple[str, float, float]:
            start, end = (round(request.offset + min(time, length), 2) for time in (start, end))
            return tokenizer.decode([tokens[place] for place in places]).strip(), start, end

        def passage(after: int, before: int) -> TranscriptSegment:
            places = [place for place in range(after + 1, before) if tokens[place] < self._end]
            words: list[list[int]] = []
            for place in places if edges else ():
                if not words or tokenizer.decode([tokens[place]]).startswith(" "):
                    words.append([])
                words[-1].append(place)
            return TranscriptSegment(
                *span(places, times.get(after, 0), times.get(before, length)),
                words=tuple(TimedText(*span(w, edges[w[0]], edges[w[-1] + 1])) for w in words),
                tokens=tuple(tokens[place] for place in places),
                offset=request.offset,
                **statistics,
            )

        times = {
            place: (token - self._time_zero) * _SECONDS_A_TIMESTAMP
            for place, token in enumerate(tokens)
            if token >= self._time_zero
        }
        *closed, last = (passage(*pair) for pair in pairwise([-1, *times, len(tokens)]))
        closed, broken = [each for each in closed if each.text], last if last.text else None
        ended = tokens[-1] == self._end
        if ended and not closed:  # Fine-tuned models often forget how to write timestamps.
            return WindowResult(language, [broken] if broken else [])
        complete = ended and not broken and len(tokens) - 3 not in times
        return WindowResult(language, closed, complete, broken)
