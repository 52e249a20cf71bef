"""A stand-in for Whisper hears each burst of a recording as a word: the number in its level."""

import numpy as np
import pytest

from vaak.asr.transcript import RATE, TranscriptSegment, WindowRequest, WindowResult
from vaak.asr.windows import WINDOW, hear_all


def bursts(count):
    """One a second, each half a second long."""
    return [np.repeat(np.float32([(n + 10) / 200, 0]), RATE // 2) for n in range(count)]


def words_in(question):
    edges = np.flatnonzero(np.diff(question.samples != 0, prepend=False, append=False))
    return [
        TranscriptSegment(
            str(round(question.samples[start] * 200) - 10),
            question.offset + start / RATE,
            question.offset + end / RATE,
        )
        for start, end in edges.reshape(-1, 2)
    ]


def finishes(words):
    return WindowResult("ml", words)


def leaves_off(words):
    return WindowResult("ml", words[:7], complete=len(words) <= 7)


def fills_its_tokens_in_one_segment(words):
    return finishes(words) if len(words) <= 9 else WindowResult("ml", [], False, words[0])


@pytest.mark.parametrize("whisper", [finishes, leaves_off, fills_its_tokens_in_one_segment])
async def test_every_word_is_heard_once_at_its_time(whisper):
    async def ask(question):
        assert len(question.samples) <= WINDOW
        return whisper(words_in(question))

    heard = await hear_all(ask, bursts(70), WindowRequest(None))
    assert heard.text == " ".join(map(str, range(70)))
    assert [word.start for word in heard.segments] == pytest.approx(range(70))
    assert (heard.language, heard.duration) == ("ml", pytest.approx(70))


async def test_a_whisper_that_never_finishes_is_not_asked_for_ever():
    asked = []

    async def ask(question):
        asked.append(question)
        return WindowResult("en", [], False, words_in(question)[0])

    heard = await hear_all(ask, bursts(30), WindowRequest(None))
    assert len(asked) < 20
    assert heard.text.startswith("0 ")


async def test_the_language_is_that_of_the_first_speech():
    asked = []

    async def ask(question):
        asked.append(question.language)
        return WindowResult("nn") if len(asked) == 1 else WindowResult("hi", words_in(question))

    heard = await hear_all(ask, bursts(75), WindowRequest(None))
    assert (heard.language, asked[:3]) == ("hi", [None, None, "hi"])
