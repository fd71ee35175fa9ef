"""What every layer provides."""

import builtins
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, PlainSerializer
from pydantic_core import PydanticCustomError

from excelnn.errors import ExcelnnError
from excelnn.maths import starts
from excelnn.maths.activations import ACTIVATIONS, SWITCH, ActivationName, Function, Switched
from excelnn.maths.axes import Axes, Axis, Shape, input_axes, listing, spell
from excelnn.maths.blocks import Block, Expr, const
from excelnn.maths.code import Code, unless
from excelnn.maths.decay import L2
from excelnn.maths.options import Options
from excelnn.maths.stage import Idea, Stage, Way
from excelnn.maths.tasks import Task


class Layer(Options):
    """Its fields are its keys in a lesson file, and its words are under `layer.TYPE`."""

    type: str = ""
    name: Annotated[str, Field(max_length=100)] = ""
    frozen: tuple[str, ...] = ()  # weights that training leaves alone
    same_axes_in_torch: ClassVar[bool] = False  # of its weights

    @classmethod
    def __pydantic_init_subclass__(cls, **details: Any) -> None:
        if kind := cls.model_fields["type"].default:
            LAYERS[kind] = cls

    @abstractmethod
    def build(self, stage: Stage, x: Block) -> Block:
        """Add the layer's weights and forward blocks to `stage`, and return its result.

        The way back is derived from these, but for a block that is given one of `stage.rules`.
        """

    @abstractmethod
    def keras(self, stage: Stage) -> Code:
        """The layer as it stands in a Sequential's list."""

    @abstractmethod
    def torch(self, stage: Stage) -> Code:
        """The same for PyTorch, with the parameters in the order of `stage.weights`."""

    def torch_axes(self, weight: Block) -> tuple[int, ...]:
        """The order in which PyTorch has a weight's axes."""
        return tuple(range(len(weight.axes))) if self.same_axes_in_torch else listing(weight.axes)

    @property
    def vocabulary(self) -> int:
        """How many words it knows, if its input is word numbers."""
        return 0

    def activate(self, stage: Stage, result: Block) -> Block:
        return result

    def ideas(self, stage: Stage, way: Way) -> list[Idea]:
        """The sheets that come before the one for the rest of its work, where one would hold too much."""
        return []

    def frozen_weights(self, stage: Stage) -> list[Block]:
        own = {weight.part: weight for weight in stage.weights}
        for part in self.frozen:
            if part not in own:
                remedy = f"Choose from {', '.join(own)}." if own else "It has none, so remove frozen."
                raise ExcelnnError(f'Layer {self.name} has no weight "{part}" to keep frozen. {remedy}')
        return [weight for part, weight in own.items() if part in self.frozen]

    @property
    def settings(self) -> dict[str, float]:
        """Those that it would follow if they were adjustable, each with the layer's own value."""
        return {}

    def set_to(self, values: Mapping[str, float]) -> Self:
        """With these values for those of its `settings`."""
        return self

    def refine(self, task: Task) -> Task | None:
        """A worksheet's question on one of the layer's blocks, as it should be asked; or not at all."""
        return task

    def clear_cells(self, stage: Stage, block: Block) -> Block | None:
        """1 for the block's cells that make a clear example and 0 for the others, if they differ."""
        return None

    def contrast(self, stage: Stage, block: Block) -> Expr | None:
        """Above 0 for the cells of a delta that show why some get nothing, if the layer has such."""
        return None

    def captions(self, stage: Stage) -> dict[Block, str]:
        """Keys of what blocks are called on this layer's sheets, where their own names say too little."""
        return {}

    def windows_in(self, stage: Stage, block: Block) -> tuple[int, int] | None:
        """The size of the windows to outline in a block on this layer's sheets."""
        return None

    def output_shape(self, shape: Shape) -> Shape:
        return Stage(self, self.sample_of(shape)).output.shape

    def weight_shapes(self, shape: Shape) -> dict[str, Shape]:
        return {weight.part: weight.shape for weight in Stage(self, self.sample_of(shape)).weights}

    def sample_of(self, shape: Shape) -> Block:
        """Its input, if it comes first."""
        return Block("sample", "input", input_axes(shape, words=bool(self.vocabulary)))

    def refuse(self, shape: Shape, problem: str) -> ExcelnnError:
        return ExcelnnError(f"Layer {self.name} gets an input of {spell(shape)}, but {problem}")

    def need_sequence(self, x: Block) -> None:
        if not x.is_sequence:
            raise self.refuse(
                x.shape,
                "needs positions × features. Put an embedding before it, give model.input two numbers, "
                "such as [4, 2], or set return_sequences = true in a recurrent layer before it.",
            )

    def need_picture(self, x: Block) -> None:
        if not x.is_picture:
            raise self.refuse(
                x.shape,
                "needs rows × columns × channels. Move it before flatten and dense, "
                "or give model.input three numbers, such as [5, 5, 1].",
            )


LAYERS: dict[str, builtins.type[Layer]] = {}  # by type


def _by_type(given: object) -> object:
    if not isinstance(given, dict):
        return given
    if not isinstance(kind := given.get("type"), str) or kind not in LAYERS:
        raise PydanticCustomError("layer_type", "not a type of layer")
    return LAYERS[kind].model_validate(given)


AnyLayer = Annotated[Layer, BeforeValidator(_by_type), PlainSerializer(lambda layer: layer.model_dump())]


class Holder(Layer):
    """A layer that sends numbers `stage.through` others."""

    layers: Annotated[tuple[AnyLayer, ...], Field(min_length=1)]

    def set_to(self, values: Mapping[str, float]) -> Self:
        return self.model_copy(update={"layers": tuple(layer.set_to(values) for layer in self.layers)})


class Activated(Layer):
    activation: ActivationName = "linear"
    negative_slope: Annotated[float, Field(strict=True, ge=0, le=1)] = 0.2  # of leaky_relu

    @property
    def function(self) -> Function:
        return ACTIVATIONS[self.activation](self.negative_slope)

    def activate(self, stage: Stage, result: Block) -> Block:
        choice = stage.setup.settings.get(SWITCH.name) if SWITCH.name in self.settings else None
        stage.function = Switched(self.negative_slope, choice) if choice else self.function
        return stage.function.build(stage, result)

    @property
    def settings(self) -> dict[str, float]:
        return {SWITCH.name: 0} if self.activation == SWITCH.choices[0] else {}

    def set_to(self, values: Mapping[str, float]) -> Self:
        switched = SWITCH.name in self.settings and values.get(SWITCH.name) == 1
        return self.model_copy(update={"activation": SWITCH.choices[1].lower()}) if switched else self

    def contrast(self, stage: Stage, block: Block) -> Expr | None:
        return (
            stage.function.contrast(stage) if stage.function and block is stage.blocks.get("delta") else None
        )

    def add_result(self, stage: Stage, axes: Axes, expr: Expr) -> Block:
        return stage.add("z", axes, expr, "z", wording=[f"activation.{self.activation}.z"])


class Weighted(Activated):
    """A kernel, then perhaps a bias, then an activation."""

    use_bias: Annotated[bool, Field(strict=True)] = True
    kernel_initializer: starts.StartName = "glorot_uniform"
    l2: Annotated[float, Field(strict=True, ge=0)] | None = None

    def add_kernel(self, stage: Stage, *axes: Axis) -> Block:
        kernel = stage.weight("kernel", axes, "W", starts.STARTS[self.kernel_initializer])
        strength = self.settings.get(L2.name)
        if strength or (strength == 0 and L2.name in stage.setup.settings):
            stage.decays[kernel] = stage.setup.value(L2, strength)
        return kernel

    @property
    def settings(self) -> dict[str, float]:
        if self.l2 is None or "kernel" in self.frozen:  # Keras leaves a frozen kernel out of the loss
            return super().settings
        return super().settings | {L2.name: self.l2}

    def set_to(self, values: Mapping[str, float]) -> Self:
        strength = None if self.l2 is None else values.get(L2.name, self.l2)
        return super().set_to(values).model_copy(update={"l2": strength})

    def plus_bias(self, stage: Stage, products: Expr, axis: Axis) -> Expr:
        return products + stage.weight("bias", (axis,), "b", starts.zeros) if self.use_bias else products

    def refine(self, task: Task) -> Task | None:
        if task.target is task.stage.result and self.use_bias:
            return replace(task, mistakes=(("bias_forgotten", {task.stage["bias"]: const(0)}),))
        return task

    @property
    def keras_options(self) -> dict[str, object]:
        activation = None if self.activation == "linear" else self.function.keras()
        return {
            "activation": activation,
            "use_bias": self.use_bias and None,
            "kernel_initializer": unless(self.kernel_initializer, "glorot_uniform"),
            "kernel_regularizer": f"keras.regularizers.L2({self.l2})" if self.l2 else None,
        }
