"""Attention: each position asks a question, and takes a mix of what the positions that fit it offer."""

import math
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from excelnn.maths import starts
from excelnn.maths.axes import Axes, Axis, Shape
from excelnn.maths.blocks import Block, Expr, Floats, Fold, along_last, call, const, dot, summed
from excelnn.maths.code import Code, invoke
from excelnn.maths.derive import derived
from excelnn.maths.layers.base import Layer
from excelnn.maths.options import Count
from excelnn.maths.padding import Padding
from excelnn.maths.stage import Idea, Stage, Way
from excelnn.maths.tasks import Task

_IN_KERAS = """\
class SelfAttention(keras.Layer):
    def __init__(self, num_heads, key_dim, causal=False, use_bias=True):
        super().__init__()
        self.attention = keras.layers.MultiHeadAttention(num_heads, key_dim, use_bias=use_bias)
        self.causal = causal

    def build(self, shape):
        self.supports_masking = True
        self.attention.build(shape, shape)

    def call(self, x):
        # Asking for the scores keeps Keras from a fused routine, which may work in float32.
        return self.attention(x, x, use_causal_mask=self.causal, return_attention_scores=True)[0]"""

_IN_TORCH = """\
class Projection(nn.Module):
    def __init__(self, pattern, inputs, outputs, bias):
        super().__init__()
        self.pattern = pattern
        self.kernel = nn.Parameter(torch.zeros(*inputs, *outputs))
        self.bias = nn.Parameter(torch.zeros(outputs)) if bias else 0

    def forward(self, x):
        return torch.einsum(self.pattern, x, self.kernel) + self.bias


class SelfAttention(nn.Module):
    # Unlike in nn.MultiheadAttention, the heads may have any size.
    def __init__(self, features, num_heads, key_dim, causal=False, use_bias=True):
        super().__init__()
        self.causal, heads = causal, [num_heads, key_dim]
        self.inputs = nn.ModuleList(Projection("btf,fhk->bthk", [features], heads, use_bias) for _ in "qkv")
        self.output = Projection("bhtk,hkf->btf", heads, [features], use_bias)

    def forward(self, x):
        query, key, value = (each(x).transpose(1, 2) for each in self.inputs)
        mix = nn.functional.scaled_dot_product_attention(query, key, value, is_causal=self.causal)
        return self.output(mix)"""

_PADDED_IN_TORCH = _IN_TORCH.replace(
    "mix = nn.functional.scaled_dot_product_attention(query, key, value, is_causal=self.causal)",
    """mask = Embedding.real[:, None, :, None] & Embedding.real[:, None, None, :]
        mask = mask.tril() if self.causal else mask
        mix = nn.functional.scaled_dot_product_attention(query, key, value, mask)""",
)
_LOWEST = -1e30  # below any score

# The blocks of each sheet. The last is under the spotlight.
_SHEETS: dict[Way, dict[str, tuple[str, ...]]] = {
    "forward": {
        "query": ("query",),
        "key": ("key",),
        "scores": ("score",),
        "mask": ("mask", "seen"),
        "softmax": ("top", "power", "total", "share"),
        "values": ("value",),
        "mixing": ("mix",),
    },
    "backward": {
        "output": ("mix_delta",),
        "mixing": ("share_delta",),
        "average": ("shared", "gap"),
        "softmax": ("score_delta",),
        "query": ("query_delta",),
        "key": ("key_delta",),
        "values": ("value_delta",),
        "weights": ("via_key", "via_query", "via_value"),
    },
    "gradients": {
        "output": ("output_bias_gradient", "output_kernel_gradient"),
        "value": ("value_bias_gradient", "value_kernel_gradient"),
        "key": ("key_bias_gradient", "key_kernel_gradient"),
    },
}
# The most rows of a table, over all heads, at which a sheet fits a screen; and else the sheets in its place.
_APART: dict[tuple[Way, str], tuple[int, list[tuple[str, tuple[str, ...]]]]] = {
    ("forward", "softmax"): (4, [("powers", ("top", "power")), ("softmax", ("total", "share"))]),
    ("backward", "average"): (4, [("average", ("gap",))]),
    ("backward", "weights"): (3, [("weights", (f"via_{part}",)) for part in ("value", "key", "query")]),
}


def _glorot(summed_axes: int, random: np.random.Generator, shape: Shape) -> Floats:
    """As the table from all that is summed to all that comes out."""
    return starts.glorot(random, (math.prod(shape[:summed_axes]), math.prod(shape[summed_axes:]))).reshape(
        shape
    )


def _back_through_softmax(stage: Stage, score: Block, share: Block, arriving: Block) -> dict[Block, Expr]:
    """A hidden cell has a share of 0, so the mask needs no step of its own."""
    shared = stage.keep("shared", "delta", summed(score), dot(along_last(arriving), along_last(share)))
    return {score: share * stage.keep("gap", "delta", score.axes, arriving - shared, aside=True)}


class Attention(Layer):
    type: Literal["attention"] = "attention"
    num_heads: Count
    key_dim: Count
    causal: Annotated[bool, Field(strict=True)] = False
    use_bias: Annotated[bool, Field(strict=True)] = True
    same_axes_in_torch = True

    def build(self, stage: Stage, x: Block) -> Block:
        self.need_sequence(x)
        positions, features = x.axes
        heads, numbers = Axis("head", self.num_heads), Axis("part", self.key_dim)
        sources = Axis("source", positions.size)  # the same positions, as those that are looked at
        own, offered = (heads, positions, numbers), (heads, sources, numbers)

        query, key, value = (self._project(stage, part, own) for part in ("query", "key", "value"))
        pairs = heads, positions, sources
        root = math.sqrt(self.key_dim)
        score = stage.add("score", pairs, stage.product(pairs, query, key, offered) / root, "s")
        # As derived, but dividing once and not in every term.
        stage.rules[score] = lambda delta: {
            query: stage.product(own, delta, key, offered) / root,
            key: stage.product(offered, delta, query) / root,
        }
        power = (
            self._powers_among_words(stage, stage.padding, score)
            if stage.padding
            else self._powers(stage, score)
        )
        total: Expr = stage.add("total", summed(score), Fold("SUM", along_last(power)))
        if stage.padding:  # a row of padding has nothing to share out, and must not be divided by 0
            total = call("IF", call(">", total, 0), total, 1)
        share = stage.add("share", pairs, power / total, "A")
        stage.rules[share] = partial(_back_through_softmax, stage, score, share)
        mix = stage.add("mix", own, stage.product(own, share, value, offered), "m")

        kernel = stage.weight("output_kernel", (heads, numbers, features), "Wo", partial(_glorot, 2))
        z = stage.product(x.axes, mix, kernel)
        if self.use_bias:
            z += stage.weight("output_bias", (features,), "bo", starts.zeros)
        return stage.add("z", x.axes, z, "z", wording=self._wording("z"))

    def _wording(self, part: str) -> list[str]:
        """An equation names no bias that is not there."""
        return [] if self.use_bias else [f"layer.attention.without_bias.{part}"]

    def _project(self, stage: Stage, part: str, axes: Axes) -> Block:
        x, (heads, _, numbers), letter = stage.input, axes, part[0]
        kernel = stage.weight(
            f"{part}_kernel", (x.axes[-1], heads, numbers), f"W{letter}", partial(_glorot, 1)
        )
        expr = stage.product(axes, x, kernel)
        if self.use_bias:
            head, _, number = stage.indices(axes)
            expr += stage.weight(f"{part}_bias", (heads, numbers), f"b{letter}", starts.zeros).at(
                head, number
            )
        block = stage.add(part, axes, expr, letter, wording=self._wording(part))

        def rule(delta: Block) -> dict[Block, Expr]:
            """As derived, with a block for each of the three ways back, to show them one by one."""
            keep = partial(stage.keep, f"via_{part}", "delta", x.axes, aside=True)
            shares = dict(derived(block, delta, keep))
            return shares | {x: keep(shares[x])}

        stage.rules[block] = rule
        return block

    def _powers(self, stage: Stage, score: Block) -> Block:
        """The first half of a softmax over the positions that each may see."""
        head, position, source = stage.indices(score.axes)
        visible = (source <= position) | (not self.causal)
        seen, mask = score, None
        if self.causal:
            mask = stage.add("mask", score.axes[1:], const(visible[0]), "M", aside=True)
            seen = stage.add("seen", score.axes, score * mask, "s")

        *row, entry = along_last(seen).coordinates
        top = Fold("MAX", seen.at(*row, np.where(visible[:, :, np.newaxis], entry, -1)))
        top_score = stage.add("top", summed(score), top)
        stage.safeguards.append(top_score)
        # A hidden cell takes no top score from its 0, lest EXP overflow before the mask is applied.
        powers: Expr = call("EXP", seen - top_score.at(head, np.where(visible, position, -1), 0))
        return stage.add("power", score.axes, powers * mask if mask else powers)

    def _powers_among_words(self, stage: Stage, padding: Padding, score: Block) -> Block:
        """The same with a mask that follows the sample. Padding neither looks nor is looked at."""
        position, source = stage.indices(score.axes[1:])
        both = padding.real.at(position) * padding.real.at(source)
        mask = stage.add(
            "mask", score.axes[1:], both * const(source <= position) if self.causal else both, "M"
        )
        seen = stage.add("seen", score.axes, score * mask, "s")

        _, row, entry = along_last(seen).coordinates
        in_sight = call("IF", call(">", mask.at(row, entry), 0), along_last(seen), _LOWEST)
        top = call("IF", call(">", mask.at(row[..., 0], row[..., 0]), 0), Fold("MAX", in_sight), 0)
        stage.safeguards.append(top_score := stage.add("top", summed(score), top))
        return stage.add("power", score.axes, call("EXP", (seen - top_score) * mask) * mask)

    def ideas(self, stage: Stage, way: Way) -> list[Idea]:
        rows = self.num_heads * max(stage.input.shape)
        sheets: list[tuple[str, tuple[str, ...]]] = []
        for name, parts in _SHEETS[way].items():
            most, apart = _APART.get((way, name), (rows, []))
            sheets += apart if rows > most else [(name, parts)]
        return [
            Idea(name, [block for part, block in stage.blocks.items() if part in parts], stage[parts[-1]])
            for name, parts in sheets
            if parts[-1] in stage.blocks
        ]

    def clear_cells(self, stage: Stage, block: Block) -> Block | None:
        """The first position sees only itself, which shows nothing."""
        if not (self.causal and block.is_sequence):
            return None
        position = stage.indices(block.axes)[block.axes.index(stage.input.axes[0])]
        return Block("clear", "forward", block.axes, const(position > 0))

    def refine(self, task: Task) -> Task | None:
        stage, part = task.stage, task.target.part
        if part in ("mask", "seen", "top", "total"):
            return None
        if part == "power":
            return replace(task, stand_ins={stage["top"]: const(0)})
        # A short worksheet takes one question of each kind, and must not pass over these.
        kind = f"attention_{part}" if part in ("score", "share", "mix") else task.kind
        return replace(task, kind=kind, details={"size": self.key_dim})

    def _options(self) -> dict[str, object]:
        return {"causal": self.causal or None, "use_bias": self.use_bias and None}

    def keras(self, stage: Stage) -> Code:
        return Code(invoke("SelfAttention", self.num_heads, self.key_dim, **self._options()), (_IN_KERAS,))

    def torch(self, stage: Stage) -> Code:
        helper = _PADDED_IN_TORCH if stage.padding else _IN_TORCH
        sizes = stage.input.shape[-1], self.num_heads, self.key_dim
        return Code(invoke("SelfAttention", *sizes, **self._options()), (helper,))


class AttentionParts(NamedTuple):
    query: Block
    key: Block
    value: Block
    score: Block
    mask: Block
    seen: Block
    top: Block
    power: Block
    total: Block
    share: Block
    mix: Block
    mix_delta: Block
    share_delta: Block
    shared: Block
    gap: Block
    score_delta: Block
    query_delta: Block
    key_delta: Block
    value_delta: Block


def attention_parts(stage: Stage) -> AttentionParts | None:
    """Of a causal layer that trains."""
    if not (isinstance(stage.layer, Attention) and stage.layer.causal and stage.deltas):
        return None
    return AttentionParts(*(stage[part] for part in AttentionParts._fields))
