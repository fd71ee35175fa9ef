"""Activations, each with its slope directly beneath it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from excelnn import limits
from excelnn.maths.axes import Axes
from excelnn.maths.blocks import (
    CLEAR,
    MARGIN,
    Block,
    Expr,
    Fold,
    along_last,
    call,
    const,
    dot,
    operands,
    summed,
)
from excelnn.maths.code import Code
from excelnn.maths.settings import Setting
from excelnn.maths.stage import Stage
from excelnn.maths.tasks import FEW, Numbers, Task

ActivationName = Literal["linear", "relu", "leaky_relu", "sigmoid", "tanh", "softmax"]


@dataclass(frozen=True)
class Function(ABC):
    name: ClassVar[str]
    in_torch: ClassVar[str] = ""
    negative_slope: float

    @abstractmethod
    def build(self, stage: Stage, z: Block) -> Block: ...

    def torch(self, z: Block) -> Code:
        return Code(self.in_torch)

    def keras(self) -> str:
        return f'"{self.name}"'

    def contrast(self, stage: Stage) -> Expr | None:
        return None

    def forward_tasks(self, stage: Stage) -> list[Task]:
        return []

    def backward_tasks(self, stage: Stage) -> list[Task]:
        return []

    def _words(self, part: str) -> dict[str, Any]:
        return {"wording": [f"activation.{self.name}.{part}"]}

    def _delta(self, stage: Stage, z: Block, expr: Expr) -> dict[Block, Expr]:
        return {z: stage.keep("delta", "delta", z.axes, expr, "δ", of=z, **self._words("delta"))}


class Linear(Function):
    name = "linear"

    def build(self, stage: Stage, z: Block) -> Block:
        return z


class CellByCell(Function):
    @abstractmethod
    def of(self, z: Expr) -> Expr: ...

    @abstractmethod
    def slope(self, z: Block, a: Block) -> Expr: ...

    def build(self, stage: Stage, z: Block) -> Block:
        a = stage.add("a", z.axes, self.of(z), "a", **self._words("a"))

        def rule(arriving: Block) -> dict[Block, Expr]:
            slope = stage.keep("slope", "delta", z.axes, self.slope(z, a), aside=True, **self._words("slope"))
            return self._delta(stage, z, arriving * slope)

        stage.rules[a] = rule
        return a

    def forward_tasks(self, stage: Stage) -> list[Task]:
        return [Task("activation", stage, stage.output, details={"slope": self.negative_slope})]

    def backward_tasks(self, stage: Stage) -> list[Task]:
        if not (slope := stage.blocks.get("slope")):  # the loss went round it
            return []
        ignored, details = (("slope_ignored", {slope: const(1)}),), {"slope": self.negative_slope}
        return [Task("slope", stage, stage["delta"], (slope,), details=details, mistakes=ignored)]


class Relu(CellByCell):
    name, in_torch = "relu", "nn.ReLU()"

    def of(self, z: Expr) -> Expr:
        return call("MAX", 0, z)

    def slope(self, z: Block, a: Block) -> Expr:
        return call("IF", call(">", z, MARGIN), 1, 0)

    def contrast(self, stage: Stage) -> Expr | None:
        """Gates that stay shut under a small nudge, and first those that stop a delta."""
        arriving = call("IF", call(">", call("ABS", stage.deltas[stage.output]), MARGIN), 2, 1)
        return call("IF", call(">", -CLEAR, stage.result), arriving, 0)

    def forward_tasks(self, stage: Stage) -> list[Task]:
        return []  # each answer would be 0 or a copy

    def backward_tasks(self, stage: Stage) -> list[Task]:
        """For the same reason, this asks for the simplest sum over several gates."""
        delta, gate, arriving = stage["delta"], stage["slope"], stage.deltas[stage.output]
        reading = {
            block: operands(block.expr) for block in stage.deltas.values() if isinstance(block.expr, Fold)
        }
        sums = [
            block
            for block, read in reading.items()
            if read == (delta,) or (delta in read and not delta.axes[1:])
        ]

        def stops_a_delta(numbers: Numbers) -> Any:
            stopped = (numbers[arriving] != 0) & (numbers[gate] == 0)
            return stopped.any(tuple(at for at, axis in enumerate(gate.axes) if axis not in sums[0].axes))

        ignored = (("gate_ignored", {gate: const(1)}),)
        return [
            Task(
                "gate",
                stage,
                block,
                (delta, gate),
                rule=f"activation.relu.gated_{block.role}",
                mistakes=ignored,
                only=stops_a_delta,
            )
            for block in sums[:1]
        ]


class LeakyRelu(CellByCell):
    name = "leaky_relu"

    def of(self, z: Expr) -> Expr:
        return call("IF", call(">", z, 0), z, self.negative_slope * z)

    def slope(self, z: Block, a: Block) -> Expr:
        return call("IF", call(">", z, MARGIN), 1, self.negative_slope)

    def keras(self) -> str:
        return f"LeakyReLU({self.negative_slope})"

    def torch(self, z: Block) -> Code:
        return Code(f"nn.LeakyReLU({self.negative_slope})")


def sigmoid(z: Expr) -> Expr:
    return 1 / (1 + call("EXP", -call("MAX", z, -700)))  # EXP(710) is an error


class Sigmoid(CellByCell):
    name, in_torch = "sigmoid", "nn.Sigmoid()"

    def of(self, z: Expr) -> Expr:
        return sigmoid(z)

    def slope(self, z: Block, a: Block) -> Expr:
        return a * (1 - a)


class Tanh(CellByCell):
    name, in_torch = "tanh", "nn.Tanh()"

    def of(self, z: Expr) -> Expr:
        return call("TANH", z)

    def slope(self, z: Block, a: Block) -> Expr:
        return 1 - a * a


SWITCH = Setting(
    "activation",
    "hidden_activation",
    "",
    'a layer before the last with activation = "sigmoid"',
    choices=("sigmoid", "ReLU"),
    hidden_only=True,
)


@dataclass(frozen=True)
class Switched(CellByCell):
    """Sigmoid or ReLU, as a drop-down says."""

    name, in_torch = "switched", Sigmoid.in_torch
    choice: Block

    @property
    def functions(self) -> tuple[CellByCell, CellByCell]:
        return Sigmoid(self.negative_slope), Relu(self.negative_slope)

    def of(self, z: Expr) -> Expr:
        return self._chosen(*(each.of(z) for each in self.functions))

    def slope(self, z: Block, a: Block) -> Expr:
        return self._chosen(*(each.slope(z, a) for each in self.functions))

    def _chosen(self, first: Expr, second: Expr) -> Expr:
        return call("IF", call("=", self.choice, 1), second, first)


class Softmax(Function):
    name = "softmax"

    def build(self, stage: Stage, z: Block) -> Block:
        def add(part: str, axes: Axes, expr: Expr, symbol: str = "") -> Block:
            return stage.add(part, axes, expr, symbol, **self._words(part))

        if any(axis.spatial for axis in z.axes):  # a formula names a cell's channels singly
            limits.within(z.shape[-1], limits.CLASSES, f"Classes in {stage.layer.name}", "Use fewer classes.")
        # Taking the largest score from all changes no probability and keeps EXP from overflowing.
        top = add("top", summed(z), Fold("MAX", along_last(z)))
        stage.safeguards.append(top)
        power = add("power", z.axes, call("EXP", z - top))
        total = add("total", summed(z), Fold("SUM", along_last(power)))
        a = add("a", z.axes, power / total, "a")

        def rule(arriving: Block) -> dict[Block, Expr]:
            # Every score moves every probability, so all share one term.
            together = dot(along_last(arriving), along_last(a))
            shared = stage.keep("shared", "delta", summed(z), together, **self._words("shared"))
            return self._delta(stage, z, a * (arriving - shared))

        stage.rules[a] = rule
        return a

    def forward_tasks(self, stage: Stage) -> list[Task]:
        unfolded = (stage["power"], stage["total"])[: 2 if stage.output.size <= FEW else 1]
        task = Task("softmax", stage, stage.output, unfolded, {stage["top"]: const(0)})
        return [] if stage.output.is_picture else [task]

    def torch(self, z: Block) -> Code:
        return Code(f"nn.Softmax(dim={-1 if z.is_sequence else 1})")


ACTIVATIONS = {each.name: each for each in (Linear, Relu, LeakyRelu, Sigmoid, Tanh, Softmax)}
