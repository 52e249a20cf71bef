import asyncio
import threading
from contextlib import suppress

import numpy as np
import pytest

from tests.support.fakes import ToneEngine, hanging
from tests.support.servers import studio_over
from tests.support.signals import RATE, pitch, quiet, tone
from vaak.engines.onnx.turns import Turns
from vaak.errors import BadInput, GenerationFailed
from vaak.options import Options
from vaak.pipeline.stream import stop

FRUIT = [
    "mango",
    "guava",
    "lychee",
    "papaya",
    "banana",
    "melon",
    "peach",
    "plum",
    "fig",
    "pear",
    "lime",
    "date",
]
ORCHARD = " ".join(f"Today the market has a very fine {name}." for name in FRUIT)
ONE_EACH = Options(chunk_size=50)


def fruit_tone(utterance):
    number = FRUIT.index(utterance.text.split()[-1][:-1])
    return [0.02 * (number % 2), tone(0.4, 300 + 100 * number)]


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


@pytest.mark.parametrize("speed", [1, 2])
async def test_each_sentence_is_prompted_once_and_heard_once_in_order(speed):
    engine = ToneEngine(fruit_tone)
    async with studio_over(engine) as studio:
        speech = await studio.speak(ORCHARD, Options(chunk_size=50, speed=speed))
    assert " ".join(engine.texts) == ORCHARD == " ".join(each.text for each in speech.segments)
    heard = [
        pitch(speech.samples[int(s.start * RATE) : int(s.end * RATE)]) for s in speech.segments
    ]
    assert heard == pytest.approx(range(300, 1500, 100), abs=10)
    assert (
        speech.segments[-1].end == speech.duration == pytest.approx((12 * 0.4 + 11 * 0.3) / speed)
    )


async def test_the_next_segment_is_under_way_and_only_the_next():
    engine = ToneEngine(hanging)
    async with studio_over(engine) as studio, studio.stream(ORCHARD, ONE_EACH) as stream:
        await anext(stream)
        await until(lambda: engine.active == 2)
        await asyncio.sleep(0.1)
        current, ahead = engine.asked
        assert current.due() < ahead.due()
    assert (engine.active, len(engine.asked)) == (0, 2)


async def test_a_reader_who_stops_holds_the_engine_back():
    engine = ToneEngine()
    async with studio_over(engine) as studio, studio.stream(ORCHARD, ONE_EACH) as stream:
        await anext(stream)
        await asyncio.sleep(0.2)
        assert len(engine.asked) == 2


async def test_a_long_silence_ends_its_segment_or_before_any_sound_is_retried():
    takes = iter([[quiet(1)] * 9, [tone(0.5), *[quiet(1)] * 9]])
    async with (
        studio_over(ToneEngine(lambda _: next(takes))) as studio,
        studio.stream("Hello there.", Options()) as stream,
    ):
        samples = np.concatenate([chunk.samples async for chunk in stream])
    assert [(w.code, w.action) for w in stream.warnings] == [
        ("silence", "retried"),
        ("silence", "kept"),
    ]
    assert len(samples) / RATE == pytest.approx(0.65)


async def test_a_look_ahead_failure_comes_after_the_audio_before_it():
    engine = ToneEngine(
        lambda u: [tone(0.5), 0.05, tone(0.5)] if u.opening else [GenerationFailed("x")]
    )
    async with studio_over(engine) as studio:
        stream, length = studio.stream(ORCHARD, ONE_EACH), 0
        with pytest.raises(GenerationFailed):
            async for chunk in stream:
                length += len(chunk.samples)
    assert length == RATE


async def test_live_text_is_spoken_before_it_ends_even_without_a_closing_space():
    heard = asyncio.Event()

    async def writer():
        for piece in ("नम", "स्ते मेरे दोस्तों।"):
            yield piece
        await heard.wait()
        for piece in (" कमरा 2", "1 खाली है"):
            yield piece

    engine = ToneEngine()
    async with studio_over(engine) as studio, asyncio.timeout(30):
        async for _ in studio.stream(writer(), Options(voice="onyx")):
            heard.set()
    assert engine.texts == ["नमस्ते मेरे दोस्तों।", "कमरा इक्कीस खाली है"]
    assert engine.asked[0].voice.id == "hi_male"


async def test_cancelling_from_another_thread_ends_a_waiting_read():
    engine = ToneEngine(hanging)
    async with studio_over(engine) as studio, asyncio.timeout(30):
        stream = studio.stream(ORCHARD, ONE_EACH)
        async for _ in stream:
            threading.Timer(0.05, stream.cancel).start()
        assert engine.active == 0


async def test_an_exception_in_the_callers_loop_aborts_generation():
    engine = ToneEngine(hanging)
    async with studio_over(engine) as studio:
        stream = studio.stream(ORCHARD, ONE_EACH)
        with pytest.raises(KeyError):
            async for _ in stream:
                raise KeyError
        await until(lambda: engine.active == 0)


async def test_a_stop_is_not_lost_on_a_task_whose_own_timeout_has_just_fired():
    async def patient():
        with suppress(TimeoutError):
            async with asyncio.timeout(0):
                await asyncio.sleep(30)
        await asyncio.sleep(30)

    task = asyncio.create_task(patient())
    while not task.cancelling():
        await asyncio.sleep(0)
    stop(task)
    await asyncio.wait([task], timeout=10)
    assert task.cancelled()


async def test_closing_the_speaker_fails_its_streams():
    async with studio_over(ToneEngine(hanging)) as studio:
        speaking = asyncio.create_task(studio.speak("Hello there.", Options()))
        await asyncio.sleep(0.05)
    with pytest.raises(GenerationFailed, match="closed"):
        await speaking


@pytest.mark.parametrize(
    ("settings", "asked", "text", "expected"),
    [
        ({}, {}, "Hello 5", ("en_female", "Hello five")),
        ({}, {"voice": " ONYX "}, "Hello", ("en_male", "Hello")),
        ({}, {"voice": "english (indian) (male)"}, "Hello", ("en_male", "Hello")),
        ({}, {"voice": "alloy"}, "வணக்கம் 5", ("ta_female", "வணக்கம் ஐந்து")),
        ({}, {"voice": "alloy", "language": "mr"}, "नमस्कार", ("mr_female", "नमस्कार")),
        ({}, {"voice": "en_male", "language": "hi-IN"}, "Room 5", ("en_male", "Room पाँच")),
        ({}, {"voice": "en_male"}, "नमस्ते", ("en_male", "नमस्ते")),
        ({"vaak_model": "piper"}, {"voice": "alloy"}, "வணக்கம்", ("en_female", "வணக்கம்")),
        (
            {"vaak_voice_aliases": "alloy=mr_male"},
            {"voice": "alloy"},
            "नमस्कार",
            ("mr_male", "नमस्कार"),
        ),
        ({"vaak_default_voice": "ta_male"}, {}, "Hello", ("ta_male", "Hello")),
    ],
)
async def test_which_voice_speaks(settings, asked, text, expected):
    engine = ToneEngine()
    async with studio_over(engine, **settings) as studio:
        await studio.speak(text, Options(**asked))
    assert (engine.asked[0].voice.id, engine.texts[0]) == expected


@pytest.mark.parametrize("setting", [{"vaak_default_voice": "x"}, {"vaak_voice_aliases": "ash=x"}])
async def test_a_setting_that_names_no_voice_stops_start_up(setting):
    with pytest.raises(BadInput, match=next(iter(setting)).upper()):
        await studio_over(ToneEngine(), **setting).__aenter__()


async def test_turns_go_to_whoever_is_due_first_and_survive_cancellation():
    turns, order = Turns(1), []

    async def take(due):
        async with turns.take(lambda: due):
            order.append(due)

    async with turns.take(lambda: 0):
        waiting = [asyncio.create_task(take(due)) for due in (3, 1, 2)]
        await asyncio.sleep(0)
    waiting[1].cancel()  # It has just been given the turn.
    await asyncio.wait(waiting, timeout=30)
    assert order == [2, 3]
