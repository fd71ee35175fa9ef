"""The whole run at a glance."""

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.contents import Fixed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.theme import PANEL, colour
from excelnn.maths.blocks import Block
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.update import rate_entry
from excelnn.workbook.score import Baseline, percent
from excelnn.xlsx.charts import Axis, Trace
from excelnn.xlsx.live import Live, join, readable


def training(book: LessonBook, draft: PageDraft) -> Box:
    network, words, epochs = book.network, book.words, book.history.schedule.epochs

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

    side, room = (
        draft.across(300),
        f"{summary.value} 0000 {words.entries['score.commonest'] * network.classifies}",
    )
    sentence = draft.text(room, side, PANEL.but(size=14), with_baseline if network.classifies else summary)
    control = above(rate_entry(book, draft).strip(side - 1), sentence, gap=12)
    charts = [
        _chart(book, draft, score, (draft.columns - side - 2) // len(network.scores))
        for score in network.scores
    ]

    weights = network.weights[0]
    start = words("training.start", name=book.names.full(weights))
    at_start = book.from_long(draft, weights, "steps").captioned(start)
    if book.history.first:  # the start lies before the live steps
        at_start = Figure(draft, weights, start, Fixed(values=book.lesson.weights[weights.name]))
    at_end = book.from_long(draft, weights, "steps", int(book.history.starts[-1]))
    at_end = at_end.captioned(words("training.end", name=book.names.full(weights)))
    filters = [
        figure.arranged(within=draft.columns // 2 - 1).styled(decimals=2).box()
        for figure in (at_start, at_end)
    ]
    return above(
        beside(control, *charts, gap=1), draft.line(filters[0], "→", filters[1]), gap=12, centred=True
    )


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
    return draft.chart(width, max(260, 7 * draft.cell_height), x, y, lambda: [trace])
