"""The list of styles, as another reader finds it."""

import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st

from excelnn.xlsx.package import save
from excelnn.xlsx.sheet import Book
from excelnn.xlsx.style import Style

COLOURS = st.sampled_from(["112233", "FFEEDD", "00AA00"])
STYLES = st.builds(
    lambda **look: Style(**look),
    size=st.sampled_from([9, 10.5, 14]),
    colour=COLOURS,
    bold=st.booleans(),
    fill=st.none() | COLOURS,
    border=st.none() | COLOURS,
    align=st.sampled_from(["left", "center"]),
    number_format=st.sampled_from(["General", "0.00", "@", ";;;", '"<$&>"0.0', "0.0;\\-0.0;0"]),
    locked=st.booleans(),
)


@settings(max_examples=15)
@given(styles=st.lists(STYLES, min_size=1, max_size=12))
def test_each_cell_has_its_own_style(tmp_path_factory, styles):
    book, path = Book("Styles", "Calibri"), tmp_path_factory.mktemp("styles") / "book.xlsx"
    sheet = book.add("Styles")
    for row, style in enumerate(styles, 1):
        sheet.put(row, 1, 1.0, style)
    save(book, path)
    for style, (cell,) in zip(styles, openpyxl.load_workbook(path).active.rows, strict=True):
        assert style == Style(
            size=cell.font.size,
            colour=cell.font.color.rgb[2:],
            bold=cell.font.bold,
            fill=cell.fill.fill_type and cell.fill.fgColor.rgb[2:],
            border=cell.border.left.color and cell.border.left.color.rgb[2:],
            align=cell.alignment.horizontal,
            number_format=cell.number_format,
            locked=cell.protection.locked,
        )
