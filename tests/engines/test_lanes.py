"""How requests share the engine of the CPU voices. The model is a script."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support import eventually, soon
from tests.support.fakes import Counted
from tests.support.orchard import FRUIT, ONE_EACH, ORCHARD
from tests.support.servers import synthesizer_over
from tests.support.signals import tone
from vaak.engines.blocking import engine
from vaak.engines.blocking.lanes import Lanes
from vaak.engines.blocking.model import BlockingModel
from vaak.options import Options
from vaak.scheduling import lane_due


class ScriptedModel(Counted, BlockingModel):
    """Each piece takes a moment. The male voice's download lasts until `hub_answers` is set."""

    def __init__(self):
        super().__init__()
        self.downloads, self.hub_answers, self.may_go_on = 0, threading.Event(), threading.Event()
        self.may_go_on.set()

    async def start(self, backend):
        self.engine = engine.BlockingEngine(backend.card.name, self, 60, "script")
        return self.engine

    def load(self, speaker):
        if "john" in speaker:
            self.downloads += 1
            self.hub_answers.wait(30)

    def pieces(self, utterance, stop):
        for number in range(3):
            with self.counting(utterance):
                time.sleep(0.005)
                if number:
                    self.may_go_on.wait(30)
            yield tone(0.5)


async def test_a_request_takes_one_lane_and_its_segments_are_made_in_order():
    async with synthesizer_over(model := ScriptedModel(), vaak_model="piper") as synthesizer:
        chunks = [chunk async for chunk in synthesizer.stream(ORCHARD, ONE_EACH)]
    texts = [chunk.text for chunk in chunks if chunk.last]
    assert [utterance.text for utterance in model.asked] == [t for t in texts for _ in range(3)]
    assert (" ".join(texts), model.most_active) == (ORCHARD, 1)


async def test_a_reader_who_stops_has_at_most_the_next_segment_made():
    async with (
        synthesizer_over(model := ScriptedModel(), vaak_model="piper") as synthesizer,
        synthesizer.stream(ORCHARD, ONE_EACH) as stream,
    ):
        await anext(stream)
        await soon(lambda: len(model.asked) == 6)
        await synthesizer.speak("Another caller.", Options())
    assert len(model.asked) == 6 + 3


async def test_speech_that_is_interrupted_does_not_lower_the_capacity():
    async with synthesizer_over(model := ScriptedModel(), vaak_model="piper") as synthesizer:
        await synthesizer.speak("A whole sentence.", Options())
        capacity = model.engine.info.capacity
        for _ in range(5):
            model.may_go_on.clear()
            async with synthesizer.stream("One that is cut off.", Options()) as stream:
                await anext(stream)
            model.may_go_on.set()
        assert model.engine.info.capacity == capacity > 1


async def test_listeners_who_could_run_dry_go_before_those_who_have_not_started(monkeypatch):
    monkeypatch.setattr(engine, "usable_cores", lambda: 2)
    async with synthesizer_over(model := ScriptedModel(), vaak_model="piper") as synthesizer:

        async def listen(text):
            return [chunk async for chunk in synthesizer.stream(text, Options())]

        await asyncio.gather(*(listen(f"This is the {name}.") for name in FRUIT[:6]))
    texts, begun = [utterance.text for utterance in model.asked], set()
    for place, text in enumerate(texts):
        begun.add(text)
        assert len(begun & set(texts[place:])) <= 2
    assert len(begun) == 6


def test_callers_share_one_download_which_holds_no_slot_and_has_a_deadline(serve):
    model = ScriptedModel()
    server = serve(model, vaak_model="piper", vaak_max_streams=1, vaak_stall_seconds=1)
    with ThreadPoolExecutor(6) as threads:
        waiting = [threads.submit(server.speak, voice="en_male") for _ in range(6)]
        eventually(lambda: model.downloads)
        assert server.streams()["live"] == 0
        assert server.speak().status_code == 200
    assert {each.result().json()["error"]["code"] for each in waiting} == {"still_downloading"}
    assert model.downloads == 1
    model.hub_answers.set()
    assert server.speak(voice="en_male").status_code == 200


async def test_the_listener_who_will_run_dry_first_has_the_next_lane():
    lanes, served, may_end = Lanes(1), [], threading.Event()

    def piece(name):
        may_end.wait(30)
        served.append(name)
        yield tone(0.1)

    dues = {"running": 0, "last": 9, "first": 1, "second": 5}
    steps = [asyncio.create_task(lanes.step(piece(n), lambda d=d: d)) for n, d in dues.items()]
    await asyncio.sleep(0.01)
    may_end.set()
    await asyncio.gather(*steps)
    lanes.close()
    assert served == ["running", "first", "second", "last"]


def test_audio_in_hand_puts_a_listener_later_and_a_newcomer_waits_for_those_nearly_dry():
    now = time.monotonic()
    nearly_dry, well_fed = lane_due(now + 0.2, False, 0), lane_due(now + 0.1, False, 10)
    assert nearly_dry < lane_due(now - 60, True, 0) < well_fed
