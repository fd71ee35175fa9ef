"""Small ONNX files, written without a framework."""

import numpy as np

from tests import needs


def save(path, shape, body, opset=18, **weights):
    """`body` is in ONNX's text form, and makes y from x."""
    onnx = needs.module("onnx")
    sizes = ",".join(map(str, ["N", *shape]))
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["" : {opset}]> graph (float[{sizes}] x) => (float[] y) {{ {body} }}'
    )
    for name, array in weights.items():
        array = np.asarray(array)
        typed = array.astype(np.float32) if array.dtype.kind == "f" else array
        model.graph.initializer.append(onnx.numpy_helper.from_array(typed, name))
    onnx.save(model, path)
    return path


def draw(*shape):
    return np.random.default_rng(shape).uniform(-1, 1, shape)
