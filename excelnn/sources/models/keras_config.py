"""Keras's description of a model, as a chain. Keras 2 and 3 differ only in details."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from excelnn.maths.axes import Shape
from excelnn.maths.blocks import Floats
from excelnn.maths.losses import LossName
from excelnn.sources.models.chain import Chain, unsupported
from excelnn.sources.models.keras_calls import Config, read_call
from excelnn.sources.models.keras_layers import is_built_in, read_layer, snake_case


@dataclass(frozen=True)
class LayerPath:
    """Where a layer is, from the outermost model in."""

    names: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()  # its class and count, such as dense_1, under which .keras files store it


_MODELS = ("Sequential", "Functional", "Model", "Pipeline")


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
    weights: Callable[[LayerPath], list[Floats]],
    input_shape: Shape | None,
) -> Chain:
    if not _is_model(model):
        raise unsupported(model["class_name"], "a model with code of its own cannot be read; use Sequential")
    layers = list(_layers(model, LayerPath()))
    first = layers[0][1]["config"]
    shape = first.get("batch_shape") or first.get("batch_input_shape")
    shape = shape or (model.get("build_config") or {}).get("input_shape")
    dense = [path for path, layer in layers if layer["class_name"] == "Dense"]
    if shape and shape[1:] == [None] and dense:  # as Keras 2 leaves it after Normalization.adapt
        shape = [None, len(weights(dense[0])[0])]
    chain = Chain(shape and shape[1:], input_shape, channels_first=False)
    for path, layer in layers:
        chain.label = _label(layer)
        if layer["class_name"] != "InputLayer":
            read_layer(chain, layer, partial(weights, path))
    chain.loss = _loss((compiled or {}).get("loss"))
    return chain


def _label(layer: Config) -> str:
    return f"{layer['config'].get('name', '')} ({layer['class_name']})"


def _is_model(item: Config) -> bool:
    return item["class_name"] in _MODELS and is_built_in(item)


def _layers(model: Config, within: LayerPath) -> Iterator[tuple[LayerPath, Config]]:
    config = model["config"]
    layers = config if isinstance(config, list) else config["layers"]  # a bare list until Keras 2.2
    if model["class_name"] not in ("Sequential", "Pipeline"):
        _need_plain_chain(config)
    seen: Counter[str] = Counter()
    names = Counter(layer["config"].get("name") for layer in layers)
    for layer in layers:
        name, key = layer["config"].get("name"), snake_case(layer["class_name"])
        if names[name] > 1:
            raise unsupported(_label(layer), "it is used more than once")
        path = LayerPath((*within.names, name), (*within.keys, f"{key}_{seen[key]}" if seen[key] else key))
        seen[key] += 1
        if _is_model(layer):
            yield from _layers(layer, path)
        else:
            yield path, layer


def _need_plain_chain(config: Config) -> None:
    """A functional model passes if each layer takes the one before it and nothing else."""
    layers = config["layers"]
    calls = [[read_call(node) for node in layer["inbound_nodes"]] for layer in layers]
    # A layer that joins branches is the best one to name, so it is looked for first.
    for layer, nodes in zip(layers, calls, strict=True):
        if len(nodes) > 1:
            raise unsupported(_label(layer), "it is used more than once")
        if nodes and len(nodes[0].sources) > 1:
            raise unsupported(_label(layer), "it joins branches")
    for before, layer, nodes in zip(layers, layers[1:], calls[1:], strict=False):
        if not nodes or nodes[0].sources != [before["config"]["name"]]:
            raise unsupported(_label(layer), "the model branches here")
    outputs = config["output_layers"]
    if (outputs[0] if len(outputs) == 1 and isinstance(outputs, list) else outputs) not in (
        [layers[-1]["config"]["name"], node, 0] for node in (0, 1)
    ):
        raise unsupported(_label(layers[-1]), "the model must have this layer as its one unnamed output")


def _loss(loss: Any) -> LossName | None:
    """The loss may be a name, a class or a function, alone or in a list: its words are enough."""
    words = re.sub("[^a-z]", "", json.dumps(loss).lower())
    if re.search("categorical(focal)?crossentropy", words):
        return "cross_entropy"
    if re.search("binary(focal)?crossentropy|^bce$", words):
        return "binary_cross_entropy"
    return "mse" if re.search("meansquared|meanabsolute|huber|logcosh|^(mse|mae|mape|msle)$", words) else None
