"""The nodes of an ONNX graph: their names, their options, and the order in which they work."""

from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter
from typing import Any

import onnx
from onnx import helper


def label_of(node: onnx.NodeProto) -> str:
    return f"{node.name or node.output[0]} ({node.op_type})"


def attributes_of(node: onnx.NodeProto) -> dict[str, Any]:
    values = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    return {name: value.decode() if isinstance(value, bytes) else value for name, value in values.items()}


def in_working_order(nodes: Sequence[onnx.NodeProto]) -> list[onnx.NodeProto]:
    """Each node after those whose results it takes. The standard asks for that, but runtimes do not."""
    makers = {name: number for number, node in enumerate(nodes) for name in node.output if name}
    needs = {
        number: [makers[name] for name in node.input if name in makers] for number, node in enumerate(nodes)
    }
    return [nodes[number] for number in TopologicalSorter(needs).static_order()]


def made_from(tensor: str, nodes: Iterable[onnx.NodeProto]) -> set[str]:
    """The tensor and all that depend on its numbers. The nodes are in working order."""
    names = {tensor}
    for node in nodes:
        if node.op_type != "Shape" and names.intersection(node.input):
            names.update(filter(None, node.output))
    return names


def needed_for(tensor: str, nodes: Sequence[onnx.NodeProto]) -> set[str]:
    """The tensor and all that it depends on. The nodes are in working order."""
    names = {tensor}
    for node in reversed(nodes):
        if names.intersection(node.output):
            names.update(filter(None, node.input))
    return names
