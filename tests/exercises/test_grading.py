"""Handing worksheets in, and marking them."""

import json
import os
import shutil
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import excelnn
from excelnn import ExcelnnError
from excelnn.exercises.key import STUDENT_NAME, read_key
from excelnn.exercises.marking.named_cells import defined_cells
from excelnn.exercises.verdicts import mark
from excelnn.readback.cells import stored
from excelnn.words import load_words
from tests.excel_rules import assert_excel_rules
from tests.exercises.tools import (
    FIRST_FORMAT,
    carrying_on,
    entries,
    grade,
    hand_in,
    keyed,
    slipping,
    students,
    verdicts,
)
from tests.spreadsheets import (
    assert_same_cells,
    on_ironcalc,
    on_libreoffice,
    running_office,
    texts,
    type_into,
)

MISTAKES = ["bias_forgotten", "kernel_flipped", "gate_ignored", "wrong_pool_cell", "update_added"]
WORDS = load_words()
SAYINGS = {
    text: key for table in ("feedback", "hint") for key, text in WORDS.under(f"exercise.{table}").items()
}


def feedback(cells):
    """What the sheets say of each question that was answered, and the score."""
    said = texts(cells).values()
    (score,) = {text for text in said if text.startswith("Score:")}
    return [SAYINGS[text] for text in said if text in SAYINGS], int(score.split()[1])


def test_a_class_works_in_libreoffice(made, office, tmp_path):
    """One student is right, one hands in a blank, and one makes each typical mistake and carries on."""
    (tmp_path / "in").mkdir()
    on_screen, slips = {}, {}
    for at, (student, part) in enumerate(zip(students(7), ["right", "blank", *MISTAKES], strict=True)):
        answers, slips[part] = slipping(keyed(made, student), part)
        office.open(shutil.copy(made.worksheets[student], tmp_path))
        office.type(entries(made.worksheets[student], {} if part == "blank" else answers))
        on_screen[part] = feedback(office.cells())
        office.save(tmp_path / "in" / f"renamed {9 - at}.xlsx")
    graded = grade(made, tmp_path)

    assert not graded.problems
    assert on_screen["right"] == (["right"] * 12, 12)
    assert on_screen["blank"] == ([], 0)
    assert [each.total for each in graded.results] == [12, 0, 11, 11, 11, 11, 11]
    for mistake, result in zip(MISTAKES, graded.results[2:], strict=True):
        assert verdicts(result)[slips[mistake]] == mistake
        assert on_screen[mistake] == (verdicts(result), 11)
    assert verdicts(graded.results[2])[:3] == ["bias_forgotten", "right", "carried"]

    assert_excel_rules(graded.path)
    book = on_libreoffice(graded.path)
    assert_same_cells(book, stored(graded.path))
    assert book["Marks"][4:11, 14].tolist() == [12, 0, 11, 11, 11, 11, 11]
    assert set(book["Mistakes"][4:9, 1]) == {WORDS(f"marks.verdict.{each}") for each in MISTAKES}


@pytest.mark.parametrize("locale", ["en-US", "fr-FR"])
def test_either_decimal_mark_and_any_minus_will_do(made, tmp_path, locale):
    (tmp_path / "in").mkdir()
    path, right = made.worksheets["Student 1"], keyed(made, "Student 1").answers
    typed = {
        cell: str(each).replace(".", ".,"[at % 2]).replace("-", "−")
        for at, (cell, each) in enumerate(right.items())
    }
    with running_office(locale) as office:
        office.open(shutil.copy(path, tmp_path))
        office.type(entries(path, typed))
        assert feedback(office.cells())[1] == 12
        office.save(tmp_path / "in" / "mine.xlsx")
    assert grade(made, tmp_path).results[0].total == 12


@pytest.mark.parametrize("seed", range(8))
def test_the_sheet_and_the_key_agree_on_any_answers(made, tmp_path, seed):
    random, student = np.random.default_rng(seed), f"Student {seed % 7 + 1}"
    worksheet = keyed(made, student)
    answers, _ = slipping(worksheet, random.choice(MISTAKES))
    for cell, answer in answers.items():
        others = [answer + 0.004, answer - 0.01, -answer, 0.0, None, "what", 1e300]
        answers[cell] = answer if random.random() < 0.6 else others[random.integers(len(others))]
    marks = mark(worksheet, answers)
    expected = [each.verdict for each in marks if each.verdict != "blank"], sum(each.points for each in marks)
    assert feedback(on_ironcalc(hand_in(made, student, tmp_path / "mine.xlsx", answers))) == expected


@pytest.mark.parametrize(
    "typed",
    [
        {"3": 9.0},
        {"3": 9.0, "9": 9.0},
        {"4": 0.37, "9": 9.0},
        {"11": 0.0},
        {"1": 9.0, "2": 9.0, "3": 9.0, "4": 0.37, "7": 9.0, "8a": 9.0, "9": 9.0, "10": 9.0, "11": 0.001},
    ],
)
def test_the_sheet_and_the_key_agree_on_what_follow_through_earns(made, tmp_path, typed):
    worksheet = keyed(made, "Student 1")
    answers = carrying_on(worksheet, typed)
    marks = mark(worksheet, answers)
    expected = [each.verdict for each in marks], sum(each.points for each in marks)
    assert feedback(on_ironcalc(hand_in(made, "Student 1", tmp_path / "mine.xlsx", answers))) == expected


def test_rounding_is_accepted_and_a_near_miss_is_not(made):
    worksheet = keyed(made, "Student 1")
    found = [mark(worksheet, {"1": worksheet.answers["1"] + off})[0].verdict for off in (0.004, -0.004, 0.01)]
    assert found == ["right", "right", "wrong"]


def test_zeros_earn_nothing(made):
    for worksheet in read_key(made.key).worksheets:
        assert not any(each.points for each in mark(worksheet, dict.fromkeys(worksheet.answers, 0.0)))


def test_formulas_count_even_with_no_stored_result(made, tmp_path):
    formulas = {cell: f"=({each}*4)/SQRT(16)" for cell, each in keyed(made, "Student 1").answers.items()}
    hand_in(made, "Student 1", tmp_path / "in" / "mine.xlsx", formulas | {"5": "=1/0"})
    assert verdicts(grade(made, tmp_path).results[0]) == [*["right"] * 4, "not_a_number", *["right"] * 7]


def test_the_worksheets_own_score_counts_for_nothing(made, tmp_path):
    (tmp_path / "in").mkdir()
    path = made.worksheets["Student 1"]
    scores = {at: "Score: 12 of 12" for at, text in texts(stored(path)).items() if text.startswith("Score:")}
    assert scores
    type_into(path, tmp_path / "in" / "mine.xlsx", scores)
    assert grade(made, tmp_path).results[0].total == 0


def test_trouble_is_reported_and_the_rest_are_marked(made, tmp_path):
    folder = tmp_path / "in"
    whole = hand_in(made, "Student 1", folder / "deep" / "no suffix")
    os.utime(whole, (1e9, 1e9))
    hand_in(made, "Student 1", folder / "later but blank.xlsx", {})
    damaged = openpyxl.load_workbook(hand_in(made, "Student 2", folder / "damaged.xlsx"))
    del damaged["Page 3"]
    damaged.save(folder / "damaged.xlsx")
    for name in ("~$Student 3.xlsx", ".~lock.Student 3.xlsx#", "notes.txt"):
        (folder / name).write_text("x")
    (folder / "cut.xlsx").write_bytes(made.worksheets["Student 3"].read_bytes()[:3000])
    with zipfile.ZipFile(folder / "huge.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 30_000_000)
    openpyxl.Workbook().save(folder / "other.xlsx")
    shutil.copy(FIRST_FORMAT / "handed-in.xlsx", folder / "stranger.xlsx")
    before = {path: path.read_bytes() for path in (*folder.rglob("*"), made.key) if path.is_file()}

    graded = grade(made, tmp_path)
    assert {each.subject: each.kind for each in graded.problems} == {
        "later but blank.xlsx": "duplicate",
        "damaged.xlsx": "damaged",
        "~$Student 3.xlsx": "lock",
        ".~lock.Student 3.xlsx#": "lock",
        "notes.txt": "unreadable",
        "cut.xlsx": "unreadable",
        "huge.xlsx": "huge",
        "other.xlsx": "not_a_worksheet",
        "stranger.xlsx": "stranger",
        **dict.fromkeys(students(7)[2:], "missing"),
    }
    assert [each.total for each in graded.results[:3]] == [12, 10, None]
    assert all(path.read_bytes() == data for path, data in before.items())
    assert stored(graded.path)["Files"][4:-2, 1].tolist() == [each.subject for each in graded.problems[:7]]
    assert_same_cells(on_ironcalc(graded.path), stored(graded.path))


def test_one_worksheet_for_all_is_marked_by_the_name_typed_or_else_by_file(tmp_path):
    made = excelnn.exercise("bank", tmp_path / "out")
    signed = hand_in(made, "", tmp_path / "in" / "a.xlsx")
    type_into(signed, signed, {defined_cells(signed)[STUDENT_NAME]: "Student 1"})
    hand_in(made, "", tmp_path / "in" / "b.xlsx", {})
    assert [(each.student, each.total) for each in grade(made, tmp_path).results] == [
        ("Student 1", 3),
        ("b.xlsx", 0),
    ]


def test_the_mark_book_never_replaces_a_worksheet_or_a_key(made, tmp_path):
    (tmp_path / "in").mkdir()
    blank = Path(shutil.copy(made.worksheets["Student 1"], tmp_path / "in"))
    for output in (blank, made.worksheets["Student 2"], made.answers):
        with pytest.raises(ExcelnnError, match="Choose another name"):
            grade(made, tmp_path, output=output, force=True)
    first, again = (grade(made, tmp_path, output=tmp_path / "in" / "marks.xlsx") for _ in range(2))
    assert again.problems == first.problems


def test_a_key_takes_little_memory_for_each_student(made, tmp_path):
    key = json.loads(made.key.read_bytes())
    (tmp_path / "key.json").write_text(json.dumps(key | {"worksheets": key["worksheets"] * 20}))
    tracemalloc.start()
    count = len(read_key(tmp_path / "key.json").worksheets)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak / count < 25_000


def test_keys_of_the_first_format_still_mark(tmp_path):
    """These two files are never made anew: they stand for what teachers already hold."""
    (result,) = excelnn.grade(FIRST_FORMAT, FIRST_FORMAT / "key.json", tmp_path / "marks.xlsx").results
    assert verdicts(result)[:3] == ["bias_forgotten", "carried", "carried"]
    assert result.total == 11


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda key: key.update(format=2), "later excelnn"),
        (lambda key: key.pop("worksheets"), "damaged"),
        (lambda key: key["questions"].pop(), "damaged"),
        (lambda key: key["worksheets"][0]["solutions"][0].update(working=[["WHAT", 1]]), "damaged"),
    ],
)
def test_a_key_that_cannot_be_used_is_refused(tmp_path, change, message):
    key = json.loads((FIRST_FORMAT / "key.json").read_bytes())
    change(key)
    (tmp_path / "key.json").write_text(json.dumps(key))
    with pytest.raises(ExcelnnError, match=message):
        excelnn.grade(FIRST_FORMAT, tmp_path, tmp_path / "marks.xlsx")
