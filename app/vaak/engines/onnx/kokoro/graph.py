"""Takes Kokoro's graph apart, into a folder.

What sets its durations and its pitch stays a graph, untouched. The pitch is summed into phases,
so even an error of one part in a million makes another waveform. The rest becomes layers for
our kernel.
"""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, numpy_helper

from vaak.engines.convolution.block_dft import Weights
from vaak.engines.convolution.kernel import Kernel
from vaak.engines.convolution.layers import SNAKE, LayerWriter
from vaak.engines.onnx.graph import UnknownGraph, attribute, extract
from vaak.engines.onnx.kokoro import blocks, decoder, generator, source
from vaak.engines.onnx.kokoro.prosody import ENERGY_BLOCKS
from vaak.engines.onnx.session import open_session

VERSION = 3
_BLOCKS = (*ENERGY_BLOCKS, decoder.FIRST_BLOCK, *decoder.LATER_BLOCKS)


class _Stock:
    def __init__(self, model: onnx.ModelProto) -> None:
        self.model = model
        nodes = model.graph.node
        self._nodes: dict[str, NodeProto] = {node.name: node for node in nodes}
        self._makers: dict[str, NodeProto] = {name: node for node in nodes for name in node.output}
        self._weights = {weight.name: weight for weight in model.graph.initializer}

    def node(self, name: str) -> NodeProto:
        is_energy = name.startswith((*ENERGY_BLOCKS, "N_proj"))
        return self._nodes[f"/encoder/{name}" if is_energy else f"/decoder/decoder/{name}"]

    def has(self, name: str) -> bool:
        return any(each.endswith(f"/{name}") for each in self._nodes)

    def behind(self, node: NodeProto, *inputs: int) -> NodeProto:
        """The node that is reached by following these inputs back."""
        for index in inputs:
            node = self._makers[node.input[index]]
        return node

    def weight(self, name: str) -> Weights:
        return numpy_helper.to_array(self._weights[name]).astype(np.float64)

    def weights(self, node: str) -> list[Weights]:
        return [self.weight(name) for name in self.node(node).input if name in self._weights]


def durations_of(model: onnx.ModelProto) -> list[str]:
    """The value that has each phoneme's length in frames, if there is one."""
    nodes = model.graph.node
    rounded = {name for node in nodes if node.op_type == "Round" for name in node.output}
    return [
        node.output[0] for node in nodes if node.op_type == "Clip" and node.input[0] in rounded
    ][:1]


def rewrite(path: Path, kernel: Kernel, folder: Path) -> None:
    stock, layers = _Stock(onnx.load(path)), LayerWriter(kernel, folder, may_round=True)
    try:
        _write_prosody(stock, folder)
        constants = _write_blocks(stock, layers) | _write_generator(stock, layers)
        constants |= _write_source(stock, layers)
        _write_norms(stock, layers)
    except (KeyError, IndexError) as part:
        raise UnknownGraph(f"it lacks a part that Kokoro has: {part}") from None
    layers.close()
    narrow = {name: each.astype(np.float32) for name, each in constants.items()}
    np.savez(folder / "constants.npz", allow_pickle=False, **narrow)


def _write_prosody(stock: _Stock, folder: Path) -> None:
    frames, pitch = (stock.node(name).input[0] for name in ("Concat", "Unsqueeze"))
    # From before it is transposed, as the kernel wants time first.
    hidden = stock.behind(stock.node("N.0/Add"), 1).input[0]
    part = extract(stock.model, [], [frames, pitch, hidden, durations_of(stock.model)[0]])
    # onnxruntime maps weights that are in a file of their own, and holds no second copy.
    onnx.save(part, folder / "prosody.onnx", save_as_external_data=True, location="prosody.weights")


def _copy(
    stock: _Stock, layers: LayerWriter, name: str, slope: float = 1.0, scale: float = 1.0
) -> None:
    node = stock.node(f"{name}/Conv")
    weights, *bias = stock.weights(f"{name}/Conv")
    pads, (stride,) = attribute(node, "pads"), attribute(node, "strides")
    may_round = name.startswith(_BLOCKS)  # The others are too small to gain by it.
    layers.convolution(
        name, scale * weights, *bias, pads=pads, stride=stride, slope=slope, may_round=may_round
    )


def _write_blocks(stock: _Stock, layers: LayerWriter) -> dict[str, Weights]:
    """Those of the energy curve and of the decoder, with the small layers around them."""
    for name in ("N_proj", "F0_conv", "N_conv", "asr_res/asr_res.0"):
        _copy(stock, layers, name)
    pools = {}
    for block in _BLOCKS:
        has_pool = stock.has(f"{block}/pool/ConvTranspose")
        if has_pool:
            taps, bias = stock.weights(f"{block}/pool/ConvTranspose")
            pools[f"{block}/pool"] = np.vstack([taps[:, 0].T, bias])
        _copy(stock, layers, f"{block}/conv1", 1.0 if has_pool else blocks.SLOPE)
        _copy(stock, layers, f"{block}/conv2", blocks.SLOPE)
        if stock.has(f"{block}/conv1x1/Conv"):
            _copy(stock, layers, f"{block}/conv1x1")
    return pools


def _write_generator(stock: _Stock, layers: LayerWriter) -> dict[str, Weights]:
    """Snake is (t + sin²t)/α for t = α·norm(x), so α goes into the norm and the weights."""
    constants = {}
    for name in generator.NORMED_LAYERS:
        node = stock.node(f"{name}/Conv")
        alpha = stock.weight(stock.behind(node, 0, 1, 1, 0, 0).input[0]).reshape(-1)
        weights, bias = stock.weights(f"{name}/Conv")
        pads, (dilation,) = attribute(node, "pads"), attribute(node, "dilations")
        weights /= alpha[None, :, None]
        layers.convolution(
            name, weights, bias, pads=pads, dilation=dilation, slope=SNAKE, by_dfts=True
        )
        constants[f"{name}/alpha"] = alpha
    # What follows a stage's three blocks takes their mean.
    for name, scale in (("generator/ups.0", 1), ("generator/ups.1", 1 / 3)):
        weights, bias = stock.weights(f"{name}/ConvTranspose")
        layers.transposed(name, scale * weights, bias, slope=0.1)
    _copy(stock, layers, "generator/conv_post", slope=0.01, scale=1 / 3)
    _copy(stock, layers, "generator/noise_convs.0")
    _copy(stock, layers, "generator/noise_convs.1")

    # The inverse STFT overlaps and adds four frames for each hop of samples.
    (basis,) = stock.weights("generator/istft/stft/ConvTranspose")
    hops = basis.reshape(len(basis), -1, source.HOP)[:, ::-1].transpose(2, 0, 1)
    layers.convolution("istft", 4 * hops, pads=(1, 1), may_round=False)
    return constants | {"window_squares": stock.weights("generator/istft/stft/Slice_1")[0]}


def _write_source(stock: _Stock, layers: LayerWriter) -> dict[str, Weights]:
    """Where a bin is all but real, the errors of onnxruntime's STFT decide between π and -π.

    Either is right, but the generator tells them apart. So the matrix is fitted to that STFT.
    """
    stft = stock.node("generator/STFT")
    session = open_session(extract(stock.model, stft.input[:1], stft.output).SerializeToString())

    def spectra(signal: Weights) -> Weights:
        frames = session.run(None, {stft.input[0]: signal[None].astype(np.float32)})[0][0]
        return np.hstack([frames[..., 0], frames[..., 1]]).astype(np.float64)

    noise = np.random.default_rng(0).standard_normal(40_000, np.float32).astype(np.float64)
    frames = np.lib.stride_tricks.sliding_window_view(noise, source.FRAME)[:: source.HOP]
    matrix = np.linalg.lstsq(frames, spectra(noise))[0]
    layers.convolution("stft", matrix.T[:, None], stride=source.HOP, may_round=False)

    (bias,) = stock.weights("generator/m_source/l_linear/Add")
    (gains,) = stock.weights("generator/m_source/l_linear/MatMul")
    unvoiced = spectra(np.full(source.FRAME, np.tanh(bias)))[0]
    return {"harmonics": gains[:, 0], "source_bias": bias, "unvoiced_spectrum": unvoiced}


def _write_norms(stock: _Stock, layers: LayerWriter) -> None:
    """From a style to each norm's gains and shifts."""
    for name in (*blocks.norms_of(_BLOCKS), *generator.NORMED_LAYERS):
        weights, bias = stock.weights(f"{name.replace('convs', 'adain')}/fc/Gemm")
        bias[: len(bias) // 2] += 1
        layers.convolution(f"{name}/style", weights[:, :, None], bias, may_round=False)
