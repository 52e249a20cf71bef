"""The few tools that the rewrites of ONNX graphs share."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper

from vaak.errors import VaakError


class UnknownGraph(VaakError):
    """The graph is not of the shape that a rewrite knows."""


def attribute(node: NodeProto, name: str, default: Any = None) -> Any:
    return next((helper.get_attribute_value(a) for a in node.attribute if a.name == name), default)


def _reads(node: NodeProto) -> Iterable[str]:
    yield from node.input
    for each in node.attribute:  # A branch or a loop reads from the graph around it.
        for inner in each.g.node:
            yield from _reads(inner)


def needed_for(
    outputs: Iterable[str], nodes: Sequence[NodeProto], given: Collection[str] = ()
) -> tuple[list[NodeProto], set[str]]:
    """The nodes that compute `outputs` from what is `given`, and every name that they read."""
    wanted, kept = set(outputs), []
    for node in reversed(nodes):
        if any(name in wanted and name not in given for name in node.output):
            kept.append(node)
            wanted.update(_reads(node))
    return kept[::-1], wanted


def derived_from(names: Iterable[str], nodes: Sequence[NodeProto]) -> set[str]:
    derived = set(names)
    for node in nodes:
        if not derived.isdisjoint(node.input):
            derived.update(node.output)
    return derived


def extract(
    model: ModelProto,
    sources: Sequence[str],
    outputs: Sequence[str],
    constants: Sequence[TensorProto] = (),
) -> ModelProto:
    """The part that computes `outputs`. Its inputs are `sources`, and then any of the model's."""

    def declared(names: Sequence[str]) -> list[ValueInfoProto]:
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in names]

    kept, read = needed_for(outputs, model.graph.node, {*sources, *(c.name for c in constants)})
    inputs = declared(sources) + [each for each in model.graph.input if each.name in read]
    weights = [each for each in (*model.graph.initializer, *constants) if each.name in read]
    graph = helper.make_graph(kept, "part", inputs, declared(outputs), weights)
    # With other shapes known, onnxruntime would fuse other operators, and round differently.
    graph.value_info.extend(
        each for each in model.graph.value_info if each.name in read and each.name not in sources
    )
    return helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
