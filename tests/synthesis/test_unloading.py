"""A model counts its users, is unloaded only when it has none, and loads again when wanted."""

import asyncio

import pytest

from tests.support import eventually, soon
from tests.support.fakes import ToneEngine, hanging
from tests.support.servers import synthesizer_over
from vaak.errors import GenerationFailed, VaakError
from vaak.options import Options
from vaak.tasks import stop_and_wait

BRIEF = 0.02


class Reloaded(ToneEngine):
    """It remembers its starts and closes, and each lasts until `may_go_on` is set."""

    def __init__(self, *play):
        super().__init__(*play)
        self.history, self.may_go_on = [], asyncio.Event()
        self.may_go_on.set()

    async def start(self, backend):
        self.history.append("start")
        await self.may_go_on.wait()
        return self

    async def aclose(self):
        self.history.append("close")
        await self.may_go_on.wait()


def test_a_server_is_healthy_with_its_default_unloaded_and_the_next_request_loads_it(serve):
    server = serve(engine := Reloaded(), vaak_unload_seconds=0.3)
    eventually(lambda: "close" in engine.history)
    health = server.http.get("/health").json()
    assert (health["status"], health["models"][0]["status"]) == ("ok", "not loaded")
    for path in ("/metrics", "/playground/model.json", "/v1/voices"):
        assert server.http.get(path).status_code == 200
    assert engine.history == ["start", "close"]
    assert server.speak().status_code == 200
    assert engine.history[:3] == ["start", "close", "start"]


async def test_by_default_it_stays_loaded():
    async with synthesizer_over(engine := Reloaded()) as synthesizer:
        await synthesizer.speak("Hello.", Options())
        await asyncio.sleep(5 * BRIEF)
        assert engine.history == ["start"]


async def test_it_waits_for_a_stream():
    engine = Reloaded(hanging)
    async with synthesizer_over(engine, vaak_unload_seconds=BRIEF) as synthesizer:
        async with synthesizer.stream("Hello.", Options()) as stream:
            await anext(stream)
            before = list(engine.history)
            await asyncio.sleep(5 * BRIEF)
            assert (before[-1], engine.history) == ("start", before)
        await soon(lambda: engine.history == [*before, "close"])


async def test_requests_that_come_while_it_closes_wait_and_share_one_start():
    engine = Reloaded()
    async with synthesizer_over(engine, vaak_unload_seconds=0.3) as synthesizer:
        engine.may_go_on.clear()
        await soon(lambda: "close" in engine.history)
        speaking = asyncio.gather(*(synthesizer.speak("Hello.", Options()) for _ in range(3)))
        await soon(lambda: synthesizer.registry.default.users == 3)
        assert engine.history == ["start", "close"]
        engine.may_go_on.set()
        await speaking
        assert engine.history == ["start", "close", "start"]


async def test_a_load_whose_caller_has_left_is_unloaded_too():
    engine = Reloaded()
    async with synthesizer_over(engine, vaak_unload_seconds=BRIEF) as synthesizer:
        await soon(lambda: "close" in engine.history)
        engine.may_go_on.clear()
        caller = asyncio.create_task(synthesizer.speak("Hello.", Options()))
        await soon(lambda: engine.history == ["start", "close", "start"])
        await stop_and_wait(caller)
        await asyncio.sleep(5 * BRIEF)
        engine.may_go_on.set()
        await soon(lambda: engine.history == ["start", "close", "start", "close"])


async def test_a_request_that_fails_is_no_longer_a_user():
    async with synthesizer_over(Reloaded(lambda _: [GenerationFailed("No.")])) as synthesizer:
        with pytest.raises(GenerationFailed):
            await synthesizer.speak("Hello.", Options())
        assert synthesizer.registry.default.users == 0


async def test_one_that_was_closed_for_good_does_not_load_again():
    async with synthesizer_over(engine := Reloaded(), vaak_unload_seconds=BRIEF) as synthesizer:
        await soon(lambda: "close" in engine.history)
    with pytest.raises(VaakError, match="not open"):
        await synthesizer.speak("Hello.", Options())
    assert engine.history == ["start", "close"]
