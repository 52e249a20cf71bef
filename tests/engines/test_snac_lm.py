"""Prompts, frames and guards, with a scripted source in vLLM's place."""

import asyncio
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.fakes import ScriptedTokens, frames_for, small_snac, spoken
from tests.support.servers import studio_over
from tests.support.signals import in_pieces, recording, tone
from vaak.audio.join import EDGE_FADE
from vaak.core import Reference, Sampling
from vaak.engines.snac import encoder
from vaak.engines.snac.model import stock_decode
from vaak.engines.snac_lm import budget
from vaak.engines.snac_lm.frames import FrameParser, LoopDetector, frame_tokens
from vaak.errors import BadInput, GenerationFailed
from vaak.options import Options

FRAMES = frames_for(0, 10)
TOKENS = frame_tokens(FRAMES)


def parse(pieces):
    parser = FrameParser()
    return [frame for piece in pieces for frame in parser.push(piece)] + parser.flush(), parser


@pytest.mark.parametrize("place", range(1, 69))
@pytest.mark.parametrize("slip", ["missing", "doubled", "foreign"])
def test_one_slip_damages_one_frame_and_is_counted(place, slip):
    middle = {"missing": [], "doubled": [TOKENS[place]] * 2, "foreign": [42, TOKENS[place]]}[slip]
    frames, parser = parse([TOKENS[:place] + middle + TOKENS[place + 1 :]])
    assert len(frames) == len(FRAMES)
    assert sum(a != b for a, b in zip(frames, FRAMES, strict=True)) == (slip == "missing")
    assert parser.damaged == 1


@given(st.lists(st.integers(128200, 156939), max_size=80), st.data())
def test_any_tokens_give_valid_frames_in_pieces_as_whole(tokens, data):
    frames, _ = parse([tokens])
    assert parse(data.draw(in_pieces(tokens)))[0] == frames
    assert all(len(frame) == 7 and 0 <= min(frame) <= max(frame) < 4096 for frame in frames)


@pytest.mark.parametrize(("period", "found_at"), [(1, 24), (3, 24), (20, 60)])
def test_a_loop_is_found_and_a_brief_repeat_is_not(period, found_at):
    detector, cycle = LoopDetector(), itertools.cycle(frames_for(1, period))
    assert not any(map(detector.loops, FRAMES * 2 + FRAMES[:1] * 12))
    assert next(n for n, frame in enumerate(cycle, 1) if detector.loops(frame)) == found_at


@given(st.integers(300, 4096))
def test_a_segment_of_the_longest_allowed_text_fits_its_budget(tokens):
    assert (
        3 * 82
        <= budget.token_budget("")
        <= budget.token_budget("a" * budget.characters_within(tokens))
        <= tokens
    )


async def speak(script, text="Hello there, world.", whole=True, **options):
    source = ScriptedTokens(script)
    async with (
        studio_over(source) as studio,
        studio.stream(text, Options(**options), whole) as stream,
    ):
        samples = np.concatenate([chunk.samples async for chunk in stream])
    assert source.active == 0
    return samples, [(each.code, each.action) for each in stream.warnings], source


@pytest.mark.parametrize("count", [1, 2, 3, 10])
async def test_n_frames_give_n_times_2048_samples_as_decoded(count):
    frames = [(*frame[:2], 0, *frame[3:]) for frame in FRAMES[:count]]
    samples, warnings, _ = await speak(lambda *_: spoken(frames), whole=False)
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
    samples, warnings, source = await speak(script, text, whole=False)
    assert warnings[-1] == (fault, "kept")
    assert "English (Female): The second sentence." in source.texts
    assert 2 < len(samples) / 24000 < 5
    with pytest.raises(GenerationFailed, match="Segment 1"):
        await speak(script, text, whole=False, strict=True)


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
    assert [request["opening"] for request in source.asked] == [True] + [False] * (len(texts) - 1)


async def test_a_reference_is_encoded_once_for_every_segment_and_request():
    source, audio = ScriptedTokens(lambda *_: spoken(FRAMES[:1])), recording(tone(2))
    options, passes = Options(reference_audio=audio), []
    with small_snac().encoder.register_forward_hook(lambda *_: passes.append(1)):
        async with studio_over(source) as studio:
            text = "The first sentence. The second sentence."
            await asyncio.gather(*(studio.speak(text, options) for _ in range(3)))
    examples = {tuple(r["prompt"][: r["prompt"].index(128258)]) for r in source.asked}
    assert (len(passes), len(source.asked), len(examples)) == (1, 6, 1)


async def test_the_reference_cache_is_bounded():
    references = encoder.ReferenceEncoder(small_snac())
    for number in range(encoder.CACHED_REFERENCES + 3):
        await references.encode(Reference(tone(0.05, 100 + number)))
    assert len(references._cache) == encoder.CACHED_REFERENCES


async def test_a_reference_that_fills_the_context_is_refused_with_the_numbers():
    source = ScriptedTokens(None)
    source.context_length = 512
    async with studio_over(source) as studio:
        with pytest.raises(BadInput, match=r"takes 4\d\d of the model's 512"):
            await studio.speak("Hello.", Options(reference_audio=recording(tone(5))))
    assert not source.asked
