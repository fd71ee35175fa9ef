"""What `exercise` writes."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from click.testing import CliRunner

import excelnn
from excelnn import ExcelnnError
from excelnn.cli import main
from excelnn.exercises.key import read_key
from excelnn.readback.cells import numbers, stored
from excelnn.sources.load import load
from excelnn.words import languages
from tests.excel_rules import assert_excel_rules
from tests.exercises.tools import FIRST_FORMAT, hand_in, keyed, students
from tests.spreadsheets import assert_same_cells, on_ironcalc, texts


def quick(folder, **options):
    return excelnn.exercise("xor", folder, **{"questions": 4, **options})


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def numbers_anywhere(path):
    """In cells, formulas, rules and validation."""
    with zipfile.ZipFile(path) as archive:
        sheets = "".join(archive.read(name).decode() for name in archive.namelist() if "/sheet" in name)
    return {float(each) for each in re.findall(r"-?\d*\.\d+", re.sub("<[^>]*>", " ", sheets))}


def worked_out(worksheet):
    """The answers, but for those of max pooling, which are picked from the numbers shown."""
    return {answer for cell, answer in worksheet.answers.items() if cell[0] not in "28"}


def test_only_worksheets_are_in_the_folder_that_is_handed_out(made):
    assert sorted(made.worksheets["Student 1"].parent.iterdir()) == sorted(made.worksheets.values())
    assert made.key.parent == made.answers.parent != made.worksheets["Student 1"].parent
    assert len({tuple(each.answers.values()) for each in read_key(made.key).worksheets}) == 7


def test_no_cell_holds_an_answer(made):
    for student, path in made.worksheets.items():
        shown = {each for table in stored(path).values() for each in numbers(table).flat}
        assert len(shown) > 20
        assert not shown & worked_out(keyed(made, student))


@pytest.mark.parametrize("exam", [False, True])
def test_no_formula_holds_an_answer_and_an_exam_has_no_feedback(tmp_path, exam):
    made = excelnn.exercise(output=tmp_path, exam=exam, seed=918273645546372819)
    path = made.worksheets[""]
    assert not numbers_anywhere(path) & worked_out(keyed(made))
    with zipfile.ZipFile(path) as archive:
        everything = "".join(archive.read(name).decode() for name in archive.namelist())
    assert "918273645546372819" not in everything
    assert [mark not in everything for mark in ("✓", "MOD(", "<conditionalFormatting")] == [exam] * 3
    assert_excel_rules(path)


def test_stored_results_are_what_the_formulas_give(made):
    path = made.worksheets["Student 1"]
    assert_same_cells(on_ironcalc(path), stored(path))


@pytest.mark.parametrize(("source", "lang"), [*(("digits", each) for each in languages()), ("bank", "en")])
def test_lessons_and_languages_give_valid_workbooks(tmp_path, source, lang):
    made = excelnn.exercise(source, tmp_path / "out", lang=lang)
    hand_in(made, "", tmp_path / "in" / "mine.xlsx")
    graded = excelnn.grade(tmp_path / "in", tmp_path / "out", tmp_path / "marks.xlsx")
    assert graded.results[0].total == len(made.questions)
    for path in (made.worksheets[""], made.answers, graded.path):
        assert_excel_rules(path)


def test_own_data_gives_a_worksheet(tmp_path):
    rows = np.random.default_rng(0).normal(5000, 900, (40, 3))
    lines = [f"{a:.0f},{b:.0f},{c:.0f},{'yes' if a > b else 'no'}" for a, b, c in rows]
    (tmp_path / "data.csv").write_text("\n".join(["a,b,c,label", *lines]))
    assert len(excelnn.exercise(output=tmp_path / "out", data=tmp_path / "data.csv").questions) == 12


def test_the_teachers_key_shows_each_answer_and_its_working(made):
    answers, working = stored(made.answers).values()
    right = keyed(made, "Student 2").answers
    assert answers[5, 1:4].tolist() == ["Student 2", right["1"], right["2"]]
    sums = working[4:, 3][np.isfinite(numbers(working[4:, 4]))]
    plain = str.maketrans("×÷−", "*/-")
    functions = {"EXP": np.exp, "LN": np.log, "MAX": max}
    results = [round(eval(each.translate(plain), functions), 2) for each in sums]
    assert results == [each for each in numbers(working[4:, 4]) if np.isfinite(each)]


def test_numbers_follow_from_the_seed_and_the_name_alone(tmp_path):
    def answers(folder, names, **options):
        return keyed(quick(tmp_path / folder, students=names, **options), "Student 2").answers

    first = answers("a", ["Student 1", "Student 2"], seed=5)
    assert first == answers("b", ["Student 3", "Student 2", "Student 2", "Student 1"], seed=5)
    assert first != answers("c", ["Student 2"], seed=6)
    assert first != answers("d", ["Student 2"], seed=5, exam=True)


def test_a_seed_gives_the_numbers_that_this_edition_has_always_given(made):
    """Else a class that was handed out could not be added to. If they must change, raise EDITION."""
    entry = keyed(made, "Student 1")
    assert (entry.edition, entry.id) == (2, "W961C07B763B")


def test_a_worksheet_is_the_same_file_whoever_else_is_listed(made, tmp_path):
    alone = excelnn.exercise(output=tmp_path, students=["Student 7"])
    assert alone.worksheets["Student 7"].read_bytes() == made.worksheets["Student 7"].read_bytes()


def test_an_exam_draws_a_secret_seed_and_keeps_it(tmp_path):
    quick(tmp_path / "teacher", exam=True)
    before = contents(tmp_path / "teacher")
    again, rebuilt = quick(tmp_path / "teacher", exam=True), quick(tmp_path / "student", exam=True)
    assert contents(tmp_path / "teacher") == before
    assert keyed(again).answers != keyed(rebuilt).answers


def test_a_forced_exam_is_a_new_one_and_the_last_can_still_be_graded(tmp_path):
    leaked = quick(tmp_path / "out", exam=True)
    before = keyed(leaked).answers
    hand_in(leaked, "", tmp_path / "in" / "mine.xlsx")
    again = quick(tmp_path / "out", exam=True, force=True)
    assert keyed(again).answers != before
    replaced = again.key.with_name("replaced-1.json")
    assert str(replaced) in again.facts[-1]
    assert excelnn.grade(tmp_path / "in", replaced, tmp_path / "marks.xlsx").results[0].total == 4


def test_a_student_can_be_added_to_a_class_of_the_first_format(tmp_path):
    (tmp_path / "out" / "keys").mkdir(parents=True)
    old = read_key(Path(shutil.copy(FIRST_FORMAT / "key.json", tmp_path / "out" / "keys")))
    for _ in range(2):
        made = excelnn.exercise(output=tmp_path / "out", students=students(2), exam=old.exam)
    assert keyed(made, "Student 1").solutions == old.worksheets[0].solutions
    hand_in(made, "Student 2", tmp_path / "in" / "new.xlsx")
    shutil.copy(FIRST_FORMAT / "handed-in.xlsx", tmp_path / "in")
    graded = excelnn.grade(tmp_path / "in", made.key, tmp_path / "marks.xlsx")
    assert [each.total for each in graded.results] == [11, 12]


def test_the_decimal_mark_of_the_data_can_be_given(tmp_path):
    lines = [f"1.{at:03}\t2.{at * 7:03}\t{'ab'[at % 2]}" for at in range(1, 41)]
    (tmp_path / "data.tsv").write_text("\n".join(["x\ty\tlabel", *lines]))
    command = f"exercise --data {tmp_path}/data.tsv --questions 2 -o {tmp_path}/out --decimal"
    with patch("excelnn.api.exercise.load", wraps=load) as loading:
        assert CliRunner().invoke(main, f"{command} ,").exit_code == 0
    assert loading.call_args.kwargs["decimal"] == ","


def test_an_exam_does_not_inherit_the_seed_of_practice(tmp_path):
    quick(tmp_path)
    assert len(read_key(quick(tmp_path, exam=True, force=True).key).seed) > 20


def test_a_rerun_keeps_filled_in_worksheets_and_earlier_keys(tmp_path):
    made = quick(tmp_path, students=students(2))
    filled = hand_in(made, "Student 1", made.worksheets["Student 1"]).read_bytes()
    again = quick(tmp_path, students=["Student 3", "Student 1"])
    assert made.worksheets["Student 1"].read_bytes() == filled
    assert "Student 1.xlsx" in again.facts[-1]
    assert {each.student for each in read_key(again.key).worksheets} == set(students(3))

    forced = quick(tmp_path, students=students(1), force=True)
    assert list((tmp_path / "worksheets").iterdir()) == [forced.worksheets["Student 1"]]
    assert forced.worksheets["Student 1"].read_bytes() != filled


@pytest.mark.parametrize("change", [{"seed": 1}, {"exam": True}, {"questions": 3}])
def test_a_rerun_that_would_void_the_key_is_refused(tmp_path, change):
    quick(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ExcelnnError, match="--force"):
        quick(tmp_path, **change)
    assert contents(tmp_path) == before


def test_any_name_is_safe_as_a_file_and_as_a_cell(tmp_path):
    names = [
        "../../up",
        "a/b\\c",
        "=1+1",
        "CON",
        "nul.txt",
        "student",
        "STUDENT",
        "student",
        "学生 一",
        "학" * 100,
        "...",
    ]
    names += ["~$lock", 'a"<&>']
    made = quick(tmp_path / "out", students=names, questions=1)
    files = [path.name for path in (tmp_path / "out" / "worksheets").iterdir()]
    assert len({file.lower() for file in files}) == len(names)
    assert all(re.fullmatch(r'(?!con\.|nul\.)[^.~=\\/:*?"<>|][^\\/:*?"<>|]*', file, re.I) for file in files)
    for student, path in made.worksheets.items():
        assert student in texts(on_ironcalc(path)).values()
    graded = excelnn.grade(tmp_path / "out" / "worksheets", tmp_path / "out", tmp_path / "marks.xlsx")
    assert not graded.problems
    for path in (made.answers, graded.path):
        assert set(made.worksheets) <= set(texts(on_ironcalc(path)).values())
        assert_excel_rules(path)


def test_a_lesson_too_large_for_hand_work_is_refused(tmp_path):
    layers = '{type="conv2d",filters=32,kernel_size=7},{type="global_average_pool"}'
    picture = json.dumps(np.ones((1, 40, 40, 1)).tolist())
    (tmp_path / "big.toml").write_text(f"[model]\ninput=[40,40,1]\nlayers=[{layers}]\n[data]\nx={picture}")
    with pytest.raises(ExcelnnError, match="Give a smaller lesson"):
        excelnn.exercise(tmp_path / "big.toml", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_commands(tmp_path):
    (tmp_path / "class.csv").write_text("Name\nStudent 1\nStudent 2\n")
    out, run = tmp_path / "out", CliRunner().invoke
    made = run(
        main, f"exercise xor --students {tmp_path}/class.csv --topics dense,update --questions 3 -o {out}"
    )
    assert "worksheets: 2, questions on each: 3" in made.output
    (out / "worksheets" / "Student 2.xlsx").unlink()
    graded = run(main, f"grade {out}/worksheets --key {out} -o {tmp_path}/marks.xlsx")
    assert "Students without marks (1): No worksheet" in graded.output
    assert "Students marked: 1 of 2. The average is 0.0 of 3." in graded.output


def test_help_does_not_wait_for_numpy():
    code = "import sys, excelnn.cli.exercise; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
