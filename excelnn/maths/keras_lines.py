"""A lesson in Keras's own words, for the sheets and for exported scripts."""

from excelnn.maths.layers import Activated, AnyLayer, Conv2D, Dense, Pool, Weighted
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Train

_LAYERS = {
    "conv2d": "Conv2D",
    "max_pool": "MaxPooling2D",
    "average_pool": "AveragePooling2D",
    "global_average_pool": "GlobalAveragePooling2D",
    "flatten": "Flatten",
    "dense": "Dense",
}
_LOSSES = {
    "cross_entropy": "CategoricalCrossentropy",
    "binary_cross_entropy": "BinaryCrossentropy",
    "mse": "MeanSquaredError",
}


def layer_line(layer: AnyLayer) -> str:
    """The layer as it stands in a Sequential's list. Explicit padding takes two entries."""
    if layer.type == "activation":
        activation = _activation(layer)
        return f"Activation({activation})" if activation.startswith('"') else activation
    before, arguments = "", []
    match layer:
        case Conv2D():
            arguments += [str(layer.filters), str(layer.kernel_size)]
            if layer.strides != (1, 1):
                arguments.append(f"strides={layer.strides}")
            if not isinstance(layer.padding, str):
                before = f"ZeroPadding2D({layer.padding}), "
        case Pool():
            arguments.append(str(layer.pool_size))
            if layer.strides not in (None, layer.pool_size):
                arguments.append(f"strides={layer.strides}")
        case Dense():
            arguments.append(str(layer.units))
    if isinstance(layer, Conv2D | Pool) and layer.padding == "same":
        arguments.append('padding="same"')
    if isinstance(layer, Weighted):
        if layer.activation != "linear":
            arguments.append(f"activation={_activation(layer)}")
        if not layer.use_bias:
            arguments.append("use_bias=False")
    return f"{before}{_LAYERS[layer.type]}({', '.join(arguments)})"


def _activation(layer: Activated) -> str:
    if layer.activation == "leaky_relu":
        return f"LeakyReLU({layer.negative_slope})"
    return f'"{layer.activation}"'


def loss_line(model: Model, *, from_logits: bool = False) -> str:
    """Empty for a model with no loss."""
    return f"{_LOSSES[model.loss]}({'from_logits=True' if from_logits else ''})" if model.loss else ""


def optimizer_line(train: Train) -> str:
    name, options = (
        ("Adam", ["beta_1", "beta_2", "epsilon"]) if train.method == "adam" else ("SGD", ["momentum"])
    )
    given = train.model_dump(exclude_defaults=True)
    arguments = [f"{option}={given[option]}" for option in options if option in given]
    return f"{name}({', '.join([f'learning_rate={train.learning_rate}', *arguments])})"


def fit_line(train: Train, *, rows: str = "", quiet: bool = False) -> str:
    """`rows` is a slice, such as "[3:5]", for when only some samples are meant."""
    options = f"epochs={train.epochs}, batch_size={train.batch_size}, shuffle=False"
    return f"model.fit(x{rows}, y{rows}, {options}{', verbose=0' if quiet else ''})"
