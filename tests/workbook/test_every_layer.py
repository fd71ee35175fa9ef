"""A layer's class, wording and row in the table are enough for all that excelnn does with a lesson."""

import ast
from pathlib import Path

import pytest

import excelnn
from excelnn.exercises.making.step import PracticeStep
from excelnn.exercises.making.tasks import tasks
from excelnn.layout.names import Names
from excelnn.maths.layers import LAYERS
from excelnn.readback.cells import stored
from excelnn.words import load_words
from excelnn.workbook.sections import Sections
from tests.books import around, record_of
from tests.keras_oracle import Oracle
from tests.layer_table import TABLE
from tests.maths import numbers
from tests.scripts.snapshots import run_here, trained
from tests.spotlights import assert_spotlights
from tests.spreadsheets import assert_same_cells, on_ironcalc
from tests.strategies import Dice, draw_layer

WORDS = load_words()


@pytest.fixture(params=[(kind, shape) for kind, row in TABLE.items() for shape in row.inputs], ids=str)
def lesson(request):
    kind, shape = request.param
    return around(draw_layer(kind, Dice(2), shape), shape, 1)


def test_its_wording_is_whole(lesson):
    kind, names = lesson.model.layers[0].type, Names(lesson, WORDS)
    sections = Sections(lesson.network)
    own = [
        each.wording
        for each in (*sections.forward, *sections.deltas, *sections.gradients, *sections.onward)
        if each.wording.startswith(f"layer.{kind}.") and each.wording != f"layer.{kind}.gradients"
    ]
    sheets = [f"{wording}.{part}" for wording in own for part in ("tab", "title", "intro")]
    assert [key for key in sheets if key not in WORDS] == []
    assert [
        block.wording for block in lesson.network.blocks.values() if not (names.key(block) or block.of)
    ] == []


def test_its_sheets_show_all_its_working(lesson, tmp_path):
    path = excelnn.build(lesson, tmp_path / "book.xlsx").path
    assert_same_cells(on_ironcalc(path), stored(path))
    assert excelnn.check(path).ok
    assert_spotlights(path)
    shown = record_of(path).shown
    own = [block.name for stage in lesson.network.stages for block in stage.blocks.values()]
    assert [name for name in own if name not in shown or shown[name].left == 1] == []


def test_it_can_be_asked_for(lesson, tmp_path):
    step = PracticeStep(lesson)
    stage = step.network.chain[0]
    assert stage.only_copies or [task for task in tasks(step.network) if task.stage is stage]
    assert excelnn.exercise(lesson, tmp_path, questions=4).worksheets


@pytest.mark.filterwarnings("ignore::DeprecationWarning:keras", "ignore:You are using a softmax")
def test_keras_and_both_scripts_train_it_alike(lesson):
    snapshot = trained(lesson)
    for results in (Oracle(lesson).fit()[1], run_here(snapshot, "keras"), run_here(snapshot, "torch")):
        numbers.assert_close(results, snapshot.results)


def test_no_other_code_names_a_kind_of_layer_or_a_weight():
    package, found = Path(excelnn.__file__).parent, []
    classes = {kind.__name__ for kind in LAYERS.values()}
    weights = {weight.part for kind, row in TABLE.items() for weight in first_stage(kind, row).weights}
    for path in package.rglob("*.py"):
        # The layers themselves, the readers of files, and the topics and lessons that a teacher types.
        if not (
            {"layers", "sources", "readback"} & set(path.relative_to(package).parts)
            or path.name in ("topics.py", "resources.py")
        ):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                named = node.value if isinstance(node, ast.Constant) else getattr(node, "id", None)
                found += [(path.name, named)] * (named in classes | weights | LAYERS.keys() - {"activation"})
    assert not found, found


def first_stage(kind, row):
    return around(draw_layer(kind, Dice(0), row.inputs[0]), row.inputs[0]).network.chain[0]
