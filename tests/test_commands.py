import time
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from excelnn.cli import main, terminal


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, line, catch_exceptions=False)


def test_open_hands_the_workbook_to_the_system(run, monkeypatch):
    opened = []
    monkeypatch.setattr(click, "launch", opened.append)
    run("build bank --open")
    assert opened == [str(Path("bank.xlsx").resolve())]


def test_a_lesson_file_is_found_without_its_suffix(run):
    run("new mine")
    assert "mine.xlsx" in run("build mine").output


def test_an_edited_copy_of_a_built_in_lesson_is_not_ignored_in_silence(run):
    run("new bank")
    assert "excelnn build bank.toml" in run("build bank").output


def test_other_data_for_a_built_in_lesson_leads_to_a_copy(run):
    Path("wide.csv").write_text("a,b,c,d,kind\n1,2,3,4,0\n2,3,4,6,1\n3,5,1,2,0\n")
    output = run("build xor --data wide.csv --target kind").output
    assert "excelnn new xor" in output
    assert "samples" not in output.split()[1]


@pytest.mark.parametrize(("seconds", "shown"), [(0, ""), (0.3, "Working\n")])
def test_only_slow_work_shows_progress(capsys, monkeypatch, seconds, shown):
    monkeypatch.setattr(terminal, "_PATIENCE", 0.01 if seconds else 60)
    with terminal.progress("Working", 2) as advance:
        time.sleep(seconds)
        advance(2)
    assert capsys.readouterr().err == shown
