"""How the gradients of a batch's samples are averaged into one."""

from functools import partial

import numpy as np

from excelnn.layout.boxes import Box, above
from excelnn.layout.figures import Figure
from excelnn.layout.kit import Kit
from excelnn.maths.blocks import Block
from excelnn.workbook.pages.forward import Items
from excelnn.workbook.scene import Scene
from excelnn.xlsx.grid import Area
from excelnn.xlsx.sheet import Formulas


def batch(scene: Scene, kit: Kit) -> Box:
    network = scene.network
    scored = [_members(scene, kit, network.output), _members(scene, kit, network.loss, averaged=True)]
    return kit.flow(*scored, *(_members(scene, kit, gradient, averaged=True) for gradient in network.means))


def _members(scene: Scene, kit: Kit, block: Block, *, averaged: bool = False) -> Box:
    history, page = scene.history, kit.page
    at = history.opening[0] - history.first
    own = history.trace[block][..., history.starts[at] : history.starts[at + 1]]
    areas: list[Area] = []

    def size() -> str:
        return scene.batch_size.on(page.sheet.name)

    def member(place: int, area: Area) -> Formulas:
        """A short last batch leaves its empty places at 0."""
        areas.append(area)
        fetched, count = page.fetch(scene.long["steps"][block], scene.column + place), size()
        return lambda: [f"IF({count}>{place},{formula},0)" for formula in fetched()]

    def mean(_: Area) -> Formulas:
        count, terms = size(), [area.addresses(page.sheet.name).ravel() for area in areas]
        return lambda: [f"({'+'.join(cells)})/{count}" for cells in zip(*terms, strict=True)]

    items: Items = []
    for place in range(history.schedule.batch_size):
        values = own[..., place] if place < own.shape[-1] else np.zeros(block.shape)
        figure = Figure(
            kit, block, scene.words("batch.member", number=place + 1), values, formulas=partial(member, place)
        )
        items += ["+" if averaged else "", figure.box() if place else figure.named()]
    if averaged:
        result = scene.network.means.get(block)
        figure = Figure(
            kit, result or block, scene.words("batch.mean"), None if result else own.mean(-1), formulas=mean
        )
        items += ["→", figure.box()]
    return kit.headed(scene.names.full(block), above(kit.line(*items[1:], may_wrap=True)))
