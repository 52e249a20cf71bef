"""One life of a worker's process, as Vaak sees it."""

from __future__ import annotations

import asyncio
import logging
import os
import pickle
import signal
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from vaak.engines.resident.messages import HEADER_BYTES, Cancel, Done, Job, Reply, framed
from vaak.tasks import stop_and_wait
from vaak.worker_process import inherited_variables

log = logging.getLogger(__name__)

_LAUNCHER = Path(__file__).parent / "child" / "launch.py"
# By name, so that no key reaches it, whatever that is called.
_INHERITED = (
    r"PATH|HOME|USER|LOGNAME|TMPDIR|LANG|LC_\w+|XDG_CACHE_HOME|LD_LIBRARY_PATH|CC|CXX"
    r"|CUDA_(VISIBLE_DEVICES|DEVICE_ORDER|HOME)|(OMP|MKL)_NUM_THREADS"
    r"|PYTORCH_(CUDA_)?ALLOC_CONF|(TORCHINDUCTOR|TRITON|NUMBA)_CACHE_DIR"
)
# The launcher switches telemetry off, as it imports Vaak. On busy cores, threads must not spin.
_GIVEN = {"HF_HUB_OFFLINE": "1", "TQDM_DISABLE": "1", "OMP_WAIT_POLICY": "PASSIVE"}
_KEPT_ERROR_BYTES = 4000
_LAST_WORDS_SECONDS = 1


class WorkerLost(Exception):
    """It has died, or has stalled and been ended. The message completes "The worker …"."""


class Process:
    def __init__(self, child: asyncio.subprocess.Process) -> None:
        self._child = child
        self._replies: asyncio.Queue[Reply | None] = asyncio.Queue()
        self._errors = b""
        self.has_job = False
        self.has_ended = asyncio.Event()
        self._reading = asyncio.create_task(self._read_replies())
        self._logging = asyncio.create_task(self._read_errors())

    @classmethod
    async def start(cls, python: Path, arguments: Sequence[Path]) -> Process:
        child = await asyncio.create_subprocess_exec(
            *map(str, [python, "-I", _LAUNCHER, *arguments]),
            env=inherited_variables(_INHERITED) | _GIVEN,
            cwd=python.parent,  # Away from the server's .env.
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for Vaak, which then closes it.
        )
        return cls(child)

    @property
    def last_words(self) -> str:
        return self._errors.decode(errors="replace").strip()

    def send(self, message: Job | Cancel) -> None:
        """If the process has gone, `receive` says so."""
        assert self._child.stdin
        self.has_job |= isinstance(message, Job)
        if not self._child.stdin.is_closing():
            self._child.stdin.write(framed(message))

    async def receive(self, seconds: float) -> Reply:
        try:
            async with asyncio.timeout(seconds):
                reply = await self._replies.get()
        except TimeoutError:
            self._kill()
            raise WorkerLost(f"did nothing for {seconds:g} seconds") from None
        if reply is None:
            self._replies.put_nowait(None)
            raise WorkerLost("ended")
        if isinstance(reply, Done):
            self.has_job = False
        return reply

    async def aclose(self) -> int:
        """Gives its exit status, once its memory is free."""
        assert self._child.stdin
        self._kill()
        self._child.stdin.close()
        await asyncio.wait([self._reading, self._logging], timeout=_LAST_WORDS_SECONDS)
        await stop_and_wait(self._reading, self._logging)
        return await self._child.wait()

    def _kill(self) -> None:
        """With its children. Once only, because its number may later be another's."""
        if not self.has_ended.is_set():
            self.has_ended.set()
            self._replies.put_nowait(None)
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the second.
                os.killpg(self._child.pid, signal.SIGKILL)

    async def _read_replies(self) -> None:
        assert self._child.stdout
        try:
            with suppress(asyncio.IncompleteReadError):
                while True:
                    size = int.from_bytes(await self._child.stdout.readexactly(HEADER_BYTES))
                    body = await self._child.stdout.readexactly(size)
                    self._replies.put_nowait(pickle.loads(body))
        finally:
            self._kill()

    async def _read_errors(self) -> None:
        assert self._child.stderr
        while errors := await self._child.stderr.read(_KEPT_ERROR_BYTES):
            log.debug("A worker wrote: %r", errors.decode(errors="replace"))
            self._errors = (self._errors + errors)[-_KEPT_ERROR_BYTES:]
