"""A book's list of styles. openpyxl prints each style only once, however many books use it."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple
from xml.sax.saxutils import quoteattr

from openpyxl import Workbook
from openpyxl.styles.numbers import BUILTIN_FORMATS_MAX_SIZE, BUILTIN_FORMATS_REVERSE
from openpyxl.xml.functions import tostring

from excelnn.xlsx.style import Style

_FONT = ("b", "i", "strike", "u", "vertAlign", "sz", "color", "name", "family", "charset", "scheme")


class _Printed(NamedTuple):
    font: str
    fill: str
    border: str
    rest: str  # alignment and protection


def with_styles(skeleton: str, styles: Sequence[Style], font: str) -> str:
    """The `skeleton` has only the default style, so these are numbered from 1."""
    printed = [_printed(style, font) for style in styles]
    numbers: dict[str, int] = {}
    for name in ("font", "fill", "border"):
        parts = list(dict.fromkeys(getattr(each, name) for each in printed))
        skeleton, first = _extended(skeleton, f"{name}s", parts)
        numbers |= {part: number for number, part in enumerate(parts, first)}
    own = dict.fromkeys(
        each.number_format for each in styles if each.number_format not in BUILTIN_FORMATS_REVERSE
    )
    formats = {code: number for number, code in enumerate(own, BUILTIN_FORMATS_MAX_SIZE)}
    listed = [
        f'<numFmt numFmtId="{number}" formatCode={quoteattr(code)}/>' for code, number in formats.items()
    ]
    formats |= BUILTIN_FORMATS_REVERSE
    cells = [
        f'<xf numFmtId="{formats[style.number_format]}" fontId="{numbers[each.font]}" '
        f'fillId="{numbers[each.fill]}" borderId="{numbers[each.border]}" xfId="0" '
        f'applyAlignment="1" applyProtection="1">{each.rest}</xf>'
        for style, each in zip(styles, printed, strict=True)
    ]
    skeleton, _ = _extended(skeleton, "numFmts", listed)
    skeleton, first = _extended(skeleton, "cellXfs", cells)
    assert first == 1, "a cell was styled through openpyxl"
    return _with_fonts_in_order(skeleton)


@cache
def _scratch() -> Any:
    return Workbook()


@lru_cache(maxsize=5_000)
def _printed(style: Style, font: str) -> _Printed:
    def xml(part: Any) -> str:
        return str(tostring(part.to_tree()).decode())

    workbook = _scratch()
    found = workbook._cell_styles[style.register(workbook.active, font)]
    return _Printed(
        xml(workbook._fonts[found.fontId]),
        xml(workbook._fills[found.fillId]),
        xml(workbook._borders[found.borderId]),
        xml(workbook._alignments[found.alignmentId]) + xml(workbook._protections[found.protectionId]),
    )


def _extended(xml: str, tag: str, entries: Sequence[str]) -> tuple[str, int]:
    """With more entries in one list; and how many it had."""
    found = re.search(rf'<{tag} count="(\d+)" ?(?:/>|>(.*?)</{tag}>)', xml)
    assert found, tag
    had = int(found[1])
    whole = f'<{tag} count="{had + len(entries)}">{found[2] or ""}{"".join(entries)}</{tag}>'
    return xml[: found.start()] + whole + xml[found.end() :], had


def _with_fonts_in_order(styles: str) -> str:
    """As Excel writes them. Microsoft's own validator takes no other order, though the standard does."""

    def in_order(font: re.Match[str]) -> str:
        settings = sorted(re.finditer(r"<(\w+)[^>]*/>", font[1]), key=lambda each: _FONT.index(each[1]))
        return f"<font>{''.join(each[0] for each in settings)}</font>"

    return re.sub("<font>(.*?)</font>", in_order, styles)
