"""A block on a page: its caption, its cells as a picture, and the names around them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from excelnn.layout.boxes import Box, above, beside, space, text_width
from excelnn.layout.contents import Filling, Typed
from excelnn.layout.draft import PageDraft
from excelnn.layout.page import Shown
from excelnn.layout.sentence import Label, Sentence
from excelnn.layout.shading import SCIENTIFIC, Shade
from excelnn.layout.theme import DIGITS, SMALL, THEME, TYPED
from excelnn.maths.axes import WHOLE, Axis, listing
from excelnn.maths.blocks import Block, Call, Const, Floats, Fold, operands
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import Live, function, live
from excelnn.xlsx.style import Style

_SMALLEST = 8  # points
_OPERATOR_ROWS = 8  # an operator beside a long list stays near its top


def decimals(numbers: Floats, *, digits: int = 3, least: int = 2, most: int = 4) -> int:
    """Enough for `digits` of the largest number."""
    size = float(np.abs(numbers).max())
    if size >= 100:
        return 1 if size < 1000 else 0
    return min(max(digits - 1 - math.floor(math.log10(size)), least), most) if size > 1e-9 else least


def number_format(places: int) -> str:
    """With no conditions in it: programs disagree on whether those keep the minus sign."""
    digits = "0." + "0" * places if places else "0"
    return f"{digits};\\-{digits};0"


def own_place(area: Area) -> tuple[Live, Live]:
    """In a conditional format: the cell's row and column within the area, from 0."""
    return function("ROW", area.top) - area.top, function("COLUMN", area.left) - area.left


def _short_places(*arrays: Floats) -> int | None:
    """The decimals of numbers that are short as they stand, such as 1 and 0.25."""

    def suffice(places: int) -> bool:
        return all((each == each.round(places)).all() for each in arrays)

    return next(filter(suffice, range(5))) if suffice(4) else None


@dataclass(frozen=True)
class Arrangement:
    panel_rows: int = 0  # for each map or filter, to keep it level with its neighbours
    within: int = 0  # columns within which to set the panels side by side
    across: bool = False  # a list runs across, not down


@dataclass(frozen=True)
class Look:
    """Each is chosen from the numbers, unless it is given."""

    decimals: int | None = None
    shading: Shade | None = None
    scale: Block | None = None  # another block on the page, whose colours it shares
    largest: float | None = None  # the number that has the strongest colour
    windows: tuple[int, int] | None = None  # rows and columns of the tiles to outline
    numbers: bool = True  # or colour alone


@dataclass(frozen=True)
class Figure:
    draft: PageDraft
    block: Block
    caption: str | None = None
    content: Filling = field(default_factory=Filling)
    placed: Callable[[Area], object] = lambda area: None  # is told where the cells are
    arrangement: Arrangement = Arrangement()
    look: Look = Look()
    sentence: Sentence | None = None  # that names its positions, if not the one shown
    numbered: bool = False  # its positions, since it is of some other sample

    def captioned(self, caption: str) -> "Figure":
        return replace(self, caption=caption)

    def worded(self, sentence: Sentence | None) -> "Figure":
        return replace(self, sentence=sentence)

    def arranged(self, *, panel_rows: int = 0, within: int = 0, across: bool = False) -> "Figure":
        return replace(self, arrangement=Arrangement(panel_rows, within, across))

    def styled(self, **look: Any) -> "Figure":
        return replace(self, look=replace(self.look, **look))

    def from_0_to_1(self) -> "Figure":
        """So that a colour means the same everywhere, and at every step."""
        return self.styled(decimals=2, shading="heat", largest=1)

    def then(self, job: Callable[[Area], object]) -> "Figure":
        """The job is told where the cells are, once all pages are laid out."""
        return replace(self, placed=lambda area: self.draft.canvas.later(lambda: job(area)))

    @property
    def typed(self) -> bool:
        return isinstance(self.content, Typed)

    @property
    def role(self) -> str:
        return "typed" if self.typed else self.block.role

    @property
    def numbers(self) -> Floats:
        return self.draft.canvas.numbers(self.block) if self.content.values is None else self.content.values

    @cached_property
    def _largest(self) -> Any:
        return np.abs(self.numbers).max()

    @property
    def has_heads(self) -> bool:
        """It has a panel for each head of an attention layer."""
        return any(axis.kind == "head" for axis in self.block.axes)

    @cached_property
    def grid(self) -> Grid:
        axes, shape, order = self.block.axes, self.block.shape, listing(self.block.axes)
        if self.has_heads:
            head = [axis.kind for axis in axes].index("head")
            *rows, across = (at for at in range(len(axes)) if at != head)
            grid = Grid(shape, rows[0] if rows else None, across, (head,))
        elif self.block.is_picture:
            *panels, down, across = order
            grid = Grid(shape, down, across, tuple(panels), shape[panels[-1]] if panels[1:] else 1)
        elif axes[1:]:
            return Grid(shape, 0, 1)
        elif axes and self.arrangement.panel_rows:
            grid = Grid(shape, panels=order)
        elif axes:
            return Grid(shape, across=0) if self.arrangement.across else Grid(shape, down=0)
        else:
            return Grid(shape)
        height, width = grid.panel
        # A filter's channels stay together in one row.
        per_row = (
            max(1, min(grid.count, (self.arrangement.within + 1) // (width + 1)) // grid.per_row)
            * grid.per_row
        )
        return replace(grid, per_row=per_row, pitch=(max(height, self.arrangement.panel_rows) + 1, width + 1))

    @property
    def side(self) -> Axis | None:
        """The axis that runs down it, if its entries have names."""
        return self._named(self.grid.down)

    @property
    def rows(self) -> Sequence[Label]:
        return self._along(self.side)

    @property
    def heads(self) -> Sequence[Label]:
        return self._along(self._named(self.grid.across))

    def _along(self, axis: Axis | None) -> Sequence[Label]:
        if not axis:
            return []
        if self.numbered or not self.draft.names.follows_sentence(self.block):
            return self.draft.names.labels(axis)
        return self.draft.along(axis, self.sentence)

    def _named(self, at: int | None) -> Axis | None:
        block = self.block
        is_lone_weight = block.size == 1 and block.role in ("weight", "gradient")
        if at is None or block.is_picture or block.axes[at] is WHOLE or is_lone_weight:
            return None
        return block.axes[at]

    @cached_property
    def precision(self) -> tuple[int, bool]:
        """How many decimals to show, and whether the numbers are that short as they stand."""
        draft, block = self.draft, self.block
        late = draft.canvas.late.get(block, self.numbers) if self.content.values is None else self.numbers
        if self.look.decimals is not None:
            return draft.canvas.places(self.look.decimals), False
        if self.typed and self._largest >= 100:  # a table's columns differ too much for one format
            return 2, True
        if (short := _short_places(self.numbers, late)) is not None:
            return short, True
        if draft.canvas.decimals is not None:
            return draft.canvas.decimals, False
        # Small differences matter from the probabilities on: in the loss, and all the way back.
        maps = block.is_picture or any(axis.merged for axis in block.axes)
        fine = block.role in ("delta", "gradient") or (block.role == "forward" and not maps)
        fine |= not draft.names.network.train
        if draft.cell_width < 42:
            return decimals(self.numbers, digits=2, least=2 if draft.cell_width > 34 else 1, most=2), False
        return decimals(
            self.numbers, digits=2 + fine, least=2 + fine, most=3 + (draft.cell_width > 60)
        ), False

    @property
    def _faint(self) -> bool:
        """Too small for any fixed decimals, as the deltas of a model that is sure of its answer."""
        return self.look.decimals is None and 0 < self._largest < 1e-4

    @property
    def _width(self) -> int:
        """Of one number, in columns. A lone one stays legible among pictures."""
        return self.draft.across(48) if self.block.size == 1 and not self.grid.panels else 1

    @cached_property
    def _size(self) -> int:
        """Of the lettering, or 0 if it would be too small to read."""
        draft, (places, short) = self.draft, self.precision
        width = draft.cell_width * self._width
        places = max(places, 2 if width > 44 else 0) if short else places
        digits = (
            len(str(int(self._largest)))
            + places
            + 0.6 * bool(places)
            + 0.6 * (width > 30 or self.numbers.min() < 0)
        )
        size = min(
            max(draft.cell_height * 0.44, 9 * (draft.cell_height > 14)), (width - 4) / digits / 0.68, 22
        )
        return int(size) if size >= _SMALLEST and self.look.numbers else 0

    @property
    def style(self) -> Style:
        draft, (places, short), size = self.draft, self.precision, self._size
        draft.hides_numbers |= not size and self.look.numbers
        digits = "General" if short else SCIENTIFIC if self._faint else number_format(places)
        style = Style(
            size=size or 8,
            colour=THEME.text,
            font=DIGITS,
            border=THEME.rule if draft.cell_width > 14 else None,
            shrink=bool(size),
            number_format=digits if size else ";;;",
            tile=self.look.windows,
        )
        return style.but(fill=TYPED.fill, border=TYPED.border, locked=False) if self.typed else style

    @property
    def _shading(self) -> Shade:
        if self.look.shading:
            return self.look.shading
        network, block = self.draft.names.network, self.block
        match block.expr:
            case Fold("FIRST"):  # a place, not an amount
                return "none"
            case Call("IF", (Call(">" | "="), Const(), Const(no))) if (
                block.is_picture and not no.any()
            ):  # yes or no
                return "ink"
        if block is network.sample and network.model.vocabulary:  # names, not amounts
            return "none"
        original = operands(block.expr)[0] if block.expr and block.is_copy else block
        if block.is_picture and original in (network.sample, network.x) and self.numbers.min() >= 0:
            return "ink"
        return "none" if (self.typed and self._size) or block.size == 1 else "heat"

    def cells(self) -> Box:
        """The numbers alone, with a name under each panel."""
        draft, grid = self.draft, self.grid
        (rows, width), height, style = grid.extent, grid.panel[0], self.style
        rows_each = max(height, self.arrangement.panel_rows)
        inset = 0 if self.has_heads else (rows_each - height) // 2
        if grid.panels:
            draft.tallest_map = max(draft.tallest_map, height)
            lines = -(-grid.count // grid.per_row)
            heights = ((draft.cell_height,) * rows_each + (draft.label_row,)) * lines
            if self.has_heads and grid.count == 1:
                heights, rows_each = heights[:height], height
            operator_rows = tuple(
                (at * (rows_each + 1), rows_each) for at in range(1 if self.arrangement.within else lines)
            )
        else:
            heights, operator_rows = (draft.cell_height,) * rows, ((0, min(rows, _OPERATOR_ROWS)),)

        def draw(row: int, column: int) -> None:
            area = Area(draft.page.sheet.name, row + inset, column, grid, self.numbers)
            self._fill(area, style)
            draft.page.sheet.merge(area.top, area.left, (1, self._width))
            if grid.count > 1:
                self._name_panels(area)

        return Box(heights, width * self._width, draw, operator_rows)

    def in_colour_alone(self) -> Box:
        """A picture of one panel, without the row for its name."""
        cells = self.styled(numbers=False).cells()
        return Box(cells.heights[:-1], cells.width, cells.draw)

    def _fill(self, area: Area, style: Style) -> None:
        page, block = self.draft.page, self.block
        places, short = self.precision
        # General keeps a tiny number from reading 0 only in a wide cell.
        fixed = None if self._faint or not self._size else max(places, 2 * short)
        page.shown[area] = Shown(area, self._shading, decimals=fixed, scale=self.look.scale)
        if self.look.largest:
            page.shown[area].largest = live(self.look.largest)
        elif self.typed and self._shading == "none":  # so that a tiny number among them reads ≈0
            page.shown[area].largest = live(float(self._largest.round(3)))
        if self.content.values is None:
            page.blocks.setdefault(block, []).append(area)
        self.placed(area)
        self.content.fill(page, block, area, style)

    def _name_panels(self, area: Area) -> None:
        draft, grid = self.draft, area.grid
        words, axes = draft.names.axes(self.block), self.block.axes
        first, *others = grid.panels
        along = [
            [f"{words[at]} {number + 1}" for number in range(axes[at].size)]
            for at in others
            if axes[at].size > 1
        ]
        names = list(map(" · ".join, product(draft.names.labels(axes[first]), *along)))
        height, width = grid.panel
        style = SMALL.but(size=10, valign="top", shrink=True)
        if max(text_width(name, style) for name in names) > width * draft.cell_width * 1.3:
            names = [str(at + 1) for at in range(len(names))]
        for panel, name in enumerate(names):
            row, column = grid.corner(panel)
            draft.page.sheet.put(area.top + row + height, area.left + column, name, style, (1, width))

    def row_names(self, rows: Sequence[Label]) -> Box:
        """Beside each line of panels."""
        draft, grid = self.draft, self.grid
        between = space([*[draft.cell_height] * (grid.pitch[0] - 1 - len(rows)), draft.label_row])
        return above(
            *[draft.labels(rows), between] * (-(-grid.count // grid.per_row) - 1), draft.labels(rows)
        )

    def box(self, *, rows: Sequence[Label] = (), heads: Sequence[Label] | None = None) -> Box:
        """With its caption. Empty `heads` leave their row free, to stay level with a figure that has some."""
        draft, cells = self.draft, self.cells()
        if heads is not None:
            cells = above(draft.heads(heads) if heads else space([4]), cells)
        if rows:
            cells = beside(above(space([4] if heads is not None else []), self.row_names(rows)), cells)
        caption = draft.caption(self.role, self.caption or draft.names.caption(self.block), cells.width)
        return above(caption, cells, centred=True)

    def named(self) -> Box:
        """With the names of its rows and columns, if it has any."""
        return self.box(rows=self.rows, heads=self.heads or None)

    def strip(self, width: int, sign: str = "") -> Box:
        """A list that runs across, with `width` columns to its left for its caption and an operator."""
        draft, heights = self.draft, [self.draft.cell_height]
        cells = self.arranged(across=True).cells()
        operator = draft.operator(sign, cells) if sign else space()
        room = min(width - operator.width, draft.across(200))
        caption = draft.caption(self.role, self.caption or draft.names.caption(self.block), room, heights)
        return beside(space(width=max(width - operator.width - caption.width, 0)), caption, operator, cells)


def stacked(figures: Sequence[Figure], *, named: bool = False, headed: bool = False) -> Box:
    """A layer's weights under one caption, the first on top. `headed` names their columns alone."""
    first, *others = figures
    draft, style = first.draft, SMALL.but(size=10, valign="bottom", shrink=True, colour=THEME.text)
    whole = first.box(heads=(first.heads if named or headed else ()) if first.heads else None)
    for figure in others:
        cells = figure.arranged(across=figure.block.size <= first.grid.extent[1] or first.has_heads).cells()
        stage = draft.names.network.stage_of(figure.block)
        weight = next(
            each for each in (stage.weights if stage else ()) if figure.block.name.startswith(each.name)
        )
        rows = (*whole.operator_rows, (len(whole.heights) + 1, min(len(cells.heights), _OPERATOR_ROWS)))
        label = draft.cell(draft.names.caption(weight), style, [draft.label_row], whole.width)
        if first.block.is_picture and cells.width > 1:  # no heads above say which filter each is for
            names, small = draft.names.entries(figure.block), style.but(size=9, valign="top")
            cells = above(
                cells, beside(*(draft.cell(name, small, [draft.label_row - 2], 1) for name in names))
            )
        whole = replace(above(whole, label, cells, centred=True), operator_rows=rows)
    if named and first.side:
        lead = space([*draft.caption_rows, *[4] * bool(first.heads)])
        return beside(above(lead, first.row_names(first.rows)), whole)
    return whole
