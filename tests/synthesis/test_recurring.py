"""A sentence that recurs among varying ones is made once, and a text sent again is not."""

import asyncio
from contextlib import asynccontextmanager

import numpy as np
import pytest

from tests.support.fakes import ToneEngine, backends_over, hanging, timed_words
from tests.support.signals import quiet, tone
from vaak.options import Options
from vaak.settings import Settings
from vaak.synthesis.fair_store import FairStore
from vaak.synthesis.recurrence import History
from vaak.synthesis.source import open_text
from vaak.synthesis.synthesizer import Synthesizer
from vaak.tasks import in_turn
from vaak.voices.owners import Caller

FIXED = "Thank you for banking with us."
NAMES = ["Asha", "Ravi", "Meera", "Kiran", "Latha"]


def message(name):
    return f"Good morning {name}. Your loan is ready {name}. {FIXED}"


def each_take_differs():
    engine = ToneEngine(lambda _: [tone(0.2, 200 + 10 * len(engine.asked))])
    return engine


@asynccontextmanager
async def speaking(engine, model="svara", history=None, **settings):
    synthesizer = Synthesizer(Settings.load(vaak_model=model, **settings), backends_over(engine))
    synthesizer._history = history or synthesizer._history

    async def say(text, mode="stream", key=None, **options):
        pieces = [text[start : start + 7] for start in range(0, len(text), 7)]
        request = synthesizer.request(
            open_text(in_turn(pieces) if mode == "live" else text),
            Options(**options),
            has_listener=mode != "file",
            caller=Caller(key),
        )
        before = len(engine.asked)
        say.report = request.report
        say.samples = np.concatenate([each.samples async for each in synthesizer.start(request)])
        return engine.texts[before:]

    async with synthesizer:
        yield say


def times_made(engine, sentence=FIXED):
    return sum(sentence in text for text in engine.texts)


@pytest.mark.parametrize("model", ["svara", "piper", "kokoro"])
@pytest.mark.parametrize(("mode", "times"), [("stream", 2), ("file", 2), ("live", 1)])
async def test_it_is_not_made_again_once_it_has_had_a_segment_of_its_own(model, mode, times):
    async with speaking(engine := ToneEngine(), model) as say:
        for name in NAMES:
            await say(message(name), mode)
            assert " ".join(each.text for each in say.report.segments) == message(name)
    assert times_made(engine) == times


@pytest.mark.parametrize(("mode", "times"), [("stream", 1), ("live", 2)])
async def test_an_opening_recurs_too(mode, times):
    async with speaking(engine := ToneEngine()) as say:
        for name in NAMES:
            await say(f"{FIXED} Your loan is ready {name}.", mode)
        assert times_made(engine) == times
        await say(FIXED, mode)
        assert await say(FIXED, mode) == [FIXED]


@pytest.mark.parametrize("first", ["stream", "live"])
@pytest.mark.parametrize("again", ["stream", "file", "live"])
async def test_the_same_text_again_is_all_fresh_and_its_take_is_the_one_kept(first, again):
    async with speaking(each_take_differs()) as say:
        for name in NAMES[:3]:
            await say(message(name), first)
        old_ending = say.samples[-2000:]
        assert " ".join(await say(message("Meera"), again)) == message("Meera")
        new_ending = say.samples[-2000:]
        assert FIXED not in " ".join(await say(message("Kiran"), first))
        assert np.allclose(say.samples[-2000:], new_ending, atol=0.01)
        assert not np.allclose(old_ending, new_ending, atol=0.01)


async def test_a_text_that_is_only_repeated_is_packed_as_it_was():
    async with speaking(ToneEngine()) as say:
        assert [len(await say(message("Asha"))) for _ in range(3)] == [2, 2, 2]


@pytest.mark.parametrize(
    ("options", "settings"), [({"cache": False}, {}), ({}, {"vaak_cache_mb": 0})]
)
async def test_it_can_be_turned_off(options, settings):
    async with speaking(engine := ToneEngine(), **settings) as say:
        for name in NAMES:
            await say(message(name), "live", **options)
    assert times_made(engine) == len(NAMES)


async def test_a_seed_gives_the_same_audio_whatever_was_asked_before():
    async def seeded_after(names):
        engine = ToneEngine(lambda u: [tone(0.2, 200 + (u.seed or 0) % 500 + len(u.text))])
        async with speaking(engine) as say:
            for name in names:
                await say(message(name))
                await say(message(name), seed=7)
            await say(message("Uma"), seed=7)
            return say.samples

    assert np.array_equal(await seeded_after([]), await seeded_after(NAMES))


async def test_a_fresh_take_does_not_replace_a_prompt_that_was_cached_on_purpose():
    async with speaking(each_take_differs()) as say:
        await say(FIXED, cache=True)
        chosen = say.samples
        await say(FIXED)
        await say(FIXED, cache=True)
        assert np.array_equal(say.samples, chosen)


async def test_a_broken_take_is_never_kept():
    engine = ToneEngine(lambda u: [tone(1), quiet(3)] if len(engine.asked) == 1 else [tone(0.2)])
    async with speaking(engine) as say:
        await say(f"{FIXED} Good morning Asha.")
        assert await say(f"{FIXED} Good morning Ravi.") == ["Good morning Ravi."]
        assert not say.report.warnings
        assert say.report.stats.audio_seconds < 1


async def test_word_times_never_come_from_a_take_that_has_none():
    engine = ToneEngine(lambda u: timed_words(u) if u.wants_word_times else [tone(0.2)])
    async with speaking(engine) as say:
        await say(f"{FIXED} Good morning Asha.")
        assert not any(each.wants_word_times for each in engine.asked)
        assert FIXED in await say(f"{FIXED} Good morning Ravi.", word_timestamps=True)
        assert FIXED not in await say(f"{FIXED} Good morning Uma.", word_timestamps=True)
        assert say.report.words[0].end == pytest.approx(0.5, abs=0.1)


async def test_another_key_is_cut_and_spoken_as_if_it_were_alone():
    async with speaking(ToneEngine()) as say:
        alone = await say(message("Asha"), key="a")
        for name in NAMES:
            await say(message(name), key="a")
        assert await say(message("Asha"), key="b") == alone
        assert not say.report.stats.cached_segments


async def test_a_flood_pushes_out_neither_its_own_recurring_sentence_nor_another_keys():
    history, engine = History(most=30), ToneEngine(lambda _: [tone(0.5)])
    async with speaking(engine, history=history, vaak_cache_mb=1) as say:
        for name in NAMES[:2]:
            await say(message(name), key="a")
        for number in range(40):
            await say(f"This is number {number}.", key="b", cache=number % 2 == 0 or None)
            await say(f"That is number {number}.", key="b")
        assert history.sentences.size == history.openings.size == 30
        for number in range(8):
            await say(f"This is number {number}.", key="a")
        assert FIXED not in " ".join(await say(message("Uma"), key="a"))


def test_the_owner_who_holds_most_loses_its_oldest():
    store = FairStore(4)
    store.put("a", 1, "mine")
    for name in range(10):
        store.put("b", name, "flood")
    assert (store.size, store.get("a", 1), store.get("b", 6)) == (4, "mine", None)


async def test_a_listener_does_not_wait_for_a_take_that_a_file_is_making():
    engine = ToneEngine(
        lambda u: hanging(u) if times_made(engine) == 2 and u.text == FIXED else [tone(0.2)]
    )
    async with speaking(engine) as say:
        await say(message("Asha"))
        stuck = asyncio.create_task(say(message("Ravi"), "file"))
        while times_made(engine) < 2:
            await asyncio.sleep(0)
        assert FIXED in await asyncio.wait_for(say(message("Uma")), 30)
        stuck.cancel()
        await asyncio.wait([stuck])
