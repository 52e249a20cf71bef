"""A SNAC decoder that streams, computes every sample once, and equals decoding whole.

The weights are shared. Each stream owns its state and its noise, so what it hears depends neither
on its neighbours in a batch nor on how its frames arrived.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from vaak.audio.pcm import silence
from vaak.core import SAMPLE_RATE, Samples
from vaak.engines.snac import graphs
from vaak.engines.snac.frame import Frame
from vaak.engines.snac.layers import LayerGroup, streaming_layers

FRAME_SAMPLES = 2048
FRAME_SECONDS = FRAME_SAMPLES / SAMPLE_RATE
CPU_BATCH = 8
GPU_BATCHES = (1, 4, 16, 64)
# The first six layers hold 93% of the weights and little else, so they gain from a batch. The
# rest are the reverse, and on a CPU are fastest one stream at a time, while it fits the cache.
_FRONT_LAYERS = 6
NOISE_SAMPLES = 2 * FRAME_SAMPLES
_ENDLESS = 2**40
NO_CODES: Frame = (0,) * 7


class DecoderStream:
    """One utterance. One thread may add `frames` and `end` it while another steps it."""

    def __init__(self, front: Tensor, back: Tensor, lag: int, seed: int | None) -> None:
        self.front, self.back, self._lag = front, back, lag
        self.frames: deque[Frame] = deque()
        self.written = self.position = 0
        self.length = _ENDLESS
        self.random = np.random.default_rng(seed)

    def write(self, frame: Frame) -> None:
        self.frames.append(frame)
        self.written += 1

    def end(self) -> None:
        """The output trails the input, so a few empty frames push out the last samples."""
        self.length = self.written
        if self.written:
            self.frames.extend([NO_CODES] * math.ceil(self._lag / FRAME_SAMPLES))

    def real_part(self, output: Samples) -> Samples:
        start = self.position * FRAME_SAMPLES - self._lag
        return output[max(0, -start) : self.length * FRAME_SAMPLES - start]


class Decoder:
    def __init__(self, snac: Any, dtype: torch.dtype = torch.float32, device: str = "cpu") -> None:
        self.dtype, self.device = dtype, torch.device(device)
        self.largest_batch = CPU_BATCH if device == "cpu" else GPU_BATCHES[-1]
        self.back_batch = 1 if device == "cpu" else self.largest_batch
        self.is_compiled = False
        with torch.no_grad():
            layers = streaming_layers(snac, dtype)
        self._front = LayerGroup(layers[:_FRONT_LAYERS]).to(device)
        self._back = LayerGroup(layers[_FRONT_LAYERS:]).to(device)
        self._step_front: graphs.Step = self._front.forward
        self._step_back: graphs.Step = self._back.forward

    def compile(self) -> None:
        graphs.prepare_compiler()
        front, back = self._examples(min(2, self.back_batch), front_size=3)
        self._step_front, self._step_back = (
            graphs.compiled(self._front.forward, front),
            graphs.compiled(self._back.forward, back),
        )
        self.is_compiled = True

    def capture_cuda_graphs(self) -> None:
        fronts, backs = {}, {}
        for size in GPU_BATCHES:
            front, back = self._examples(size, size)
            fronts[size] = graphs.cuda_graph(self._step_front, front)
            backs[size] = graphs.cuda_graph(self._step_back, back)
        self._step_front, self._step_back = graphs.Padded(fronts), graphs.Padded(backs)

    def stream(self, seed: int | None = None) -> DecoderStream:
        front, back = (
            torch.zeros(1, stage.state, device=self.device) for stage in (self._front, self._back)
        )
        return DecoderStream(front, back, self._back.lag, seed)

    def step(self, streams: Sequence[DecoderStream]) -> Iterator[Samples]:
        """Decodes each stream's next frame, and gives each one's samples as soon as it has them."""
        codes, *context = self._inputs(streams)
        middle, state = self._step_front(codes, torch.cat([s.front for s in streams]), *context)
        for start in range(0, len(streams), self.back_batch):
            rows = slice(start, start + self.back_batch)
            outputs = self._finish(streams[rows], middle[rows], [each[rows] for each in context])
            for row, (stream, output) in enumerate(zip(streams[rows], outputs, strict=True), start):
                stream.front = state[row : row + 1].clone()  # A view would pin the whole batch.
                samples = stream.real_part(output)
                stream.position += 1
                yield samples

    def decode(self, frames: Sequence[Frame], seed: int | None = None) -> Samples:
        stream = self.stream(seed)
        for frame in frames:
            stream.write(frame)
        stream.end()
        pieces = [silence(0)]
        while stream.frames:
            pieces += self.step([stream])
        return np.concatenate(pieces)

    def _finish(
        self, streams: Sequence[DecoderStream], middle: Tensor, context: list[Tensor]
    ) -> Samples:
        # For its first two frames a stream has reached no later layer, which would see only zeros.
        if all((s.position + 1) * self._front.rate <= self._front.lag for s in streams):
            return np.zeros((len(streams), 0), np.float32)
        output, state = self._step_back(middle, torch.cat([s.back for s in streams]), *context)
        for stream, row in zip(streams, state.split(1), strict=True):
            stream.back = row if len(streams) == 1 else row.clone()
        samples: Samples = output.cpu().numpy()
        return samples

    def _inputs(self, streams: Sequence[DecoderStream]) -> list[Tensor]:
        arrays = (
            np.array([stream.frames.popleft() for stream in streams], np.int64),
            np.array([stream.position for stream in streams], np.int64),
            np.array([stream.length for stream in streams], np.int64),
            np.stack([s.random.standard_normal(NOISE_SAMPLES, np.float32) for s in streams]),
        )
        return [torch.from_numpy(array).to(self.device) for array in arrays]

    def _examples(self, back_size: int, front_size: int) -> tuple[list[Tensor], list[Tensor]]:
        def inputs(size: int, stage: LayerGroup) -> list[Tensor]:
            streams = [self.stream() for _ in range(size)]
            for stream in streams:
                stream.write(NO_CODES)
            codes, *context = self._inputs(streams)
            return [codes, torch.zeros(size, stage.state, device=self.device), *context]

        middle, _ = self._front(*inputs(back_size, self._front))
        return inputs(front_size, self._front), [middle, *inputs(back_size, self._back)[1:]]
