"""Kokoro's generator, which is three quarters of its time: from the decoder's rows to samples.

Each of its 48 norms needs a mean and a variance for each channel, over the whole sentence. Given
the sentence in one window, it measures them. Given them beforehand, it is all convolution, and can
take any windows.
"""

from __future__ import annotations

import numpy as np

from vaak.core import Samples
from vaak.engines.convolution.layers import Output
from vaak.engines.convolution.streams import Sum
from vaak.engines.onnx.kokoro.parts import Parts, Statistics, statistics_of
from vaak.engines.onnx.kokoro.source import HOP

# In each stage, the first block works on the source, and the rest on the signal.
_STAGES = (
    ("noise_res.0", "resblocks.0", "resblocks.1", "resblocks.2"),
    ("noise_res.1", "resblocks.3", "resblocks.4", "resblocks.5"),
)


def _layers_of(block: str) -> list[str]:
    return [f"generator/{block}/convs{half}.{unit}" for unit in range(3) for half in (1, 2)]


NORMED_LAYERS = [name for stage in _STAGES for block in stage for name in _layers_of(block)]


class Generator:
    """For one sentence. With no `statistics`, it fills them in, and takes only one window."""

    def __init__(self, parts: Parts, statistics: Statistics | None = None) -> None:
        self.statistics = statistics or {}
        self._measures = statistics is None
        self._parts = parts
        self._streams = {name: parts.stream(name) for name in parts.layers if "/style" not in name}
        self._affines: dict[str, Samples] = {}
        self._sums = [(Sum(), Sum()) for _ in _STAGES]
        self._is_reflected = self._has_begun = False

    def push(self, x: Samples, spectra: Samples, is_last: bool) -> Samples:
        for number, (source_block, *blocks) in enumerate(_STAGES):
            entrance, branches = self._sums[number]
            source = self._streams[f"generator/noise_convs.{number}"].push(
                spectra, is_last, measures=self._measures
            )
            x = self._streams[f"generator/ups.{number}"].push(x, is_last).rows
            if number and len(x) and not self._is_reflected:  # To the length of the spectra.
                x, self._is_reflected = np.concatenate([x[1:2], x]), True
            x = entrance.push(x, self._block(source_block, source, is_last))
            del source
            if self._measures:
                shared = statistics_of(x)
                self.statistics |= {_layers_of(block)[0]: shared for block in blocks}
            x = branches.push(*(self._block(each, Output(x, None), is_last) for each in blocks))
        return self._samples(self._streams["generator/conv_post"].push(x, is_last).rows, is_last)

    def _block(self, name: str, x: Output, is_last: bool) -> Samples:
        layers = _layers_of(name)
        for first, second in zip(layers[::2], layers[1::2], strict=True):
            x = self._layer(second, self._layer(first, x, is_last), is_last, skip=x.rows)
        return x.rows

    def _layer(self, name: str, x: Output, is_last: bool, skip: Samples | None = None) -> Output:
        self._parts.run.raise_if_stopped()
        if name not in self.statistics:
            self.statistics[name] = statistics_of(*x)
        if name not in self._affines:
            self._affines[name] = self._parts.affine(name, self.statistics[name])
        return self._streams[name].push(x.rows, is_last, self._affines[name], skip, self._measures)

    def _samples(self, spectra: Samples, is_last: bool) -> Samples:
        logarithms, angles = map(np.ascontiguousarray, np.hsplit(spectra, 2))
        magnitudes, phases = np.exp(logarithms), np.sin(angles)
        parts = np.hstack([magnitudes * np.cos(phases), magnitudes * np.sin(phases)])
        samples = self._streams["istft"].push(parts, is_last).rows.reshape(-1)
        if len(samples) and not self._has_begun:  # The stock graph evens out only its first frame.
            self._has_begun = True
            samples[: 2 * HOP] /= self._parts.constants["window_squares"][2 * HOP :]
        return samples
