"""Runs espeak-ng in a process of its own, because it holds the GIL and some texts crash it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from vaak.core import Utterance
from vaak.engines.phonemes.accent import Accent
from vaak.engines.phonemes.resolvers import RESOLVERS
from vaak.engines.phonemes.transcription import Transcription, transcribe
from vaak.errors import GenerationFailed
from vaak.text.words import Resolver
from vaak.worker_process import WorkerProcess, answer_questions


class Phonemizer(WorkerProcess):
    """`resolvers` run in the child, so it must be able to import each of them by its name."""

    def __init__(self, stall_seconds: float, resolvers: Sequence[Resolver] = RESOLVERS) -> None:
        super().__init__("espeak-ng", __name__, stall_seconds)
        self._resolvers = resolvers

    def transcribe(self, accent: Accent, utterance: Utterance) -> Transcription:
        """Its remarks go into the utterance's progress too."""
        words, is_timed = utterance.words, utterance.wants_word_times
        question = partial(transcribe, accent, words, self._resolvers, is_timed)
        transcription: Transcription = self.ask(question)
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
    from vaak.text.latin.sentences import guessed_spellings

    # Their lists load while the parent loads its model.
    list(names.names_in("Now"))
    guessed_spellings("Now")

    answer_questions(_answer)
