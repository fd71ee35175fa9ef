"""The whole run at a glance."""

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.draft import PageDraft
from excelnn.layout.theme import PANEL, colour
from excelnn.maths.blocks import Block
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.update import rate_entry
from excelnn.workbook.score import Baseline, percent
from excelnn.xlsx.charts import Axis, Trace
from excelnn.xlsx.live import Live, join, readable


def training(book: LessonBook, draft: PageDraft) -> Box:
    network, epochs = book.network, book.history.schedule.epochs

    def ends(score: Block) -> tuple[Live, Live]:
        return book.series[score.name].cell(0), book.series[score.name].cell(epochs - 1)

    first, last = (readable(end, 4) for end in ends(network.loss))
    summary = book.say("training.loss", first=first, last=last, epochs=epochs)
    if network.classifies:
        first, last = (percent(end) for end in ends(network.right))
        summary = join(summary, " ", book.say("training.accuracy", first=first, last=last))

    def with_baseline() -> Live:
        commonest, share = Baseline.of_training(book).commonest
        return join(
            summary, " ", book.say("score.commonest", name=book.class_name(commonest), percent=percent(share))
        )

    rate = rate_entry(book, draft).strip(draft.across(150))
    said = with_baseline if network.classifies else summary
    sentence = draft.cell(said, PANEL.but(size=12), [draft.cell_height, 36], draft.columns - rate.width - 1)
    charts = [_chart(book, draft, score, draft.columns // len(network.scores)) for score in network.scores]
    return above(beside(rate, sentence, gap=1), beside(*charts), gap=10)


def _chart(book: LessonBook, draft: PageDraft, score: Block, width: int) -> Box:
    epochs, is_loss = book.series["epoch"], score is book.network.loss
    count = len(epochs.values)
    trace = Trace(
        epochs.all,
        book.series[score.name].all,
        colour("backward" if is_loss else "forward"),
        dot=7 * (count <= 30),
    )
    x = Axis(book.words("axis.epoch"), 0, count, "0")
    y = Axis(book.words(f"axis.{score.name}"), 0, None if is_loss else 1.05, "General" if is_loss else "0%")
    return draft.chart(width, draft.canvas.screen.height - 200, x, y, lambda: [trace])
