"""The two live lines at the top of a page: which step this is, and what has gone wrong."""

from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.record import is_unedited
from excelnn.xlsx.live import AND, IF, ISERROR, OR, Live, join, live

# Their "try this" asks for an edit of a sample, which a step that is shown as built does not follow.
_EDITS_A_SAMPLE = (
    "page.pictures",
    "page.table",
    "page.words",
    "page.series",
    "page.diagram",
    "page.verdict",
    "loss.mse.forward",
    "loss.binary_cross_entropy.forward",
)


def status(book: LessonBook) -> Live:
    history, say = book.history, book.say
    line = say(
        "status.picture" if book.names.pictures else "status.row",
        number=book.sample + (history.held.start + 1),
    )
    if book.network.classifies and book.lesson.data.samples.y is not None:
        line = join(line, " (", book.class_name(book.canvas.pages[0].cell(book.network.truth)), ")")
    if book.lesson.follows_pad:
        line = IF(book.step.equals(0), say("status.pad", sheet=book.pad[book.network.sample].sheet), line)
    return book.work(join(_step(book), " · ", line) if book.trains else line)


def _step(book: LessonBook) -> Live:
    history, say, step = book.history, book.say, book.step
    epoch = history.schedule.epoch(step - 1) + 1
    usual = say("status.step", step=step, steps=history.steps, epoch=epoch)
    if not history.first:
        return usual
    return IF(
        step.equals(book.asked),
        IF(book.as_built, say("status.as_built", step=step, steps=history.steps), usual),
        IF(book.as_built, say("status.nearest", step=step), say("status.nearest_live", step=step)),
    )


def try_this(book: LessonBook, wording: str, text: str) -> str:
    """A page's suggestion, led by the step from which it works."""
    if text and wording in _EDITS_A_SAMPLE and (book.history.first or book.lesson.data.placeholder):
        return book.words("frame.try_from", step=book.history.first + 1, text=text)
    return text


def warning(book: LessonBook) -> Live:
    """The first thing that is wrong, or nothing."""
    return book.work(book.watch.warning(_bad_run(book) if book.trains else live("")))


def _edit_out_of_reach(book: LessonBook) -> Live | str:
    if not book.history.first:
        return ""
    said = book.say("warning.as_built", step=book.step, first=book.history.first + 1)
    return IF(AND(book.as_built, is_unedited(book).equals(0)), said, "")


def _bad_run(book: LessonBook) -> Live:
    losses, rate = book.series["loss"], book.typed[book.network.rate].cell()
    at_first, at_last = losses.cell(0), losses.cell(len(losses.values) - 1)
    # A rate that is too high often ends stuck, not infinite: far worse than the lesson's own rate did.
    stuck = AND(rate > rate.value, at_last > float(f"{2 * at_last.value + 0.1:.3g}"))
    # Dropout alone moves the loss by chance.
    rose = at_last > at_first * (1.5 if book.network.dice else 1.001)
    overshoots = IF(OR(rose, stuck), book.words("warning.not_learning"), _edit_out_of_reach(book))
    return IF(ISERROR(at_last), book.words("warning.diverged"), overshoots)
