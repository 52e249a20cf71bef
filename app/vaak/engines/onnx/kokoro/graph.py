"""Cuts the residual blocks out of Kokoro's graph, for blocks.py to run.

What is left is three graphs: all that comes before the generator's first blocks, the upsampling
between its two stages, and the end. They are written to a folder, with the blocks' weights.
"""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, numpy_helper

from vaak.engines.onnx.graph import UnknownGraph, attribute, extract
from vaak.engines.onnx.kokoro import block_dft

VERSION = 1
GRAPHS = ("front", "middle", "end")
# In each stage, the first block works on the pitch source, and the rest on the signal.
STAGES = (
    ("noise_res.0", "resblocks.0", "resblocks.1", "resblocks.2"),
    ("noise_res.1", "resblocks.3", "resblocks.4", "resblocks.5"),
)
LAYERS = [f"convs{half}.{unit}" for unit in range(3) for half in (1, 2)]


class _Stock:
    def __init__(self, model: onnx.ModelProto) -> None:
        nodes = model.graph.node
        self._nodes: dict[str, NodeProto] = {node.name: node for node in nodes}
        self._makers: dict[str, NodeProto] = {name: node for node in nodes for name in node.output}
        self._weights = {weight.name: weight for weight in model.graph.initializer}

    def node(self, name: str) -> NodeProto:
        return self._nodes[f"/decoder/decoder/generator/{name}"]

    def value(self, name: str) -> str:
        return str(self.node(name).output[0])

    def behind(self, node: NodeProto, *inputs: int) -> NodeProto:
        """The node that is reached by following these inputs back."""
        for index in inputs:
            node = self._makers[node.input[index]]
        return node

    def weight(self, name: str) -> block_dft.Weights:
        return numpy_helper.to_array(self._weights[name]).astype(np.float64)


def durations_of(model: onnx.ModelProto) -> list[str]:
    """The value that has each phoneme's length in frames, if there is one."""
    nodes = model.graph.node
    rounded = {name for node in nodes if node.op_type == "Round" for name in node.output}
    return [
        node.output[0] for node in nodes if node.op_type == "Clip" and node.input[0] in rounded
    ][:1]


def rewrite(source: Path, panel: int, folder: Path) -> None:
    model = onnx.load(source)
    try:
        _write(model, _Stock(model), folder, panel)
    except (KeyError, IndexError) as part:
        raise UnknownGraph(f"it lacks a part that Kokoro has: {part}") from None


def _write(model: onnx.ModelProto, stock: _Stock, folder: Path, panel: int) -> None:
    styles, layers = [], {}
    for name in (f"{block}/{layer}" for stage in STAGES for block in stage for layer in LAYERS):
        convolution = stock.node(f"{name}/Conv")
        snake = stock.behind(convolution, 0)
        alpha = stock.weight(stock.behind(snake, 1, 1, 0, 0).input[0]).reshape(-1)
        styles += [stock.behind(snake, 0, 0).input[0], stock.behind(snake, 0).input[1]]
        weights = stock.weight(convolution.input[1]) / alpha[None, :, None]
        np.save(weights_path(folder, name), block_dft.mixing_weights(weights, panel))
        layers[name] = {
            "alpha": alpha.tolist(),
            "bias": stock.weight(convolution.input[2]).tolist(),
            "taps": weights.shape[2],
            "dilation": attribute(convolution, "dilations")[0],
            "epsilon": float(stock.weight(stock.behind(snake, 0, 0, 1, 1, 0).input[1])),
        }
    (folder / "layers.json").write_text(json.dumps(layers))

    entrances = ("ups.0/ConvTranspose", "noise_convs.0/Conv", "noise_convs.1/Conv")
    ends: tuple[tuple[list[str], list[str]], ...] = (
        ([], [*map(stock.value, entrances), durations_of(model)[0], *styles]),
        ([stock.value("Add_4")], [stock.value("reflection_pad/Pad")]),
        ([stock.value("Add_7")], [model.graph.output[0].name]),
    )
    for name, (sources, outputs) in zip(GRAPHS, ends, strict=True):
        # onnxruntime maps weights that are in a file of their own, and holds no second copy.
        part, path = extract(model, sources, outputs), folder / f"{name}.onnx"
        onnx.save(part, path, save_as_external_data=True, location=f"{name}.weights")


def weights_path(folder: Path, layer: str) -> Path:
    return folder / f"{layer.replace('/', '-')}.npy"
