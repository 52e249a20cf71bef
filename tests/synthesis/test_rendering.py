"""From text to audio, in order and on time."""

import asyncio

import pytest

from tests.support import soon
from tests.support.fakes import ScriptedTokens, ToneEngine, frames_for, hanging, spoken
from tests.support.orchard import FRUIT, ONE_EACH, ORCHARD
from tests.support.planning import segments_by
from tests.support.servers import synthesizer_over
from tests.support.signals import RATE, pitch, tone
from vaak.errors import GenerationFailed
from vaak.options import Options


def fruit_tone(utterance):
    number = FRUIT.index(utterance.text.split()[-1][:-1])
    return [0.02 * (number % 2), tone(0.4, 300 + 100 * number)]


@pytest.mark.parametrize("speed", [1, 2])
async def test_each_sentence_is_prompted_once_and_heard_once_in_order(speed):
    engine = ToneEngine(fruit_tone)
    async with synthesizer_over(engine) as synthesizer:
        speech = await synthesizer.speak(ORCHARD, Options(chunk_size=50, speed=speed))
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
    async with (
        synthesizer_over(engine) as synthesizer,
        synthesizer.stream(ORCHARD, ONE_EACH) as stream,
    ):
        await anext(stream)
        await soon(lambda: engine.active == 2)
        await asyncio.sleep(0.1)
        current, ahead = engine.asked
        assert current.due() < ahead.due()
    assert (engine.active, len(engine.asked)) == (0, 2)


async def test_a_reader_who_stops_holds_the_engine_back():
    engine = ToneEngine()
    async with (
        synthesizer_over(engine) as synthesizer,
        synthesizer.stream(ORCHARD, ONE_EACH) as stream,
    ):
        await anext(stream)
        await asyncio.sleep(0.2)
        assert len(engine.asked) == 2


async def test_a_look_ahead_failure_comes_after_the_audio_before_it():
    engine = ToneEngine(
        lambda u: [tone(0.5), 0.05, tone(0.5)] if u.urgent else [GenerationFailed("x")]
    )
    async with synthesizer_over(engine) as synthesizer:
        stream, length = synthesizer.stream(ORCHARD, ONE_EACH), 0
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
    async with synthesizer_over(engine) as synthesizer, asyncio.timeout(30):
        async for _ in synthesizer.stream(writer(), Options(voice="onyx")):
            heard.set()
    assert engine.texts == ["नमस्ते मेरे दोस्तों।", "कमरा इक्कीस खाली है"]
    assert engine.asked[0].voice.id == "hi_male"


@pytest.mark.parametrize(
    "text", ["The answer is no.", 'The sign says "closed."', "Let me think...", "Hi."]
)
async def test_live_text_that_might_go_on_is_spoken_after_a_lull(text):
    heard = asyncio.Event()

    async def writer():
        yield text
        await heard.wait()

    async with synthesizer_over(engine := ToneEngine()) as synthesizer, asyncio.timeout(30):
        async for _ in synthesizer.stream(writer(), Options()):
            heard.set()
    assert engine.texts == [text]


async def test_the_plan_is_what_is_spoken_within_the_models_limit():
    source, options = ScriptedTokens(lambda *_: spoken(frames_for(0, 1))), Options(max_tokens=400)
    unloaded = await segments_by(synthesizer_over(source), ORCHARD, options)
    async with synthesizer_over(source) as synthesizer:
        speech = await synthesizer.speak(ORCHARD, options)
    assert [s.text for s in unloaded] == [s.text for s in speech.segments]
    assert len(speech.segments) > len(FRUIT)


@pytest.mark.parametrize(("cushion", "pieces"), [(0, 1), (0.15, 2), (60, 4)])
async def test_a_listener_starts_with_enough_to_last_until_the_next_samples(cushion, pieces):
    made = []

    def play(utterance):
        utterance.progress.cushion = cushion
        for number in range(8):
            made.append(number)
            yield tone(0.1)
            yield 0.001

    async with synthesizer_over(ToneEngine(play)) as synthesizer:
        chunks = synthesizer.stream("Hello there.", Options())._chunks
        await anext(chunks)
        assert len(made) == pieces
        await chunks.aclose()


@pytest.mark.parametrize("speed", [0.25, 1, 4])
async def test_chunks_are_short_at_any_speed(speed):
    async with synthesizer_over(ToneEngine(lambda _: [tone(3)])) as synthesizer:
        stream = synthesizer.stream("Hello there.", Options(speed=speed))
        seconds = [len(chunk.samples) / RATE async for chunk in stream]
    assert max(seconds) < 0.75
    assert sum(seconds) == pytest.approx(3 / speed, abs=0.01)
