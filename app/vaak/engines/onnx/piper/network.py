"""Runs a Piper voice's graph: in windows if it can be cut, and otherwise whole."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from vaak.core import Samples
from vaak.engines.acceleration import accelerated, cached, version_of
from vaak.engines.onnx.piper import graph as piper_graph
from vaak.engines.onnx.session import Runner, open_session

# In frames, of about 12 ms. Context is work done twice, so windows grow with the listener's buffer.
# Each can be made, on half of the cores, in the time that those before it last.
OPENING_WINDOWS, LONGEST_WINDOW = (20, 60, 240), 440


class _Windowed:
    """A graph of frames. It sees `context` frames each way, and gives `rate` positions for each."""

    def __init__(self, path: Path, context: int, rate: int) -> None:
        self.context, self._rate = context, rate
        self._session = open_session(str(path))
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
    def __init__(self, source: Path, cache: Path) -> None:
        def in_parts() -> tuple[Any, list[_Windowed]]:
            key = version_of(source), piper_graph.VERSION
            folder = cached(cache / "piper", key, partial(piper_graph.cut, source))
            reaches = json.loads((folder / "reaches.json").read_bytes()).items()
            parts = [_Windowed(folder / f"{name}.onnx", *reach) for name, reach in reaches]
            return open_session(str(folder / "encoder.onnx")), parts

        def whole() -> tuple[Any, list[_Windowed]]:
            return open_session(piper_graph.seeded(source)[0].SerializeToString()), []

        without_it = f"{source.name} speaks a whole sentence at a time"
        self._encoder, self._parts = accelerated(in_parts, whole, without_it)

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
