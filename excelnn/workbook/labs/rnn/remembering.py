"""Every sentence's memories side by side, and what is left of the guess if the memory is wiped."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.maths.blocks import Block, const
from excelnn.workbook.labs.rnn.times import Times
from excelnn.workbook.pages.board.board import WORD
from excelnn.workbook.rerun import Rerun
from excelnn.xlsx.live import IF, Live, join


def remembering(times: Times) -> Box:
    return _sentences(times, {}, "remembers")


def wiped(times: Times) -> Box:
    """Just before the last word is read."""
    last_but_one = times.memories[-2]
    return _sentences(times, {last_but_one: replace(last_but_one, expr=const(0))}, "wiped")


def _sentences(times: Times, instead: Mapping[Block, Block], topic: str) -> Box:
    board, draft, words = times.board, times.draft, times.words
    width, onward = draft.across(230), board.sign("→", [board.row])
    rows = []
    for sentence in range(board.sentences):
        rerun = Rerun(board.book, sentence, instead)
        heads = (
            draft.cell(partial(rerun.sentence.word, at), WORD, [28], times.units.size) for at in times.all
        )
        first, *others = (board.numbers(rerun[memory], scale=1) for memory in times.memories)
        said = draft.cell(partial(_outcome, times, rerun), board.note_style, [28, board.row], width)
        chain = above(beside(*heads, gap=1), times.row(first, others, onward, onward))
        rows.append(beside(chain, said))
    memories = board.caption("forward", words(f"page.{topic}.memories"), rows[0].width - width - 1)
    top = beside(memories, space(width=1), board.caption("forward", words("times.guess"), width))
    return above(top, *rows, board.note(words(f"page.{topic}.found"), 3, top.width), gap=14)


def _outcome(times: Times, rerun: Rerun) -> Live:
    board, page, network = times.board, times.page, times.network
    right, guess = rerun.answer(), page.cell(rerun[network.guess])
    said = board.say(
        "times.outcome",
        guess=board.book.vocabulary.word(guess),
        right=board.book.vocabulary.word(right),
        chance=board.percent(page.cell(rerun[network.output], right)),
    )
    return join(IF(guess.equals(right), "✓ ", "✗ "), said)
