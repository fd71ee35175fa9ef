"""A model as a list of operations: what every format's reader makes, and the assembler takes.

Shapes and axes leave out the batch, and are in the source's own order. Windows slide over
rows × columns × channels, so a channels-first source transposes before and after them.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.maths.axes import Shape, spell
from excelnn.maths.blocks import Floats
from excelnn.maths.layers import Activation, AnyLayer, AveragePool, Conv2D, Dense, GlobalAveragePool, MaxPool
from excelnn.maths.layers.windows import Margins, PaddingName, Slide, slides
from excelnn.maths.losses import LossName

SMALLER = "Use a smaller model."
# A file also holds what is folded away or only reshaped, so it may have more numbers than weights.
STORED_NUMBERS = 4 * limits.WEIGHTS


@dataclass(frozen=True)
class Reshape:
    shape: Shape


@dataclass(frozen=True)
class Transpose:
    axes: Shape


@dataclass(frozen=True)
class ZeroPad:
    widths: tuple[tuple[int, int], ...]  # zeros before and after, on each axis


@dataclass(frozen=True)
class Rescale:
    """x × factor + shift"""

    factor: Floats
    shift: Floats


@dataclass(frozen=True)
class Apply:
    layer: AnyLayer
    weights: dict[str, Floats] = field(default_factory=dict)  # "kernel" and "bias", in Keras's layouts


Operation = Reshape | Transpose | ZeroPad | Rescale | Apply
Sign = Literal["+", "-", "*", "/"]
Alteration = Literal["dropout", "batch_norm", "regularizer", "log_softmax"]


def unsupported(label: str, problem: str) -> ExcelnnError:
    return ExcelnnError(
        f"Layer {label}: {problem}. excelnn shows plain chains of 2D convolution, pooling, flatten and "
        "dense layers; see docs/own-models.md."
    )


class Chain:
    def __init__(
        self, shape: Sequence[int | None] | None, given: Shape | None, *, channels_first: bool
    ) -> None:
        """`shape` is what the model says of its input, and `given` what the user says."""
        if given and shape and all(shape) and tuple(shape) != given:
            raise ExcelnnError(f"input_shape is {given}, but the model takes {tuple(shape)}. Leave it out.")
        known = given or shape
        if not known or not all(known):
            example = (1, 28, 28) if channels_first else (28, 28, 1)
            raise ExcelnnError(
                "The model does not say how large its input is. Save it with a fixed size or, in Python, "
                f"give the shape of one sample, such as input_shape={example}."
            )
        self.label = "input"  # the source's name for the layer that is being read
        self._set_shape(tuple(int(size or 0) for size in known))
        self.input = self.shape
        self.channels_first = channels_first  # the format's habit, for where no window settles it
        self.loss: LossName | None = None  # what it was trained with; "mse" stands for any regression
        self.class_labels: tuple[str, ...] = ()  # where the model names its classes
        self.operations: list[tuple[str, Operation]] = []
        self.changes: dict[Alteration, list[str]] = {}  # the layers that the user must be told about

    def refuse(self, problem: str) -> ExcelnnError:
        return unsupported(self.label, problem)

    def require(self, option: str, value: object, *allowed: object) -> None:
        if value not in allowed:
            raise self.refuse(f"{option} = {value} is not supported")

    def note(self, change: Alteration) -> None:
        self.changes.setdefault(change, []).append(self.label)

    def axis(self, axis: int, batch_axes: int = 1) -> int:
        """An axis as the source counts it, with the batch, as one of ours."""
        ours = axis + len(self.shape) if axis < 0 else axis - batch_axes
        if not 0 <= ours < len(self.shape):
            raise self.refuse(f"axis = {axis} is not supported")
        return ours

    def reshape(self, shape: Sequence[int]) -> None:
        resolved = np.broadcast_to(0, self.shape).reshape(shape).shape
        self._add(Reshape(resolved), resolved)

    def transpose(self, axes: Sequence[int]) -> None:
        self._add(Transpose(tuple(axes)), np.broadcast_to(0, self.shape).transpose(axes).shape)

    @contextmanager
    def axis_last(self, axis: int) -> Iterator[None]:
        """Move an axis to the end, where our layers expect channels, and afterwards back."""
        order = list(range(len(self.shape)))
        order.append(order.pop(axis))
        self.transpose(order)
        yield
        self.transpose(np.argsort(order).tolist())

    def pad(self, widths: Sequence[Sequence[int]]) -> None:
        pairs = tuple((int(before), int(after)) for before, after in widths)
        if min(map(min, pairs)) < 0:
            raise self.refuse("negative padding is not supported")
        self._add(
            ZeroPad(pairs), tuple(size + sum(pair) for size, pair in zip(self.shape, pairs, strict=True))
        )

    def scale(self, factor: ArrayLike = 1, shift: ArrayLike = 0) -> None:
        factor, shift = (np.broadcast_to(self._finite(each), self.shape) for each in (factor, shift))
        self._add(Rescale(factor, shift), self.shape)

    def arithmetic(self, sign: Sign, constant: Floats, *, constant_first: bool) -> None:
        if np.broadcast_shapes(constant.shape, self.shape) != self.shape:
            raise self.refuse(f"a constant of shape {constant.shape} is not supported")
        match sign:
            case "+":
                self.scale(shift=constant)
            case "-":
                self.scale(-1, constant) if constant_first else self.scale(shift=-constant)
            case "*":
                self.scale(constant)
            case "/" if constant_first:
                raise self.refuse("dividing by the sample is not supported")
            case "/":
                self.scale(1 / constant)

    def batch_norm(
        self, axis: int, gamma: Any, beta: Any, mean: Floats, variance: Floats, epsilon: float
    ) -> None:
        """As a trained model predicts: with the mean and variance that it has stored."""
        factor = gamma / np.sqrt(variance + epsilon)
        with self.axis_last(axis):
            self.scale(factor, beta - mean * factor)
        self.note("batch_norm")

    def activate(self, activation: str, negative_slope: float = 0.2, axis: int = -1) -> None:
        if activation != "linear":
            shown = "softmax" if activation == "log_softmax" else activation
            with self.axis_last(axis):
                self._apply(Activation, activation=shown, negative_slope=float(negative_slope))
        if activation == "log_softmax":
            self.note("log_softmax")

    def dense(self, kernel: Floats, bias: Floats | None, name: str = "") -> None:
        *leading, features = self.shape
        if math.prod(leading) != 1:
            raise self.refuse(f"its input of {spell(self.shape)} is not flattened first")
        self.reshape([features])
        self._apply(Dense, name, kernel, bias, units=kernel.shape[-1], use_bias=bias is not None)
        self.reshape([*leading, -1])

    def conv(
        self,
        kernel: Floats,
        bias: Floats | None,
        strides: Shape,
        padding: PaddingName | Margins,
        name: str = "",
    ) -> None:
        window = {"kernel_size": kernel.shape[:2], "strides": strides, "padding": padding}
        self._apply(Conv2D, name, kernel, bias, filters=kernel.shape[-1], use_bias=bias is not None, **window)

    def pool(
        self,
        kind: type[MaxPool | AveragePool],
        size: Shape,
        strides: Shape | None,
        padding: PaddingName | Margins,
        *,
        ceil_mode: bool = False,
        count_padding: bool = False,
    ) -> None:
        """Explicit padding passes if it puts the windows where "valid" or "same" does."""
        if not isinstance(padding, str):
            if count_padding and np.any(padding):
                raise self.refuse("count_include_pad, which averages over the padding, is not supported")
            padding = self._named_padding(size, strides or size, padding, ceil_mode)
        self._apply(kind, pool_size=size, strides=strides, padding=padding)

    def _named_padding(self, size: Shape, strides: Shape, margins: Margins, ceil_mode: bool) -> PaddingName:
        wanted = []
        for length, window, stride, (before, after) in zip(self.shape, size, strides, margins, strict=False):
            room = before + length + after - window
            stops = room // stride + 1
            # ceil_mode adds a window that hangs over the edge, if it starts inside the picture.
            if ceil_mode and room % stride and stops * stride < before + length:
                stops += 1
            wanted.append((before, stops))
        names: list[PaddingName] = ["same"]
        if all(window <= length for window, length in zip(size, self.shape, strict=False)):
            names.insert(0, "valid")
        for name in names:
            if [(slide.before, slide.stops) for slide in self.slides(size, strides, name)] == wanted:
                return name
        options = f"padding = {margins}" + (" with ceil_mode" if ceil_mode else "")
        raise self.refuse(f'{options} is not supported: it gives other windows than "valid" and "same" do')

    def slides(self, size: Shape, strides: Shape, padding: PaddingName) -> tuple[Slide, Slide]:
        return slides(MaxPool().model_copy(update={"name": self.label}), self.shape, size, strides, padding)

    def global_pool(self, kind: type[MaxPool | AveragePool]) -> None:
        """Leaves 1 × 1 × channels."""
        if kind is MaxPool:
            self.pool(kind, self.shape[:2], None, "valid")
        else:
            self._apply(GlobalAveragePool)
            self.reshape([1, 1, -1])

    def _apply(
        self,
        kind: type[AnyLayer],
        name: str = "",
        kernel: Floats | None = None,
        bias: Floats | None = None,
        **options: Any,
    ) -> None:
        if kind not in (Dense, Activation) and len(self.shape) != 3:
            raise self.refuse(f"only 2D windows are supported, and its input is {spell(self.shape)}")
        try:
            layer = kind(name=name[:100], **options)
        except ValidationError as error:
            fault = error.errors()[0]
            raise self.refuse(f"{fault['loc'][0]} = {fault['input']} is not supported") from error
        given = {"kernel": kernel, "bias": bias}
        weights = {part: self._finite(array) for part, array in given.items() if array is not None}
        if {part: array.shape for part, array in weights.items()} != layer.weight_shapes(self.shape):
            raise ExcelnnError(
                f"Layer {self.label} gets an input of {spell(self.shape)}, which its weights do not fit. "
                "Check the shape of the model's input."
            )
        self._add(
            Apply(layer, weights), layer.model_copy(update={"name": self.label}).output_shape(self.shape)
        )

    def _finite(self, numbers: ArrayLike) -> Floats:
        array = np.asarray(numbers, np.float64)
        if not np.isfinite(array).all():
            raise ExcelnnError(
                f"Layer {self.label} has weights that are NaN or infinite. Train it again, at a lower rate."
            )
        return array

    def _add(self, operation: Operation, shape: Shape) -> None:
        if "log_softmax" in self.changes and isinstance(operation, Apply | Rescale):
            raise self.refuse("it follows a log softmax, which is supported only as the last layer")
        limits.within(len(self.operations), 30 * limits.LAYERS, "Operations in the model", SMALLER)
        self._set_shape(shape)
        self.operations.append((self.label, operation))

    def _set_shape(self, shape: Shape) -> None:
        if min(shape, default=0) < 1:
            raise self.refuse(f"the shape {shape} is not supported")
        limits.within(math.prod(shape), limits.LAYER_OUTPUTS, f"Numbers in layer {self.label}", SMALLER)
        self.shape = shape
