"""Piper's vocoder as layers for our kernel, which compute no sample twice.

Its graph is read as a list of steps. Each activation is folded into the convolutions that read it,
and each residual sum into the convolution that it follows.
"""

from __future__ import annotations

import copy
import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from onnx import NodeProto, numpy_helper

from vaak.core import Samples
from vaak.engines.convolution.block_dft import Weights
from vaak.engines.convolution.kernel import Kernel
from vaak.engines.convolution.layers import Layer, LayerWriter, Workers, read_layers
from vaak.engines.convolution.streams import LayerStream, Sum
from vaak.engines.onnx.graph import UnknownGraph, attribute
from vaak.engines.onnx.session import Runner

VERSION = 2
# Block DFTs save products where there are many taps, but take five times the weights. Only narrow
# layers have so few that this does not matter.
_FEWEST_DFT_TAPS, _MOST_DFT_CHANNELS = 5, 64


class _Step(NamedTuple):
    """The layer of its own `name`, over an input and perhaps a skip; or else the inputs' sum."""

    name: str
    inputs: list[str]


class _Value(NamedTuple):
    """The result of a step, times `scale`, and then through a leaky ReLU."""

    step: str
    scale: float = 1.0
    slope: float = 1.0


def rewrite(graph_path: Path, kernel: Kernel, folder: Path, may_round: bool = False) -> None:
    graph, layers = onnx.load(graph_path).graph, LayerWriter(kernel, folder, may_round)
    constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    readers = Counter(name for node in graph.node for name in node.input)
    values, steps = {graph.input[0].name: _Value("")}, list[_Step]()
    for node in graph.node:
        name, given = node.output[0], [values[each] for each in node.input if each in values]
        fixed = [constants[each].astype(np.float64) for each in node.input if each in constants]
        is_plain = all(each == _Value(each.step) for each in given)
        if node.op_type == "Constant":
            constants[name] = numpy_helper.to_array(attribute(node, "value"))
        elif node.op_type == "LeakyRelu" and given[0].slope == 1:
            values[name] = given[0]._replace(slope=attribute(node, "alpha", 0.01))
        elif node.op_type == "Div" and is_plain and fixed and fixed[0].size == 1 and fixed[0] > 0:
            values[name] = given[0]._replace(scale=1 / fixed[0].item())
        elif node.op_type in ("Conv", "ConvTranspose") and given:
            _write_layer(layers, kernel, node, given[0], *fixed)
            steps.append(_Step(name, [given[0].step]))
            values[name] = _Value(name)
        elif node.op_type == "Add" and is_plain and len(given) == 2:
            last, (first, second) = steps[-1], (each.step for each in given)
            is_residual = last.name == first == node.input[0] and len(last.inputs) == 1
            if is_residual and readers[first] == 1:
                last.inputs.append(second)
            else:
                steps.append(_Step(name, [first, second]))
            values[name] = _Value(steps[-1].name)
        elif node.op_type == "Tanh" and given == [_Value(steps[-1].name)]:
            layers.close()
            (folder / "steps.json").write_text(json.dumps(steps))
            return
        else:
            raise UnknownGraph(f"its vocoder has a {node.op_type} where none is expected")
    raise UnknownGraph("its vocoder does not end in a Tanh")


def _write_layer(
    layers: LayerWriter,
    kernel: Kernel,
    node: NodeProto,
    x: _Value,
    weights: Weights,
    bias: Weights | None = None,
) -> None:
    name, weights = node.output[0], x.scale * weights
    (stride,), (dilation,) = attribute(node, "strides", [1]), attribute(node, "dilations", [1])
    is_plain = attribute(node, "group", 1) == 1
    if is_plain and node.op_type == "Conv":
        pads = attribute(node, "pads", [0, 0])
        width, channels, taps = weights.shape
        fits_dfts = width == channels and channels % kernel.panel == 0
        by_dfts = fits_dfts and taps >= _FEWEST_DFT_TAPS and channels <= _MOST_DFT_CHANNELS
        layers.convolution(
            name, weights, bias, pads=pads, dilation=dilation, slope=x.slope, by_dfts=by_dfts
        )
    elif is_plain and weights.shape[2] == 2 * stride and bias is not None:
        layers.transposed(name, weights, bias, x.slope)
    else:
        raise UnknownGraph(f"{node.name} is not of the usual shape")


class Vocoder:
    def __init__(self, kernel: Kernel, folder: Path) -> None:
        self.layers: dict[str, Layer] = read_layers(kernel, folder)
        self.steps = [_Step(*each) for each in json.loads((folder / "steps.json").read_bytes())]
        self.last_readers = {name: step.name for step in self.steps for name in step.inputs}

    def with_layers(self, layers: dict[str, Layer]) -> Vocoder:
        """A copy that has these in place of its own of the same names."""
        vocoder = copy.copy(self)
        vocoder.layers = self.layers | layers
        return vocoder


class VocoderStream:
    """For one sentence."""

    def __init__(self, vocoder: Vocoder, workers: Workers, run: Runner) -> None:
        self._vocoder, self._run = vocoder, run
        self._layers = {name: LayerStream(each, workers) for name, each in vocoder.layers.items()}
        self._sums = {step.name: Sum() for step in vocoder.steps if step.name not in self._layers}

    def push(self, rows: Samples, is_last: bool) -> Samples:
        values = {"": rows}
        for name, inputs in self._vocoder.steps:
            self._run.raise_if_stopped()
            x, *others = (values[each] for each in inputs)
            if name in self._layers:
                values[name] = (
                    self._layers[name].push(x, is_last, skip=others[0] if others else None).rows
                )
            else:
                values[name] = self._sums[name].push(x, *others)
            for each in {each for each in inputs if self._vocoder.last_readers[each] == name}:
                del values[each]
        return np.tanh(values[name].reshape(-1))
