"""Spares the text encoder's attention its products with zeros.

Attention has a vector for each of nine distances between two phonemes. The stock graph pads those
with zeros to every distance in the sentence, and multiplies by them all. Here only the nine are
multiplied: they are a band about the diagonal of the matrix of scores.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, helper, numpy_helper

# The stock graph's operators: from the keys' vectors to the scores, from the values' vectors to
# their product, and from that product back to the attention's weights.
_KEYS_TO_PRODUCT = ("Pad", "Slice", "Unsqueeze", "Transpose", "MatMul")
_PRODUCT_TO_SCORES = ("Pad", "Reshape", "Pad", "Reshape", "Slice", "Slice", "Add")
_VALUES_TO_PRODUCT = ("Pad", "Slice", "Unsqueeze", "MatMul")
_PRODUCT_TO_WEIGHTS = ("Slice", "Reshape", "Pad", "Reshape", "Pad", "Softmax")


def with_banded_attention(graph: GraphProto) -> None:
    """A layer of any other shape stays as it is. The old nodes stay too, but nothing reads them."""
    nodes = list(graph.node)
    makers = {name: node for node in nodes for name in node.output}
    readers = defaultdict[str, list[NodeProto]](list)
    for node in (each for each in nodes if each.op_type != "Shape"):
        for name in node.input:
            readers[name].append(node)

    def after(node: NodeProto) -> list[NodeProto]:
        return readers[node.output[0]]

    def before(node: NodeProto) -> list[NodeProto]:
        return [makers[name] for name in node.input[:1] if name in makers]

    new_nodes: dict[str, list[NodeProto]] = {}
    for vectors in graph.initializer:
        name, band = vectors.name, _Band(vectors.name, vectors.dims)
        if name.endswith("emb_rel_k"):
            if path := _path(readers[name], after, _KEYS_TO_PRODUCT + _PRODUCT_TO_SCORES):
                queries, total = path[len(_KEYS_TO_PRODUCT) - 1].input[0], path[-1]
                total.input[list(total.input).index(path[-2].output[0])] = band.scores(queries)
                new_nodes[total.output[0]] = band.nodes
        elif name.endswith("emb_rel_v") and (
            path := _path(readers[name], after, _VALUES_TO_PRODUCT)
        ):
            product = path[-1]
            if back := _path(before(product), before, _PRODUCT_TO_WEIGHTS):
                product.input[:] = band.weights(back[-1].output[0]), name
                new_nodes[product.output[0]] = band.nodes
    graph.ClearField("node")
    for node in nodes:
        graph.node.extend([*new_nodes.get(node.output[0], []), node])


def _path(
    first: list[NodeProto], step: Callable[[NodeProto], list[NodeProto]], operators: Sequence[str]
) -> list[NodeProto]:
    """The nodes, if they are these operators with no fork between them. Otherwise none."""
    path, found = [], first
    for operator in operators:
        if [node.op_type for node in found] != [operator]:
            return []
        path.append(found[0])
        found = step(found[0])
    return path


class _Band:
    """Makes nodes that go between a band, (batch, head, phoneme, distance), and its square matrix.

    Rows that are laid end to end, and cut again one shorter, each move one further to the right.
    """

    def __init__(self, vectors: str, shape: Sequence[int]) -> None:
        self.nodes: list[NodeProto] = []
        self._vectors, self._shape = vectors, shape

    def scores(self, queries: str) -> str:
        reach, length = self._shape[1] // 2, self._length(queries)
        band = self._node("MatMul", queries, self._node("Transpose", self._vectors, perm=[0, 2, 1]))
        flat = self._flat(self._lengthened(band, 4, length))
        shorter = self._node("Slice", flat, [0], self._node("Neg", length), [2])
        return self._node("Slice", self._rows(shorter, length), [reach], [-reach], [3])

    def weights(self, square: str) -> str:
        reach, length = self._shape[1] // 2, self._length(square)
        flat = self._flat(self._node("Pad", square, [0, 0, 0, reach] * 2))
        rows = self._rows(self._lengthened(flat, 3, length), length)
        return self._node("Slice", rows, [0], [self._shape[1]], [3])

    def _length(self, rows: str) -> str:
        return self._node("Slice", self._node("Shape", rows), [2], [3])

    def _lengthened(self, x: str, rank: int, zeros: str) -> str:
        return self._node("Pad", x, self._node("Concat", [0] * (2 * rank - 1), zeros, axis=0))

    def _flat(self, rows: str) -> str:
        return self._node("Reshape", rows, [0, 0, -1])

    def _rows(self, flat: str, count: str) -> str:
        return self._node("Reshape", flat, self._node("Concat", [0, 0], count, [-1], axis=0))

    def _node(self, operator: str, *inputs: str | list[int], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{self._vectors}/band/{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, values: list[int]) -> str:
        return self._node("Constant", value=numpy_helper.from_array(np.array(values, np.int64)))
