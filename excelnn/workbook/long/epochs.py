"""The loss and accuracy of each epoch, which the charts draw."""

import numpy as np

from excelnn.layout.figures import number_format
from excelnn.maths.blocks import Block
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.columns import HEADING, NUMBER, long_sheet
from excelnn.workbook.long.held_out_epochs import compared_losses
from excelnn.xlsx.grid import Area, Grid, span
from excelnn.xlsx.live import number, prefix

_TOP = 4


def add_epochs(book: LessonBook) -> None:
    history, words = book.history, book.words
    epochs, samples = history.schedule.epochs, history.schedule.samples
    sheet = long_sheet(book, "epochs", 3)
    sheet.set_widths(1, 1, 190)
    sheet.set_widths(2, 5, 110)
    sheet.frozen = (_TOP - 1, 0)
    early = history.schedule.seen_before(history.first)  # samples that numpy alone saw
    done = early // samples

    def column(at: int, title: str, values: object) -> Area:
        sheet.put(_TOP - 1, at, title, HEADING)
        return Area(sheet.name, _TOP, at, Grid((epochs,), down=0), values)

    def mean(score: Block, epoch: int) -> str:
        row, first = book.long["steps"][score], epoch * samples - early
        cells = prefix(row.sheet) + span(row.top, row.left + max(first, 0), 1, samples + min(first, 0))
        if first >= 0:
            return f"AVERAGE({cells})"
        return f"({number(history.early_scores[score][first:].sum())}+SUM({cells}))/{samples}"

    by = [
        "numpy" if epoch < done else "both" if epoch * samples < early else "formulas"
        for epoch in range(epochs)
    ]
    sheet.fill(column(1, words("long.epochs.by"), [words(f"long.epochs.{each}") for each in by]), NUMBER)
    book.series["epoch"] = column(2, words("axis.epoch"), np.arange(1, epochs + 1))
    sheet.fill(book.series["epoch"], NUMBER)
    for at, score in enumerate([*book.network.scores, *compared_losses(book.lesson, history.first)], 3):
        scores = np.concatenate([history.early_scores.get(score, []), history.live.trace[score]])
        means = scores.reshape(epochs, samples).mean(1)
        book.series[score.name] = column(
            at, words(words.first(f"axis.{score.name}", "curves.data_loss")), means
        )
        style = NUMBER.but(number_format="0.0%" if score.name == "right" else number_format(6))
        if done:
            sheet.fill(Area(sheet.name, _TOP, at, Grid((done,), down=0), means[:done]), style)
        live = Area(sheet.name, _TOP + done, at, Grid((epochs - done,), down=0), means[done:])
        sheet.fill(live, style, [mean(score, epoch) for epoch in range(done, epochs)].copy)
