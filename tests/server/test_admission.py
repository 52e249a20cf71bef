"""Slots, and the queue for them."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.support import eventually
from tests.support.fakes import ToneEngine, hanging
from tests.support.servers import SPEECH, synthesizer_over
from tests.support.signals import decoded, pitch, tone
from vaak.engines.cost import CostMeter
from vaak.server.slots import SlotLease, StreamSlots

HELLO = json.dumps({"input": "Hello there.", "response_format": "pcm"})


def test_requests_at_once_each_get_only_their_own_audio(serve):
    server = serve(ToneEngine(lambda u: [tone(0.2, 100 * len(u.text)), 0.05] * 3))
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda length: server.speak("a" * length), range(10, 18)))
    for length, reply in enumerate(replies, 10):
        thirds = decoded(reply.content, "f32").reshape(3, -1)
        assert list(map(pitch, thirds)) == [100 * length] * 3


def test_beyond_the_slots_is_a_queue_and_beyond_that_a_429(serve):
    go_on = threading.Event()
    engine = ToneEngine(lambda _: [tone(0.5), go_on])
    server = serve(engine, vaak_max_streams=1, vaak_max_queue=1, vaak_queue_seconds=60)
    with ThreadPoolExecutor(2) as threads:
        admitted = [threads.submit(server.speak) for _ in range(2)]
        eventually(lambda: server.streams() == {"live": 1, "queued": 1, "max": 1})
        assert server.metric("vaak_live_streams") == server.metric("vaak_queued_streams") == 1
        refused = server.speak()
        go_on.set()
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "5")
    assert [each.result().status_code for each in admitted] == [200, 200]
    assert engine.most_active == 1


def test_the_wait_is_short_and_a_client_may_leave_while_queued(serve):
    engine = ToneEngine(hanging)
    server = serve(engine, vaak_max_streams=1, vaak_queue_seconds=1)
    with server.raw(HELLO):
        eventually(lambda: engine.active)
        with server.raw(HELLO):
            eventually(lambda: server.streams()["queued"])
        eventually(
            lambda: server.metric(f'vaak_requests_total{{outcome="cancelled",route="{SPEECH}"}}')
        )
        assert server.speak().status_code == 429
    eventually(lambda: server.streams() == {"live": 0, "queued": 0, "max": 1})
    assert len(engine.asked) == 1


def test_a_caller_who_hangs_up_and_asks_again_is_not_refused_for_its_own_stream(serve):
    server = serve(ToneEngine(hanging), vaak_max_streams=1, vaak_max_queue=0)
    for _ in range(10):
        with server.raw(HELLO) as connection:
            assert b" 200 " in connection.recv(100)


def test_work_that_nobody_hears_live_gives_way_to_a_listener(serve):
    engine = ToneEngine(lambda _: [0.05, tone(0.1)])
    server = serve(engine, vaak_max_streams=1)
    with ThreadPoolExecutor(1) as threads:
        book = threads.submit(
            server.speak, "One more page of the book. " * 40, stream=False, chunk_size=50
        )
        eventually(lambda: engine.asked)
        assert server.speak("A listener.").status_code == 200
        assert not book.done()
        assert book.result().status_code == 200
    due = {utterance.text: utterance.due() for utterance in engine.asked}
    assert due["A listener."] < due["One more page of the book."]


def test_capacity_recovers_from_a_start_under_load():
    meter = CostMeter()
    meter.add(2.5, 2.5)
    for _ in range(20):
        meter.add(0.2, 2)
    assert meter.times_real_time > 8


def test_a_file_that_is_downloaded_slowly_holds_no_slot(serve):
    server = serve(ToneEngine(lambda _: [tone(1)] * 300), vaak_max_streams=1)
    with server.raw(HELLO.replace("{", '{"stream": false, ')) as connection:
        assert b" 200 " in connection.recv(100)
        assert server.streams()["live"] == 0
        assert not server.server.service.is_idle


async def test_a_stream_that_has_begun_to_speak_goes_before_one_that_has_not():
    async with synthesizer_over(ToneEngine(), vaak_max_streams=1) as synthesizer:
        slots = StreamSlots(synthesizer.registry, synthesizer.settings)
        model = synthesizer.registry.default
        speaking, holder, newcomer = (SlotLease(slots, has_listener=True) for _ in range(3))
        await speaking.acquire(model)
        speaking.release()  # Its writer has paused.
        await holder.acquire(model)
        waits = [asyncio.create_task(each.acquire(model)) for each in (newcomer, speaking)]
        await asyncio.sleep(0)
        holder.release()
        done, _ = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        assert done == {waits[1]}
        speaking.release()
        await waits[0]
