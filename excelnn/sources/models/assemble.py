"""From a chain of operations to our layers and their weights.

Reshaping, transposing and padding move no numbers here. They are done to `view`, an array in the
source's shape that holds each number's position in our own flattened output, and −1 for padding. A
dense kernel's rows are put in that order, and a window must find the picture as we hold it.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from excelnn import limits
from excelnn.lesson import Scaling
from excelnn.maths.axes import Shape
from excelnn.maths.blocks import Floats, Ints
from excelnn.maths.layers import Activation, AnyLayer, Conv2D, Dense, Flatten, MaxPool
from excelnn.maths.layers.windows import Margins, PaddingName
from excelnn.sources.models.chain import (
    SMALLER,
    Apply,
    Chain,
    Operation,
    Rescale,
    Reshape,
    Transpose,
    ZeroPad,
    unsupported,
)

_MNIST = (28, 28, 1)


@dataclass
class Assembly:
    input: Shape
    channels_first: bool  # the source lists its input channel by channel, and we pixel by pixel
    layers: list[AnyLayer] = field(default_factory=list)
    weights: list[dict[str, Floats]] = field(default_factory=list)  # for each layer
    scaling: Scaling | None = None
    unfolded: list[str] = field(default_factory=list)  # scalings that had to become layers
    flat: bool = True  # the source ends in a list, and we give it in the same order


def assemble(chain: Chain) -> Assembly:
    return _Assembler(chain).run()


def _positions(shape: Shape) -> Ints:
    return np.arange(math.prod(shape)).reshape(shape)


def _rearrange(view: Ints, operation: Reshape | Transpose | ZeroPad) -> Ints:
    match operation:
        case Reshape(shape):
            return view.reshape(shape)
        case Transpose(axes):
            return view.transpose(axes)
    return np.pad(view, operation.widths, constant_values=-1)


def _unpad(view: Ints) -> tuple[Ints, Ints]:
    """A picture without its rows and columns of padding, and how many there were on each side."""
    rows, columns, _ = np.nonzero(view >= 0)
    top, bottom, left, right = rows.min(), rows.max() + 1, columns.min(), columns.max() + 1
    margins = [[top, len(view) - bottom], [left, view.shape[1] - right]]
    return view[top:bottom, left:right], np.array(margins)


def _has_window(operation: Operation) -> bool:
    return isinstance(operation, Apply) and not isinstance(operation.layer, Dense | Activation)


def _our_input(chain: Chain) -> Ints:
    """For each number of our input, its position in the source's."""
    source = view = _positions(chain.input)
    for label, operation in chain.operations:
        match operation:
            case Reshape() | Transpose() | ZeroPad():
                view = _rearrange(view, operation)
            case Apply(Dense()):
                break
            case Apply() if _has_window(operation):
                picture, _ = _unpad(view)
                if not any(np.array_equal(each, np.arange(source.size)) for each in _readings(picture)):
                    raise unsupported(label, "the picture is rearranged or its channels are padded before it")
                return picture
    # No window says how the input is a picture, and any reading gives the same answers.
    if source.size == max(source.shape):
        return source.reshape(_MNIST if source.size == math.prod(_MNIST) else -1)
    if source.ndim > 3:
        raise unsupported("input", f"the shape {source.shape} is neither a list nor a picture")
    if source.ndim == 2:
        return source[..., np.newaxis]
    first, _, last = source.shape
    channels_first = chain.channels_first if (first <= 4) == (last <= 4) else first < last
    return source.transpose(1, 2, 0) if channels_first else source


def _readings(picture: Ints) -> list[Ints]:
    return [picture.ravel(), picture.transpose(2, 0, 1).ravel()]


class _Assembler:
    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        order = _our_input(chain)
        self.result = Assembly(order.shape, channels_first=bool((order != _positions(order.shape)).any()))
        self.shape: Shape = order.shape
        self.view: Ints = np.argsort(order.ravel()).reshape(chain.input)
        # A scaling of our output that waits for a layer to take it in. It has our shape.
        self.waiting: Rescale | None = None
        self.windows_left = sum(_has_window(operation) for _, operation in chain.operations)
        self.label = self.scale_label = self.pad_label = ""

    def run(self) -> Assembly:
        for label, operation in self.chain.operations:
            self.label = label
            match operation:
                case Reshape() | Transpose() | ZeroPad():
                    self.view = _rearrange(self.view, operation)
                    if isinstance(operation, ZeroPad):
                        self.pad_label = self.label
                case Rescale():
                    self._scale(operation)
                case Apply():
                    self._apply(operation)
        self._need_no_padding()
        self._scale_input()
        if self.waiting and not _by_channel(self.waiting):
            self._flatten()
        self._stop_waiting()
        if len(self.shape) > 1 or not self.result.layers:
            self._append(Flatten())
        in_order = np.array_equal(self.view.ravel(), np.arange(self.view.size))
        self.result.flat = in_order and self.view.size == max(self.view.shape)
        return self.result

    def _apply(self, operation: Apply) -> None:
        layer, weights = operation.layer, operation.weights
        self.windows_left -= _has_window(operation)
        self._scale_input()
        if not isinstance(layer, Conv2D):
            self._need_no_padding()
        match layer:
            case Activation():
                self._activate(layer)
                return  # every number keeps its position
            case Dense():
                self._flatten()
                self._append_weighted(layer, weights | {"kernel": weights["kernel"][np.argsort(self.view)]})
            case Conv2D():
                self._convolve(layer, weights)
            case _:
                self._pool(layer)
        self.view = _positions(self.shape)

    def _activate(self, layer: Activation) -> None:
        if not self.windows_left and self.view.size == self.view.shape[-1]:
            self._flatten()
        self._stop_waiting()
        if layer.activation == "softmax":
            pixels = self.view // self.shape[-1]
            if self.view.shape[-1] != self.shape[-1] or (pixels != pixels[..., :1]).any():
                raise unsupported(self.label, "softmax is supported only along the axis of the channels")
        if last := self._open_layer():
            self.result.layers[-1] = last.model_copy(
                update={"activation": layer.activation, "negative_slope": layer.negative_slope}
            )
        else:
            self._append(layer)

    def _convolve(self, layer: Conv2D, weights: dict[str, Floats]) -> None:
        picture, margins = _unpad(self.view)
        self._need_our_picture(picture)
        margins += _margins(layer, self.view.shape)
        same = _margins(layer.model_copy(update={"padding": "same"}), self.shape)
        (top, bottom), (left, right) = margins.tolist()
        padding: PaddingName | Margins = "same" if (margins == same).all() else ((top, bottom), (left, right))
        # Padding is 0 after the scaling, so a bias that took in its shift would be wrong at the edges.
        if self.waiting and (not _by_channel(self.waiting) or (margins.any() and self.waiting.shift.any())):
            self._stop_waiting()
        self._append_weighted(
            layer.model_copy(update={"padding": padding if margins.any() else "valid"}), weights
        )

    def _pool(self, layer: AnyLayer) -> None:
        self._need_our_picture(self.view)
        # A scaling can wait through a pool, unless it would change which cell wins.
        passing = self.waiting and _by_channel(self.waiting)
        if not passing or (isinstance(layer, MaxPool) and (passing.factor <= 0).any()):
            self._stop_waiting()
        self._append(layer)
        if self.waiting and passing:
            self.waiting = Rescale(
                *(np.broadcast_to(each, self.shape) for each in (passing.factor, passing.shift))
            )

    def _flatten(self) -> None:
        if len(self.shape) > 1:
            self._append(Flatten())
            if self.waiting:
                self.waiting = Rescale(self.waiting.factor.ravel(), self.waiting.shift.ravel())

    def _scale(self, scale: Rescale) -> None:
        self._need_no_padding()
        order = np.argsort(self.view.ravel())
        factor, shift = (each.ravel()[order].reshape(self.shape) for each in (scale.factor, scale.shift))
        if self.waiting:
            factor, shift = self.waiting.factor * factor, self.waiting.shift * factor + shift
        self.waiting, self.scale_label = Rescale(factor, shift), self.label
        if (factor == 1).all() and not shift.any():
            self.waiting = None
        elif (last := self._open_layer()) and (scaled := _by_channel(self.waiting)):
            old = self.result.weights[-1]
            new = {
                "kernel": old["kernel"] * scaled.factor,
                "bias": old.get("bias", 0) * scaled.factor + scaled.shift,
            }
            self.result.layers[-1] = last.model_copy(update={"use_bias": True})
            self.result.weights[-1], self.waiting = new, None

    def _scale_input(self) -> None:
        """A scaling before the first layer belongs to the data, where the workbook shows it."""
        scale = self.waiting and _by_channel(self.waiting)
        if scale and not self.result.layers and scale.factor.all():
            self.result.scaling = Scaling(0 - scale.shift / scale.factor, 1 / scale.factor)
            self.waiting = None

    def _stop_waiting(self) -> None:
        """Where no neighbour can take a scaling in exactly, it becomes a layer that does nothing else."""
        if not self.waiting:
            return
        if not _by_channel(self.waiting):
            raise unsupported(
                self.scale_label, "a scaling that differs from pixel to pixel is not supported here"
            )
        channels = self.shape[-1]
        limits.within(channels**2, limits.WEIGHTS, f"Weights that layer {self.scale_label} needs", SMALLER)
        layer = (
            Dense(units=channels) if len(self.shape) == 1 else Conv2D(filters=channels, kernel_size=(1, 1))
        )
        self._append_weighted(
            layer, {"kernel": np.eye(channels).reshape(layer.weight_shapes(self.shape)["kernel"])}
        )
        self.result.unfolded.append(self.scale_label)

    def _append_weighted(self, layer: Conv2D | Dense, weights: dict[str, Floats]) -> None:
        if scale := self.waiting and _by_channel(self.waiting):
            kernel = weights["kernel"]
            shifted = (kernel * scale.shift[:, np.newaxis]).reshape(-1, kernel.shape[-1]).sum(0)
            weights = {
                "kernel": kernel * scale.factor[:, np.newaxis],
                "bias": weights.get("bias", 0) + shifted,
            }
            layer, self.waiting = layer.model_copy(update={"use_bias": True}), None
        self._append(layer, weights)

    def _append(self, layer: AnyLayer, weights: dict[str, Floats] | None = None) -> None:
        # Models within a model may repeat each other's names.
        if any(layer.name == other.name for other in self.result.layers):
            layer = layer.model_copy(update={"name": ""})
        self.shape = layer.output_shape(self.shape)
        self.result.layers.append(layer)
        self.result.weights.append(weights or {})

    def _open_layer(self) -> Conv2D | Dense | None:
        """The last layer, if it has weights and as yet no activation."""
        last = self.result.layers[-1] if self.result.layers else None
        return last if isinstance(last, Conv2D | Dense) and last.activation == "linear" else None

    def _need_no_padding(self) -> None:
        if (self.view < 0).any():
            raise unsupported(self.pad_label, "padding is supported only directly before a convolution")

    def _need_our_picture(self, view: Ints) -> None:
        if not np.array_equal(view, _positions(self.shape)):
            raise unsupported(self.label, "a reshape or transpose before it makes a new picture")


def _margins(layer: Conv2D, shape: Shape) -> Ints:
    return np.array([[slide.before, slide.after] for slide in layer.slides(shape)])


def _by_channel(scale: Rescale) -> Rescale | None:
    """The scaling as one number a channel, if it is the same at every pixel."""
    factor, shift = (each.reshape(-1, each.shape[-1]) for each in (scale.factor, scale.shift))
    return Rescale(factor[0], shift[0]) if (factor == factor[0]).all() and (shift == shift[0]).all() else None
