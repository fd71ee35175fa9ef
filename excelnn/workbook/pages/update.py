"""The update: old weight, change, new weight, and what it did to this sample's loss."""

from dataclasses import replace

from excelnn.layout.boxes import Box, above
from excelnn.layout.contents import Copied, Typed
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure, decimals, with_bias
from excelnn.layout.theme import PANEL
from excelnn.maths.parts import Parts
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.trials import UPDATED
from excelnn.workbook.pages.forward import Items
from excelnn.xlsx.allowed import Allowed
from excelnn.xlsx.grid import Area
from excelnn.xlsx.live import IF, Live

_MEMORY = {"sgd": (), "momentum": ("velocity",), "adam": ("m", "v", "m_new", "v_new")}


def update(book: LessonBook, draft: PageDraft) -> Box:
    weighted = [stage.parts for stage in book.network.stages if stage.parts.weights]
    sections = [draft.headed(parts.owner, _line(book, draft, parts)) for parts in weighted]
    return above(_summary(book, draft), draft.flow(*sections), gap=10, centred=True)


def rate_entry(book: LessonBook, draft: PageDraft) -> Figure:
    figure = book.to_type(draft, book.network.rate)

    def placed(area: Area) -> None:
        figure.placed(area)
        draft.canvas.book.define("learning_rate", area.cell())

    return replace(figure, placed=placed, content=Typed(Allowed(low=0)), caption="learning_rate η")


def _summary(book: LessonBook, draft: PageDraft) -> Box:
    network, words = book.network, book.words
    rate = (
        Figure(draft, network.rate, content=Copied(lambda: book.typed[network.rate]))
        if book.trains
        else rate_entry(book, draft)
    )
    before = Figure(draft, network.loss, words("update.before")).styled(decimals=4)
    after = (
        book.from_long(draft, network.loss, "trials", UPDATED)
        .captioned(words("update.after"))
        .styled(decimals=4)
    )
    shared = [
        Figure(draft, block)
        for name, block in network.optimizer.shared.items()
        if name.endswith(("_new", "pace"))
    ]

    def outcome() -> Live:
        old, new = draft.page.cell(network.loss), book.long["trials"][network.loss].cell(UPDATED)
        return IF(
            new < old - 1e-12,
            words("update.fell"),
            IF(new > old + 1e-12, words("update.rose"), words("update.same")),
        )

    strips = [figure.strip(draft.across(150)) for figure in (rate, *shared, before, after)]
    heights = strips[0].heights
    return draft.flow(*strips, draft.cell(outcome, PANEL.but(size=13, bold=True), heights, draft.across(480)))


def _line(book: LessonBook, draft: PageDraft, parts: Parts) -> Box:
    network, canvas = book.network, draft.canvas
    assert network.train
    change = parts["kernel_change"]
    places = decimals(canvas.values[change], canvas.late[change], digits=2, least=3)

    def show(suffix: str, places: int | None = None, caption: str | None = None) -> Box:
        kernel, *bias = (
            Figure(draft, parts[weight.part + suffix], caption).styled(decimals=places)
            for weight in parts.weights
        )
        return with_bias(kernel, *bias)

    causes: Items = [show("_mean" if network.means else "_gradient")]
    for suffix in _MEMORY[network.train.method]:
        causes += ["→" if suffix == "m_new" else "", show(f"_{suffix}")]
    old = show("", places, book.words("update.old", name="W"))
    plain = book.words("update.change") if network.train.method == "sgd" and draft.cell_width > 30 else None
    total = draft.line(show("_change", places, plain), "+", old, "=", show("_new", places))
    return draft.line(draft.line(*causes), "→", total, may_wrap=True)
