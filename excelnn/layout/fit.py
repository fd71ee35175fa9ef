"""Choosing the size of a page's cells: the largest at which its body can be seen."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache

from excelnn.layout.boxes import Box
from excelnn.layout.draft import PageDraft
from excelnn.layout.page import Page

Body = Callable[[PageDraft], Box]
Size = tuple[int, int]  # a cell's height and width, in pixels

_ONE_SCREEN = (72, 64, 58, 52, 48, 44, 41, 38, 36, 34, 32, 30, 28, 26, 24, 22)
_SCROLLING = (30, 27, 24, 22)
_COLOUR_ALONE = (28, 24, 20, 17, 15, 13, 12, 11, 10, 9, 8, 6)


def largest_fit(
    page: Page, body: Body, room: int, widest: float, tallest: int, usual: Size | None = None
) -> tuple[PageDraft, Box]:
    """On one screen if possible, else scrolling downward, else with pictures as colour, else broken up."""

    @cache
    def attempt(size: Size) -> tuple[PageDraft, Box]:
        draft = PageDraft(page, *size)
        return draft, body(draft)

    def in_view(size: Size) -> bool:
        """Each picture can be seen whole, and the first of them without scrolling."""
        draft, box = attempt(size)
        return box.width <= draft.columns and draft.tallest_map * size[0] <= room - draft.above_pictures

    def unbroken(size: Size) -> bool:
        return in_view(size) and not attempt(size)[0].wrapped

    def on_one_screen(size: Size) -> bool:
        return unbroken(size) and sum(attempt(size)[1].heights) <= room

    def legible(size: Size | None) -> Size | None:
        return size if size and not attempt(size)[0].hides_numbers else None

    if usual and on_one_screen(usual):
        return attempt(usual)
    shapes = sorted({widest, (widest + 1) / 2, (widest + 3) / 4, min(widest, 1.15), 1}, reverse=True)
    size, least = None, _SCROLLING[-1]
    if unbroken((least, round(least * shapes[0]))) or unbroken((least, least)):
        size = legible(_best([height for height in _ONE_SCREEN if height <= tallest], shapes, on_one_screen))
        size = size or legible(_best(_SCROLLING, [*shapes, 1.7] if widest > 1 else shapes, unbroken))
    size = size or _best(_COLOUR_ALONE, [1], unbroken) or _best(_COLOUR_ALONE, [1], in_view)
    return attempt(size or (_COLOUR_ALONE[-1], _COLOUR_ALONE[-1]))


def _legibility(size: Size) -> tuple[float, Size]:
    # A number needs a cell about 1.7 times as wide as it is high.
    return min(size[0] * 1.7, size[1]), size


def _best(heights: Sequence[int], shapes: Sequence[float], fits: Callable[[Size], bool]) -> Size | None:
    """What does not fit at one size will not fit at a larger, so each shape needs only a few attempts."""
    best = None
    for shape in shapes:
        sizes = [(height, round(height * shape)) for height in heights]
        better = [size for size in sizes if best is None or _legibility(size) > _legibility(best)]
        if better and fits(better[-1]):
            best = better[bisect_left(better, True, key=fits)]
    return best
