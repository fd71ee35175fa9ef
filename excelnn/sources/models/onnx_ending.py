"""Where the network in an ONNX graph ends, and the reporting of its answer begins.

scikit-learn's exporter goes on to pick the winning class, look up its label, and arrange the
probabilities for the caller. The workbook does all that in its own way.
"""

from dataclasses import dataclass

import numpy as np
import onnx

from excelnn.maths.losses import LossName
from excelnn.sources.data.answers import name_of
from excelnn.sources.models.chain import unsupported
from excelnn.sources.models.onnx_constants import Constants
from excelnn.sources.models.onnx_nodes import attributes_of, label_of, made_from, needed_for

_DECIDING = ("ArgMax", "Binarizer")
_LOOKING_UP = ("ArrayFeatureExtractor", "Gather")
_ARRANGING = ("Cast", "Identity", "Reshape", "Slice", "Squeeze", "Unsqueeze", "ZipMap")


@dataclass(frozen=True)
class Ending:
    network: list[onnx.NodeProto]  # the nodes up to the network's result
    outputs: list[str]
    loss: LossName | None = None
    labels: tuple[str, ...] = ()  # of the classes


def find_ending(model: onnx.ModelProto, nodes: list[onnx.NodeProto], constants: Constants) -> Ending:
    """`nodes` are the model's, in working order."""
    if decision := next((node for node in nodes if node.op_type in _DECIDING), None):
        return _classifier(decision, nodes, constants)
    outputs = [each.name for each in model.graph.output]
    *network, last = nodes
    if model.producer_name == "skl2onnx" and last.op_type == "Reshape" and last.output == outputs:
        # A regressor: it ends by putting the answers of the whole batch in one column.
        return Ending(network, [last.input[0]], "mse")
    return Ending(nodes, outputs)


def _classifier(decision: onnx.NodeProto, nodes: list[onnx.NodeProto], constants: Constants) -> Ending:
    makers = {name: node for node in nodes for name in node.output}
    scores = decision.input[0]
    option, usual, default = (
        ("axis", (1, -1), 0) if decision.op_type == "ArgMax" else ("threshold", (0.5,), 0)
    )
    if (value := attributes_of(decision).get(option, default)) not in usual:
        raise unsupported(label_of(decision), f"{option} = {value} is not supported")
    while scores in makers and makers[scores].op_type == "Identity":
        scores = makers[scores].input[0]
    result = _second_of_two_chances(scores, makers, constants) or scores

    needed, from_result = needed_for(scores, nodes), made_from(result, nodes)
    labels: tuple[str, ...] = ()
    for node in nodes:
        if needed.intersection(node.output) or node is decision:
            continue
        if node.op_type in _LOOKING_UP and node.input[1] in decision.output and node.input[0] in constants:
            labels = tuple(map(name_of, constants[node.input[0]].ravel().tolist()))
        elif from_result.intersection(node.input) and node.op_type not in _ARRANGING:
            raise unsupported(label_of(node), f"{node.op_type} is not supported beside {decision.op_type}")

    needed = needed_for(result, nodes)
    network = [node for node in nodes if needed.intersection(node.output)]
    one_of_several = decision.op_type == "ArgMax" and result == scores
    return Ending(network, [result], "cross_entropy" if one_of_several else "binary_cross_entropy", labels)


def _second_of_two_chances(
    scores: str, makers: dict[str, onnx.NodeProto], constants: Constants
) -> str | None:
    """p, if the scores are 1 − p and p side by side, where p comes from a sigmoid."""
    pair = makers.get(scores)
    if not pair or pair.op_type != "Concat" or attributes_of(pair)["axis"] not in (1, -1):
        return None
    match [makers.get(name) for name in pair.input]:
        case [onnx.NodeProto(op_type="Sub") as rest, onnx.NodeProto(op_type="Sigmoid") as chance]:
            whole, part = rest.input
            if part == chance.output[0] and np.ravel(constants.get(whole, 0)).tolist() == [1]:
                return str(part)
    return None
