"""Whoever is due first is served first."""

import asyncio
import threading
import time
from contextlib import ExitStack, closing

from tests.support.fakes import frames_for, small_snac
from vaak.engines.semaphore import DeadlineSemaphore
from vaak.engines.snac.decoder import FRAME_SECONDS, Decoder
from vaak.engines.snac.pool import DecodePool
from vaak.scheduling import Playhead, is_pressing


async def test_turns_go_to_whoever_is_due_first_and_survive_cancellation():
    turns, order = DeadlineSemaphore(1), []

    async def take(due):
        async with turns.acquire(lambda: due):
            order.append(due)

    async with turns.acquire(lambda: 0):
        waiting = [asyncio.create_task(take(due)) for due in (3, 1, 2)]
        await asyncio.sleep(0)
    waiting[1].cancel()  # It has just been given the turn.
    await asyncio.wait(waiting, timeout=30)
    assert order == [2, 3]


async def test_a_real_pool_decodes_for_the_listener_who_is_due_first():
    decoder, order, held = Decoder(small_snac()), [], threading.Event()
    decoder.largest_batch, step = 1, decoder.step

    def recorded(streams):
        held.wait(30)  # Until every stream is waiting.
        order.extend(streams)
        return step(streams)

    decoder.step, now = recorded, time.monotonic()
    with closing(DecodePool(decoder, 1, 4, 60)) as pool, ExitStack() as open_streams:
        streams = {}
        for lead in (300, 100, 200):
            streams[lead] = open_streams.enter_context(pool.stream(0, lambda n=lead: now + n))
            streams[lead].write(frames_for(0, 1)[0])
            streams[lead].end()
        reading = asyncio.gather(*(stream.read() for stream in streams.values()))
        await asyncio.sleep(0.05)
        held.set()
        await reading
    leads = {stream.state: lead for lead, stream in streams.items()}
    assert [leads[each] for each in order if each in leads] == [100] * 4 + [200] * 4 + [300] * 4


def test_the_longest_wait_grows_with_the_streams_that_a_worker_carries():
    with closing(DecodePool(Decoder(small_snac()), 2, 4, 60)) as pool, ExitStack() as streams:
        pool.cost.add(0.01, FRAME_SECONDS)
        waits = []
        for _ in range(6):
            streams.enter_context(pool.stream(0, time.monotonic))
            waits.append(round(1000 * pool.longest_wait, 1))
    assert waits == [12.5, 12.5, 37.5, 37.5, 62.5, 62.5]


async def test_a_holder_who_asks_again_at_once_keeps_its_turn_only_while_it_is_due_first():
    turns, order = DeadlineSemaphore(1), []

    async def take(*dues):
        for due in dues:
            async with turns.acquire(lambda due=due: due):
                await asyncio.sleep(0)
                order.append(due)

    await asyncio.gather(take(1, 2, 9), take(5))
    assert order == [1, 2, 5, 9]


def test_only_a_listener_who_could_run_dry_is_pressing():
    playhead = Playhead()
    assert is_pressing(playhead.due(), audio_seconds=8)
    playhead.advance(600)
    assert not is_pressing(playhead.due(), audio_seconds=8)
    assert not is_pressing(Playhead(has_listener=False).due(), audio_seconds=8)
