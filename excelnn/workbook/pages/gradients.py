"""Rule 3: a weight's gradient is its input times its delta."""

from excelnn.layout.boxes import Box, above, beside, space
from excelnn.layout.draft import PageDraft
from excelnn.layout.figures import Figure
from excelnn.layout.spotlight import spotlight
from excelnn.maths.parts import Parts
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages.forward import Items, crossing, with_names


def gradients(book: LessonBook, draft: PageDraft) -> Box:
    weighted = [stage.parts for stage in book.network.stages if stage.parts.weights]
    lights = [spotlight(draft, parts["kernel_gradient"], parts.owner) for parts in weighted]
    sections = [
        (_dense if len(parts["kernel"].shape) == 2 else _convolution)(draft, parts) for parts in weighted
    ]
    if len(weighted) > 2:
        return above(
            *(box for pair in zip(lights, sections, strict=True) for box in pair), gap=10, centred=True
        )
    headed = [draft.headed(parts.owner, section) for parts, section in zip(weighted, sections, strict=True)]
    return above(above(*lights, gap=3), draft.flow(*headed), gap=8, centred=True)


def _convolution(draft: PageDraft, parts: Parts) -> Box:
    delta = parts.blocks.get("spread", parts["delta"])
    lane = max(delta.shape[0], parts["kernel"].shape[0])
    items: Items = [Figure(draft, parts.blocks.get("padded", parts.input)).box()]
    items += [
        "⊛",
        Figure(draft, delta).arranged(panel_rows=lane).box(),
        "=",
        Figure(draft, parts["kernel_gradient"]).arranged(panel_rows=lane).box(),
    ]
    if "bias" in parts:
        items += ["", Figure(draft, parts["bias_gradient"]).arranged(panel_rows=lane).box()]
    return draft.line(*items)


def _dense(draft: PageDraft, parts: Parts) -> Box:
    matrix = Figure(draft, parts["kernel_gradient"]).box(heads=draft.names.entries(parts["z"]))
    table = crossing(
        with_names(draft, parts.input, matrix, "→"), matrix, [], over=Figure(draft, parts["delta"])
    )
    if "bias" not in parts:
        return table
    return beside(
        table,
        above(
            space([draft.cell_height]),
            Figure(draft, parts["bias_gradient"]).box(rows=draft.names.entries(parts["z"]), heads=()),
        ),
        gap=1,
    )
