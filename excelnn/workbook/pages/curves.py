"""A score from epoch to epoch as a chart: in training, on the held-out samples, and as built."""

from dataclasses import replace

from excelnn.layout.boxes import Box
from excelnn.layout.draft import PageDraft
from excelnn.layout.frame import HEADER
from excelnn.layout.page import Page
from excelnn.layout.theme import PANEL, THEME, colour
from excelnn.layout.traces import line, marker
from excelnn.maths.blocks import Block
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.held_out_epochs import Measured, scores_each_epoch
from excelnn.workbook.pages.settings import settings
from excelnn.xlsx.charts import ChartAxis, Trace, in_front, paler
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import IF, INDEX, MATCH, MAX, MIN, Live, join, readable

HELD_OUT = "D55E00"
_DOTTED = 30  # points, few enough to mark each


def room_under(draft: PageDraft, top: Box) -> int:
    """In pixels, for a chart that fills the screen."""
    return max(draft.canvas.screen.height - HEADER - sum(top.heights) - 24, 200)


def settings_row(book: LessonBook, draft: PageDraft) -> Box:
    """In lettering for the back row, however small the page's cells are."""
    return draft.flow(*settings(book, replace(draft, cell_height=36)))


def as_built(page: Page, trace: Trace, legend: str = "") -> Trace:
    """The pale line that stays where the trace is now."""
    x, y = (page.work_many(along.value).all for along in (trace.x, trace.y))
    return Trace(x, y, paler(trace.colour), 4.5, legend=legend)


def training_scores(book: LessonBook, score: Block) -> Area:
    """Beside a held-out loss, the one without the L2 term, where the workbook has it."""
    own = book.series[score.name]
    return book.series.get("data_loss", own) if score is book.network.loss else own


def best_epoch(book: LessonBook) -> tuple[Live, Live]:
    """The first with the lowest held-out loss, and that loss."""
    losses = book.series["held_out_loss"].all
    return INDEX(book.series["held_out_epoch"].all, MATCH(MIN(losses), losses)), MIN(losses)


def finding(book: LessonBook, draft: PageDraft, width: int) -> Box:
    """The held-out curve in a sentence."""
    losses = book.series["held_out_loss"]
    (epoch, lowest), last = best_epoch(book), readable(losses.cell(len(losses.values) - 1), 4)
    turned = book.say("curves.best", epoch=epoch, lowest=readable(lowest, 4), last=last)
    said = IF(epoch < book.history.schedule.epochs, turned, book.say("curves.best_last", last=last))
    caveats, terms = _caveats(book), book.network.l2_terms.values()
    of_l2 = book.words("curves.without_l2" if "data_loss" in book.series else "curves.with_l2") * bool(terms)

    def sentence() -> Live:
        if not terms:
            return join(said, " ", caveats)
        largest = MAX(*(book.long["steps"][term].cell(0) for term in terms))
        return join(said, " ", caveats, " ", IF(largest > 0, of_l2, ""))

    return draft.text(f"{turned.value} {caveats} {of_l2} 000", width, PANEL.but(size=12), sentence)


def _caveats(book: LessonBook) -> str:
    """What the held-out curve leaves out, and what of it no edit reaches."""
    measured, words = Measured.of(book.lesson, book.history.first), book.words
    count, epochs = len(measured.fixed) + len(measured.live) + 1, book.history.schedule.epochs
    samples, said = len(book.lesson.data.held_out or ()), []
    if count < epochs:
        said.append(words("curves.some_epochs", count=count, total=epochs))
    if measured.samples < samples:
        said.append(words("curves.some_samples", count=measured.samples, total=samples))
    if measured.fixed:
        said.append(words("curves.fixed", last=measured.fixed[-1]))
    return " ".join(said)


def score_chart(
    book: LessonBook, draft: PageDraft, score: Block, width: int, height: int, *, follows_step: bool = False
) -> Box:
    words, page, is_loss = book.words, draft.page, score is book.network.loss
    tested, schedule = scores_each_epoch(book.lesson), book.history.schedule

    def curve(epochs: Area, scores: Area, shade: str, legend: str) -> Trace:
        return Trace(epochs.all, scores.all, shade, dot=7 * (len(epochs.values) <= _DOTTED), legend=legend)

    def traces() -> list[Trace]:
        series, own = book.series, colour("backward" if is_loss and not tested else "forward")
        lines = [curve(series["epoch"], training_scores(book, score), own, words("curves.training"))]
        marks = []
        if tested:
            scores = series[f"held_out_{score.name}"]
            lines.append(curve(series["held_out_epoch"], scores, HELD_OUT, words("curves.held_out")))
        pale = [as_built(page, each, words("curves.as_built") * (each is lines[-1])) for each in lines]
        if tested and is_loss:
            name = book.say("curves.best_mark", epoch=best_epoch(book)[0])
            marks.append(marker(page, best_epoch(book), size=12, name=name, shape="diamond"))
        if follows_step:
            now = page.work((book.step - 1) / schedule.per_epoch)
            marks.append(line(page, [(now, 0), (now, MAX(*(each.y for each in lines)))], THEME.zero, 1.5))
        return in_front([*marks, *lines], pale)

    x = ChartAxis(words("axis.epoch"), 0, schedule.epochs, "0")
    y = ChartAxis(words(f"axis.{score.name}"), 0, None if is_loss else 1.05, "General" if is_loss else "0%")
    return draft.chart(width, height, x, y, traces)
