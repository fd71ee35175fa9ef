"""Losses, each with Rule 1 beneath it: the error gives the first delta."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Literal

from excelnn.maths.axes import indices
from excelnn.maths.blocks import Block, Expr, Fold, Ref, along_last, call, const, dot, summed
from excelnn.maths.padding import mean_over_positions
from excelnn.maths.stage import Stage
from excelnn.maths.tasks import FEW, StandIns, Task

LossName = Literal["cross_entropy", "binary_cross_entropy", "mse", "half_squared_error"]


class Loss(ABC):
    name: ClassVar[LossName]
    keras: ClassVar[str]
    torch: ClassVar[str]
    own_keras: ClassVar[tuple[str, ...]] = ()  # its source, where Keras has no such loss
    # The one that it needs before it. It then works from the scores: LN of a chance that rounded to 0 fails.
    activation: ClassVar[str] = ""

    def __init__(self, last: Stage, target: Block, *, is_whole: bool = True) -> None:
        """Unless it `is_whole`, other terms are added to it."""
        self.last, self.scores, self.output, self.target = last, last.result, last.output, target
        self.padding = last.padding if target.is_sequence else None
        self.penalty = Block(
            "penalty", "forward", target.axes, self._penalty(), wording=self._words("penalty")
        )
        self.by_position: Block | None = None  # with an answer at each position, the loss is their mean
        total = self._total()
        if target.is_sequence:
            self.by_position = Block(
                "position_loss", "forward", summed(target), total, "ℓ", self._words("position_loss")
            )
            total = mean_over_positions(self.by_position, self.padding)
        name = "loss" if is_whole else "data_loss"
        self.loss = Block(name, "forward", (), total, "L", self._words("loss"))

    @abstractmethod
    def _penalty(self) -> Expr: ...

    def _total(self) -> Expr:
        return Fold("AVERAGE", self._terms(self.penalty))

    def _terms(self, block: Block) -> Ref:
        """Those of one answer."""
        return along_last(block) if block.is_sequence else block.at(*indices((), block.axes))

    def _per_position(self, error: Expr) -> Expr:
        if self.padding:
            return error * self.padding.along(self.target.axes) / self.padding.length
        return error / self.by_position.size if self.by_position else error

    @property
    def in_torch(self) -> str:
        if not self.padding:
            return self.torch
        loss = f"({self.torch})" if self.torch.startswith("lambda") else self.torch
        return f"lambda outputs, targets: {loss}(outputs[Embedding.real], targets[Embedding.real])"

    @cached_property
    def delta(self) -> Block:
        part, of = ("delta", self.scores) if self.activation else ("error", self.output)
        return self.last.keep(part, "delta", of.axes, self._error(), "δ", of=of, wording=self._words(part))

    @abstractmethod
    def _error(self) -> Expr:
        """Rule 1."""

    def tasks(self) -> Iterator[Task]:
        """For the loss, where it can be done by hand, and for the first delta."""
        output, target, count = self.output, self.target, self.target.size
        yield from self._loss_tasks()
        reversed_ = (("delta_reversed", {output: target, target: output}),)
        details = {"count": count, "positions": count // target.shape[-1], "outputs": target.shape[-1]}
        yield Task("delta", self.last, self.delta, details=details, mistakes=reversed_)

    @abstractmethod
    def _loss_tasks(self) -> list[Task]: ...

    def _loss_task(self, stand_ins: StandIns) -> Task:
        return Task("loss", self.last, self.by_position or self.loss, (self.penalty,), stand_ins)

    def _words(self, part: str) -> tuple[str, ...]:
        kinds = ["padded"] * bool(self.padding) + ["along"] * self.target.is_sequence
        along = [f"loss.{own}{kind}.{part}" for kind in kinds for own in (f"{self.name}.", "")]
        return *along, f"loss.{self.name}.{part}", f"block.{part}"

    def _shared_out(self, error: Expr) -> Expr:
        if self.padding:
            outputs = self.target.shape[-1]
            return self._per_position(error / outputs if outputs > 1 else error)
        return error / self.target.size if self.target.size > 1 else error


class CrossEntropy(Loss):
    name, activation = "cross_entropy", "softmax"
    keras, torch = "CategoricalCrossentropy", "nn.CrossEntropyLoss()"

    def _penalty(self) -> Expr:
        return call("LN", self.last["total"]) + self.last["top"] - self.scores

    def _total(self) -> Expr:
        return dot(self._terms(self.target), self._terms(self.penalty))

    @property
    def in_torch(self) -> str:
        rows = f"lambda outputs, targets: {self.torch}(outputs.flatten(0, 1), targets.flatten(0, 1))"
        return rows if self.by_position and not self.padding else super().in_torch

    def _error(self) -> Expr:
        return self._per_position(self.output - self.target)

    def _loss_tasks(self) -> list[Task]:
        # By hand, the scores stand in that give the chance shown.
        last = self.last
        scores = {self.scores: call("LN", self.output), last["total"]: const(1), last["top"]: const(0)}
        task = Task("loss", last, self.penalty, stand_ins=scores, called=self.by_position or self.loss)
        return [replace(task, only=lambda numbers: numbers[self.target] == 1)]


class BinaryCrossEntropy(Loss):
    name, activation = "binary_cross_entropy", "sigmoid"
    keras, torch = "BinaryCrossentropy", "nn.BCEWithLogitsLoss()"

    def _penalty(self) -> Expr:
        z = self.scores
        return call("MAX", z, 0) - z * self.target + call("LN", 1 + call("EXP", -call("ABS", z)))

    def _error(self) -> Expr:
        return self._shared_out(self.output - self.target)

    def _loss_tasks(self) -> list[Task]:
        score = {self.scores: call("LN", self.output / (1 - self.output))}
        return [self._loss_task(score)] * (self.output.shape[-1] == 1)


class MeanSquaredError(Loss):
    name: ClassVar[LossName] = "mse"
    keras, torch = "MeanSquaredError", "nn.MSELoss()"

    def _penalty(self) -> Expr:
        return (self.output - self.target) * (self.output - self.target)

    def _error(self) -> Expr:
        return self._shared_out(2 * (self.output - self.target))

    def _loss_tasks(self) -> list[Task]:
        return [self._loss_task({})] * (self.output.shape[-1] <= FEW)


_HALF_IN_KERAS = '''\
class HalfSquaredError(keras.losses.Loss):
    """Summed over the outputs, as textbooks have it, where Keras takes their mean."""

    def call(self, targets, outputs):
        return keras.ops.sum(keras.ops.square(outputs - targets), axis=-1) / 2'''


class HalfSquaredError(MeanSquaredError):
    name = "half_squared_error"
    keras, own_keras = "HalfSquaredError", (_HALF_IN_KERAS,)
    torch = "lambda outputs, targets: (outputs - targets).square().sum(-1).mean() / 2"

    def _penalty(self) -> Expr:
        return super()._penalty() / 2

    def _total(self) -> Expr:
        return Fold("SUM", self._terms(self.penalty))

    def _error(self) -> Expr:
        return self._per_position(self.output - self.target)


LOSSES: dict[str, type[Loss]] = {
    each.name: each for each in (CrossEntropy, BinaryCrossEntropy, MeanSquaredError, HalfSquaredError)
}
LOSS_AFTER = {each.activation: each.name for each in LOSSES.values() if each.activation}  # by activation
