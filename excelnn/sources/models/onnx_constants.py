"""The tensors of an ONNX graph that do not depend on the sample: weights, and sums about shapes."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import external_data_helper, helper, numpy_helper

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.sources.models.chain import SMALLER, STORED_NUMBERS, unsupported

Tensor = NDArray[Any]

_BROADCASTING = ("Add", "Sub", "Mul", "Div", "Mod", "Equal", "Where")
_ARRANGING = ("Concat", "Gather", "Identity", "Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze")
_KNOWN = (*_BROADCASTING, *_ARRANGING, "Cast", "ConstantOfShape", "Neg", "Reciprocal", "Sqrt")


class Constants(dict[str, Tensor]):
    def __init__(self, path: Path, graph: onnx.GraphProto, opset: int) -> None:
        self.path, self.opset, self.numbers = path, opset, 0
        tensors = [
            *graph.initializer,
            *(each.t for node in graph.node for each in node.attribute if each.HasField("t")),
        ]
        self._count(sum(abs(math.prod(tensor.dims)) for tensor in tensors))
        for tensor in filter(external_data_helper.uses_external_data, tensors):
            self._load_from_beside(tensor)
        super().__init__({tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer})

    def _load_from_beside(self, tensor: onnx.TensorProto) -> None:
        name = {entry.key: entry.value for entry in tensor.external_data}["location"]
        folder = self.path.resolve().parent
        file = (folder / name).resolve()
        if file.parent != folder:
            raise ExcelnnError(
                f"{self.path} looks for its weights in {name}, but only a file beside the model is read. "
                "Export the model again."
            )
        if not file.is_file():
            raise ExcelnnError(
                f"{self.path} keeps its weights in a second file, {name}, which is missing. Copy it beside "
                "the model, or export again with external_data=False."
            )
        limits.within(file.stat().st_size, limits.FILE_BYTES, f"Bytes in {name}", SMALLER)
        try:
            external_data_helper.load_external_data_for_tensor(tensor, str(folder))
            tensor.data_location = onnx.TensorProto.DEFAULT
            numpy_helper.to_array(tensor)
        except (ValueError, onnx.checker.ValidationError) as error:
            raise ExcelnnError(
                f"{name}, with the weights of {self.path}, is cut short or only a link. Copy it again."
            ) from error

    def work_out(self, node: onnx.NodeProto, label: str) -> None:
        """Add the result of a node whose inputs are all constants."""
        if node.op_type == "Constant":
            (attribute,) = node.attribute
            value = helper.get_attribute_value(attribute)
            self[node.output[0]] = (
                numpy_helper.to_array(value) if attribute.name == "value" else np.array(value)
            )
            return
        if node.op_type not in _KNOWN:
            raise unsupported(label, f"{node.op_type} is not supported")
        from onnx.reference import ReferenceEvaluator  # slow to import, and most models never need it

        self._count(_largest_result(node.op_type, [self[name] for name in node.input if name]))
        inputs = {name: self[name] for name in node.input if name}
        given, made = (
            [helper.make_empty_tensor_value_info(name) for name in names] for names in (inputs, node.output)
        )
        evaluator = ReferenceEvaluator(helper.make_graph([node], "", given, made), opsets={"": self.opset})
        (self[node.output[0]],) = map(np.asarray, evaluator.run(None, inputs))

    def _count(self, numbers: int) -> None:
        self.numbers += numbers
        limits.within(self.numbers, STORED_NUMBERS, f"Numbers stored in {self.path}", SMALLER)


def _largest_result(kind: str, inputs: list[Tensor]) -> int:
    if kind in _BROADCASTING:
        return math.prod(np.broadcast_shapes(*(each.shape for each in inputs)))
    if kind == "ConstantOfShape":
        return abs(math.prod(inputs[0].tolist()))
    if kind == "Gather":
        return inputs[0].size * inputs[1].size
    return sum(each.size for each in inputs)
