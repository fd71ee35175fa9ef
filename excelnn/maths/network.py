"""The plan of a lesson: every block of one training step, from the sample to the new weights."""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from excelnn.maths.axes import Axes, indices
from excelnn.maths.blocks import MARGIN, Block, Expr, Fold, call, const, needed
from excelnn.maths.decay import l2_term, total_gradient, total_loss
from excelnn.maths.derive import go_back
from excelnn.maths.evaluate import Values
from excelnn.maths.losses import LOSS_AFTER, LOSSES
from excelnn.maths.model import Model, chain
from excelnn.maths.optimizers import OPTIMIZERS, Train
from excelnn.maths.padding import mean_over_positions
from excelnn.maths.settings import SETTINGS, Setup
from excelnn.maths.stage import Stage
from excelnn.maths.terms import for_each_term, winner

_FACES = 1_000  # of a die


class Network:
    """Given from outside: `sample`, `answer`, `rate`, `settings`, `scaling`, `state`, `dice`, `means`."""

    def __init__(
        self,
        model: Model,
        train: Train | None,
        *,
        labelled: bool,
        scales_inputs: bool = False,
        scales_targets: bool = False,
        seed: int = 0,
    ) -> None:
        """`labelled` answers are class numbers; others are rows of targets."""
        self.model, self.train, self.labelled, self._seed = model, train, labelled, seed
        self.settings = {
            name: Block(name, "input", (), symbol=SETTINGS[name].symbol, wording=(f"setting.{name}",))
            for name in (train.adjustable if train else ())
        }
        self._setup = Setup(bool(train), self.settings)
        axes = model.axes
        kind = "picture" if axes[0].spatial else "words" if model.vocabulary else "row"
        self.sample = self.x = Block("sample", "input", axes, None, "x", (f"block.{kind}.sample",))
        self.input_scaling: list[Block] = []
        self.target_scaling: list[Block] = []
        if scales_inputs:
            offset, spread = self.input_scaling = [
                Block(name, "input", axes[-1:]) for name in ("offset", "spread")
            ]
            scaled = (self.sample - offset) / spread
            self.x = Block("scaled", "forward", axes, scaled, "x′", (f"block.{kind}.scaled",))
        self.chain = chain(model.layers, self.x, self._setup)
        self.stages = [inner for stage in self.chain for inner in stage.walk()]  # with those that others hold
        self.output = self.prediction = self.chain[-1].output  # the prediction is in the user's units
        self.padding = self.chain[-1].padding if self.output.is_sequence else None  # among the answers
        self.weights = [weight for stage in self.stages for weight in stage.weights]
        self.frozen = [weight for stage in self.stages for weight in stage.frozen]
        self.dice = [block for stage in self.stages for block in stage.dice]

        axes = self.output.axes
        self.answer = self.target = Block("target", "input", axes, symbol="" if scales_targets else "y")
        if labelled:
            self.answer, wording = Block("label", "input", axes[:-1]), ("block.labelled.target",)
            self.target = Block("target", "forward", axes, self.one_hot(self.answer), "y", wording)
        if scales_targets:
            names = ("target_offset", "target_spread")
            offset, spread = self.target_scaling = [Block(name, "input", axes) for name in names]
            self.target = Block("scaled_target", "forward", axes, (self.answer - offset) / spread, "y")
            self.prediction = Block("prediction", "forward", axes, self.output * spread + offset)
        self.scaling = [*self.input_scaling, *self.target_scaling]
        self.fixed = [*self.scaling, *self.settings.values()]  # the same in every forward pass
        self.gives_chances = model.last_activation in LOSS_AFTER
        self.has_classes = labelled or (model.outputs == 1 and model.loss == "binary_cross_entropy")
        self.has_classes |= model.last_activation == "softmax"
        self.classifies = self.has_classes and not self.output.is_sequence  # the sample as a whole
        self._judge(axes[:-1])

        self.rate = Block("rate", "input", (), symbol="η")
        self.gradients: dict[Block, Block] = {}  # by weight
        self.means: dict[Block, Block] = {}  # by gradient, when a step takes several samples
        self.following: dict[Block, Block] = {}
        self.l2_terms: dict[Block, Block] = {}  # by weight
        if model.loss:
            self.l2_terms = {each: l2_term(stage, each) for stage in self.stages for each in stage.decays}
            self.scoring = LOSSES[model.loss](self.chain[-1], self.target, is_whole=not self.l2_terms)
            # The loss that is trained on and reported, as Keras's, includes the L2 terms.
            self.penalty, self.loss = self.scoring.penalty, self.scoring.loss
            self.data_loss = self.loss
            if self.l2_terms:
                self.loss = total_loss(self.data_loss, list(self.l2_terms.values()))
        if train:
            self._backward()
            self._update(train)
        # The weights, then whatever the optimizer remembers.
        self.state = list(dict.fromkeys([*self.weights, *self.following]))

    def _judge(self, positions: Axes) -> None:
        """With an answer at each position, `right` is the share of them that are."""
        self.guess = Block("guess", "forward", positions, self._class_of(self.output))
        self.truth = self.answer
        if not self.labelled:
            self.truth = Block("truth", "forward", positions, self._class_of(self.target))
        self.right = Block("right", "forward", positions, call("IF", call("=", self.guess, self.truth), 1, 0))
        if positions:
            hits = replace(self.right, name="hits", wording=("block.right",))
            share = mean_over_positions(hits, self.padding)
            self.right = Block("right", "forward", (), share, wording=("block.share_right",))

    def _backward(self) -> None:
        delta = self.scoring.delta
        for stage in reversed(self.chain):
            assert delta.of
            delta = go_back(stage, delta.of, delta)
        self.way_back = [inner for stage in reversed(self.chain) for inner in stage.walk(backward=True)]

    def _update(self, train: Train) -> None:
        self.optimizer = OPTIMIZERS[train.method](train, self.rate, self._setup)
        self.following = self.optimizer.following
        for stage in self.stages:
            for weight in stage.weights:
                gradient = total_gradient(stage, weight) if weight in stage.decays else stage.deltas[weight]
                self.gradients[weight] = gradient
                if weight in stage.frozen:
                    self.optimizer.set_next(stage, weight, weight)
                    continue
                if train.batch_size > 1 and train.epochs:
                    self.means[gradient] = stage.keep(
                        f"{weight.part}_mean",
                        "gradient",
                        weight.axes,
                        None,
                        gradient.symbol,
                        wording=["block.mean"],
                    )
                self.optimizer.update(stage, weight, self.step_gradient(weight))

    def one_hot(self, classes: Block) -> Expr:
        """A single output stands for class 1."""
        numbers = np.arange(self.model.outputs) if self.model.outputs > 1 else [1]
        return call("IF", call("=", for_each_term(classes, classes.axes), const(numbers)), 1, 0)

    def _class_of(self, scores: Block) -> Expr:
        positions = scores.axes[:-1]
        if scores.shape[-1] == 1:
            return call("IF", call(">", scores.at(*indices(positions), 0), 0.5 + MARGIN), 1, 0)
        candidates = scores.at(*indices(positions, scores.axes[-1:]))
        best = Block(
            f"{scores.name}_best", "forward", positions, Fold("MAX", candidates), wording=("block.best",)
        )
        return winner(candidates, best) - 1

    def throw(self, step: int, samples: int) -> Values:
        """The dice of a step, from 0. They are the same whenever they are asked for."""
        if not self.dice:
            return {}
        random = np.random.default_rng([self._seed, step, 2])
        return {block: random.integers(_FACES, size=(*block.shape, samples)) / _FACES for block in self.dice}

    def predicting(self, given: Container[Block] = ()) -> Values:
        """What stands in for the work of chance, unless dice are among the given."""
        return {
            block: np.full((*block.shape, 1), float(value))
            for stage in self.stages
            if not any(dice in given for dice in stage.dice)
            for block, value in stage.predicting.items()
        }

    def without_padding(self, block: Block, merit: Expr) -> Expr:
        """Of the block's cells as examples: next to none where they belong to padding."""
        padding = self.chain[0].padding
        for axis, along in zip(block.axes, indices(block.axes), strict=True):
            if padding and axis.counts_positions and block is not padding.real:
                merit *= padding.real.at(along) + 1e-6
        return merit

    @property
    def weighted(self) -> list[Stage]:
        """The stages that have weights."""
        return [stage for stage in self.stages if stage.weights]

    def stage_of(self, block: Block) -> Stage | None:
        owner = block.name.rpartition(".")[0]
        return next((stage for stage in self.stages if stage.layer.name == owner), None)

    def step_gradient(self, weight: Block) -> Block:
        """In a batch, the mean."""
        return self.means.get(self.gradients[weight], self.gradients[weight])

    @property
    def averaged(self) -> list[Block]:
        """What `means` are made from. Padded samples count by their lengths, so that all words do alike."""
        return [*self.means, self.padding.length] if self.means and self.padding else list(self.means)

    @property
    def verdict(self) -> list[Block]:
        """What the network says of a sample."""
        return [self.output, self.guess] if self.has_classes else [self.prediction]

    @property
    def scores(self) -> list[Block]:
        """How well it did."""
        return ([self.loss] if self.model.loss else []) + ([self.right] if self.has_classes else [])

    @property
    def blocks(self) -> dict[str, Block]:
        ends = [*self.verdict, *self.scores, *self.following.values(), self.target]
        parts = [block for stage in self.stages for block in stage.blocks.values()]
        return {block.name: block for block in needed([*parts, *ends])}
