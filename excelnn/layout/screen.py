"""The window that pages are made to fill."""

import re
from dataclasses import dataclass
from typing import Self

from excelnn.errors import ExcelnnError

DEFAULT = "1366x768"
_BARS = 126, 194  # pixels across and down that LibreOffice keeps for itself
_DESIGNED = 1366 - _BARS[0], 768 - _BARS[1]
_LEAST_ZOOM = 80  # so that no text comes out under 8 points
_LEAST_ROOM = 0.9  # of a page as designed. In less, sentences are cut off, which is worse than small text
_SIZES = range(800, 7_681), range(600, 4_321)


@dataclass(frozen=True)
class Screen:
    """The room for cells, in pixels before the zoom. Another window gets the same page, larger or smaller."""

    width: int = _DESIGNED[0]
    height: int = _DESIGNED[1]
    zoom: int = 100
    sliders: bool = True

    @classmethod
    def of(cls, window: str, *, sliders: bool = True) -> Self:
        found = re.fullmatch(r"\s*(\d{1,5})\s*[x×*]\s*(\d{1,5})\s*", window, re.IGNORECASE)
        if not found or not all(
            int(size) in sizes for size, sizes in zip(found.groups(), _SIZES, strict=True)
        ):
            raise ExcelnnError(
                f"--screen is {window}. Give the window's width and height in pixels, such as 1920x1080, "
                "from 800x600 to 7680x4320."
            )
        width, height = (int(size) - bar for size, bar in zip(found.groups(), _BARS, strict=True))
        # The headings of rows and columns grow with the zoom too.
        fits = min((width + 40) / (_DESIGNED[0] + 40), (height + 20) / (_DESIGNED[1] + 20))
        zoom = int(min(max(100 * fits, min(_LEAST_ZOOM, 100 * fits / _LEAST_ROOM)), 400))
        return cls((width + 40) * 100 // zoom - 40, (height + 20) * 100 // zoom - 20, zoom, sliders)
