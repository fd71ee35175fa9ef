"""All starting weights, to type in, packed on one screen."""

from excelnn.layout.boxes import Box, above, beside, wrap
from excelnn.layout.draft import PageDraft
from excelnn.layout.theme import THEME
from excelnn.maths.blocks import Block
from excelnn.maths.stage import Stage
from excelnn.workbook.labs.gpt.tour import HEAD
from excelnn.workbook.lesson_book import LessonBook


def starting_weights(book: LessonBook, draft: PageDraft) -> Box:
    def rows(weight: Block) -> Box:
        figure = book.starting_weight(draft, weight).styled(decimals=2).arranged(across=True)
        cells = figure.cells()
        if weight.axes[0].kind == "word":
            return beside(figure.row_names(figure.rows), cells)
        return beside(draft.cell(weight.symbol, HEAD.but(valign="center"), cells.heights, 1), cells)

    def layer(stage: Stage) -> list[Box]:
        boxes = [rows(weight) for weight in stage.weights]
        tables = sum(len(box.heights) > 1 for box in boxes)
        groups = boxes if tables > 1 else [above(*boxes)]
        title = HEAD.but(bold=True, fill=THEME.panel, valign="center")
        return [above(draft.cell(book.names.layer(stage), title, [20], each.width), each) for each in groups]

    boxes = [box for stage in book.network.weighted for box in layer(stage)]
    return above(*wrap(boxes, draft.columns, 0), gap=6)
