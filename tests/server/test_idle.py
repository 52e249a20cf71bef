"""Rehearsing, while nobody is being served."""

import threading
import time

from tests.support import soon
from tests.support.fakes import ToneEngine, hanging
from tests.support.servers import synthesizer_over
from vaak.options import Options
from vaak.server import idle
from vaak.server.service import RequestLog, Service


async def test_it_gives_way_to_a_request_and_goes_on_afterwards(monkeypatch):
    monkeypatch.setattr(idle, "_PATIENCE_SECONDS", 0.01)
    is_rehearsing = threading.Event()

    def rehearse(may_go_on):
        is_rehearsing.set()
        while may_go_on():
            time.sleep(0.001)
        is_rehearsing.clear()

    engine = ToneEngine(hanging)
    engine.use_idle_time = rehearse
    async with synthesizer_over(engine) as synthesizer:
        async with idle.working_when_idle(service := Service(synthesizer)):
            await soon(is_rehearsing.is_set)
            async with service.speaking("Hello.", Options(), RequestLog()):
                await soon(lambda: not is_rehearsing.is_set())
            await soon(is_rehearsing.is_set)
        assert not is_rehearsing.is_set()
