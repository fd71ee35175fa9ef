"""Choosing the size of a page's cells: the largest at which its body can be seen."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache

from excelnn.layout.boxes import Box
from excelnn.layout.draft import PageDraft
from excelnn.layout.page import Page

Body = Callable[[PageDraft], Box]
Size = tuple[int, int]  # a cell's height and width, in pixels

_ONE_SCREEN = (88, 80, 72, 66, 60, 56, 52, 49, 46, 43, 40, 37, 34, 31)
_SCROLLING = (40, 36, 32)
_HEAT_MAP = (28, 25, 22, 20, 18, 16)
_PICTURE_HEIGHT = 640  # a map that is higher cannot be seen whole


def largest_fit(
    page: Page, body: Body, room: Callable[[PageDraft], int], widest: float, tallest: int
) -> tuple[PageDraft, Box]:
    """On one screen if possible, else scrolling downward, else as heat maps, else with sums broken up."""

    @cache
    def attempt(size: Size) -> tuple[PageDraft, Box]:
        draft = PageDraft(page, *size)
        return draft, body(draft)

    def in_view(size: Size) -> bool:
        draft, box = attempt(size)
        return box.width <= draft.columns and draft.tallest_map * draft.cell_height <= _PICTURE_HEIGHT

    def unbroken(size: Size) -> bool:
        return in_view(size) and not attempt(size)[0].wrapped

    def on_one_screen(size: Size) -> bool:
        draft, box = attempt(size)
        return unbroken(size) and sum(box.heights) <= room(draft)

    shapes = sorted({widest, (widest + 1) / 2, min(widest, 1.15), 1}, reverse=True)
    size = (
        _best([height for height in _ONE_SCREEN if height <= tallest], shapes, on_one_screen)
        or _best(_SCROLLING, shapes, unbroken)
        or _best(_HEAT_MAP, [1], unbroken)
        or _best(_HEAT_MAP, [1], in_view)
    )
    return attempt(size or (_HEAT_MAP[-1], _HEAT_MAP[-1]))


def _legibility(size: Size) -> tuple[float, Size]:
    # A number needs a cell about half as wide again as it is high.
    return min(size[0] * 1.5, size[1]), size


def _best(heights: Sequence[int], shapes: Sequence[float], fits: Callable[[Size], bool]) -> Size | None:
    """What does not fit at one size will not fit at a larger, so each shape needs only a few attempts."""
    best = None
    for shape in shapes:
        sizes = [(height, round(height * shape)) for height in heights]
        better = [size for size in sizes if best is None or _legibility(size) > _legibility(best)]
        if better and fits(better[-1]):
            best = better[bisect_left(better, True, key=fits)]
    return best
