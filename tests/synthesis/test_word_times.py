"""The time of each word that the caller wrote."""

import json

import numpy as np
import pytest

from tests.support.fakes import ToneEngine, timed_words
from tests.support.servers import synthesizer_over
from tests.support.signals import RATE, pitch, quiet, tone
from vaak.options import Options

TEXT = 'Pay **₹4,005** by [noon](https://a.b/c "x y"). [pause: 1s] Then ₹3 lakh more, please.'
WORDS = ["Pay", "₹4,005", "by", "noon", "Then", "₹3", "lakh", "more,", "please."]


def after_silence(utterance):
    pieces = timed_words(utterance)
    times = utterance.progress.word_times
    times[:] = [(start + 0.4, end + 0.4) for start, end in times]
    return [quiet(0.4), *pieces, quiet(0.4)]


async def written(text):
    for character in text:
        yield character


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("speed", [1, 1.5])
async def test_true_times_follow_trimming_pauses_and_speed_and_come_before_their_audio(speed, live):
    async with synthesizer_over(ToneEngine(after_silence)) as synthesizer:
        options = Options(word_timestamps=True, speed=speed)
        stream, pieces = synthesizer.stream(written(TEXT) if live else TEXT, options), []
        async for chunk in stream:
            assert all(word.start >= sum(map(len, pieces)) / RATE - 0.001 for word in chunk.words)
            pieces.append(chunk.samples)
    words, samples = stream.words, np.concatenate(pieces)
    assert [w.text for w in words] == [TEXT[slice(*w.span)] for w in words] == WORDS
    assert not any(word.estimated for word in words)
    assert words[1].end - words[1].start == pytest.approx(2.5 / speed, abs=0.01)
    for word, hertz in [(words[0], 300), (words[2], 900), (words[4], 300), (words[7], 700)]:
        for moment in (word.start + 0.03, word.end - 0.13):
            assert pitch(samples[int(moment * RATE) :][: RATE // 10]) == pytest.approx(
                hertz, abs=20
            )


async def test_estimates_put_a_pause_at_the_comma():
    engine = ToneEngine(lambda _: [tone(1.2), quiet(0.4), tone(0.6)])
    async with synthesizer_over(engine) as synthesizer:
        speech = await synthesizer.speak(
            "Good morning, to all of you.", Options(word_timestamps=True)
        )
        assert (await synthesizer.speak("Hello there.", Options())).words == []
    assert all(word.estimated for word in speech.words)
    _, morning, to, *_, you = speech.words
    assert (morning.end, to.start, you.end) == pytest.approx((1.2, 1.6, 2.2), abs=0.02)


def test_sse_sends_words_as_it_goes_and_all_of_them_at_the_end(serve):
    reply = serve(ToneEngine(timed_words)).speak(TEXT, stream_format="sse", word_timestamps=True)
    events = [json.loads(line[6:]) for line in reply.text.splitlines() if line]
    sent = [word for event in events[:-1] for word in event.get("words", ())]
    assert events[0]["words"][0] == {"text": "Pay", "start": 0, "end": 0.5, "span": [0, 3]}
    assert sent == events[-1]["words"]
    assert [word["text"] for word in sent] == WORDS


@pytest.mark.parametrize("speed", [1, 1.7])
async def test_words_never_overlap_or_outlast_the_audio(speed):
    def careless(utterance):
        utterance.progress.word_times += [(0, 0.57), (0.5, 1.9)]
        return [tone(1), np.zeros(24000, "f4")]

    async with synthesizer_over(ToneEngine(careless)) as synthesizer:
        speech = await synthesizer.speak(
            "Good morning.", Options(word_timestamps=True, speed=speed)
        )
    first, second = speech.words
    assert first.end <= second.start < second.end <= len(speech.samples) / 24000
    assert not second.estimated
