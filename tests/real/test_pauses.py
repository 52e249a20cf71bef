"""Piper's real voices pause for longer at a full stop than at a comma."""

from itertools import groupby, pairwise
from statistics import median

import numpy as np
import pytest

from vaak import Speaker

pytestmark = pytest.mark.xdist_group("onnx")

TEXT = (
    "We opened at nine. The rain had stopped, and the street was busy. A man came in, asked for "
    "tea, and sat down. Did he pay for it? He did, but only after an hour. Then he left."
)


def silences(samples):
    """The start and end of each, in seconds."""
    powers = np.square(samples[: len(samples) // 240 * 240]).reshape(-1, 240).mean(axis=1)
    for is_quiet, run in groupby(range(len(powers)), lambda frame: powers[frame] < 1e-5):
        if is_quiet and (frames := list(run)):
            yield frames[0] / 100, (frames[-1] + 1) / 100


@pytest.mark.parametrize("voice", ["en_female", "en_male"])
def test_a_full_stop_pauses_longer_than_a_comma(voice):
    with Speaker("piper") as speaker:
        speech = speaker.speak(TEXT, voice, seed=1, word_timestamps=True)
    quiet, pauses = list(silences(speech.samples)), {",": [], ".": []}
    for word, following in pairwise(speech.words):
        if word.text[-1] in ",.?":
            near = (b - a for a, b in quiet if a < following.start + 0.1 and b > word.end - 0.1)
            pauses[word.text[-1].replace("?", ".")].append(max(near, default=0))
    assert min(pauses["."]) > max(pauses[","])
    assert median(pauses["."]) > 2 * median(pauses[","])
