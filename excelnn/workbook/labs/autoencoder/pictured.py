"""Blocks that list a picture's pixels, folded back into the picture's shape."""

from dataclasses import replace

import numpy as np

from excelnn.layout.contents import Copied
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.lesson import Lesson
from excelnn.maths.axes import indices
from excelnn.maths.blocks import Block, Call, Expr, Fold, Ref
from excelnn.workbook.copying import bottleneck
from excelnn.xlsx.grid import Area


class Pictured:
    def __init__(self, lesson: Lesson) -> None:
        narrowest, network = bottleneck(lesson), lesson.network
        assert narrowest
        self.network, self.narrowest, self.code = network, narrowest, narrowest.output
        self._range = float(lesson.data.samples.x.min()), float(np.abs(lesson.data.samples.x).max())
        self._sides = network.sample.shape[:2]
        flattened = [stage.result for stage in network.chain[:1] if stage.only_copies]
        self._lists = {block.axes[0] for block in (*flattened, network.output)}  # the axes of pixels
        self._twins: dict[Block, Block] = {}

    def is_flat(self, block: Block) -> bool:
        return any(axis in self._lists for axis in block.axes)

    def twin(self, block: Block) -> Block:
        """The same numbers by the same sums, but from the twins of its operands. What has none is copied."""
        if block not in self._twins:
            self._twins[block] = self._made(block)
        return self._twins[block]

    def _made(self, block: Block) -> Block:
        if not self.is_flat(block):
            return replace(block, expr=self._moved(block.expr)) if block.expr else block
        others = [axis for axis in block.axes if axis not in self._lists]
        axes = (*self.network.sample.axes[:2], *(others or self.network.sample.axes[2:]))
        if block.expr:
            return replace(block, axes=axes, expr=self._moved(block.expr))
        row, column, panel = indices(axes)
        at = (row * self._sides[1] + column if axis in self._lists else panel for axis in block.axes)
        return replace(block, axes=axes, expr=block.at(*at))

    def _moved(self, expr: Expr, terms: int = 0) -> Expr:
        """Within a fold, coordinates have one more axis, for its `terms`."""
        match expr:
            case Block():
                return self.twin(expr)
            case Call():
                return Call(expr.name, tuple(self._moved(each, terms) for each in expr.arguments))
            case Fold():
                return Fold(expr.name, self._moved(expr.body, 1))
            case Ref(block, coordinates):
                pixels = self.network.sample.size
                at = [
                    along.reshape(*self._sides, 1, *along.shape[1:])
                    if along.ndim > terms and len(along) == pixels
                    else along
                    for along in coordinates
                ]
                if self.is_flat(block):
                    pixel = at.pop(next(n for n, axis in enumerate(block.axes) if axis in self._lists))
                    at = [*np.divmod(pixel, self._sides[1]), *(at or [np.array(0)])]
                return self.twin(block).at(*at)
        return expr

    def figure(self, draft: PageDraft, block: Block, caption: str | None = None) -> Figure:
        return Figure(draft, self.twin(block), caption)

    def foretold(self, draft: PageDraft, block: Block, caption: str | None = None) -> Figure:
        """As a copy, so that a later page is the one to work it out."""
        figure = self.figure(draft, block, caption)
        return replace(figure, content=Copied(lambda: draft.page.area(figure.block), values=figure.numbers))

    def in_ink(self, figure: Figure) -> Figure:
        """On the scale of the samples, so that a faint copy looks faint."""
        lowest, largest = self._range
        return figure.styled(shading="heat" if lowest < 0 else "ink", largest=largest or 1)

    def copy_in(self, draft: PageDraft, area: Area) -> Figure:
        """The picture that a long sheet has there."""
        content = Copied(lambda: area, values=np.reshape(area.values, self.network.sample.shape))
        figure = Figure(draft, self.twin(self.network.prediction), draft.words("code.copy"), content)
        return self.in_ink(figure.styled(decimals=2))
