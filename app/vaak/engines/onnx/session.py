"""What Piper and Kokoro share: a session, a phonemiser, and the shape of a model."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Protocol

import onnxruntime

from vaak.core import Samples, Utterance, Voice
from vaak.settings import usable_cores

# Runs a session on its inputs, and can be stopped from another thread.
RunSession = Callable[[Any, dict[str, Any]], Samples]


class OnnxModel(Protocol):
    """Every call may block."""

    def find_voice(self, name: str) -> Voice | None: ...

    def fetch(self, speaker: str) -> object:
        """Downloads the speaker's files."""

    def load(self, speaker: str) -> object: ...

    def sentences(self, utterance: Utterance, run: RunSession) -> Iterator[Samples]: ...


def open_session(model: str | bytes) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    options.log_severity_level = 3
    # Every sentence has another shape, so a planned layout only makes the arena grow.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
