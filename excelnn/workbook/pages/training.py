"""The whole run at a glance."""

from functools import partial

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.draft import PageDraft
from excelnn.layout.theme import PANEL
from excelnn.maths.blocks import Block
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.held_out_epochs import scores_each_epoch
from excelnn.workbook.pages.curves import finding, room_under, score_chart, settings_row, training_scores
from excelnn.workbook.score import Baseline
from excelnn.xlsx.live import Live, join, percent, readable


def training(book: LessonBook, draft: PageDraft) -> Box:
    network, epochs = book.network, book.history.schedule.epochs

    def ends(score: Block) -> tuple[Live, Live]:
        scores = training_scores(book, score)
        return scores.cell(0), scores.cell(epochs - 1)

    first, last = (readable(end, 4) for end in ends(network.loss))
    summary = book.say("training.loss", first=first, last=last, epochs=epochs)
    if network.classifies:
        first, last = (percent(end, 1) for end in ends(network.right))
        summary = join(summary, " ", book.say("training.accuracy", first=first, last=last))

    def with_baseline() -> Live:
        commonest, share = Baseline.of_training(book).commonest
        guessed = book.say("score.commonest", name=book.class_name(commonest), percent=percent(share, 1))
        return join(summary, " ", guessed)

    sentence = partial(draft.cell, with_baseline if network.classifies else summary, PANEL.but(size=12))

    typed = settings_row(book, draft)
    if network.settings:
        top = above(typed, space([6]), sentence([44], draft.columns))
    else:
        top = beside(typed, sentence([*typed.heights, 30], draft.columns - typed.width - 1), gap=1)
    if scores_each_epoch(book.lesson):
        top = above(top, finding(book, draft, draft.columns))
    width, height = draft.columns // len(network.scores), room_under(draft, top)
    charts = [score_chart(book, draft, score, width, height) for score in network.scores]
    return above(top, beside(*charts), gap=6)
