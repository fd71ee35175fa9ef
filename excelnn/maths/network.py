"""The plan of a lesson: every block of one training step, from the sample to the new weights."""

from dataclasses import dataclass

import numpy as np

from excelnn.maths.activations import activate, through_activation
from excelnn.maths.blocks import MARGIN, Block, Expr, Fold, Shape, axes, call, const, needed, winner
from excelnn.maths.layers import Activated, AnyLayer
from excelnn.maths.losses import add_loss
from excelnn.maths.model import Model
from excelnn.maths.optimizers import Optimizer, Train
from excelnn.maths.parts import Parts


@dataclass(frozen=True, eq=False)
class Stage:
    layer: AnyLayer
    parts: Parts


class Network:
    """Given from outside: `sample`, `answer`, `rate`, the `scaling`, the `state` and the batch `means`."""

    def __init__(
        self,
        model: Model,
        train: Train | None,
        *,
        labelled: bool,
        scaling: Shape | None = None,
        scales_targets: bool = False,
    ) -> None:
        """`labelled` answers are class numbers; others are rows of targets."""
        self.model, self.train, self.labelled = model, train, labelled
        self.sample = self.x = Block("sample", "input", model.input)
        self.input_scaling: list[Block] = []
        self.target_scaling: list[Block] = []
        if scaling is not None:
            offset, spread = self.input_scaling = [
                Block(name, "input", scaling) for name in ("offset", "spread")
            ]
            self.x = Block("scaled", "forward", model.input, (self.sample - offset) / spread)
        self.stages: list[Stage] = []
        self._forward()
        self.output = self.stages[-1].parts.output
        self.weights = [weight for stage in self.stages for weight in stage.parts.weights]

        self.answer = Block("label", "input", ()) if labelled else Block("target", "input", self.output.shape)
        self.target = self._one_hot() if labelled else self.answer
        self.prediction = self.output  # in the user's units
        if scales_targets:
            shape, names = self.output.shape, ("target_offset", "target_spread")
            offset, spread = self.target_scaling = [Block(name, "input", shape) for name in names]
            self.target = Block("scaled_target", "forward", shape, (self.answer - offset) / spread)
            self.prediction = Block("prediction", "forward", shape, self.output * spread + offset)
        self.scaling = [*self.input_scaling, *self.target_scaling]
        self.classifies = labelled or (model.outputs == 1 and model.loss == "binary_cross_entropy")
        self.classifies |= model.last_activation == "softmax"
        self.guess = Block("guess", "forward", (), self._class_of(self.output))
        self.truth = self.answer if labelled else Block("truth", "forward", (), self._class_of(self.target))
        self.right = Block("right", "forward", (), call("IF", call("=", self.guess, self.truth), 1, 0))

        self.rate = Block("rate", "input", ())
        self.gradients: dict[Block, Block] = {}  # by weight
        self.means: dict[Block, Block] = {}  # by gradient, when a step takes several samples
        self.following: dict[Block, Block] = {}
        if model.loss:
            self.penalty, self.loss = add_loss(model.loss, self.stages[-1].parts, self.target)
        if train:
            self._backward()
            self._update(train)
        # The weights, then whatever the optimizer remembers.
        self.state = list(dict.fromkeys([*self.weights, *self.following]))

    def _forward(self) -> None:
        x = self.x
        for layer in self.model.layers:
            parts = Parts(layer.name, x)
            for part, shape in layer.weight_shapes(x.shape).items():
                parts.add(part, "weight", shape)
            parts.add("z", "forward", layer.output_shape(x.shape), layer.forward(parts))
            layer.explain(parts)
            if isinstance(layer, Activated):
                activate(parts, layer.activation, layer.negative_slope)
            self.stages.append(Stage(layer, parts))
            x = parts.output

    def _backward(self) -> None:
        arriving = None
        for stage in reversed(self.stages):
            parts = stage.parts
            delta = through_activation(parts, arriving) if arriving else parts["delta"]
            arriving = parts.add("back", "delta", parts.input.shape, stage.layer.backward(parts, delta))

    def _update(self, train: Train) -> None:
        self.optimizer = Optimizer(train, self.rate, self.following)
        for parts in (stage.parts for stage in self.stages):
            for weight in parts.weights:
                gradient = self.gradients[weight] = parts[f"{weight.part}_gradient"]
                if train.batch_size > 1 and train.epochs:
                    self.means[gradient] = parts.add(f"{weight.part}_mean", "gradient", weight.shape)
                self.optimizer.update(parts, weight, self.means.get(gradient, gradient))

    def _one_hot(self) -> Block:
        # A single output stands for class 1.
        classes = np.arange(self.output.size) if self.output.size > 1 else [1]
        return Block(
            "target", "forward", self.output.shape, call("IF", call("=", self.answer, const(classes)), 1, 0)
        )

    def _class_of(self, scores: Block) -> Expr:
        if scores.size == 1:
            return call("IF", call(">", scores.at(0), 0.5 + MARGIN), 1, 0)
        candidates = scores.at(*axes((), scores.shape))
        return winner(candidates, Block(f"{scores.name}_best", "forward", (), Fold("MAX", candidates))) - 1

    @property
    def verdict(self) -> list[Block]:
        """What the network says of a sample."""
        return [self.output, self.guess] if self.classifies else [self.prediction]

    @property
    def scores(self) -> list[Block]:
        """How well it did."""
        return ([self.loss] if self.model.loss else []) + ([self.right] if self.classifies else [])

    @property
    def blocks(self) -> dict[str, Block]:
        ends = [*self.verdict, *self.scores, *self.following.values(), self.target]
        parts = [block for stage in self.stages for block in stage.parts.blocks.values()]
        return {block.name: block for block in needed([*parts, *ends])}
