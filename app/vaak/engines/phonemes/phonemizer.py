"""Runs espeak-ng in a process of its own, because it holds the GIL and some texts crash it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from vaak.core import Utterance
from vaak.engines.phonemes.transcription import Accent, Transcription, transcribe
from vaak.errors import GenerationFailed
from vaak.worker_process import WorkerProcess, answer_questions

T = TypeVar("T")


class Phonemizer(WorkerProcess):
    def __init__(self, stall_seconds: float) -> None:
        super().__init__("espeak-ng", __name__, stall_seconds)

    def running(self, function: Callable[[str], T]) -> Callable[[str], T]:
        """`function`, which uses espeak-ng, as one that is called in the child."""
        return lambda text: self.ask(partial(function, text))

    def transcribe(self, accent: Accent, utterance: Utterance) -> Transcription:
        """Its remarks go into the utterance's progress too."""
        transcription = self.running(partial(transcribe, accent, utterance.phonemes))(
            utterance.text
        )
        utterance.progress.remarks += transcription.remarks
        return transcription


def _answer(question: Callable[[], object]) -> object:
    try:
        return question()
    except Exception as error:
        raise GenerationFailed(f"The text could not be turned into phonemes: {error}") from error


if __name__ == "__main__":
    from vaak.engines.phonemes import espeak  # noqa: F401
    from vaak.text import names

    names.looks_indian("Now")  # Its lists load while the parent loads its model.

    answer_questions(_answer)
