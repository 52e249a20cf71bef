"""The token engine under its guards, with a scripted source in vLLM's place."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.fakes import ScriptedTokens, frames_for, small_snac, spoken
from tests.support.orchard import FRUIT
from tests.support.servers import synthesizer_over
from vaak.audio.join import EDGE_FADE
from vaak.engines.snac.model import stock_decode
from vaak.engines.snac_lm import budget, ids
from vaak.engines.snac_lm.frames import frame_tokens
from vaak.engines.snac_lm.sampling import Sampling
from vaak.errors import GenerationFailed
from vaak.options import Options

FRAMES = frames_for(0, 10)


@given(st.integers(300, 4096), st.sampled_from(["a", "a1"]))
def test_a_part_fits_the_room_that_its_segment_ran_out_of(tokens, letters):
    length = budget.longest_part(text := letters * 1000, tokens)
    fitting = text[: length - length % 2]
    assert length == budget.FEWEST_CHARACTERS or budget.token_budget(fitting) <= tokens


def test_segments_of_the_usual_size_fit_the_defaults():
    assert budget.segment_limit(Sampling(), budget.USUAL_PROMPT, 6144) == 202
    assert budget.token_budget("a" * 200) + 3 * 200 + budget.USUAL_PROMPT < 6144


async def speak(script, text="Hello there, world.", has_listener=False, **options):
    source = ScriptedTokens(script)
    async with (
        synthesizer_over(source) as synthesizer,
        synthesizer.stream(text, Options(**options), has_listener=has_listener) as stream,
    ):
        samples = np.concatenate([chunk.samples async for chunk in stream])
    assert source.active == 0
    return samples, [(each.code, each.action) for each in stream.warnings], source


@pytest.mark.parametrize("count", [1, 2, 3, 10])
async def test_n_frames_give_n_times_2048_samples_as_decoded(count):
    frames = [(*frame[:2], 0, *frame[3:]) for frame in FRAMES[:count]]
    samples, warnings, _ = await speak(lambda *_: spoken(frames), has_listener=True)
    assert len(samples) == 2048 * count
    assert np.abs(samples - stock_decode(small_snac(), frames))[EDGE_FADE:-EDGE_FADE].max() < 1e-4
    assert not warnings


async def test_damage_is_reported():
    samples, warnings, _ = await speak(lambda *_: spoken(FRAMES)[:20] + spoken(FRAMES)[21:])
    assert (len(samples), warnings) == (20480, [("damaged", "kept")])


LOOP, ENDLESS = frame_tokens(FRAMES[:2] * 500), frame_tokens(frames_for(1, 1000))
CUT, WORDS = frame_tokens(FRAMES[:6]), list(b"and so on")
BROKEN = {
    "a stop at once": ("empty", spoken([])),
    "no token": ("empty", []),
    "a loop": ("loop", LOOP),
    "babble": ("budget", ENDLESS),
    "a limit of the server's": ("unfinished", CUT),
    "the end of text": ("unfinished", [*CUT, ids.END_OF_TURN]),
    "text and then a stop": ("unfinished", [*CUT, *WORDS, ids.END_OF_SPEECH]),
    "text among the codes": ("unfinished", [*CUT, *WORDS, *spoken(FRAMES[8:])]),
}
each_broken_take = pytest.mark.parametrize(("fault", "tokens"), BROKEN.values(), ids=BROKEN)


@each_broken_take
async def test_a_broken_take_that_nobody_heard_is_replaced_with_a_new_seed(fault, tokens):
    samples, warnings, source = await speak(
        lambda _, attempt: spoken(FRAMES) if attempt else tokens, seed=1
    )
    assert (len(samples), warnings) == (20480, [(fault, "retried")])
    assert len({request["seed"] for request in source.asked}) == 2


@each_broken_take
async def test_a_stream_ends_in_the_good_take(fault, tokens):
    good, *_ = await speak(lambda *_: spoken(FRAMES))
    samples, warnings, _ = await speak(
        lambda _, attempt: spoken(FRAMES) if attempt else tokens, has_listener=True
    )
    assert warnings == [(fault, "retried")]
    assert np.abs(samples[-20000:] - good[-20000:]).max() < 1e-4


@each_broken_take
@pytest.mark.parametrize("has_listener", [False, True])
async def test_a_fault_that_lasts_fails_the_request(fault, tokens, has_listener):
    with pytest.raises(GenerationFailed, match="Segment 1 failed 3 times") as failure:
        await speak(lambda *_: tokens, has_listener=has_listener)
    assert failure.value.code == f"generation_{fault}"


@pytest.mark.parametrize(
    "tokens",
    [
        [*frame_tokens(FRAMES), ids.END_OF_AI],
        [ids.START_OF_AI, ids.START_OF_SPEECH, *spoken(FRAMES)],
        [*CUT, WORDS[0], *spoken(FRAMES[6:])],
        [*(t for frame in FRAMES[::2] for t in (65, *frame_tokens([frame] * 2))), *spoken([])],
    ],
)
async def test_either_stop_and_single_slips_make_a_good_take(tokens):
    samples, _, source = await speak(lambda *_: tokens)
    assert (len(samples), len(source.asked)) == (20480, 1)


async def test_a_seeded_stream_is_the_same_however_soon_its_fault_is_known():
    async def heard(rate):
        source = ScriptedTokens(lambda _, attempt: spoken(FRAMES) if attempt else CUT, rate)
        async with synthesizer_over(source) as synthesizer:
            stream = synthesizer.stream("Hello there, world. And so goodbye.", Options(seed=1))
            return np.concatenate([chunk.samples async for chunk in stream])

    np.testing.assert_allclose(await heard(None), await heard(400), atol=1e-4)


def slowly(text, _):
    """Five characters a second."""
    seconds = len(text.removeprefix("English (Female): ")) / 5
    return spoken(frames_for(2, round(seconds * 24000 / 2048)))


async def test_a_slow_voice_says_more_than_the_cards_max_tokens_in_one_take():
    text = "The river runs slowly past the old mill, " * 3 + "and on to the sea."
    samples, warnings, source = await speak(slowly, text, first_chunk_size=200)
    assert (len(source.asked), warnings) == (1, [])
    assert len(samples) / 24000 == pytest.approx(len(text) / 5, abs=0.1)


@pytest.mark.parametrize(("max_tokens", "context"), [(520, 6144), (None, 700)])
async def test_a_slow_voice_with_too_little_room_is_said_in_parts(max_tokens, context):
    text = " ".join(f"The {each} is not yet ripe, I am afraid." for each in FRUIT[:4])
    source = ScriptedTokens(slowly)
    source.context_length = context
    async with synthesizer_over(source) as synthesizer:
        speech = await synthesizer.speak(text, Options(max_tokens=max_tokens, word_timestamps=True))
    texts = [each.removeprefix("English (Female): ") for each in source.texts]
    parts = [each for each in texts if each not in [segment.text for segment in speech.segments]]
    assert sorted(" ".join(parts).split()) == sorted(text.split())
    assert [word.text for word in speech.words] == text.split()
    assert all(a.start < a.end <= b.start for a, b in pairwise(speech.words))
    # Only the segments that had started before the first was cut are cut too.
    assert [(each.code, each.segment) for each in speech.warnings] == [("budget", 0), ("budget", 1)]


async def test_sampling_reaches_the_source_and_a_seed_only_when_given():
    *_, source = await speak(lambda *_: spoken(FRAMES), temperature=0.2, min_p=0.1, max_tokens=99)
    asked = {"temperature": 0.2, "min_p": 0.1, "max_tokens": 99}
    of_the_card = {"top_p": 0.9, "top_k": 40, "repetition_penalty": 1.1}
    assert source.asked[0]["sampling"].given() == asked | of_the_card
    assert source.asked[0]["seed"] is None


async def test_segments_are_sized_to_max_tokens_and_only_the_first_has_priority():
    words = [f"word{letter}" for letter in "abcdefghijklmnop"]
    *_, source = await speak(lambda *_: spoken(FRAMES[:1]), " ".join(words), max_tokens=400)
    texts = [text.removeprefix("English (Female): ") for text in source.texts]
    assert " ".join(texts).split() == words
    assert max(map(len, texts)) / budget.PLANNED_CHARACTERS_PER_SECOND * 82 <= 400
    assert [request["urgent"] for request in source.asked] == [True] + [False] * (len(texts) - 1)
