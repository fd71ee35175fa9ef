"""The attention as a heat map, word by word: of every sentence, of the pad's, and across one update."""

from functools import partial

from excelnn.layout.boxes import Box, above, wrap
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure, stacked
from excelnn.layout.fit import Body
from excelnn.layout.page import Page
from excelnn.layout.theme import PANEL
from excelnn.maths.blocks import Block
from excelnn.maths.stage import Stage
from excelnn.maths.what_if import what_if
from excelnn.workbook.chapter import Chapter
from excelnn.workbook.labs.attention.head import Head
from excelnn.workbook.labs.attention.remarks import remarks
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.rerun import Rerun
from excelnn.xlsx.live import Live, join, percent, readable

MOST_SENTENCES = 4
_VERDICT = PANEL.but(size=13, align="center", border="FFFFFF", line="thick")


class Example(Rerun):
    """With the weights of the step shown."""

    def __init__(self, book: LessonBook, stage: Stage, number: int) -> None:
        super().__init__(book, number)
        self.head = Head(book, stage, self.sentence)

    @property
    def wanted(self) -> Live:
        """The number of the word that ends the sentence."""
        return self.answer(self.head.last)

    def chance(self, page: Page) -> Live:
        """That the network gives to that word."""
        return page.cell(self[self.book.network.output], self.head.last, self.wanted)


def examples(book: LessonBook, stage: Stage) -> list[Example]:
    return [Example(book, stage, at) for at in range(min(len(book.history.held), MOST_SENTENCES))]


def heat_maps(shown: list[Example]) -> Chapter:
    def body(draft: PageDraft) -> Box:
        return above(*wrap((_heat_map(example, draft) for example in shown), draft.columns, 0), gap=10)

    return Chapter("page.heat_maps", "update", body, (1.3, 72))


def _heat_map(example: Example, draft: PageDraft) -> Box:
    book, head, page = example.book, example.head, draft.page
    shares = example[head.parts.share]

    def verdict() -> Live:
        most = head.best(page, head.row(page, shares))
        share, chance = map(percent, (page.cell(shares, 0, head.last, most), example.chance(page)))
        return join(
            book.say("attending.looks", asker=head.asker, word=head.sentence.word(most), share=share),
            "\n",
            book.say("attending.chance", word=book.class_name(example.wanted), chance=chance),
        )

    caption = book.words("attending.sentence", number=book.history.held.start + example.number + 1)
    figure = stacked([Figure(draft, shares, caption).from_0_to_1().worded(head.sentence)], named=True)
    return above(figure, draft.cell(verdict, _VERDICT, [30] * 3, figure.width), gap=8)


def on_the_pad(head: Head, pad: Body, draft: PageDraft) -> Box:
    figure = head.book.from_long(draft, head.parts.share, "pad").worded(head.book.pad_sentence)
    return above(pad(draft), figure.from_0_to_1().named(), gap=14, centred=True)


def one_step(head: Head) -> Chapter:
    book, network, before = head.book, head.book.network, head.parts.share
    after = what_if(before, {each: network.following[each] for each in network.weights})[before]
    assert network.train
    rules = [book.words(f"optimizer.{network.train.method}.rule")]
    return Chapter(
        "page.one_step", "update", partial(_one_step, head, after), route=["update"], equations=rules
    )


def _one_step(head: Head, after: Block, draft: PageDraft) -> Box:
    book, before, table = head.book, head.parts.share, head.table_of(head.parts.query)
    network, words = book.network, book.words

    def reading(page: Page) -> Live:
        pairs = zip(head.row(page, before), head.row(page, after), strict=True)
        most = head.best(page, [new - old for old, new in pairs])
        for block in (before, after):
            head.outline(page, block, most)
        old, new = (percent(page.cell(each, 0, head.last, most), 1) for each in (before, after))
        details = {"word": head.sentence.word(most), "rate": readable(page.cell(network.rate), 4)}
        return book.say("attending.step.reading", asker=head.asker, before=old, after=new, **details)

    def weights(block: Block, caption: str | None = None) -> Box:
        figure = Figure(draft, block, caption).styled(decimals=3, scale=table)
        return figure.box(heads=figure.heads)

    def heat_map(block: Block, key: str) -> Box:
        return Figure(draft, block, words(f"attending.step.{key}")).from_0_to_1().styled(decimals=3).named()

    gradient, *_, change = network.optimizer.working[table].values()
    old, new = weights(table, words("update.old", name=table.symbol)), weights(network.following[table])
    return above(
        draft.line(
            Figure(draft, gradient).styled(decimals=3).named(),
            "→",
            weights(change, words("attending.step.change")),
            "+",
            old,
            "=",
            new,
        ),
        draft.line(heat_map(before, "before"), "→", heat_map(after, "after")),
        remarks(draft, "step", reading),
        gap=12,
        centred=True,
    )
