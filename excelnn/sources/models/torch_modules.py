"""A live PyTorch `nn.Sequential`, as a chain. It is read as it predicts, in eval mode."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from excelnn.maths.axes import Shape
from excelnn.maths.blocks import Floats
from excelnn.maths.layers import AveragePool, MaxPool
from excelnn.sources.models.chain import Chain, unsupported

_ACTIVATIONS = {"ReLU": "relu", "Sigmoid": "sigmoid", "Tanh": "tanh", "Identity": "linear"}
_DROPOUTS = ("Dropout", "Dropout1d", "Dropout2d", "AlphaDropout")


def read_live(model: Any, input_shape: Shape | None) -> Chain:
    modules = list(_modules(model, ""))
    if input_shape and len(input_shape) == 4:  # with the batch, as x.shape has it
        input_shape = input_shape[1:]
    chain = Chain(input_shape or _certain_input(modules), None, channels_first=True)
    used = set()
    for chain.label, module in modules:
        if (weight := getattr(module, "weight", None)) is not None:
            if id(weight) in used:
                raise chain.refuse("its weights are used more than once")
            used.add(id(weight))
        _read(chain, module)
    return chain


def _modules(module: Any, name: str) -> Iterator[tuple[str, Any]]:
    kind = type(module)
    label = f"{name} ({kind.__name__})" if name else kind.__name__
    if module._forward_hooks or module._forward_pre_hooks or "forward" in vars(module):
        raise unsupported(label, "it has hooks, which may change its numbers")
    if (kind.forward.__module__, kind.forward.__qualname__) == (
        "torch.nn.modules.container",
        "Sequential.forward",
    ):
        # named_children() would skip the second use of one module.
        for key, child in module._modules.items():
            yield from _modules(child, f"{name}.{key}" if name else key)
    elif kind.__module__.startswith("torch.nn.modules."):
        yield label, module
    else:
        raise unsupported(
            label, "code of its own cannot be read; use nn.Sequential, or export the model to ONNX"
        )


def _certain_input(modules: list[tuple[str, Any]]) -> Shape | None:
    for _, module in modules:
        kind = type(module).__name__
        if kind == "Linear":
            return (module.in_features,)
        if kind == "Unflatten" and -1 not in module.unflattened_size:
            return (math.prod(module.unflattened_size),)
        if kind not in ("Flatten", "BatchNorm1d", "LeakyReLU", *_ACTIVATIONS, *_DROPOUTS):
            break
    return None


def _array(tensor: Any) -> Floats:
    return np.array(tensor.detach().cpu().double().numpy())


def _bias(module: Any) -> Floats | None:
    return None if module.bias is None else _array(module.bias)


def _pair(size: Any) -> Shape:
    return tuple(size) if isinstance(size, tuple | list) else (size, size)


def _read(chain: Chain, module: Any) -> None:
    match kind := type(module).__name__:
        case "Linear":
            chain.dense(_array(module.weight).T, _bias(module))
        case "Conv2d" | "MaxPool2d" | "AvgPool2d" | "AdaptiveAvgPool2d" | "AdaptiveMaxPool2d":
            with chain.axis_last(0):
                _read_window(chain, kind, module)
        case "ZeroPad2d" | "ConstantPad2d":
            chain.require("value", module.value, 0)
            left, right, top, bottom = module.padding
            chain.pad([*[(0, 0)] * (len(chain.shape) - 2), (top, bottom), (left, right)])
        case "Flatten":
            first, last = chain.axis(module.start_dim), chain.axis(module.end_dim)
            chain.reshape([*chain.shape[:first], -1, *chain.shape[last + 1 :]])
        case "Unflatten":
            axis = chain.axis(module.dim)
            chain.reshape([*chain.shape[:axis], *module.unflattened_size, *chain.shape[axis + 1 :]])
        case "BatchNorm1d" | "BatchNorm2d":
            chain.require("track_running_stats", module.running_mean is not None, True)
            gamma, beta = (1 if module.weight is None else _array(module.weight)), _bias(module)
            stored = _array(module.running_mean), _array(module.running_var)
            chain.batch_norm(0, gamma, 0 if beta is None else beta, *stored, module.eps)
        case "LeakyReLU":
            chain.activate("leaky_relu", module.negative_slope)
        case "Softmax" | "LogSoftmax":
            # With no dim, PyTorch takes the batch's axis of a three-axis tensor, and otherwise the next.
            dim = module.dim if module.dim is not None else int(len(chain.shape) != 2)
            chain.activate("softmax" if kind == "Softmax" else "log_softmax", axis=chain.axis(dim))
        case _ if kind in _ACTIVATIONS:
            chain.activate(_ACTIVATIONS[kind])
        case _ if kind in _DROPOUTS:
            chain.note("dropout")
        case _:
            raise chain.refuse(f"{kind} is not supported")


def _read_window(chain: Chain, kind: str, module: Any) -> None:
    neutral: dict[str, tuple[object, ...]] = {
        "dilation": (1, (1, 1)),
        "groups": (1,),
        "padding_mode": ("zeros",),
        "return_indices": (False,),
        "divisor_override": (None,),
        "output_size": (1, (1, 1)),
    }
    for option, allowed in neutral.items():
        chain.require(option, getattr(module, option, allowed[0]), *allowed)
    pool = MaxPool if "Max" in kind else AveragePool
    if kind.startswith("Adaptive"):
        chain.global_pool(pool)
        return
    padding: Any = module.padding
    if not isinstance(padding, str):
        padding = tuple((side, side) for side in _pair(padding))
    if kind == "Conv2d":
        chain.conv(_array(module.weight).transpose(2, 3, 1, 0), _bias(module), module.stride, padding)
    else:
        chain.pool(
            pool,
            _pair(module.kernel_size),
            _pair(module.stride),
            padding,
            ceil_mode=module.ceil_mode,
            count_padding=getattr(module, "count_include_pad", False),
        )
