"""The `[train]` of a lesson, and how each optimizer turns a gradient into a new weight."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.maths.blocks import Block, Expr, Role, call
from excelnn.maths.options import Count, Fraction, Options, Whole
from excelnn.maths.parts import Parts


class Train(Options):
    optimizer: Literal["sgd", "adam"] = "sgd"
    learning_rate: Annotated[float, Field(strict=True, ge=0)] = 0.01
    momentum: Fraction = 0.0
    beta_1: Fraction = 0.9
    beta_2: Fraction = 0.999
    epsilon: Annotated[float, Field(strict=True, gt=0)] = 1e-7
    epochs: Whole = 1  # 0 shows one step for any sample, and trains nothing
    batch_size: Count = 1
    live_steps: Count | None = None
    budget: Count = 500_000

    @model_validator(mode="before")
    @classmethod
    def _adam_has_its_own_rate(cls, given: object) -> object:
        if isinstance(given, dict) and given.get("optimizer") == "adam":
            return {"learning_rate": 0.001, **given}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        limits.within(self.epochs, limits.EPOCHS, "train.epochs", "Train for fewer epochs.")
        if self.momentum and self.optimizer != "sgd":
            raise ExcelnnError('train.momentum belongs to optimizer = "sgd". Remove it, or use sgd.')
        return self

    @property
    def method(self) -> Literal["sgd", "momentum", "adam"]:
        return "momentum" if self.momentum else self.optimizer


@dataclass
class Optimizer:
    """Collects what is carried from step to step: `following[block]` is that block one step later."""

    train: Train
    rate: Block
    following: dict[Block, Block] = field(default_factory=dict)
    shared: dict[str, Block] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.train.method == "adam":
            # 1 − βᵗ, carried along: a power underflows, and LibreOffice calls that an error.
            warm_m = self._warm_up("warm_m", self.train.beta_1)
            warm_v = self._warm_up("warm_v", self.train.beta_2)
            self.shared["pace"] = Block("pace", "gradient", (), self.rate * call("SQRT", warm_v) / warm_m)

    def _warm_up(self, name: str, beta: float) -> Block:
        old = self.shared[name] = Block(name, "gradient", ())
        new = self.shared[f"{name}_new"] = Block(f"{name}_new", "gradient", (), _blend(beta, old, 1))
        self.following[old] = new
        return new

    def update(self, parts: Parts, weight: Block, gradient: Block) -> None:
        train = self.train

        def add(suffix: str, expr: Expr | None = None, role: Role = "gradient", aside: bool = False) -> Block:
            return parts.add(f"{weight.part}_{suffix}", role, weight.shape, expr, aside=aside)

        match train.method:
            case "sgd":
                change = add("change", -self.rate * gradient, aside=True)
            case "momentum":
                velocity = add("velocity")
                change = self.following[velocity] = add(
                    "change", train.momentum * velocity - self.rate * gradient
                )
            case "adam":
                old_m, old_v = add("m"), add("v")
                m = self.following[old_m] = add("m_new", _blend(train.beta_1, old_m, gradient))
                v = self.following[old_v] = add("v_new", _blend(train.beta_2, old_v, gradient * gradient))
                change = add(
                    "change", -self.shared["pace"] * m / (call("SQRT", v) + train.epsilon), aside=True
                )
        self.following[weight] = add("new", weight + change, "weight")


def _blend(beta: float, old: Block, new: Expr | float) -> Expr:
    return beta * old + round(1 - beta, 15) * new
