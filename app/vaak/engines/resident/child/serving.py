"""The worker's side: it loads one model, and then does one job at a time.

An error that nobody expects ends the process. The model's state is then unknown, and Vaak starts
another.
"""

from __future__ import annotations

import os
import pickle
import queue
import socket
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from vaak.core import Fault
from vaak.engines.resident.messages import (
    HEADER_BYTES,
    Audio,
    Done,
    Job,
    Ready,
    Reply,
    UnknownLetters,
    Working,
    framed,
)

_HEARTBEAT_SECONDS = 0.1
_LOOK_UPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
_SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")

Step = Callable[[], None]
Speech = Generator[Audio | UnknownLetters, None, None]


class ResidentModel(Protocol):
    ready: Ready

    def speak(self, job: Job) -> Speech:
        """It may raise BrokenTake."""


class BrokenTake(Exception):
    """The model is well, but this take does not say all of its text."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class _Cancelled(BaseException):
    """Not an Exception, so that no handler in a model's own code swallows it."""


class _Connection:
    def __init__(self) -> None:
        # Libraries print, so the pipe moves to a descriptor that only we know.
        self._replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._is_cancelled = False
        self._sent_at = 0.0
        # Not sys.stdin, whose lock a waiting thread would hold while Python tries to exit.
        requests = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
        threading.Thread(target=self._listen, args=[requests], daemon=True).start()

    def next_job(self) -> Job:
        return self._jobs.get()

    def send(self, reply: Reply) -> None:
        self._replies.write(framed(reply))
        self._replies.flush()
        self._sent_at = time.monotonic()

    def step(self) -> None:
        if self._is_cancelled:
            raise _Cancelled
        if time.monotonic() - self._sent_at > _HEARTBEAT_SECONDS:
            self.send(Working())

    def _listen(self, requests: BinaryIO) -> None:
        """Vaak sends a job only once the one before is done, so one flag serves them all."""
        try:
            while header := requests.read(HEADER_BYTES):
                message = pickle.loads(requests.read(int.from_bytes(header)))
                self._is_cancelled = not isinstance(message, Job)
                if isinstance(message, Job):
                    self._jobs.put(message)
        finally:
            os._exit(0)  # Vaak has gone, and the model may be in the middle of a long call.


def serve(load: Callable[[Path, Step], ResidentModel]) -> None:
    """`load` gets the folder of the weights, and a function for the model to call at each step.

    That call shows Vaak that the model has not stalled, and is where a cancelled job stops.
    """
    sys.addaudithook(_refuse_network)
    connection = _Connection()
    model = load(Path(sys.argv[1]), connection.step)
    connection.send(model.ready)
    while True:
        connection.send(_do(connection.next_job(), model, connection))


def _do(job: Job, model: ResidentModel, connection: _Connection) -> Done:
    try:
        with closing(model.speak(job)) as speech:
            for reply in speech:
                connection.send(reply)
                connection.step()
    except BrokenTake as broken:
        return Done(broken.fault)
    except _Cancelled:
        return Done("unfinished")
    return Done()


def _refuse_network(event: str, arguments: tuple[Any, ...]) -> None:
    """Vaak has fetched the weights, so nothing here has a reason to call out."""
    if event in _LOOK_UPS or (event in _SENDS and arguments[0].family != socket.AF_UNIX):
        raise PermissionError("A worker does not use the network.")
