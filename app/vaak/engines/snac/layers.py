"""SNAC's decoder layers, rewritten to take one frame at a time.

Activations are (stream, time, channel), so 1×1 and transposed convolutions are plain matrix
products. A layer that looks back in time is handed the inputs it kept from the last step. One
that looks ahead answers late instead: its `lag` is how far its output trails the frame.

The stock decoder pads each layer's input with zeros. Here a `Clock` zeroes whatever lies before a
stream's start or after its end, so one graph serves streams that are starting, running and ending.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from vaak.engines.snac.int16 import Int16Product

TAPS = 7


def _fit_sine_squared() -> tuple[float, ...]:
    """Coefficients of P, highest first, with sin²(πr) = r²·P(r²) to 2e-7 for |r| ≤ ½."""
    fit = np.polynomial.Chebyshev.interpolate(
        lambda square: (np.pi * np.sinc(np.sqrt(square))) ** 2, 5, domain=[0, 0.25]
    )
    return tuple(float(c) for c in fit.convert(kind=np.polynomial.Polynomial).coef[::-1])


_SINE_SQUARED = _fit_sine_squared()


class Clock(NamedTuple):
    """Where each stream stands: the index of this frame, and how many frames are real."""

    frame: Tensor
    length: Tensor

    def mask(self, x: Tensor, lag: int) -> Tensor:
        rate = x.shape[1]
        position = self.frame[:, None] * rate + torch.arange(-lag, rate - lag, device=x.device)
        inside = (position >= 0) & (position < self.length[:, None] * rate)
        return x * inside[:, :, None].to(x.dtype)


class Memory:
    """Hands each layer its slice of the streams' state, and collects the next step's."""

    def __init__(self, state: Tensor) -> None:
        self._state = state
        self._offset = 0
        self._kept: list[Tensor] = []

    def extend(self, x: Tensor, history: int) -> Tensor:
        """`x`, preceded by the last `history` positions that passed this way."""
        size = history * x.shape[2]
        past = self._state[:, self._offset : self._offset + size].unflatten(1, (history, -1))
        self._offset += size
        joined = torch.cat([past, x], dim=1)
        self._kept.append(joined[:, -history:].flatten(1))
        return joined

    def next_state(self) -> Tensor:
        return torch.cat(self._kept, dim=1)


def _frozen(weight: Tensor) -> Tensor:
    return nn.Buffer(weight.detach().clone(memory_format=torch.contiguous_format))


class Snake(nn.Module):
    """x + sin²(αx)/α. A frame takes 2.4 million sines, so a polynomial stands in for them."""

    def __init__(self, stock: Any) -> None:
        super().__init__()
        alpha = stock.alpha.flatten()
        self.half_turns = _frozen(alpha / math.pi)
        self.gain = _frozen((alpha + 1e-9).reciprocal())

    def forward(self, x: Tensor) -> Tensor:
        if not torch.compiler.is_compiling():  # Unfused, the polynomial is a dozen passes.
            return x + self.gain * torch.sin(x * (self.half_turns * math.pi)).square()
        turns = x * self.half_turns
        square = (turns - turns.round()).square()
        value = square * _SINE_SQUARED[0]
        for coefficient in _SINE_SQUARED[1:]:
            value = (value + coefficient) * square
        return x + self.gain * value


class Product(nn.Module):
    """A matrix product: the only arithmetic that is ever done below float32."""

    def __init__(self, weight: Tensor, dtype: torch.dtype) -> None:
        super().__init__()
        self.weight = _frozen(weight.T.to(dtype))

    def forward(self, x: Tensor) -> Tensor:
        return (x.to(self.weight.dtype) @ self.weight).float()


def product(weight: Tensor, dtype: torch.dtype) -> nn.Module:
    return Int16Product(weight) if dtype == torch.int16 else Product(weight, dtype)


class Taps(nn.Module):
    """A depthwise convolution as shifted sums, which the compiler fuses with its neighbours."""

    def __init__(self, weight: Tensor, dilation: int = 1) -> None:
        super().__init__()
        self.weight = _frozen(weight.reshape(-1, TAPS).T)
        self.dilation = dilation
        self.lag = TAPS // 2 * dilation

    def forward(self, x: Tensor, memory: Memory) -> Tensor:
        joined, rate = memory.extend(x, 2 * self.lag), x.shape[1]
        total = joined[:, :rate] * self.weight[0]
        for tap in range(1, TAPS):
            start = tap * self.dilation
            total = total + joined[:, start : start + rate] * self.weight[tap]
        return total


class Layer(nn.Module):
    """One step of the chain: `rate` positions a frame, `lag` of them late, `state` floats kept."""

    rate: int
    lag: int
    state: int


class Entrance(Layer):
    """From the seven codes of a frame to the first activations."""

    # Which of a frame's positions each of the three codebooks reads, at each of its four steps.
    POSITIONS = ([0, 0, 0, 0], [1, 1, 4, 4], [2, 3, 5, 6])

    def __init__(self, quantizers: Any, depthwise: Any, pointwise: Any, dtype: torch.dtype) -> None:
        super().__init__()
        self.codebooks = _frozen(torch.stack([q.codebook.weight for q in quantizers]))
        self.positions = _frozen(torch.tensor(self.POSITIONS, device=self.codebooks.device).T)
        self.spread = product(
            torch.cat([q.out_proj.weight[:, :, 0] for q in quantizers], dim=1), torch.float32
        )
        self.spread_bias = _frozen(torch.stack([q.out_proj.bias for q in quantizers]).sum(0))
        self.taps, self.taps_bias = Taps(depthwise.weight), _frozen(depthwise.bias)
        self.mix, self.mix_bias = product(pointwise.weight[:, :, 0], dtype), _frozen(pointwise.bias)
        self.rate, self.lag = len(self.POSITIONS[0]), self.taps.lag
        self.state = 2 * self.taps.lag * depthwise.in_channels

    def forward(self, codes: Tensor, clock: Clock, memory: Memory, noise: Tensor) -> Tensor:
        levels = torch.arange(len(self.POSITIONS), device=codes.device)
        vectors = self.codebooks[levels, codes[:, self.positions]].flatten(2)
        latent = clock.mask(self.spread(vectors) + self.spread_bias, 0)
        x = self.mix(self.taps(latent, memory) + self.taps_bias) + self.mix_bias
        return clock.mask(x, self.lag)


class Upsample(Layer):
    """Snake, a transposed convolution two strides wide, and the noise block if there is one."""

    def __init__(self, snake: Any, conv: Any, noise: Any, after: Layer, dtype: torch.dtype) -> None:
        super().__init__()
        (stride,), (padding,) = conv.stride, conv.padding
        # (in, out, 2·stride) → (phase·out, [previous, current]·in)
        halves = conv.weight.unflatten(2, (2, stride)).flip(2)
        self.snake = Snake(snake)
        self.spread = product(halves.permute(3, 1, 2, 0).flatten(2).flatten(0, 1), dtype)
        self.bias = _frozen(conv.bias)
        self.noise_gain = noise and product(noise.linear.weight[:, :, 0], dtype)
        self.rate, self.lag = after.rate * stride, after.lag * stride + padding
        self.state = conv.in_channels

    def forward(self, x: Tensor, clock: Clock, memory: Memory, noise: Tensor) -> Tensor:
        joined = memory.extend(self.snake(x), 1)
        pairs = torch.cat([joined[:, :-1], joined[:, 1:]], dim=2)
        x = self.spread(pairs).view(-1, self.rate, len(self.bias)) + self.bias
        if self.noise_gain is not None:
            # Rates at least double, so the blocks' slices of the frame's noise never overlap.
            x = x + noise[:, self.rate : 2 * self.rate, None] * self.noise_gain(x)
        return clock.mask(x, self.lag)


class Residual(Layer):
    def __init__(self, stock: Any, after: Layer, dtype: torch.dtype) -> None:
        super().__init__()
        first, depthwise, second, pointwise = stock.block
        self.first, self.second = Snake(first), Snake(second)
        self.taps = Taps(depthwise.weight, depthwise.dilation[0])
        self.taps_bias = _frozen(depthwise.bias)
        self.mix, self.mix_bias = product(pointwise.weight[:, :, 0], dtype), _frozen(pointwise.bias)
        self.rate, self.lag = after.rate, after.lag + self.taps.lag
        self.state = 3 * self.taps.lag * depthwise.in_channels

    def forward(self, x: Tensor, clock: Clock, memory: Memory, noise: Tensor) -> Tensor:
        delayed = memory.extend(x, self.taps.lag)[:, : self.rate]
        change = self.mix(self.second(self.taps(self.first(x), memory) + self.taps_bias))
        return clock.mask(delayed + change + self.mix_bias, self.lag)


class Exit(Layer):
    """From the last activations to samples."""

    def __init__(self, snake: Any, conv: Any, after: Layer) -> None:
        super().__init__()
        self.snake, self.taps, self.bias = Snake(snake), Taps(conv.weight), _frozen(conv.bias)
        self.rate, self.lag = after.rate, after.lag + self.taps.lag
        self.state = 2 * self.taps.lag * conv.in_channels

    def forward(self, x: Tensor, clock: Clock, memory: Memory, noise: Tensor) -> Tensor:
        return torch.tanh(self.taps(self.snake(x), memory).sum(2) + self.bias)


def streaming_layers(snac: Any, dtype: torch.dtype) -> list[Layer]:
    """The stock model's decoder as a chain of layers, with its weight norms folded."""
    depthwise, pointwise, *blocks, snake, conv, _tanh = snac.decoder.model
    layers: list[Layer] = [Entrance(snac.quantizer.quantizers, depthwise, pointwise, dtype)]
    for block in blocks:
        block_snake, spread, *noise = block.block[:-3]
        layers.append(Upsample(block_snake, spread, noise[0] if noise else None, layers[-1], dtype))
        for unit in block.block[-3:]:
            layers.append(Residual(unit, layers[-1], dtype))
    layers.append(Exit(snake, conv, layers[-1]))
    return layers


class LayerGroup(nn.Module):
    """Consecutive layers that run as one graph over one flat state tensor."""

    def __init__(self, layers: list[Layer]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(layers)
        self.state = sum(layer.state for layer in layers)
        self.rate, self.lag = layers[-1].rate, layers[-1].lag

    def forward(
        self, x: Tensor, state: Tensor, frame: Tensor, length: Tensor, noise: Tensor
    ) -> tuple[Tensor, Tensor]:
        clock, memory = Clock(frame, length), Memory(state)
        for layer in self.layers:
            x = layer(x, clock, memory, noise)
        return x, memory.next_state()
