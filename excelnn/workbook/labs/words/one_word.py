"""What the finished network makes of each sentence's last word, of which it sees only the word before."""

from functools import partial

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.theme import THEME
from excelnn.workbook.pages.board.board import HEAD, TWO_LINES, WORD, Board, Corners, one_cell, row_of
from excelnn.workbook.rerun import Rerun
from excelnn.xlsx.live import IF, Live, join

_SURE = 0.8


def one_word(board: Board) -> Box:
    book, draft, network, words = board.book, board.draft, board.network, board.words
    last, sentences, width = network.sample.size - 1, range(board.sentences), draft.across(80)
    trained = book.twins(network.weights, book.final)
    reruns = [Rerun(book, at, trained) for at in sentences]
    chances = board.stacked([row_of(each[network.output], last) for each in reruns])

    def right_cells() -> list[Corners]:
        return [one_cell(at, board.page.work(reruns[at].answer(last))) for at in sentences]

    def outcome(at: int) -> Live:
        chance = board.page.work(board.page.cell(chances, at, reruns[at].answer(last)))
        said = board.say(
            "one_word.outcome",
            start=reruns[at].sentence.text(),
            next=book.vocabulary.word(reruns[at].answer(last)),
            chance=board.percent(chance, 0),
        )
        return join(said, IF(chance > _SURE, "", f" {words('one_word.unsure')}"))

    faint = WORD.but(size=13, colour=THEME.zero, bold=False)
    unseen = (partial(each.sentence.text, last) for each in reruns)
    before = above(*(draft.cell(text, faint, [board.row], width * last) for text in unseen))
    seen = board.names((partial(each.sentence.word, last) for each in reruns), width, strong=True)
    table = beside(
        board.captioned("input", words("one_word.unseen"), board.level(before, HEAD), TWO_LINES),
        board.captioned("input", words("one_word.seen"), board.level(seen, HEAD), TWO_LINES),
        board.captioned(
            "forward",
            words("one_word.chances"),
            board.headed(chances, board.numbers(chances, scale=1, lit=right_cells)),
            TWO_LINES,
        ),
    )
    return above(
        table,
        space([16]),
        *(board.note(partial(outcome, at), width=table.width, size=14) for at in sentences),
    )
