"""Makes a Piper voice pause for longer at a full stop than at a comma.

By itself it stops for a tenth of a second between sentences, and for up to a second at a comma.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vaak.core import Samples

LONGEST_AT_A_CLAUSE, ADDED_AFTER_A_SENTENCE = 0.16, 0.3
_CLAUSE_MARKS, _STOPS = frozenset(",;:"), frozenset(".!?")


def clause_gaps(phonemes: Sequence[str]) -> list[slice]:
    """Among the ids, which are a start, the phonemes and an end, with a pad between each two."""
    marks = (place for place, each in enumerate(phonemes) if each in _CLAUSE_MARKS)
    return [slice(2 * place + 1, 2 * place + 6) for place in marks]


def ends_sentence(phonemes: Sequence[str]) -> bool:
    return phonemes[-1] in _STOPS


def shortened(frames: Samples, gaps: Sequence[slice], most: int) -> Samples:
    """Each id's frames, with no gap longer than `most`. Its longest ids give way first."""
    frames = frames.copy()
    for gap in gaps:
        # Some voices count the silence into the sound that follows it.
        following = slice(gap.stop, gap.stop + 1)
        frames[following] = np.minimum(frames[following], most // 2)
        while frames[gap].sum() > most:
            frames[gap][frames[gap].argmax()] -= 1
    return frames


def kept_frames(frames: Samples, kept: Samples) -> NDArray[np.intp]:
    """Which frames stay, if each id keeps only so many of its own."""
    counts = frames.astype(int)
    within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.flatnonzero(within < np.repeat(kept, counts))
