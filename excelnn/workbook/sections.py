"""The sheets that walk through one step, an idea to each. They follow from the network's blocks alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from excelnn.maths.blocks import Block, needed, operands
from excelnn.maths.network import Network
from excelnn.maths.stage import Stage, Way
from excelnn.maths.times import as_one_table, at_every_time, raised_at_any_time
from excelnn.maths.what_if import nudged, what_if

_NUDGE_BUDGET = 60_000  # formulas, for all the nudges of a workbook
RAISED_CELL, RAISED_BY = Block("cell", "input", ()), Block("size", "input", ())


@dataclass(frozen=True, eq=False)
class Nudge:
    """One cell is raised a little, and all that follows from it is worked out again."""

    slope: Block  # the delta or gradient that this measures
    loss: Block  # the one that it is the slope of: the whole, or the part that comes from the data
    contrast: bool  # the cell is one that gets 0, to set beside the chosen one
    twins: dict[Block, Block]  # of each block that changes, from the one that is raised


@dataclass(frozen=True, eq=False)
class Section:
    wording: str  # the key above its title and the like
    stages: Sequence[Stage]
    blocks: Sequence[Block]  # that are worked out here, operands first
    lit: Block  # the one under the spotlight
    nudges: Sequence[Nudge] = ()

    @property
    def is_over_time(self) -> bool:
        """It shows a recurrent layer's times side by side, and no equations."""
        return bool(at_every_time(self.stages[0], self.lit))


class Sections:
    def __init__(self, network: Network) -> None:
        self.network, self._shown = network, {network.x, network.target}
        self._budget = _NUDGE_BUDGET
        self.forward = list(_merged(self._forward()))
        self.deltas: list[Section] = []
        self.gradients: list[Section] = []
        self.onward: list[Section] = []  # to the input itself, which training does not need
        self.input: Section | None = None  # its slopes, unless it is words
        if network.train:
            self._backward()

    def _section(self, wording: str, stage: Stage, lit: Block, *others: Block) -> list[Section]:
        """With the blocks that no earlier one has; none, if there are no such."""
        blocks = [block for block in needed([lit, *others], self._shown) if block.expr]
        self._shown.update(blocks)
        return [Section(wording, [stage], blocks, lit)] if blocks else []

    def _ideas(self, stage: Stage, way: Way) -> list[Section]:
        """These may read each other's blocks, as the times of a recurrent layer do."""
        ideas = stage.layer.ideas(stage, way)
        self._shown.update(block for idea in ideas for block in idea.blocks)
        return [
            Section(f"layer.{stage.layer.type}.sheet.{idea.name}.{way}", [stage], idea.blocks, idea.lit)
            for idea in ideas
        ]

    def _forward(self) -> Iterator[Section]:
        for stage in self.network.stages:
            yield from self._ideas(stage, "forward")
            activation = needed([stage.output], [stage.result])
            own = [each for each in stage.forward if isinstance(each, Block) and each not in activation]
            if not (stage.only_copies and activation):
                yield from self._section(f"layer.{stage.layer.type}.forward", stage, stage.result, *own)
            yield from self._section(f"{_function(stage)}.forward", stage, stage.output)

    def _backward(self) -> None:
        network, first = self.network, self.network.scoring.delta
        trains, sections = set(needed(network.gradients.values())), []
        sections += self._section(f"loss.{network.model.loss}.backward", network.chain[-1], first)
        for stage in network.way_back:
            sections += self._section(f"{_function(stage)}.backward", stage, stage.deltas[stage.result])
            sections += self._ideas(stage, "backward")
            if stage.back in trains:
                sections += self._section(f"layer.{stage.layer.type}.backward", stage, stage.back)
        self.deltas = [self._measured(section) for section in _merged(sections)]
        for stage in (stage for stage in network.way_back if stage.weights):
            found = self._ideas(stage, "gradients")
            found += self._section(
                f"layer.{stage.layer.type}.gradients", stage, *map(stage.deltas.__getitem__, stage.weights)
            )
            for weight in stage.decays:
                found += self._section("l2.gradients", stage, network.gradients[weight])
            self.gradients += map(self._measured, found)
        if network.model.vocabulary:
            return
        rest = (
            self._section(f"layer.{stage.layer.type}.backward", stage, stage.back)
            for stage in network.way_back
        )
        self.onward = list(_merged(section for found in rest for section in found))
        self.input = self._measured(Section("", network.chain[:1], [], network.chain[0].back))

    def _measured(self, section: Section) -> Section:
        """With its nudges, as long as they can be afforded."""
        stage, slope = section.stages[0], section.lit
        if not slope.of:
            return section
        # Where other layers read the same input, what this one sends back is its own part alone.
        own = {block for inner in stage.walk() for block in inner.blocks.values()}
        is_part = slope.of in stage.decays and slope is stage.deltas[slope.of]
        loss = self.network.data_loss if is_part else self.network.loss
        raised = {slope.of: nudged(slope.of, RAISED_CELL, RAISED_BY)}
        twins = what_if(loss, raised, own if slope is stage.back else None)
        if at_every_time(stage, slope) and (times := at_every_time(stage, slope.of)):
            slope, twins = as_one_table(stage, slope), raised_at_any_time(loss, times, RAISED_CELL, RAISED_BY)
        kinds = [False, True] if stage.layer.contrast(stage, slope) else [False]
        if (cost := (len(kinds) + 1) * sum(block.size for block in twins)) > self._budget:
            return section
        self._budget -= cost
        return replace(section, nudges=[Nudge(slope, loss, contrast, twins) for contrast in kinds])


def nudged_blocks(network: Network, nudges: Sequence[Nudge]) -> dict[Block, bool]:
    """All that the nudges read, operands first, and whether any of them works it out again."""
    changing = {block for nudge in nudges for block in list(nudge.twins)[1:]}
    read = {operand for block in changing for operand in operands(block.expr or block)} | changing
    return {block: block in changing for block in needed(network.scores) if block in read}


def _function(stage: Stage) -> str:
    return f"activation.{stage.function.name}" if stage.function else ""


def _merged(sections: Iterable[Section]) -> list[Section]:
    """One that only copies cells shares the sheet of the one before."""
    found: list[Section] = []
    for section in sections:
        if (
            found
            and all(block.is_copy for block in section.blocks)
            and found[-1].lit in needed([section.lit])
        ):
            last = found[-1]
            # What only explains the main line stands after it.
            main = needed([section.lit])
            blocks = sorted([*last.blocks, *section.blocks], key=lambda block: block not in main)
            found[-1] = replace(last, stages=[*last.stages, *section.stages], blocks=blocks)
        else:
            found.append(section)
    return found
