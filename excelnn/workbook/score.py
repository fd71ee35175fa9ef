"""How good the finished network is, beside a guess that ignores the inputs.

The sentences are formulas, and their results are what the terminal says.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from excelnn.maths.blocks import Block, Floats
from excelnn.maths.training import for_each
from excelnn.workbook.amounts import Amount
from excelnn.workbook.lesson_book import LessonBook
from excelnn.xlsx.grid import Area, Grid
from excelnn.xlsx.live import (
    AVERAGE,
    COUNTIF,
    IF,
    MAX,
    SUM_OF,
    Live,
    function,
    join,
    live,
    percent,
    place_of_largest,
    readable,
)

OUTPUTS = 3  # scored one by one; a network may have hundreds
_HARDLY = 0.9  # of the baseline's error

# Adds a row from its label, its values, a formula with a {} for each of some rows, and those rows.
AddRow = Callable[[str, Floats, str, list[Area]], Area]


def _unwritten(values: Floats) -> Area:
    """A row that no sheet holds, for sentences of which only the results are used."""
    return Area(
        "", 1, 1, Grid(values.shape, across=values.ndim - 1, down=0 if values.ndim > 1 else None), values
    )


class Baseline:
    """The commonest class or the mean of some samples: those in `rows`, and `others` that no sheet holds."""

    def __init__(self, book: LessonBook, rows: Mapping[Block, Area], others: Floats | None = None) -> None:
        self.book, self.rows = book, rows
        self.others = np.empty((0, *book.network.answer.shape)) if others is None else others
        self.count = len(self.others) + (rows[book.network.answer].grid.shape[-1] if rows else 0)

    @classmethod
    def of_training(cls, book: LessonBook) -> "Baseline":
        history, y = book.history, book.lesson.data.samples.y
        assert y is not None
        if not book.trains:
            return cls(book, {}, y)
        end, steps = int(history.starts[-1]), book.long["steps"]
        taken = history.live.column_samples[-len(y) :]  # in the last columns, each once
        blocks = [block for block in (book.network.answer, book.network.truth) if block in steps]
        rows = {block: steps[block].columns(end - len(taken), end) for block in blocks}
        return cls(book, rows, np.delete(y, taken, 0))

    @cached_property
    def commonest(self) -> tuple[Live, Live]:
        """The class's number, and its share of the samples."""
        book, y = self.book, self.others
        classes = y if y.ndim == 1 else y.argmax(1) if y.shape[1] > 1 else y[:, 0] > 0.5
        counts = [live(int((classes == at).sum())) for at in range(len(book.names.classes))]
        if self.rows:
            truth = self.rows[book.network.truth].all
            counts = [COUNTIF(truth, at) + each.value for at, each in enumerate(counts)]
        listed = book.canvas.pages[0].work_list(counts).all
        return book.work(place_of_largest(listed) - 1), MAX(listed) / self.count

    def mean(self, output: int) -> Live:
        total = live(float(self.others[:, output].sum()))
        if self.rows:
            total = SUM_OF(self.rows[self.book.network.answer].row(output).all) + total.value
        return self.book.work(total / self.count)


@dataclass
class Score:
    book: LessonBook
    rows: Mapping[Block, Area]  # a column for each sample
    baseline: Baseline
    add_row: AddRow | None  # None where no sheet holds the rows
    errors: list[Area] = field(default_factory=list)  # of each output that is scored

    def __post_init__(self) -> None:
        network = self.book.network
        self.count = self.rows[network.answer].grid.shape[-1]
        # For each thing that is predicted: its score, the baseline's, and a comparison, which may be empty.
        self.findings = (
            [self._of_classes()]
            if network.classifies
            else [self._of_amounts(output) for output in range(min(network.output.size, OUTPUTS))]
        )

    def _keep(self, formula: Live) -> Live:
        return self.book.work(formula) if self.add_row else formula

    def _row(self, label: str, values: Floats, formula: str, rows: list[Area]) -> Area:
        return self.add_row(label, values, formula, rows) if self.add_row else _unwritten(values)

    def _of_classes(self) -> tuple[Live, Live, Live]:
        book, network, count = self.book, self.book.network, self.count
        commonest, _ = self.baseline.commonest
        hits = self._keep(SUM_OF(self.rows[network.right].all))
        # COUNTIF passes over errors, so a blanked score would leave this one standing.
        lucky = self._keep(COUNTIF(self.rows[network.truth].all, commonest) + hits * 0)
        return (
            book.say("score.accuracy", right=hits, count=count, percent=percent(hits / count, 1)),
            book.say("score.commonest", name=book.class_name(commonest), percent=percent(lucky / count, 1)),
            self._compared(count - hits, count - lucky),
        )

    def _of_amounts(self, output: int) -> tuple[Live, Live, Live]:
        book, network, words = self.book, self.book.network, self.book.words
        name, amount = book.names.outputs[output], Amount.of(book.lesson.data, output)
        predicted, truth = (self.rows[block].row(output) for block in (network.prediction, network.answer))
        mean = self.baseline.mean(output)

        def missing(key: str, values: Floats, formula: str, rows: list[Area]) -> tuple[Area, Live]:
            label = f"{name} · {words(key)}"
            errors = self._row(label, values, formula, rows)
            sizes = self._row(f"| {label} |", np.abs(values), "ABS({})", [errors])
            return errors, self._keep(AVERAGE(sizes.all))

        errors, typical = missing("score.error", predicted.values - truth.values, "{}-{}", [predicted, truth])
        guessed = mean.on("").replace("{", "{{").replace("}", "}}")
        misses, plain = missing("score.mean_error", mean.value - truth.values, f"{guessed}-{{}}", [truth])
        self.errors.append(errors)
        plain = self._keep(plain + typical * 0)
        # R² measures against these samples' own mean, as scikit-learn does.
        variation = self._keep(_squares(misses) - SUM_OF(misses.all) * AVERAGE(misses.all))
        varies = variation > _squares(misses) * 1e-12
        r2 = self._keep(IF(varies, 1 - _squares(errors) / Live(variation.formula, variation.value or 1), 0))
        said = book.say("score.typical", name=name, error=amount.spelled(typical), count=self.count)
        return (
            join(said, IF(varies, join(" ", book.say("score.r2", r2=readable(r2, 2))), "")),
            book.say("score.mean", mean=amount.spelled(mean), error=amount.spelled(plain)),
            self._compared(typical, plain),
        )

    def _compared(self, error: Live, baseline: Live) -> Live:
        words = self.book.words
        hardly = IF(error > baseline * _HARDLY + 1e-9, words("score.hardly_better"), "")
        return IF(error < baseline * (1 - 1e-9), hardly, words("score.no_better"))

    @property
    def caveats(self) -> list[str]:
        count = self.book.network.output.size
        skips = not self.book.network.classifies and count > OUTPUTS
        return [self.book.words("score.some_outputs", shown=OUTPUTS, count=count)] * skips

    @property
    def sentences(self) -> list[str]:
        return [" ".join(filter(None, (each.value for each in finding))) for finding in self.findings]


def scope(book: LessonBook) -> str:
    """Which samples were scored."""
    key = "held_out" if book.scored == "held_out" else "trained_on" if book.trains else "labelled"
    return book.words(f"score.{key}")


def report(book: LessonBook) -> list[str]:
    score = book.whole_score
    return [*(f"{scope(book)} {sentence}" for sentence in score.sentences), *score.caveats] if score else []


def over_all_samples(book: LessonBook, in_sheet: Score) -> Score:
    """By numpy, where the sheet had room for only some of them."""
    lesson, network, history = book.lesson, book.network, book.history
    if in_sheet.count == len(lesson.data.samples):
        return in_sheet
    given = history.fixed | history.final | history.samples
    wanted = [network.truth, network.right] if network.classifies else [network.prediction]
    values = history.samples | for_each(network, [block for block in wanted if block not in given], given)
    rows = {block: _unwritten(values[block]) for block in (network.answer, *wanted)}
    return Score(book, rows, Baseline(book, {}, lesson.data.samples.y), None)


def _squares(row: Area) -> Live:
    return function("SUMPRODUCT", float(row.values @ row.values), row.all, row.all)
