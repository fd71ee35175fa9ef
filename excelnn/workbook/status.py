"""The two live lines at the top of a page: which step this is, and what has gone wrong."""

from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.live import AND, IF, ISERROR, OR, Live, join, live


def status(book: LessonBook) -> Live:
    history, say = book.history, book.say
    line = say(
        "status.picture" if book.names.pictures else "status.row",
        number=book.sample + (history.held.start + 1),
    )
    if book.network.classifies and book.lesson.data.samples.y is not None:
        line = join(line, " (", book.class_name(book.canvas.pages[0].cell(book.network.truth)), ")")
    if book.trains:
        epoch = (book.step - 1) // history.schedule.per_epoch + 1
        line = join(say("status.step", step=book.step, steps=history.steps, epoch=epoch), " · ", line)
    return book.work(line)


def warning(book: LessonBook) -> Live:
    """The first thing that is wrong, or nothing."""
    return book.work(book.watch.warning(_bad_run(book) if book.trains else live("")))


def _bad_run(book: LessonBook) -> Live:
    losses, rate = book.series["loss"], book.typed[book.network.rate].cell()
    at_first, at_last = losses.cell(0), losses.cell(len(losses.values) - 1)
    # A rate that is too high often ends stuck, not infinite: far worse than the lesson's own rate did.
    stuck = AND(rate > rate.value, at_last > float(f"{2 * at_last.value + 0.1:.3g}"))
    overshoots = IF(OR(at_last > at_first * 1.001, stuck), book.words("warning.not_learning"), "")
    return IF(ISERROR(at_last), book.words("warning.diverged"), overshoots)
