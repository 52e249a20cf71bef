"""Whisper, in a process of its own, so that it holds neither the server's GIL nor its cores.

It reads pickled questions from its parent, answers each, and ends when the pipe closes.
"""

from __future__ import annotations

import os
import pickle
import sys
from typing import Any

import torch
import transformers

from vaak.errors import BadInput, GenerationFailed, ModelUnavailable, VaakError
from vaak.hearing.transcript import RATE, Question, Span, Transcript

_LONGEST_PROMPT = 200


class Whisper:
    def __init__(self, folder: str) -> None:
        self._processor = transformers.WhisperProcessor.from_pretrained(folder)
        self._model = transformers.WhisperForConditionalGeneration.from_pretrained(
            folder, dtype=torch.float32
        )
        config = self._model.generation_config
        self._multilingual = getattr(config, "is_multilingual", False)
        tokens = config.lang_to_id if self._multilingual else {"<|en|>": 0}
        self._languages = {number: token[2:-2] for token, number in tokens.items()}

    @torch.inference_mode()
    def answer(self, question: Question) -> Transcript:
        if question.language not in (None, *self._languages.values()):
            raise BadInput(
                f"language: Whisper does not know {question.language!r}.",
                param="language",
                code="language_unsupported",
            )
        heard = self._processor(
            question.samples, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True
        )
        language = question.language or "en"
        options: dict[str, Any] = {}
        if self._multilingual:
            if question.language is None:
                language = self._languages[int(self._model.detect_language(heard.input_features))]
            task = "translate" if question.translate else "transcribe"
            options = {"language": language, "task": task}
        if question.prompt:
            prompt = self._processor.get_prompt_ids(
                question.prompt.replace("<|", "< |"), return_tensors="pt"
            )
            options["prompt_ids"] = torch.cat([prompt[:1], prompt[1:][-_LONGEST_PROMPT:]])
        result = self._model.generate(
            **heard,
            **options,
            temperature=question.temperature if question.temperature >= 0.01 else 0.0,
            return_timestamps=True,
            return_segments=True,
            return_token_timestamps=question.words,
        )
        transcript = Transcript(language)
        for segment in result["segments"][0]:
            self._add(transcript, segment, question)
        return transcript

    def _add(self, transcript: Transcript, segment: Any, question: Question) -> None:
        tokenizer, length = self._processor.tokenizer, len(question.samples) / RATE

        def span(tokens: list[int], start: float, end: float) -> Span:
            times = (round(question.offset + min(float(t), length), 2) for t in (start, end))
            return Span(tokenizer.decode(tokens).strip(), *times)

        tokens = segment["tokens"].tolist()
        places = [place for place, token in enumerate(tokens) if token < tokenizer.eos_token_id]
        whole = span([tokens[place] for place in places], segment["start"], segment["end"])
        if not whole.text:
            return
        transcript.segments.append(whole)
        if not question.words:
            return
        # A token's time is where it ends.
        ends = [segment["start"], *segment["token_timestamps"]]
        words: list[list[int]] = []
        for place in places:
            if not words or tokenizer.decode([tokens[place]]).startswith(" "):
                words.append([])
            words[-1].append(place)
        for word in words:
            start, end = sorted(float(ends[place]) for place in (word[0], word[-1] + 1))
            transcript.words.append(span([tokens[place] for place in word], start, end))


def main(folder: str, threads: str) -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    os.nice(15)
    torch.set_num_threads(int(threads))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    whisper = None
    while True:
        try:
            question = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        answer: Transcript | VaakError
        try:
            whisper = whisper or Whisper(folder)
            answer = whisper.answer(question)
        except VaakError as error:
            answer = error
        except Exception as error:  # noqa: BLE001 - raised again in the parent.
            kind = GenerationFailed if whisper else ModelUnavailable
            answer = kind(f"Whisper, from {folder}, failed: {error}")
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
