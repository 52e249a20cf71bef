"""Rewrites a Piper voice's graph, so that it takes a seed and can stream within a sentence.

The text encoder needs the whole sentence, but is the cheap part. The flow and the vocoder after it
are all convolution, so a window of them with enough context on each side is exact.
"""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from pathlib import Path

import onnx
from onnx import ModelProto, NodeProto, TensorProto, helper

from vaak.engines.onnx.graph import UnknownGraph, attribute, derived_from, extract, needed_for
from vaak.engines.onnx.piper.attention import with_banded_attention

# A prime, so that no channel of a long sentence repeats another's noise in step.
NOISE_LENGTH = 131_071
# Operators that treat each position alone. In these graphs, slices and joins are of channels.
_ELEMENT_WISE = ("Add", "Sub", "Mul", "Div", "Neg", "Exp", "Tanh", "Sigmoid", "LeakyRelu", "Relu")
_OF_CHANNELS = ("Slice", "Split", "Concat", "Shape", "ConstantOfShape", "Unsqueeze")
_POSITION_WISE = frozenset([*_ELEMENT_WISE, *_OF_CHANNELS, "Identity", "Cast"])
VERSION = 4


def seeded(source: Path) -> tuple[ModelProto, str]:
    """The graph, which now takes its noise and tells its durations, and the name of its latent."""
    model = onnx.load(source)
    latent = latent_of(model)
    with_noise_input(model)
    with_durations(model)
    return model, latent


def with_durations(model: ModelProto) -> None:
    """Adds an output: each phoneme's length in frames."""
    for node in model.graph.node:
        if node.op_type == "Ceil" and len(model.graph.output) == 1:
            model.graph.output.append(
                helper.make_tensor_value_info(node.output[0], TensorProto.FLOAT, None)
            )


def latent_of(model: ModelProto) -> str:
    """The flow's input: the mean, with the last noise added. Find it before that is replaced."""
    nodes = model.graph.node
    draws = [index for index, node in enumerate(nodes) if node.op_type == "RandomNormalLike"]
    noisy = derived_from(nodes[draws[-1]].output, nodes[draws[-1] :]) if draws else set()
    sums = [node for node in nodes if node.op_type == "Add" and not noisy.isdisjoint(node.input)]
    return str(sums[0].output[0]) if sums else ""


def cut(source: Path, folder: Path) -> None:
    """Writes the encoder, the flow and the vocoder, and the reach of the last two."""
    model, latent = seeded(source)
    with_banded_attention(model.graph)
    nodes, (audio, *durations) = list(model.graph.node), (each.name for each in model.graph.output)
    upsamplers = [node for node in nodes if node.op_type == "ConvTranspose"]
    if not latent or not upsamplers:
        raise UnknownGraph("it has no flow and vocoder")
    after_latent = derived_from([latent], nodes)
    flow, _ = needed_for(upsamplers[0].input[:1], nodes, [latent])
    if not any(node.op_type == "Conv" and node.input[0] in after_latent for node in flow):
        raise UnknownGraph("its convolutions are quantised")
    # The activation before the first upsampler. Nothing after it depends on who is speaking.
    middle = flow[-1].input[0]

    # All that the later parts take from the text, besides the latent, is a mask. For one
    # sentence that is all ones.
    of_the_text = derived_from(["input", "input_lengths"], nodes) - after_latent
    masked = [
        n for n in nodes if n.output[0] in after_latent - {latent} and of_the_text & set(n.input)
    ]
    if any(node.op_type != "Mul" for node in masked):
        raise UnknownGraph("its flow or vocoder reads the text")
    masks = {name for node in masked for name in node.input if name in of_the_text}

    ones = [helper.make_tensor(name, TensorProto.FLOAT, [], [1]) for name in masks]
    reaches = {}
    for name, start, result in (("flow", latent, middle), ("vocoder", middle, audio)):
        reaches[name] = _reach(needed_for([result], nodes, {start, *masks})[0], start, result)
        onnx.save(extract(model, [start], [result], ones), folder / f"{name}.onnx")
    onnx.save(extract(model, [], [latent, *durations]), folder / "encoder.onnx")
    (folder / "reaches.json").write_text(json.dumps(reaches))


def latent_channels(flow: Path) -> int:
    """As many as its last convolution reads, because a flow keeps the shape of its input."""
    graph = onnx.load(flow).graph
    derived = derived_from([graph.input[0].name], graph.node)
    last = [node for node in graph.node if node.op_type == "Conv" and node.input[0] in derived][-1]
    return int(next(each for each in graph.initializer if each.name == last.input[1]).dims[1])


def _reach(nodes: Sequence[NodeProto], source: str, result: str) -> tuple[int, int]:
    """How many frames each way the result depends on, and its positions for each frame."""
    known = {source: (0.0, 1)}
    for node in nodes:
        inputs = [known[name] for name in node.input if name in known]
        if not inputs:
            continue
        reach, rate = max(each[0] for each in inputs), max(each[1] for each in inputs)
        if node.op_type in ("Conv", "ConvTranspose"):
            if not attribute(node, "kernel_shape"):
                raise UnknownGraph(f"{node.name} does not state its kernel's shape")
            (taps,), (stride,) = attribute(node, "kernel_shape"), attribute(node, "strides", [1])
            span = (taps - 1) * attribute(node, "dilations", [1])[0]
            if attribute(node, "pads", [0, 0]) != [(span + 1 - stride) / 2] * 2:
                raise UnknownGraph(f"{node.name} is not centred")
            rate *= stride
            reach += (span + stride - 1) / 2 / rate
        elif node.op_type not in _POSITION_WISE:
            raise UnknownGraph(f"it has a {node.op_type} after its encoder")
        known |= dict.fromkeys(node.output, (reach, rate))
    return math.ceil(known[result][0]), known[result][1]


def with_noise_input(model: ModelProto) -> None:
    """Has the graph read its noise from a new input, so that a seed can decide it.

    The size of the noise is known only inside the graph, so each draw cycles through the input.
    """
    graph, make = model.graph, helper.make_node
    graph.input.append(helper.make_tensor_value_info("noise", TensorProto.FLOAT, [None]))

    def constant(name: str, value: int) -> str:
        graph.initializer.append(helper.make_tensor(name, TensorProto.INT64, [1], [value]))
        return name

    one, length = constant("noise/one", 1), constant("noise/length", NOISE_LENGTH)
    nodes = []
    for index, node in enumerate(graph.node):
        if node.op_type != "RandomNormalLike":
            nodes.append(node)
            continue
        names = (f"noise/{index}/{n}" for n in range(8))
        size, end, whole, copies, cycled, flat, shape, start = names
        constant(start, index * 7919 % NOISE_LENGTH)
        nodes += [
            make("Size", [node.input[0]], [size]),
            make("Add", [size, start], [end]),
            make("Div", [end, length], [whole]),
            make("Add", [whole, one], [copies]),
            make("Tile", ["noise", copies], [cycled]),
            make("Slice", [cycled, start, end], [flat]),
            make("Shape", [node.input[0]], [shape]),
            make("Reshape", [flat, shape], [node.output[0]]),
        ]
    graph.ClearField("node")
    graph.node.extend(nodes)
