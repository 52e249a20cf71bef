"""Runs a Piper voice's graph: in windows if it can be cut, and otherwise whole."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from vaak.core import Samples
from vaak.engines.onnx.graph import UnknownGraph
from vaak.engines.onnx.piper import graph as piper_graph
from vaak.engines.onnx.session import Runner, open_session

log = logging.getLogger(__name__)

# In frames, of about 12 ms. Context is work done twice, so windows grow with the listener's buffer.
# Each can be made, on half of the cores, in the time that those before it last.
OPENING_WINDOWS, LONGEST_WINDOW = (20, 60, 240), 440


class _Windowed:
    def __init__(self, part: piper_graph.Part) -> None:
        self.context, self._rate = part.context, part.rate
        self._session = open_session(part.model)
        self._source, *self._shared = (each.name for each in self._session.get_inputs())

    def run(
        self, frames: Samples, start: int, end: int, inputs: dict[str, Any], run: Runner
    ) -> Samples:
        """What the whole would give for `frames[..., start:end]`."""
        left = max(0, start - self.context)
        seen = np.ascontiguousarray(frames[..., left : end + self.context])
        window = {self._source: seen}
        output = run(self._session, window | {name: inputs[name] for name in self._shared})[0]
        return output[..., (start - left) * self._rate : (end - left) * self._rate]


class PiperGraph:
    def __init__(self, path: Path) -> None:
        model = onnx.load(path)
        latent = piper_graph.latent_of(model)
        piper_graph.with_noise_input(model)
        piper_graph.with_durations(model)
        self._parts: tuple[_Windowed, _Windowed] | None = None
        try:
            encoder, flow, vocoder = piper_graph.cut(model, latent)
            self._parts = _Windowed(flow), _Windowed(vocoder)
        except UnknownGraph as cause:
            log.warning("%s speaks a whole sentence at a time, because %s", path.name, cause)
            encoder = model.SerializeToString()
        del model
        self._encoder = open_session(encoder)

    def speak(
        self, inputs: dict[str, Any], is_urgent: bool, run: Runner
    ) -> tuple[Samples | None, Iterator[Samples]]:
        """Each phoneme's length in frames, if the graph tells it, and the samples in pieces."""
        first, *durations = run(self._encoder, inputs)
        pieces = (
            self._windows(first, inputs, is_urgent, run)
            if self._parts
            else iter([first.reshape(-1)])
        )
        return durations[0].reshape(-1) if durations else None, pieces

    def _windows(
        self, latent: Samples, inputs: dict[str, Any], is_urgent: bool, run: Runner
    ) -> Iterator[Samples]:
        assert self._parts
        flow, vocoder = self._parts
        length, flowed = latent.shape[-1], latent[..., :0]
        start, sizes = 0, iter(OPENING_WINDOWS if is_urgent else OPENING_WINDOWS[-1:])
        while start < length:
            size = next(sizes, LONGEST_WINDOW)
            # A short last window would be mostly context.
            end = length if length - start < 1.25 * size else start + size
            done, needed = flowed.shape[-1], min(length, end + vocoder.context)
            if needed > done:
                # The flow's context is wide, so after the first audio it runs well ahead.
                ahead = min(
                    length, needed + (2 * LONGEST_WINDOW if start > OPENING_WINDOWS[0] else 0)
                )
                flowed = np.concatenate(
                    [flowed, flow.run(latent, done, ahead, inputs, run)], axis=-1
                )
            yield vocoder.run(flowed, start, end, inputs, run).reshape(-1)
            start = end
