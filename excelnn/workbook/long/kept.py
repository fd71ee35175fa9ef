"""The sheet of the kept steps: laid out as the training sheet is, but in fixed numbers."""

import numpy as np

from excelnn.workbook.kept import of_members
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import Columns


def add_kept(book: LessonBook) -> None:
    kept, network = book.history.kept, book.network
    sheet = Columns(book, "kept", int(kept.starts[-1]), backward=True)
    book.series["kept_step"], book.series["kept_sample"] = sheet.step_headings(kept)
    for block in network.state:
        sheet.fix(block, kept.states[block], kept.starts[:-1])
    for block in (network.sample, network.answer, *network.dice, *of_members(network)):
        sheet.fix(block, kept.trace[block], np.arange(sheet.count))
    for block, values in kept.means.items():
        sheet.fix(block, values, kept.starts[:-1])
