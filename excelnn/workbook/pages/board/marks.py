"""The words of the sentence shown, outlined in a table of all words."""

from excelnn.layout.figures import Figure, own_place
from excelnn.layout.page import Page
from excelnn.layout.shading import CHOSEN, FEEDS
from excelnn.maths.blocks import Block
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import INDEX, Live, function


def _numbers(page: Page, words: Block) -> Live:
    """On the page itself, since a rule may read no other."""
    return page.work_list([page.cell(words, at) for at in range(words.size)]).all


def with_used_rows(table: Figure) -> Figure:
    """It has a row for each known word."""
    page, sample = table.draft.page, table.draft.names.network.sample

    def outline(area: Area) -> None:
        used = function("COUNTIF", 0, _numbers(page, sample), own_place(area)[0])
        page.shown[area].lights.append((used > 0, FEEDS))

    return table.then(outline)


def with_right_words(chances: Figure) -> Figure:
    """It has a row for each position, and a column for each known word."""
    page, answer = chances.draft.page, chances.draft.names.network.answer

    def outline(area: Area) -> None:
        row, column = own_place(area)
        page.shown[area].lights.append((column.equals(INDEX(_numbers(page, answer), row + 1)), CHOSEN))

    return chances.then(outline)
