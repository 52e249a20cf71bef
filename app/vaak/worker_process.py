"""A child process that answers pickled questions, for code that may crash, hang or hold the GIL."""

from __future__ import annotations

import os
import pickle
import re
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from vaak.errors import GenerationFailed, VaakError


class WorkerProcess:
    """The parent's side. The child runs `module`, and is replaced after it dies or stalls.

    `arguments` is called each time that a child is started.
    """

    def __init__(
        self,
        name: str,
        module: str,
        stall_seconds: float,
        arguments: Callable[[], Sequence[str]] = tuple,
    ) -> None:
        self._name = name
        self._module = module
        self._stall_seconds = stall_seconds
        self._arguments = arguments
        self._turn = threading.RLock()
        self._child: subprocess.Popen[bytes] | None = None

    def start(self) -> subprocess.Popen[bytes]:
        """Does not wait for the child to be ready."""
        with self._turn:
            if self._child is None or self._child.poll() is not None:
                self._stop()
                self._child = subprocess.Popen(
                    [sys.executable, "-P", "-m", self._module, *self._arguments()],
                    env=_child_environment(),
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    process_group=0,  # Ctrl-C is for the parent, which then closes us.
                )
            return self._child

    def ask(self, question: object) -> Any:
        """Blocks. Callers take turns, and only the one whose question harms the child fails."""
        with self._turn:
            child = self.start()
            assert child.stdin and child.stdout
            deadline = threading.Timer(self._stall_seconds, child.kill)
            deadline.daemon = True
            deadline.start()
            try:
                pickle.dump(question, child.stdin)
                child.stdin.flush()
                answer = pickle.load(child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                self._stop()
                message = f"{self._name}'s process ended or stalled, and gave no answer."
                raise GenerationFailed(message) from error
            finally:
                deadline.cancel()
        if isinstance(answer, VaakError):
            raise answer
        return answer

    def close(self) -> None:
        """Does not wait for an answer that is on its way."""
        if child := self._child:
            child.kill()
            with self._turn:
                self._stop()

    def _stop(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(BrokenPipeError), child:  # Leaving closes its pipes, and waits for it.
                child.kill()


def _child_environment() -> dict[str, str]:
    """It imports from where we do. On busy cores its threads sleep, and do not spin."""
    search_path = os.pathsep.join(map(str, sys.path))
    return {"OMP_WAIT_POLICY": "PASSIVE", **os.environ, "PYTHONPATH": search_path}


def inherited_variables(names: str) -> dict[str, str]:
    """Those whose names match the pattern, for a child that must not get our keys."""
    return {name: value for name, value in os.environ.items() if re.fullmatch(names, name)}


def answer_questions(answer: Callable[[Any], object]) -> None:
    """The child's side. It ends when the parent does."""
    # Native code may print too, so the pipe moves to a descriptor that only we know.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with suppress(EOFError, BrokenPipeError), answers:
        while True:
            question = pickle.load(sys.stdin.buffer)
            try:
                reply = answer(question)
            except VaakError as error:
                reply = error
            pickle.dump(reply, answers)
            answers.flush()
