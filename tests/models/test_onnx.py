"""Graphs as other exporters write them, against ONNX's reference implementation."""

import numpy as np
import pytest

from excelnn.errors import ExcelnnError
from excelnn.sources.models import lesson_from_model
from tests import needs
from tests.models import checks
from tests.models.graphs import draw, save

WEIGHTS = {"k": draw(3, 2, 2, 2), "w": draw(48, 4), "b": draw(4), "c": draw(2, 1, 1) + 2, "flat": [0, -1]}
GRAPHS = {
    "the odd cell of padding first": 'y = Conv<auto_pad="SAME_LOWER">(x, k)',
    "uneven padding": "y = Conv<pads=[0, 1, 2, 3], strides=[2, 1]>(x, k)",
    "a same-padded average": 'y = AveragePool<auto_pad="SAME_UPPER", kernel_shape=[2, 3]>(x)',
    "a global maximum": "y = GlobalMaxPool(x)",
    "Gemm's factors": "a = Conv(x, k) f = Reshape(a, flat) y = Gemm<alpha=2.0, beta=-0.5>(f, w, b)",
    "channels last": "a = Conv(x, k) t = Transpose<perm=[0, 2, 3, 1]>(a) f = Flatten(t) y = MatMul(f, w)",
    "arithmetic": "a = Sub(c, x) d = Div(a, c) r = Relu(d) m = Mul(c, r) "
    "s = Add(m, c) y = Conv<pads=[1, 1, 1, 1]>(s, k)",
}


@pytest.mark.parametrize("body", GRAPHS.values(), ids=GRAPHS)
def test_graphs(tmp_path, body):
    path, x = save(tmp_path / "model.onnx", (2, 5, 5), body, **WEIGHTS), draw(3, 2, 5, 5).astype(np.float32)
    (expected,) = needs.module("onnx.reference").ReferenceEvaluator(str(path)).run(None, {"x": x})
    checks.assert_same_outputs(
        lesson_from_model(path), checks.channels_last(x), checks.channels_last(expected)
    )


def test_an_input_with_its_channels_last(tmp_path):
    body = "t = Transpose<perm=[0, 3, 1, 2]>(x) a = Conv(t, k) y = Transpose<perm=[0, 2, 3, 1]>(a)"
    path, x = save(tmp_path / "model.onnx", (4, 5, 2), body, **WEIGHTS), draw(3, 4, 5, 2).astype(np.float32)
    (expected,) = needs.module("onnx.reference").ReferenceEvaluator(str(path)).run(None, {"x": x})
    checks.assert_same_outputs(lesson_from_model(path), x, expected)


def test_softmax_took_the_whole_map_before_opset_13(tmp_path):
    lesson, x = (
        lesson_from_model(save(tmp_path / "model.onnx", (2, 3, 3), "y = Softmax(x)", 11)),
        draw(1, 3, 3, 2),
    )
    checks.assert_same_outputs(lesson, x, np.exp(x) / np.exp(x).sum())


REFUSED = {
    r"\(Add\): it joins branches": "a = Relu(x) b1 = Tanh(x) y = Add(a, b1)",
    "branches here": "a = Relu(x) y = Tanh(x)",
    "one output": "y = Relu(x) a = Tanh(y)",
    "damaged": "a = Relu(y) y = Add(a, x)",
    "axis = 0": "y = ArgMax(x)",
    "result's axes": "y = ArgMax<axis=1>(x)",
    "Neg is not supported beside ArgMax": "f = Flatten(x) a = ArgMax<axis=1>(f) y = Neg(a)",
    "first input": "y = Div(c, x)",
    "samples of a batch": "y = Flatten<axis=2>(x)",
    "axes = ": "y = ReduceMean<axes=[1]>(x)",
    "to = 7": "y = Cast<to=7>(x)",
    "only 2D windows": "y = MaxPool<kernel_shape=[2]>(x)",
    "domain = com.example": "y = com.example.Relu(x)",
    "RandomNormal": "r = RandomNormal<shape=[1]>() y = Add(x, r)",
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(tmp_path, message):
    with pytest.raises(ExcelnnError, match=message):
        lesson_from_model(save(tmp_path / "model.onnx", (2, 5, 5), REFUSED[message], **WEIGHTS))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", ["arithmetic", "Gemm's factors"])
def test_nodes_in_any_order(tmp_path, name, seed):
    onnx, x = needs.module("onnx"), draw(3, 2, 5, 5).astype(np.float32)
    path = save(tmp_path / "model.onnx", (2, 5, 5), GRAPHS[name], **WEIGHTS)
    (expected,) = needs.module("onnx.reference").ReferenceEvaluator(str(path)).run(None, {"x": x})
    model = onnx.load(path)
    nodes = list(model.graph.node)
    model.graph.ClearField("node")
    model.graph.node.extend(nodes[number] for number in np.random.default_rng(seed).permutation(len(nodes)))
    onnx.save(model, path)
    checks.assert_same_outputs(
        lesson_from_model(path), checks.channels_last(x), checks.channels_last(expected)
    )


def test_raw_scores_that_end_in_the_winning_class(tmp_path):
    path = save(tmp_path / "model.onnx", (2,), "z = MatMul(x, w) y = ArgMax<axis=1>(z)", w=draw(2, 3))
    lesson = lesson_from_model(path)
    assert lesson.model.loss == "cross_entropy"
    checks.assert_same_outputs(lesson, draw(4, 2), draw(4, 2) @ draw(2, 3))
