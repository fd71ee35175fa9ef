"""Activations, each with its slope directly beneath it."""

from typing import Literal

from excelnn.maths.blocks import MARGIN, Block, Expr, Fold, axes, call, dot
from excelnn.maths.parts import Parts

ActivationName = Literal["linear", "relu", "leaky_relu", "sigmoid", "tanh", "softmax"]


def activate(parts: Parts, name: ActivationName, negative_slope: float) -> None:
    """Add `a`, and the `slope` of `a` along `z`."""
    z = parts["z"]

    def output(expr: Expr) -> Block:
        return parts.add("a", "forward", z.shape, expr)

    match name:
        case "linear":
            return
        case "softmax":
            _softmax(parts)
            return
        case "relu":
            output(call("MAX", 0, z))
            slope: Expr = call("IF", call(">", z, MARGIN), 1, 0)
        case "leaky_relu":
            output(call("IF", call(">", z, 0), z, negative_slope * z))
            slope = call("IF", call(">", z, MARGIN), 1, negative_slope)
        case "sigmoid":
            a = output(1 / (1 + call("EXP", -call("MAX", z, -700))))  # EXP(710) is an error
            slope = a * (1 - a)
        case "tanh":
            a = output(call("TANH", z))
            slope = 1 - a * a
    parts.add("slope", "delta", z.shape, slope, aside=True)


def _softmax(parts: Parts) -> None:
    z = parts["z"]
    per_place = (*z.shape[:-1], 1)
    *place, _, unit = axes(per_place, z.shape[-1:])
    # Taking the largest score from all changes no probability and keeps EXP from overflowing.
    top = parts.add("top", "forward", per_place, Fold("MAX", z.at(*place, unit)))
    power = parts.add("power", "forward", z.shape, call("EXP", z - top))
    total = parts.add("total", "forward", per_place, Fold("SUM", power.at(*place, unit)))
    parts.add("a", "forward", z.shape, power / total)


def through_activation(parts: Parts, arriving: Block) -> Block:
    """Turn the loss's slope along the layer's output into its slope along `z`."""
    if "a" not in parts:
        parts.blocks["delta"] = arriving
        return arriving
    a = parts["a"]
    if "slope" in parts:
        return parts.add("delta", "delta", a.shape, arriving * parts["slope"])
    # Under softmax every score moves every probability, so all share one term.
    *place, _, unit = axes(parts["total"].shape, a.shape[-1:])
    shared = parts.add(
        "shared", "delta", parts["total"].shape, dot(arriving.at(*place, unit), a.at(*place, unit))
    )
    return parts.add("delta", "delta", a.shape, a * (arriving - shared))
