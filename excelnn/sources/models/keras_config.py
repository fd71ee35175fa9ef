"""Keras's description of a model, as a chain. Keras 2 and 3 differ only in details."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from excelnn.maths.blocks import Floats, Shape
from excelnn.maths.layers import AveragePool, MaxPool
from excelnn.maths.model import LossName
from excelnn.sources.models.chain import Chain, unsupported

Config = dict[str, Any]


@dataclass(frozen=True)
class Place:
    """Where a layer is, from the outermost model in."""

    names: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()  # its class and count, such as dense_1, under which .keras files store it


_MODELS = ("Sequential", "Functional", "Model")
# These pass their input on unchanged once the model is trained, whatever their options.
_TRAINING_ONLY = re.compile(
    r"(Spatial|Gaussian|Alpha)?Dropout([12]D)?|GaussianNoise"
    r"|Random(Flip|Rotation|Zoom|Translation|Contrast|Brightness)"
)
# Options that change no answer of a trained model.
_HARMLESS = re.compile(
    r"name|trainable|batch_(input_)?shape|input_(shape|dim)|optional|autocast|\w+_(initializer|regularizer|constraint)"
    r"|momentum|synchronized|renorm_\w+"
)
# Options that we do not have, each with the values at which it does nothing.
_NEUTRAL: dict[str, tuple[object, ...]] = {
    "dilation_rate": ([1, 1], 1),
    "groups": (1,),
    "max_value": (None,),
    "threshold": (0,),
    "invert": (False,),
    "renorm": (False,),
    "sparse": (False, None),
    "ragged": (False, None),
    "quantization_config": (None,),
    "lora_rank": (None,),
    "dtype": (None, "float32", "float64", "float16", "bfloat16", "mixed_float16", "mixed_bfloat16"),
}


def parse(text: str | bytes) -> Any:
    """JSON, with the tuples, arrays and dtype policies that Keras wraps made plain."""

    def unwrap(item: Config) -> Any:
        match item:
            case {"class_name": "__tuple__", "items": items}:
                return items
            case {"class_name": "__tuple__" | "__numpy__" | "__tensor__", "config": {"value": value}}:
                return value
            case {"class_name": str(kind), "config": {"name": name}} if kind.endswith("Policy"):
                return name
        return item

    return json.loads(text, object_hook=unwrap)


def read_config(
    model: Config,
    compiled: Config | None,
    weights: Callable[[Place], list[Floats]],
    input_shape: Shape | None,
) -> Chain:
    if not _is_model(model):
        raise unsupported(model["class_name"], "a model with code of its own cannot be read; use Sequential")
    layers = list(_layers(model, Place()))
    first = layers[0][1]["config"]
    shape = first.get("batch_shape") or first.get("batch_input_shape")
    shape = shape or (model.get("build_config") or {}).get("input_shape")
    dense = [place for place, layer in layers if layer["class_name"] == "Dense"]
    if shape and shape[1:] == [None] and dense:  # as Keras 2 leaves it after Normalization.adapt
        shape = [None, len(weights(dense[0])[0])]
    chain = Chain(shape and shape[1:], input_shape, channels_first=False)
    for place, layer in layers:
        chain.label = _label(layer)
        if layer["class_name"] != "InputLayer":
            _read_layer(chain, layer, partial(weights, place))
    chain.loss = _loss((compiled or {}).get("loss"))
    return chain


def _label(layer: Config) -> str:
    return f"{layer['config'].get('name', '')} ({layer['class_name']})"


def _is_built_in(item: Config) -> bool:
    package = (item.get("module") or "keras").partition(".")[0]
    return package in ("keras", "tf_keras", "tensorflow")


def _is_model(item: Config) -> bool:
    return item["class_name"] in _MODELS and _is_built_in(item)


def _layers(model: Config, within: Place) -> Iterator[tuple[Place, Config]]:
    config = model["config"]
    layers = config if isinstance(config, list) else config["layers"]  # a bare list until Keras 2.2
    if model["class_name"] != "Sequential":
        _need_plain_chain(config)
    seen: Counter[str] = Counter()
    names = Counter(layer["config"].get("name") for layer in layers)
    for layer in layers:
        name, key = layer["config"].get("name"), _snake_case(layer["class_name"])
        if names[name] > 1:
            raise unsupported(_label(layer), "it is used more than once")
        place = Place((*within.names, name), (*within.keys, f"{key}_{seen[key]}" if seen[key] else key))
        seen[key] += 1
        if _is_model(layer):
            yield from _layers(layer, place)
        else:
            yield place, layer


def _snake_case(name: str) -> str:
    """As Keras does it: LeakyReLU is leaky_re_lu."""
    return re.sub("([a-z])([A-Z])", r"\1_\2", re.sub("(.)([A-Z][a-z]+)", r"\1_\2", name)).lower()


def _need_plain_chain(config: Config) -> None:
    """A functional model passes if each layer takes the one before it and nothing else."""
    layers = config["layers"]
    calls = [[_call(node) for node in layer["inbound_nodes"]] for layer in layers]
    # A layer that joins branches is the best one to name, so it is looked for first.
    for layer, nodes in zip(layers, calls, strict=True):
        if len(nodes) > 1:
            raise unsupported(_label(layer), "it is used more than once")
        if nodes and len(nodes[0][0]) > 1:
            raise unsupported(_label(layer), "it joins branches")
    for before, layer, nodes in zip(layers, layers[1:], calls[1:], strict=False):
        if not nodes or nodes[0][0] != [before["config"]["name"]]:
            raise unsupported(_label(layer), "the model branches here")
        for option, value in nodes[0][1].items():
            if value not in (None, False):
                raise unsupported(_label(layer), f"a call with {option} = {value} is not supported")
    outputs = config["output_layers"]
    if (outputs[0] if len(outputs) == 1 and isinstance(outputs, list) else outputs) not in (
        [layers[-1]["config"]["name"], node, 0] for node in (0, 1)
    ):
        raise unsupported(_label(layers[-1]), "the model must have this layer as its one unnamed output")


def _call(node: Any) -> tuple[list[Any], Config]:
    """The names of the layers that a call takes, and its other arguments."""
    if isinstance(node, list):  # Keras 2
        return [source[0] for source in node], node[0][3] if len(node[0]) > 3 else {}
    arguments = [each for given in node["args"] for each in (given if isinstance(given, list) else [given])]
    sources = [each["config"]["keras_history"][0] if isinstance(each, dict) else each for each in arguments]
    return sources, node["kwargs"]


def _read_layer(chain: Chain, layer: Config, weights: Callable[[], list[Floats]]) -> None:
    """Every option must be taken by the layer's reader, or be known to change nothing."""
    kind, options = layer["class_name"], dict(layer["config"])
    if not _is_built_in(layer):
        raise chain.refuse("a layer with code of its own cannot be read")
    if _TRAINING_ONLY.fullmatch(kind):
        chain.note("dropout")
        return
    if kind not in _READERS:
        raise chain.refuse(f"{kind} is not supported")
    reader, understood = _READERS[kind]
    for option, value in options.items():
        if option not in understood.split() and not _HARMLESS.fullmatch(option):
            chain.require(option, value, *_NEUTRAL.get(option, ()))
    if any(value for option, value in options.items() if option.endswith("_regularizer")):
        chain.note("regularizer")
    reader(chain, kind, options, weights)


_Weights = Callable[[], list[Floats]]


def _channel_axis(options: Config) -> int:
    return 0 if options.get("data_format") == "channels_first" else -1


def _own_name(kind: str, options: Config) -> str:
    """The name that the author chose. Keras's own, such as dense_37, say less than ours."""
    return "" if re.fullmatch(rf"{_snake_case(kind)}(_\d+)?", options["name"]) else str(options["name"])


def _weighted(chain: Chain, kind: str, options: Config, weights: _Weights) -> None:
    kernel, bias = weights() if options["use_bias"] else (*weights(), None)
    assert kernel is not None
    if kind == "Dense":
        chain.dense(kernel, bias, _own_name(kind, options))
    else:
        with chain.axis_last(_channel_axis(options)):
            chain.conv(kernel, bias, options["strides"], options["padding"], _own_name(kind, options))
    _activation(chain, kind, options, weights)


def _activation(chain: Chain, kind: str, options: Config, weights: _Weights) -> None:
    match options["activation"]:
        case str(name):
            chain.activate(name)
        case {"config": dict()} as layer:
            _read_layer(chain, layer, list)
        case other:
            name = other["config"] if isinstance(other, dict) else other
            raise chain.refuse(f"activation = {name} is not supported")


def _relu(chain: Chain, kind: str, options: Config, weights: _Weights) -> None:
    slope = options.get("negative_slope", options.get("alpha"))
    if slope:
        chain.activate("leaky_relu", slope)
    else:
        chain.activate("relu")


def _softmax(chain: Chain, kind: str, options: Config, weights: _Weights) -> None:
    chain.activate("softmax", axis=_one_axis(chain, options))


def _one_axis(chain: Chain, options: Config) -> int:
    axis, *more = np.ravel(options["axis"]).tolist()
    if more:
        raise chain.refuse(f"axis = {options['axis']} is not supported")
    return chain.axis(axis)


def _pool(chain: Chain, kind: str, options: Config, weights: _Weights) -> None:
    pool = MaxPool if "Max" in kind else AveragePool
    with chain.axis_last(_channel_axis(options)):
        if kind.startswith("Global"):
            chain.global_pool(pool)
        else:
            chain.pool(pool, options["pool_size"], options["strides"], options["padding"])
    if kind.startswith("Global") and not options.get("keepdims"):
        chain.reshape([-1])


def _flatten(chain: Chain, kind: str, options: Config, weights: _Weights) -> None:
    if _channel_axis(options) == 0:
        chain.transpose([*range(1, len(chain.shape)), 0])
    chain.reshape([-1])


def _zero_padding(chain: Chain, kind: str, options: Config, weights: _Weights) -> None:
    with chain.axis_last(_channel_axis(options)):
        chain.pad([*options["padding"], (0, 0)])


def _batch_norm(chain: Chain, kind: str, options: Config, weights: _Weights) -> None:
    stored = weights()
    gamma = stored.pop(0) if options["scale"] else 1
    beta = stored.pop(0) if options["center"] else 0
    mean, variance = stored
    chain.batch_norm(_one_axis(chain, options), gamma, beta, mean, variance, options["epsilon"])


def _normalization(chain: Chain, kind: str, options: Config, weights: _Weights) -> None:
    adapted = options.get("mean") is None
    mean, variance = weights()[:2] if adapted else (np.array(options[each]) for each in ("mean", "variance"))
    spread = np.maximum(np.sqrt(variance), 1e-7)  # Keras's epsilon
    with chain.axis_last(_one_axis(chain, options) if mean.ndim else -1):
        chain.scale(1 / spread, -mean / spread)


def _rescaling(chain: Chain, kind: str, options: Config, weights: _Weights) -> None:
    chain.scale(options["scale"], options["offset"])


def _reshape(chain: Chain, kind: str, options: Config, weights: _Weights) -> None:
    chain.reshape(options["target_shape"])


def _permute(chain: Chain, kind: str, options: Config, weights: _Weights) -> None:
    chain.transpose([chain.axis(axis) for axis in options["dims"]])


# Each layer's reader, and the options that it understands.
_READERS: dict[str, tuple[Callable[[Chain, str, Config, _Weights], None], str]] = {
    "Conv2D": (_weighted, "filters kernel_size strides padding data_format activation use_bias"),
    "Dense": (_weighted, "units activation use_bias"),
    "MaxPooling2D": (_pool, "pool_size strides padding data_format"),
    "AveragePooling2D": (_pool, "pool_size strides padding data_format"),
    "GlobalMaxPooling2D": (_pool, "data_format keepdims"),
    "GlobalAveragePooling2D": (_pool, "data_format keepdims"),
    "Flatten": (_flatten, "data_format"),
    "Reshape": (_reshape, "target_shape"),
    "Permute": (_permute, "dims"),
    "ZeroPadding2D": (_zero_padding, "padding data_format"),
    "Activation": (_activation, "activation"),
    "ReLU": (_relu, "negative_slope"),
    "LeakyReLU": (_relu, "negative_slope alpha"),
    "Softmax": (_softmax, "axis"),
    "BatchNormalization": (_batch_norm, "axis epsilon center scale"),
    "Normalization": (_normalization, "axis mean variance"),
    "Rescaling": (_rescaling, "scale offset"),
    "Identity": (lambda *_: None, ""),
}


def _loss(loss: Any) -> LossName | None:
    """The loss may be a name, a class or a function, alone or in a list: its words are enough."""
    words = re.sub("[^a-z]", "", json.dumps(loss).lower())
    if re.search("categorical(focal)?crossentropy", words):
        return "cross_entropy"
    if re.search("binary(focal)?crossentropy|^bce$", words):
        return "binary_cross_entropy"
    return "mse" if re.search("meansquared|meanabsolute|huber|logcosh|^(mse|mae|mape|msle)$", words) else None
