"""What Piper and Kokoro share: a session, a bound on its work, and the shape of a model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Protocol

import onnxruntime

from vaak.core import Samples, Utterance, Voice
from vaak.settings import usable_cores

# Runs a session on its inputs, and can be stopped from another thread.
RunSession = Callable[[Any, dict[str, Any]], list[Samples]]
# Time and memory grow faster than a run's length, and one character can be many phonemes.
MOST_PHONEMES = 300


class OnnxModel(Protocol):
    """Every call may block."""

    def find_voice(self, name: str) -> Voice | None: ...

    def fetch(self, speaker: str) -> object:
        """Downloads the speaker's files."""

    def load(self, speaker: str) -> object: ...

    def pieces(self, utterance: Utterance, run: RunSession) -> Iterator[Samples]:
        """Each takes a short time to make, so that other listeners get their turns between."""

    def close(self) -> None: ...


def open_session(model: str | bytes, threads: int | None = None) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or usable_cores()
    options.log_severity_level = 3
    # Every sentence has another shape, so a planned layout only makes the arena grow.
    options.enable_mem_pattern = False
    # Threads that spin between operators would take the cores from another listener's step.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def in_runs(sentences: Iterable[Sequence[str]], most: int) -> Iterator[list[str]]:
    """Sentences of phonemes, with any that is too long cut at a clause, or else at a word."""
    for sentence in map(list, sentences):
        while len(sentence) > most:
            spaces = [index for index in range(most // 3, most) if sentence[index] == " "]
            clauses = [index for index in spaces if sentence[index - 1] in ",;:"]
            cut = (clauses or spaces or [most - 1])[-1] + 1
            yield sentence[:cut]
            sentence = sentence[cut:]
        if sentence:
            yield sentence
