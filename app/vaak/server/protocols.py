"""uvicorn's connections, with an end for a client that has stopped reading."""

from __future__ import annotations

import asyncio
from typing import Any


def impatient(protocol: type[Any], seconds: float) -> type[asyncio.Protocol]:
    """Closing would wait for ever to flush, so the connection is aborted. The app sees it leave."""

    class Impatient(protocol):  # type: ignore[misc]
        _deadline: asyncio.TimerHandle | None = None

        def pause_writing(self) -> None:
            super().pause_writing()
            self._deadline = asyncio.get_running_loop().call_later(seconds, self.transport.abort)

        def resume_writing(self) -> None:
            super().resume_writing()
            self._relent()

        def connection_lost(self, error: Exception | None) -> None:
            self._relent()
            super().connection_lost(error)

        def _relent(self) -> None:
            if self._deadline:
                self._deadline.cancel()

    return Impatient
