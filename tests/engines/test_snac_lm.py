"""The token engine under its guards, with a scripted source in vLLM's place."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.fakes import ScriptedTokens, frames_for, small_snac, spoken
from tests.support.servers import synthesizer_over
from vaak.audio.join import EDGE_FADE
from vaak.core import Sampling
from vaak.engines.snac.model import stock_decode
from vaak.engines.snac_lm import budget
from vaak.engines.snac_lm.frames import frame_tokens
from vaak.errors import GenerationFailed
from vaak.options import Options

FRAMES = frames_for(0, 10)


@given(st.integers(300, 4096))
def test_a_segment_of_the_longest_allowed_text_fits_its_budget(tokens):
    assert (
        3 * 82
        <= budget.token_budget("")
        <= budget.token_budget("a" * budget.characters_within(tokens))
        <= tokens
    )


async def speak(script, text="Hello there, world.", buffered=True, **options):
    source = ScriptedTokens(script)
    async with (
        synthesizer_over(source) as synthesizer,
        synthesizer.stream(text, Options(**options), buffered=buffered) as stream,
    ):
        samples = np.concatenate([chunk.samples async for chunk in stream])
    assert source.active == 0
    return samples, [(each.code, each.action) for each in stream.warnings], source


@pytest.mark.parametrize("count", [1, 2, 3, 10])
async def test_n_frames_give_n_times_2048_samples_as_decoded(count):
    frames = [(*frame[:2], 0, *frame[3:]) for frame in FRAMES[:count]]
    samples, warnings, _ = await speak(lambda *_: spoken(frames), buffered=False)
    assert len(samples) == 2048 * count
    assert np.abs(samples - stock_decode(small_snac(), frames))[EDGE_FADE:-EDGE_FADE].max() < 1e-4
    assert not warnings


async def test_damage_is_reported():
    samples, warnings, _ = await speak(lambda *_: spoken(FRAMES)[:20] + spoken(FRAMES)[21:])
    assert (len(samples), warnings) == (20480, [("damaged", "kept")])


LOOP, ENDLESS = frame_tokens(FRAMES[:2] * 500), frame_tokens(frames_for(1, 1000))
FAULTS = {"empty": spoken([]), "loop": LOOP, "budget": ENDLESS}


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_fault_is_retried_with_a_new_seed_while_nothing_was_sent(fault):
    samples, warnings, source = await speak(
        lambda _, attempt: spoken(FRAMES) if attempt else FAULTS[fault], seed=1, strict=True
    )
    assert (len(samples), warnings) == (20480, [(fault, "retried")])
    assert len({request["seed"] for request in source.asked}) == 2


@pytest.mark.parametrize("fault", ["loop", "budget"])
async def test_a_lasting_fault_is_bounded_and_the_rest_is_heard_unless_strict(fault):
    def script(text, _):
        return FAULTS[fault] if "first" in text else spoken(FRAMES)

    text = "The first sentence. The second sentence."
    samples, warnings, source = await speak(script, text, buffered=False)
    assert warnings[-1] == (fault, "kept")
    assert "English (Female): The second sentence." in source.texts
    assert 2 < len(samples) / 24000 < 5
    with pytest.raises(GenerationFailed, match="Segment 1"):
        await speak(script, text, buffered=False, strict=True)


async def test_no_speech_at_all_always_fails():
    with pytest.raises(GenerationFailed, match="no speech"):
        await speak(lambda *_: spoken([]))


async def test_sampling_reaches_the_source_and_a_seed_only_when_given():
    *_, source = await speak(lambda *_: spoken(FRAMES), temperature=0.2, min_p=0.1, max_tokens=99)
    assert source.asked[0]["sampling"] == Sampling(0.2, 0.9, 40, 0.1, 1.1, 99)
    assert source.asked[0]["seed"] is None


async def test_segments_are_sized_to_max_tokens_and_only_the_first_has_priority():
    words = [f"word{letter}" for letter in "abcdefghijklmnop"]
    *_, source = await speak(lambda *_: spoken(FRAMES[:1]), " ".join(words), max_tokens=400)
    texts = [text.removeprefix("English (Female): ") for text in source.texts]
    assert " ".join(texts).split() == words
    assert max(map(budget.token_budget, texts)) <= 400
    assert [request["urgent"] for request in source.asked] == [True] + [False] * (len(texts) - 1)
