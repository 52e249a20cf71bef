#!/usr/bin/env python3
"""supervisord, made to end with the server's own status when the server cannot start.

By itself it tells a failed start only by how short it was, and always exits with 0.
"""

import os
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from supervisor import events
from supervisor.medusa.asyncore_25 import ExitNow
from supervisor.options import ServerOptions
from supervisor.states import SupervisorStates
from supervisor.supervisord import Supervisor

MOST_FAILED_STARTS = 3
BAD_SETTINGS = 2


class ServerSupervisor(Supervisor):
    def __init__(self, options: ServerOptions, ready_file: Path) -> None:
        super().__init__(options)
        self.status = 0
        self._ready_file = ready_file
        self._failed_starts = 0

    def runforever(self) -> None:
        events.subscribe(events.ProcessStateExitedEvent, self._on_exit)
        events.subscribe(events.ProcessStateFatalEvent, self._on_fatal)
        super().runforever()

    def _on_exit(self, event: events.ProcessStateExitedEvent) -> None:
        status = event.process.exitstatus
        self._failed_starts = 0 if self._ready_file.exists() else self._failed_starts + 1
        self._ready_file.unlink(missing_ok=True)
        if status in (0, BAD_SETTINGS) or self._failed_starts >= MOST_FAILED_STARTS:
            self._end(status if status >= 0 else 1)  # It is -1 after a signal.

    def _on_fatal(self, event: events.ProcessStateFatalEvent) -> None:
        self._end(1)  # The command could not even be run.

    def _end(self, status: int) -> None:
        if status:
            self.options.logger.critical("FATAL: the server cannot start, for the reason above")
        self.status = status
        self.options.mood = SupervisorStates.SHUTDOWN


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        ready_file = Path(folder, "ready")
        os.environ["READY_FILE"] = str(ready_file)
        options = ServerOptions()
        options.realize(sys.argv[1:])
        options.first, options.test = True, False  # As its own `main` sets them.
        supervisor = ServerSupervisor(options, ready_file)
        with suppress(ExitNow):
            supervisor.main()
    if supervisor.status and os.environ.get("IDLE_AFTER_FAILED_START"):
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        print("Idle until the container is stopped or restarted.", file=sys.stderr, flush=True)
        signal.pause()
    return supervisor.status


if __name__ == "__main__":
    sys.exit(main())
