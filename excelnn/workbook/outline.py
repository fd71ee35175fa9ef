"""Which sheets a lesson gets, in teaching order."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from excelnn.layout.boxes import Box
from excelnn.layout.equation import rule
from excelnn.layout.working import equations
from excelnn.maths.blocks import Block
from excelnn.workbook.chapter import LISTS, MAPS, PICTURES, TABLE, TEXT, CellShape, Chapter
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.pages import (
    batch,
    chain,
    check,
    data,
    diagram,
    held_out,
    hill,
    layer,
    pad,
    powers,
    regions,
    sequences,
    training,
    update,
    verdict,
    weights,
)
from excelnn.workbook.pages.why import ripple, shares, slope, stops, turning
from excelnn.workbook.sections import Section, Sections
from excelnn.workbook.size import VOTES


class Outline:
    def __init__(self, book: LessonBook) -> None:
        self.book, self.network, self.sections = book, book.network, Sections(book.network)
        self._is_sequence = book.network.sample.is_sequence
        self._input_cells = PICTURES if book.names.pictures else TABLE
        self._figure_cells = MAPS if book.names.pictures else LISTS

    def chapters(self) -> list[Chapter]:
        learning = [*self._backward(), *self._update()] if self.book.lesson.train else []
        return [*self._inputs(), *self._forward(), *learning, *self._explore()]

    def _page(
        self, group: str, topic: str, body: Callable[..., Box], cells: CellShape = LISTS, **more: Any
    ) -> Chapter:
        """Its body is given the book, and its equation is the one that the wording has for its topic."""
        if (key := f"equation.{topic}") in self.book.words:
            more.setdefault("equations", [self.book.words(key)])
        return Chapter(f"page.{topic}", group, partial(body, self.book), cells, **more)

    def _section(self, section: Section, group: str, **more: Any) -> Chapter:
        body = partial(layer.forward if group == "forward" else layer.backward, self.book, section)
        rules = [rule(equation.result, self.book.names) for equation in equations(section.blocks)]
        shape = MAPS if any(block.is_picture for block in section.blocks) else LISTS
        wording = self._wording(section.wording, section.stages[0].input)
        return Chapter(wording, group, body, shape, section.stages, rules, nudges=section.nudges, **more)

    def _wording(self, usual: str, x: Block) -> str:
        """A sheet may have other words for a sequence."""
        owner, _, way = usual.rpartition(".")
        kinds = ["padded"] * self.book.network.model.is_padded + ["along"] if x.is_sequence else []
        keys = (f"{owner}.{kind}.{way}" for kind in kinds)
        return next((key for key in keys if f"{key}.title" in self.book.words), usual)

    def _inputs(self) -> Iterator[Chapter]:
        book, network, page = self.book, self.network, partial(self._page, "forward")
        kind = "words" if network.model.vocabulary else "series" if self._is_sequence else "table"
        kind = "sentences" if book.lesson.data.vocabulary else "pictures" if book.names.pictures else kind
        code = [f"Input(shape={network.model.input})"]
        yield page(
            kind, data.training_samples, self._input_cells, route=["input"], keras=code, notes=["data"]
        )
        if network.scaling:
            kinds = {"scaling": network.input_scaling, "target_scaling": network.target_scaling}
            rules = [book.words(f"equation.{kind}") for kind in kinds if kinds[kind]]
            yield page("scaling", data.scaling, self._figure_cells, route=["input"], equations=rules)
        if not self._is_sequence and diagram.suits_a_diagram(network):
            yield page("diagram", diagram.diagram, TEXT)

    def _forward(self) -> Iterator[Chapter]:
        book, network = self.book, self.book.network
        for section in self.sections.forward:
            code = [stage.layer.keras(stage).text for stage in section.stages]
            names = [stage.layer.name for stage in section.stages if stage.result in section.blocks]
            if section.lit is network.output and network.classifies and powers.suits(network):
                yield self._page("forward", "powers", powers.powers, TEXT, route=section.stages)
            yield self._section(section, "forward", keras=code, notes=names)
        if verdict.has_answer(book) and network.output is network.chain[-1].result:
            yield self._page("forward", "verdict", verdict.verdict, route=["loss"], notes=["output"])
        if network.model.loss and book.lesson.data.samples.y is not None:
            rules = [rule(network.loss, book.names)]
            code = [] if network.scoring.own_keras else [f"loss={network.scoring.keras}()"]
            wording, body = f"loss.{network.model.loss}.forward", verdict.loss
            if network.output.is_sequence:
                wording, body = "loss.along.forward", sequences.loss
                rules.insert(0, rule(network.scoring.by_position or network.loss, book.names))
            yield Chapter(wording, "forward", partial(body, book), LISTS, ["loss"], rules, code, ["output"])

    def _backward(self) -> Iterator[Chapter]:
        network, sections, page = self.network, self.sections, partial(self._page, "backward")
        if slope.suits(network):
            yield page("slope", slope.slope, TEXT, route=["loss"])
        for notes, own in (("backward", sections.deltas), ("gradients", sections.gradients)):
            for section in own:
                yield self._section(section, "backward", notes=[notes])
                if section is sections.deltas[0] and shares.suits(network):
                    yield page("shares", shares.shares, TEXT, route=["loss"])
        if ripple.stops(network):
            yield page("ripple", ripple.ripple, MAPS)
        if not self._is_sequence and chain.links(network):
            yield page("chain", chain.chain, TEXT)

    def _update(self) -> Iterator[Chapter]:
        book, network, train, page = (
            self.book,
            self.network,
            self.network.train,
            partial(self._page, "update"),
        )
        assert train
        if network.means:
            rules = [book.words("equation.by_length" if network.padding else "equation.batch")]
            yield page("batch", batch.batch, MAPS, route=["update"], equations=rules, notes=["batch"])
        yield page("hill", hill.hill, TEXT, route=["update"], notes=["follow"])
        rules, code = [book.words(f"optimizer.{train.method}.rule")], [network.optimizer.keras()]
        for stage in network.stages:
            own = partial(page, route=[stage, "update"], equations=rules, keras=code, notes=["update"])
            for some in update.sheets_of(stage):
                if update.has_averages_apart(network, stage, some):
                    yield own("averages", partial(update.averages, stage, some))
                yield own("update", partial(update.update, stage, some))
        if book.trains:
            code, (first, *later) = [train.keras()], network.weighted
            yield page(
                "training", training.training, (2.0, 38), keras=code, notes=["training"], follows_step=False
            )
            yield Chapter("page.learnt", "update", partial(weights.learnt, book, first), MAPS)
            if later and first.output.is_picture and later[-1].input.size <= VOTES:
                yield Chapter("page.votes", "update", partial(weights.learnt, book, later[-1]))

    def _explore(self) -> Iterator[Chapter]:
        book, network = self.book, self.network

        def page(
            topic: str,
            body: Callable[..., Box],
            cells: CellShape = LISTS,
            keras: str = "",
            *,
            follows: bool = False,
        ) -> Chapter:
            return self._page(
                "explore", topic, body, cells, keras=[keras], notes=[topic], follows_step=follows
            )

        if book.scored:
            yield page(book.scored, held_out.held_out, keras="model.evaluate(x_test, y_test)")
        if book.lesson.data.held_out:
            topic = "held_out_sequences" if self._is_sequence else "held_out_data"
            yield page(topic, data.held_out_samples, self._input_cells)
        if network.model.input == (2,) and network.train and not self._is_sequence:
            yield page("map", regions.regions, (1.0, 56), "model.predict(points)", follows=True)
        body = sequences.pad if self._is_sequence else pad.pad
        yield page("pad", body, self._figure_cells, "model.predict(x_new)", follows=book.lesson.follows_pad)
        if book.trains:
            yield page("weights", weights.starting_weights)
        code = "model.get_weights()" if book.trains else "model.predict(x)"
        yield page("check", check.check, keras=code, follows=not book.trains)
        if self.sections.input:
            yield from self._back_to_the_input(self.sections.input)

    def _back_to_the_input(self, look: Section) -> Iterator[Chapter]:
        for section in self.sections.onward:
            yield from turning.chapters(section.stages[0])
            if not stops.suits(section.stages[0]):  # whose sheet has the whole sum, for any pixel
                yield self._section(section, "explore", part_of="look")
        body = partial(layer.looked_at, self.book, look)
        yield Chapter("page.look", "explore", body, self._figure_cells, notes=["look"], nudges=look.nudges)
