"""Runs a Piper voice's graph: in windows if it can be cut, and otherwise whole."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from vaak.core import Samples
from vaak.engines.acceleration import accelerated, cached, version_of
from vaak.engines.convolution.kernel import Kernel
from vaak.engines.convolution.layers import Workers
from vaak.engines.onnx.piper import graph as piper_graph
from vaak.engines.onnx.piper import pauses, rounding
from vaak.engines.onnx.piper import vocoder as piper_vocoder
from vaak.engines.onnx.piper.vocoder import Vocoder, VocoderStream
from vaak.engines.onnx.session import Runner, open_session
from vaak.settings import usable_cores

# In frames, of about 12 ms. Each can be made, on half of the cores, in the time that those before
# it last.
OPENING_WINDOWS = (12, 36)
# The kernel does no work twice, and is fastest on a window that stays in the cache. onnxruntime
# makes each window's context again.
_KERNEL_WINDOW, _GRAPH_WINDOW = 60, 240
# The flow's context is wide, and is work done twice. So after the first audio it runs well ahead.
_FLOW_AHEAD = 880


class _Windowed:
    """A graph of frames. It sees `context` frames each way, and gives `rate` positions for each."""

    def __init__(self, path: Path, context: int, rate: int) -> None:
        self.path, self.context, self._rate = path, context, rate

    @cached_property
    def _session(self) -> Any:
        return open_session(str(self.path))

    def run(
        self, frames: Samples, start: int, end: int, inputs: dict[str, Any], run: Runner
    ) -> Samples:
        """What the whole would give for `frames[..., start:end]`."""
        left = max(0, start - self.context)
        seen = np.ascontiguousarray(frames[..., left : end + self.context])
        source, *shared = (each.name for each in self._session.get_inputs())
        output = run(self._session, {source: seen} | {name: inputs[name] for name in shared})[0]
        return output[..., (start - left) * self._rate : (end - left) * self._rate]


def _trials(flow: _Windowed) -> list[Samples]:
    """Inputs for the vocoder. If the voice has several speakers, they are the first one's."""
    inputs = {"sid": np.zeros(1, np.int64)}
    latents = rounding.trial_latents(piper_graph.latent_channels(flow.path))
    return [flow.run(each, 0, each.shape[-1], inputs, Runner())[0].T for each in latents]


def _open_vocoder(flow: _Windowed, graph: Path, cache: Path, may_round: bool) -> Vocoder:
    kernel, shelf = Kernel(cache), cache / "piper"
    key = version_of(graph), kernel.panel, piper_vocoder.VERSION
    exact = Vocoder(kernel, cached(shelf, key, partial(piper_vocoder.rewrite, graph, kernel)))
    if not may_round:
        return exact
    write = partial(rounding.write_rounded, graph, kernel, exact, partial(_trials, flow))
    folder = cached(shelf, (key, rounding.VERSION), write)
    return exact.with_layers(rounding.read_rounded(kernel, folder))


class PiperGraph:
    def __init__(self, source: Path, cache: Path, may_round: bool = True) -> None:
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
        self._vocoder: Vocoder | None = None
        if self._parts:
            flow, vocoder = self._parts
            faster = partial(_open_vocoder, flow, vocoder.path, cache, may_round)
            self._vocoder = accelerated(faster, lambda: None, f"{source.name} is a third slower")

    def speak(
        self,
        inputs: dict[str, Any],
        is_urgent: bool,
        run: Runner,
        shorten: Callable[[Samples], Samples] | None = None,
    ) -> tuple[Samples | None, Iterator[Samples]]:
        """Each id's length in frames, if the graph tells it, and the samples in pieces.

        `shorten` is given those lengths, and may take frames from them.
        """
        first, *durations = run(self._encoder, inputs)
        frames = durations[0].reshape(-1) if durations else None
        if shorten and self._parts and frames is not None:
            whole, frames = frames, shorten(frames)
            first = first[..., pauses.kept_frames(whole, frames)]
        pieces = (
            self._windows(first, inputs, is_urgent, run)
            if self._parts
            else iter([first.reshape(-1)])
        )
        return frames, pieces

    def _windows(
        self, latent: Samples, inputs: dict[str, Any], is_urgent: bool, run: Runner
    ) -> Iterator[Samples]:
        flow, vocoder = self._parts
        stream = self._vocoder and VocoderStream(self._vocoder, Workers(usable_cores()), run)
        length, flowed = latent.shape[-1], latent[..., :0]
        start, pushed, sizes = 0, 0, iter(OPENING_WINDOWS if is_urgent else ())
        while start < length:
            end = min(length, start + next(sizes, _KERNEL_WINDOW if stream else _GRAPH_WINDOW))
            done, needed = flowed.shape[-1], min(length, end + vocoder.context)
            if needed > done:
                ahead = min(length, needed + (_FLOW_AHEAD if start > OPENING_WINDOWS[0] else 0))
                fresh = flow.run(latent, done, ahead, inputs, run)
                flowed = np.concatenate([flowed, fresh], axis=-1) if done else fresh
            if stream:
                end = length if needed == length else end
                yield stream.push(flowed[0, :, pushed:needed].T, is_last=end == length)
            else:
                yield vocoder.run(flowed, start, end, inputs, run).reshape(-1)
            start, pushed = end, needed
