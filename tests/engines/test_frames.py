"""From tokens to frames, and finding loops in them."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.fakes import frames_for
from tests.support.signals import in_pieces
from vaak.engines.snac_lm.frames import FrameParser, LoopDetector, frame_tokens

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
