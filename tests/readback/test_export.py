"""`excelnn export`: the script holds the workbook's present inputs, and ends where the workbook does."""

import re
import runpy
import subprocess
import sys

import pytest

import excelnn
from excelnn.readback.cells import stored
from tests import books, needs
from tests.books import adam_tail, cell, record_of
from tests.commands import run
from tests.maths import numbers
from tests.readback.tools import lawful_edits
from tests.spreadsheets import patch

both_targets = pytest.mark.parametrize("to", ["keras", "torch"])
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:keras")


def load(script, to):
    needs.module(to)
    return runpy.run_path(str(script))


@both_targets
def test_edits_made_in_libreoffice(to, built, office, tmp_path):
    needs.module(to)
    record, script = record_of(built(adam_tail)), tmp_path / "train.py"
    office.open(built(adam_tail))
    office.type(lawful_edits(record))
    assert run("export", office.save(tmp_path / "saved.xlsx"), "--to", to, "-o", script).exit_code == 0
    numbers.assert_close(load(script, to)["run"](), books.final_weights(office.cells(), record))


@both_targets
@pytest.mark.parametrize("name", ["linear", "rabbit"])
def test_a_script_runs_and_agrees(name, to, built, tmp_path):
    needs.module(to)
    script = excelnn.export(built(name), tmp_path / "train.py", to=to)
    printed = subprocess.check_output([sys.executable, script], text=True)
    assert float(re.search(r"Largest difference: (\S+)", printed)[1]) < 1e-9


def test_only_the_samples_of_the_live_steps_are_held(tmp_path):
    path = excelnn.build(
        books.small_cnn(momentum=0.9, batch_size=2, live_steps=2), tmp_path / "book.xlsx"
    ).path
    script = load(excelnn.export(path, tmp_path / "train.py", to="torch"), "torch")
    assert len(script["SAMPLES"]) == 3
    numbers.assert_close(script["run"](), books.final_weights(stored(path), record_of(path)))


def test_stale_results_are_not_exported(built, tmp_path):
    record = record_of(built(adam_tail))
    stale = patch(built(adam_tail), tmp_path / "stale.xlsx", {cell(record.typed["rate"]): 0.2})
    script = load(excelnn.export(stale, tmp_path / "train.py", to="torch"), "torch")
    numbers.assert_close(script["WORKBOOK"], script["run"]())
    before = books.final_weights(stored(stale), record)
    assert abs(script["WORKBOOK"]["dense1.bias"] - before["dense1.bias"]).max() > 0.01


def test_an_empty_input_is_named_and_nothing_is_written(built, tmp_path):
    at = cell(record_of(built(adam_tail)).typed["rate"])
    with pytest.raises(excelnn.ExcelnnError, match=f"{at[0]}.* is empty"):
        excelnn.export(patch(built(adam_tail), tmp_path / "book.xlsx", {at: None}), tmp_path / "train.py")
    assert not (tmp_path / "train.py").exists()


def test_a_label_that_is_no_class_stops_it_and_a_step_out_of_range_does_not(edited, record, tmp_path):
    assert excelnn.export(edited({cell(record.choices["step"]): 999}), tmp_path / "train.py").exists()
    with pytest.raises(excelnn.ExcelnnError, match=r"sample 1\) holds 0\.5"):
        excelnn.export(edited({cell(record.typed["label"], 0): 0.5}), tmp_path / "other.py")


def test_formulas_that_end_in_an_error_stop_it(edited, record, tmp_path):
    with pytest.raises(excelnn.ExcelnnError, match="end in an error"):
        excelnn.export(
            edited({cell(record.long["steps"]["conv1.bias"], 0, 0): "=1/0"}), tmp_path / "train.py"
        )


def test_nobodys_work_is_replaced(built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = excelnn.export(built("bank"), to="torch")
    assert script.name == "book_torch.py"
    script.write_text("mine")
    assert "--force" in run("export", built("bank"), "--to", "torch").stderr
    assert script.read_text() == "mine"
    assert run("export", built("bank"), "--to", "torch", "--force").exit_code == 0
    assert "import torch" in script.read_text()
    assert "itself" in run("export", built("bank"), "--to", "torch", "-o", built("bank"), "--force").stderr
    assert "itself" in run("export", built("bank"), "--to", "torch", "-o", "torch.py").stderr
