"""Which sheets a lesson gets, in teaching order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from excelnn.layout.equation import rule
from excelnn.layout.fit import Body
from excelnn.layout.working import equations
from excelnn.maths.blocks import Block
from excelnn.workbook.chapter import LISTS, MAPS, PICTURES, TABLE, TEXT, CellShape, Chapter
from excelnn.workbook.lesson_book import LessonBook
from excelnn.workbook.long.nudges import NudgeSums
from excelnn.workbook.long.trials import TrialSums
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


@dataclass
class Outline:
    book: LessonBook
    sections: Sections
    nudges: Callable[[], NudgeSums]  # the long sheets come after all pages
    trials: Callable[[], TrialSums]

    def chapters(self) -> list[Chapter]:
        learning = [*self._backward(), *self._update()] if self.book.lesson.train else []
        return [*self._inputs(), *self._forward(), *learning, *self._explore()]

    @property
    def _input_cells(self) -> CellShape:
        return PICTURES if self.book.names.pictures else TABLE

    def _section(
        self, section: Section, group: str, body: Body, keras: Sequence[str], notes: Sequence[str] = ()
    ) -> Chapter:
        rules = [rule(equation.result, self.book.names) for equation in equations(section.blocks)]
        shape = MAPS if any(block.is_picture for block in section.blocks) else LISTS
        return Chapter(
            self._wording(section.wording, section.stages[0].input),
            group,
            body,
            shape,
            section.stages,
            rules,
            keras,
            notes,
            nudges=section.nudges,
        )

    def _wording(self, usual: str, x: Block) -> str:
        """A sheet may have other words for a sequence."""
        owner, _, way = usual.rpartition(".")
        kinds = ["padded"] * self.book.network.model.is_padded + ["along"] if x.is_sequence else []
        keys = (f"{owner}.{kind}.{way}" for kind in kinds)
        return next((key for key in keys if f"{key}.title" in self.book.words), usual)

    @property
    def _is_sequence(self) -> bool:
        return self.book.network.sample.is_sequence

    def _inputs(self) -> Iterator[Chapter]:
        book, network = self.book, self.book.network
        chapter = partial(Chapter, group="forward", cells=self._input_cells, route=["input"])
        kind = "words" if network.model.vocabulary else "series" if self._is_sequence else "table"
        kind = "sentences" if book.lesson.data.vocabulary else kind
        yield chapter(
            "page.pictures" if book.names.pictures else f"page.{kind}",
            body=partial(data.training_samples, book),
            keras=[f"Input(shape={network.model.input})"],
            notes=["data"],
        )
        if network.scaling:
            kinds = {"scaling": network.input_scaling, "target_scaling": network.target_scaling}
            rules = [book.words(f"equation.{kind}") for kind in kinds if kinds[kind]]
            yield chapter(
                "page.scaling",
                body=partial(data.scaling, book),
                cells=MAPS if book.names.pictures else LISTS,
                equations=rules,
            )
        if not self._is_sequence and diagram.suits_a_diagram(network):
            yield Chapter("page.diagram", "forward", partial(diagram.diagram, book), TEXT)

    def _forward(self) -> Iterator[Chapter]:
        book, network = self.book, self.book.network
        for section in self.sections.forward:
            code = [stage.layer.keras(stage).text for stage in section.stages]
            names = [stage.layer.name for stage in section.stages if stage.result in section.blocks]
            if section.lit is network.output and network.classifies and powers.suits(network):
                yield Chapter("page.powers", "forward", partial(powers.powers, book), TEXT, section.stages)
            yield self._section(section, "forward", partial(layer.forward, book, section), code, names)
        if verdict.has_answer(book) and network.output is network.chain[-1].result:
            yield Chapter(
                "page.verdict", "forward", partial(verdict.verdict, book), route=["loss"], notes=["output"]
            )
        if network.model.loss and book.lesson.data.samples.y is not None:
            rules = [rule(network.loss, book.names)]
            code = [] if network.scoring.own_keras else [f"loss={network.scoring.keras}()"]
            wording, body = f"loss.{network.model.loss}.forward", verdict.loss
            if network.output.is_sequence:
                wording, body = "loss.along.forward", sequences.loss
                rules.insert(0, rule(network.scoring.by_position or network.loss, book.names))
            yield Chapter(wording, "forward", partial(body, book), LISTS, ["loss"], rules, code, ["output"])

    def _backward(self) -> Iterator[Chapter]:
        book, sections = self.book, self.sections
        if slope.suits(book.network):
            rules = [book.words("equation.slope")]
            yield Chapter("page.slope", "backward", partial(slope.slope, book), TEXT, ["loss"], rules)
        for notes, own in (("backward", sections.deltas), ("gradients", sections.gradients)):
            for section in own:
                yield self._section(
                    section, "backward", partial(layer.backward, book, self.nudges, section), [], [notes]
                )
                if section is sections.deltas[0] and shares.suits(book.network):
                    yield Chapter("page.shares", "backward", partial(shares.shares, book), TEXT, ["loss"])
        if ripple.stops(book.network):
            yield Chapter("page.ripple", "backward", partial(ripple.ripple, book), MAPS)
        if not self._is_sequence and chain.links(book.network):
            yield Chapter(
                "page.chain",
                "backward",
                partial(chain.chain, book),
                TEXT,
                equations=[book.words("equation.chain")],
            )

    def _update(self) -> Iterator[Chapter]:
        book, network, train = self.book, self.book.network, self.book.lesson.train
        assert train
        chapter = partial(Chapter, group="update", route=["update"])
        if network.means:
            yield chapter(
                "page.batch",
                body=partial(batch.batch, book),
                cells=MAPS,
                equations=[book.words("equation.by_length" if network.padding else "equation.batch")],
                notes=["batch"],
            )
        yield chapter(
            "page.hill",
            body=lambda draft: hill.hill(book, self.trials(), draft),
            cells=TEXT,
            notes=["follow"],
        )
        for stage in network.stages:
            for some in update.sheets_of(stage):
                step = chapter(
                    "page.update",
                    body=partial(lambda *own: update.update(book, self.trials(), *own), stage, some),
                    route=[stage, "update"],
                    equations=[book.words(f"optimizer.{train.method}.rule")],
                    keras=[network.optimizer.keras()],
                    notes=["update"],
                )
                if update.has_averages_apart(network, stage, some):
                    yield replace(
                        step, wording="page.averages", body=partial(update.averages, book, stage, some)
                    )
                yield step
        if book.trains:
            yield Chapter(
                "page.training",
                "update",
                partial(training.training, book),
                (2.0, 38),
                keras=[train.keras()],
                notes=["training"],
                follows_step=False,
            )
            first, *later = network.weighted
            yield Chapter("page.learnt", "update", partial(weights.learnt, book, first), MAPS)
            if later and first.output.is_picture and later[-1].input.size <= VOTES:
                yield Chapter("page.votes", "update", partial(weights.learnt, book, later[-1]))

    def _explore(self) -> Iterator[Chapter]:
        book, network, train = self.book, self.book.network, self.book.lesson.train

        def chapter(
            topic: str, body: Body, cells: CellShape = LISTS, keras: str = "", *, follows_step: bool = False
        ) -> Chapter:
            return Chapter(
                f"page.{topic}",
                "explore",
                body,
                cells,
                keras=[keras],
                notes=[topic],
                follows_step=follows_step,
            )

        if book.scored:
            yield chapter(
                book.scored, partial(held_out.held_out, book), keras="model.evaluate(x_test, y_test)"
            )
        if book.lesson.data.held_out:
            topic = "held_out_sequences" if self._is_sequence else "held_out_data"
            yield chapter(topic, partial(data.held_out_samples, book), self._input_cells)
        if network.model.input == (2,) and train and not self._is_sequence:
            yield chapter(
                "map", partial(regions.regions, book), (1.0, 56), "model.predict(points)", follows_step=True
            )
        yield chapter(
            "pad",
            partial(sequences.pad if self._is_sequence else pad.pad, book),
            MAPS if book.names.pictures else LISTS,
            "model.predict(x_new)",
            follows_step=book.lesson.follows_pad,
        )
        if book.trains:
            yield chapter("weights", partial(weights.starting_weights, book))
        code = "model.get_weights()" if book.trains else "model.predict(x)"
        yield chapter("check", partial(check.check, book), keras=code, follows_step=not book.trains)
        if self.sections.input:
            yield from self._back_to_the_input(self.sections.input)

    def _back_to_the_input(self, look: Section) -> Iterator[Chapter]:
        book = self.book
        for section in self.sections.onward:
            yield from turning.chapters(book, section.stages[0])
            if stops.suits(section.stages[0]):  # whose sheet has the whole sum, for any pixel
                continue
            body = partial(layer.backward, book, self.nudges, section)
            yield replace(self._section(section, "explore", body, []), part_of="look")
        yield Chapter(
            "page.look",
            "explore",
            partial(layer.looked_at, book, self.nudges, look),
            MAPS if book.names.pictures else LISTS,
            notes=["look"],
            nudges=look.nudges,
        )
