"""What Piper and Kokoro share: a session, and a way to stop its runs."""

from __future__ import annotations

from typing import Any

import onnxruntime

from vaak.core import Samples
from vaak.errors import GenerationFailed
from vaak.settings import usable_cores


class Stopped(GenerationFailed):
    pass


class Runner:
    """Runs one utterance's sessions. Another thread can stop it."""

    def __init__(self) -> None:
        self._options = onnxruntime.RunOptions()
        self._options.log_severity_level = 4  # Being stopped is not an error.

    def __call__(self, session: Any, inputs: dict[str, Any]) -> list[Samples]:
        try:
            outputs: list[Samples] = session.run(None, inputs, self._options)
        except Exception as error:
            raise GenerationFailed(f"The voice's model failed: {error}") from error
        return outputs

    def stop(self) -> None:
        self._options.terminate = True

    def raise_if_stopped(self) -> None:
        """For long work that is done outside a session."""
        if self._options.terminate:
            raise Stopped("The utterance was stopped.")


def open_session(
    model: str | bytes, threads: int | None = None, keeps_memory: bool = True, spins: bool = False
) -> Any:
    """Keeping the memory of its largest run spares a session the page faults of the next.

    Threads that spin between operators start each sooner, but take cores from other listeners.
    """
    onnxruntime.disable_telemetry_events()  # A program may have imported it before Vaak.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or usable_cores()
    options.log_severity_level = 3
    options.enable_cpu_mem_arena = keeps_memory
    # Every sentence has another shape, so planning its memory only makes the arena grow.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spins)))
    options.add_session_config_entry("session.force_spinning_stop", "1")  # When a run ends.
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
