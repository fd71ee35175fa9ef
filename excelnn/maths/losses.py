"""Losses, each with Rule 1 beneath it: the error gives the output's delta."""

from excelnn.maths.activations import through_activation
from excelnn.maths.blocks import Block, Expr, Fold, axes, call, dot
from excelnn.maths.model import LossName
from excelnn.maths.parts import Parts


def add_loss(name: LossName, last: Parts, target: Block) -> tuple[Block, Block]:
    """Each output's penalty and the loss. Adds the last layer's `delta`.

    Cross-entropies come from the scores, since LN of a probability that rounded to 0 is an error.
    """
    z, output, count = last["z"], last.output, target.size
    (unit,) = axes((), target.shape)

    def penalties(expr: Expr) -> Block:
        return Block("penalty", "forward", target.shape, expr)

    match name:
        case "cross_entropy":
            penalty = penalties(call("LN", last["total"]) + last["top"] - z)
            loss = dot(target.at(unit), penalty.at(unit))
            last.add("delta", "delta", z.shape, output - target)
        case "binary_cross_entropy":
            penalty = penalties(call("MAX", z, 0) - z * target + call("LN", 1 + call("EXP", -call("ABS", z))))
            loss = Fold("AVERAGE", penalty.at(unit))
            last.add("delta", "delta", z.shape, (output - target) / count if count > 1 else output - target)
        case "mse":
            penalty = penalties((output - target) * (output - target))
            loss = Fold("AVERAGE", penalty.at(unit))
            error = 2 * (output - target)
            through_activation(
                last, last.add("error", "delta", z.shape, error / count if count > 1 else error)
            )
    return penalty, Block("loss", "forward", (), loss)
