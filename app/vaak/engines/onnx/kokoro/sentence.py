"""The two ways to turn a sentence's prosody into samples: whole, or in growing windows."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np

from vaak.core import Samples
from vaak.engines.onnx.kokoro.decoder import Decoder
from vaak.engines.onnx.kokoro.generator import Generator
from vaak.engines.onnx.kokoro.parts import Parts, Statistics
from vaak.engines.onnx.kokoro.prosody import ROWS_A_FRAME, Prosody
from vaak.engines.onnx.kokoro.source import STEP, Source

# In rows, 80 a second, from where the sound begins. The generator gives each row about 12 late.
# Each window can be made while those before it play.
_FIRST_WINDOW, _NEXT_WINDOWS, _LONGEST_WINDOW = 21, (34, 80), 160
# The second window waits for the whole decoder, so the first grows by this share of the sentence.
_DECODERS_SHARE = 1 / 90
# Of the silence before the sound, only these rows are made. The first few have a click.
_RUN_UP, _CLICK = 7, 3
# Under this energy, a row is quieter than -60 dB.
_SILENT_ENERGY = -4


class Sentence:
    def __init__(self, prosody: Prosody, parts: Parts) -> None:
        self.prosody = prosody
        self._parts, self._source = parts, Source(prosody.pitch, parts)

    def whole(self) -> tuple[Samples, Statistics]:
        """The exact way, and the statistics that it measured."""
        rows, statistics = Decoder(self.prosody, self._parts).whole()
        generator = Generator(self._parts)
        samples = generator.push(rows, self._source.spectra(0, len(rows)), is_last=True)
        return samples, statistics | generator.statistics

    def windows(self, statistics: Statistics) -> Iterator[Samples]:
        """Given every norm's statistics, no window needs what comes after it."""
        generator = Generator(self._parts, statistics)
        edges = self._edges()

        def window(rows: Samples, start: int, stop: int) -> Samples:
            spectra = self._source.spectra(start, stop)
            return generator.push(rows[start:stop], spectra, is_last=stop == edges[-1])

        decoder = Decoder(self.prosody, self._parts)
        opening = decoder.opening(edges[1], statistics)
        first = np.pad(window(opening, edges[0], edges[1]), (STEP * edges[0], 0))
        if edges[0]:
            first[: STEP * (edges[0] + _CLICK)] = 0
        yield first
        rows, _ = decoder.whole()
        for start, stop in pairwise(edges[1:]):
            yield window(rows, start, stop)

    def _edges(self) -> list[int]:
        """The row at which each window begins, and then the number of rows."""
        length = len(self.prosody.pitch)
        first_phoneme = ROWS_A_FRAME * int(self.prosody.durations[0])
        silence = min(first_phoneme, int(np.argmax(self.prosody.energy > _SILENT_ENERGY)))
        first = silence + _FIRST_WINDOW + int(_DECODERS_SHARE * length)
        *growing, last = accumulate(_NEXT_WINDOWS, initial=first)
        starts = [max(0, silence - _RUN_UP), *growing, *range(last, length, _LONGEST_WINDOW)]
        return [*(each for each in starts if each < length), length]
