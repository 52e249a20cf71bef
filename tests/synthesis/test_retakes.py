"""A take that breaks after some of it was heard is said again."""

import base64
import json
from collections import Counter
from itertools import pairwise

import httpx
import numpy as np
import pytest

from tests.support.fakes import ToneEngine, timed_words
from tests.support.servers import synthesizer_over
from tests.support.signals import RATE, decoded, pitch, quiet, tone
from tests.support.sockets import REALTIME, STREAM, of, response, send, until
from vaak.options import Options

TEXT = "Welcome to the show. The first act is long. The second act is short."
BOTH_ACTS = "The first act is long. The second act is short."


def breaking(word="act", after=2, times=1, tells_times=False):
    """Half a second for each word. At first, a text with that word falls silent `after` some."""
    tries = Counter()

    def play(utterance):
        pieces = timed_words(utterance)
        if not tells_times:
            utterance.progress.word_times.clear()
        tries[word in utterance.text] += 1
        is_broken = word in utterance.text and tries[True] <= times
        return [*pieces[:after], quiet(3)] if is_broken else pieces

    return ToneEngine(play)


async def listen(engine, text=TEXT, **options):
    async with synthesizer_over(engine) as synthesizer:
        stream = synthesizer.stream(text, Options(word_timestamps=True, **options))
        chunks = [chunk async for chunk in stream]
    assert [word for chunk in chunks for word in chunk.words] == stream.words
    assert [chunk.segment for chunk in chunks if chunk.last] == list(range(len(stream.segments)))
    return stream, np.concatenate([chunk.samples for chunk in chunks])


def assert_each_word_is_timed_once(stream, samples, text=TEXT):
    assert [word.text for word in stream.words] == text.split()
    assert all(a.start < a.end <= b.start for a, b in pairwise(stream.words))
    assert stream.words[-1].end <= stream.segments[-1].end == len(samples) / RATE


@pytest.mark.parametrize("speed", [1, 1.5])
@pytest.mark.parametrize("times", [1, 2])
async def test_words_are_timed_by_the_good_take_which_follows_a_pause(speed, times):
    stream, samples = await listen(engine := breaking(times=times), speed=speed)
    assert engine.texts[1:] == [BOTH_ACTS] * (1 + times)
    assert [(each.code, each.action) for each in stream.warnings] == [
        ("silence", "retried")
    ] * times
    assert [each.text for each in stream.segments] == ["Welcome to the show.", BOTH_ACTS]
    assert_each_word_is_timed_once(stream, samples)
    again = (2.3 + 1.3 * times) / speed
    assert stream.words[4].start == pytest.approx(again, abs=0.05)
    assert len(samples) / RATE == pytest.approx(again + 5 / speed, abs=0.05)
    assert not samples[int((again - 0.15) * RATE) : int((again - 0.05) * RATE)].any()
    assert [word.text for word in stream.words_heard(again)] == TEXT.split()[:4]


async def test_without_the_engines_times_no_sentence_is_taken_as_heard():
    await listen(engine := breaking(after=9))
    assert engine.texts[1:] == [BOTH_ACTS, BOTH_ACTS]


@pytest.mark.parametrize(("after", "again"), [(4, BOTH_ACTS), (7, "The second act is short.")])
async def test_with_them_it_goes_back_only_to_the_sentence_that_broke(after, again):
    stream, samples = await listen(engine := breaking(after=after, tells_times=True))
    assert engine.texts[1:] == [BOTH_ACTS, again]
    assert_each_word_is_timed_once(stream, samples)
    for word in stream.words:
        assert pitch(samples[int((word.start + 0.1) * RATE) :][: RATE // 4]) > 250
        assert np.abs(samples[int((word.end - 0.1) * RATE) :][:100]).max() > 0.01


async def test_the_good_clauses_of_a_long_sentence_are_not_said_again():
    clauses = ["When the lights had gone down in the hall,", "the first act began with a song."]
    stream, samples = await listen(engine := breaking(), text := " ".join(clauses), chunk_size=50)
    assert engine.texts == [*clauses, clauses[1]]
    assert_each_word_is_timed_once(stream, samples, text)


async def test_a_break_that_was_asked_for_is_not_repeated():
    _, samples = await listen(breaking(), "Welcome to the show. [pause: 2s] The act is long.")
    assert len(samples) / RATE == pytest.approx(2 + 2 + 1 + 0.3 + 2, abs=0.1)


@pytest.mark.parametrize(("seed", "takes"), [(None, 2), (1, 3)])
async def test_a_good_retry_is_cached_unless_a_seed_must_repeat_the_stream(seed, takes):
    async with synthesizer_over(engine := breaking()) as synthesizer:
        for _ in range(2):
            speech = await synthesizer.speak("One more act.", Options(cache=True, seed=seed))
            assert speech.duration == 1.5
    assert len(engine.asked) == takes


def test_a_sentences_file_on_the_text_socket_holds_its_good_take(serve):
    with serve(breaking()).socket(STREAM) as socket:
        send(socket, "input.text", text="The act is long. We go home.")
        send(socket, "input.done")
        first, rest = until(socket, "audio.done"), until(socket, "session.done")
    wav = b"".join(event["data"] for event in of(first, "bytes"))
    assert len(decoded(wav)) / RATE == pytest.approx(1 + 0.3 + 2, abs=0.02)
    assert [each["sentence_index"] for each in of(first + rest, "audio.start")] == [0, 1]


def test_a_vendors_alignment_is_that_of_the_good_take(serve):
    path = "/v1/text-to-speech/en_female/stream/with-timestamps?output_format=pcm_24000"
    reply = serve(breaking()).http.post(path, json={"text": "The act is long."})
    lines = list(map(json.loads, reply.iter_lines()))
    (alignment,) = [each["alignment"] for each in lines if each["alignment"]]
    seconds = sum(len(base64.b64decode(each["audio_base64"])) for each in lines) / 2 / RATE
    assert "".join(alignment["characters"]) == "The act is long."
    assert alignment["character_start_times_seconds"][0] == pytest.approx(1.3, abs=0.05)
    assert alignment["character_end_times_seconds"][-1] == pytest.approx(seconds, abs=0.02)


def test_when_the_tries_run_out_each_protocol_fails_in_its_own_way(serve):
    server = serve(ToneEngine(lambda _: [tone(1), quiet(3)]))
    assert server.speak(stream=False).json()["error"]["code"] == "generation_silence"
    for stream_format in ("audio", "sse"):
        with pytest.raises(httpx.RemoteProtocolError):
            server.speak(stream_format=stream_format)
    with server.socket(STREAM) as socket:
        send(socket, "input.text", text="Hello there.")
        send(socket, "input.done")
        assert until(socket, "error")[-1]["error"]["code"] == "generation_silence"
    with server.socket(REALTIME) as socket:
        send(socket, "response.create", response=response("Hello there."))
        assert until(socket, "response.done")[-1]["response"]["status"] == "failed"
