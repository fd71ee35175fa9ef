"""From the school's list, through its downloads, and back to its gradebook."""

import csv
import io
import os
import shutil
import subprocess
import zipfile

import openpyxl
import pytest
from click.testing import CliRunner

import excelnn
from excelnn import ExcelnnError, limits
from excelnn.cli import main
from excelnn.exercises.key import STUDENT_NAME
from excelnn.exercises.marking.named_cells import defined_cells
from excelnn.readback.cells import stored
from excelnn.words import languages
from tests.excel_rules import assert_excel_rules
from tests.exercises.tools import CLASS_LISTS, grade, hand_in, keyed, slipping, students, verdicts
from tests.spreadsheets import libreoffice, texts, type_into


def quick(folder, names, **options):
    return excelnn.exercise("xor", folder / "week3", students=names, questions=4, **options)


def first(made, student, count):
    """That many right answers, and the others wrong."""
    right = keyed(made, student).answers
    return {cell: answer if at < count else "?" for at, (cell, answer) in enumerate(right.items())}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else content.read_bytes())
    return path


def totals(graded):
    return {each.student: each.total for each in graded.results if each.file}


def csv_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "name",
    [
        "Student 2.xlsx",
        "exam_student_2 (1).xlsx",
        "Student 2/Student 1.xlsx",
        "Student 2_1_assignsubmission_file/Student 1.xlsx",
        "Student 2_1_assignsubmission_file_Student 1.xlsx",
        "2student_LATE_1_1_Student 1.xlsx",
    ],
)
def test_a_copy_does_not_replace_its_owners_file(made, tmp_path, name):
    os.utime(hand_in(made, "Student 1", tmp_path / "in" / "mine.xlsx"), (1e9, 1e9))
    hand_in(made, "Student 1", tmp_path / "in" / name, first(made, "Student 1", 1))
    graded = grade(made, tmp_path)
    assert totals(graded) == {"Student 1": 12}
    flags = [(each.kind, each.subject, each.student) for each in graded.problems[:2]]
    assert flags == [("copy_sent", name, "Student 2"), ("copied", name, "Student 1")]
    assert all(name in note for note in stored(graded.path)["Marks"][4:6, -2])


def test_a_copy_from_an_account_that_the_list_spells_otherwise_is_noticed(made, tmp_path):
    for sender, right in (("Student 1_5", 15), ("Pupil Z_6", 1)):
        path = tmp_path / "in" / f"{sender}_assignsubmission_file" / "Student 1.xlsx"
        hand_in(made, "Student 1", path, first(made, "Student 1", right))
    graded = grade(made, tmp_path)
    assert totals(graded) == {"Student 1": 12}
    assert [each.student for each in graded.problems[:2]] == ["Pupil Z", "Student 1"]


def test_a_folder_of_many_students_is_nobodys_own(made, tmp_path):
    for student in students(4):
        hand_in(made, student, tmp_path / "in" / "Group of Student 7" / f"{student}.xlsx")
    assert totals(grade(made, tmp_path)) == dict.fromkeys(students(4), 12)


def test_the_latest_real_attempt_is_marked_and_the_others_total_shown(made, tmp_path):
    right = keyed(made, "Student 1").answers
    attempts = {"old": first(made, "Student 1", 2), "new": right | {"12": None}, "begun": {"1": right["1"]}}
    for hours, (name, answers) in enumerate(attempts.items()):
        path = hand_in(made, "Student 1", tmp_path / "in" / f"{name}.xlsx", answers)
        os.utime(path, (1e9 + 3600 * hours,) * 2)
    graded = grade(made, tmp_path)
    assert (graded.results[0].file, graded.results[0].total) == ("new.xlsx", 11)
    assert "old.xlsx: Another file from Student 1, worth 2 of 12." in graded.facts[1]


def test_in_a_download_the_workbooks_own_time_decides(made, tmp_path):
    files = {}
    for name, year in (("a.xlsx", 2021), ("b.xlsx", 2023), ("c.xlsx", 2022)):
        with zipfile.ZipFile(hand_in(made, "Student 1", tmp_path / name)) as book:
            parts = {part: book.read(part) for part in book.namelist()}
        parts["docProps/core.xml"] = f"<dcterms:modified>{year}-01-01T00:00:00Z</dcterms:modified>".encode()
        files[name] = zipped(tmp_path / name, parts)
    graded = excelnn.grade(zipped(tmp_path / "all.zip", files), made.key, tmp_path / "marks.xlsx")
    assert graded.results[0].file == "b.xlsx"


def test_real_problems_come_first_and_the_rest_are_counted(made, tmp_path):
    hand_in(made, "Student 1", tmp_path / "in" / "mine.xlsx")
    for name in ("Student 2.pdf", ".DS_Store", "~$mine.xlsx"):
        (tmp_path / "in" / name).write_text("x")
    graded = grade(made, tmp_path)
    subjects = ["Student 2.pdf", "Students without marks (6)", "Skipped files (2)"]
    assert [each.partition(":")[0] for each in graded.facts] == subjects
    assert stored(graded.path)["Files"][4:, 1].tolist() == subjects
    assert graded.problems[0].student == "Student 2"


def test_through_moodle(tmp_path):
    made = quick(tmp_path, CLASS_LISTS / "same-name.csv")
    one, other = "Pupil A (1001)", "Pupil A (1002)"
    files = {
        "Pupil A_1002_assignsubmission_file/work.xlsx": hand_in(made, one, tmp_path / "1.xlsx"),
        "Pupil A_1001_assignsubmission_file/work.zip": zipped(
            tmp_path / "own.zip", {"w.xlsx": hand_in(made, other, tmp_path / "2.xlsx", first(made, other, 3))}
        ),
    }
    download = zipped(tmp_path / "download.zip", files)
    command = f"grade {download} --key {tmp_path}/week3 -o {tmp_path}/marks.csv"
    assert "Students marked: 2 of 3" in CliRunner().invoke(main, command).output
    heads, *rows = csv_of(tmp_path / "marks.csv")
    assert heads[-1].endswith(" - week3")
    assert rows == [
        [one, "", "1001", "a1@example.org", "", "4"],
        [other, "", "1002", "a2@example.org", "", "3"],
        ["Pupil B", "", "1003", "b@example.org", "", ""],
    ]
    book = stored(excelnn.grade(download, made.key, tmp_path / "marks.xlsx").path)
    assert book["Marks"][4, 8:10].tolist() == ["1001", "a1@example.org"]


def test_through_canvas(tmp_path):
    made = quick(tmp_path, CLASS_LISTS / "gradebook.csv")
    work = hand_in(made, "Alder, Aa", tmp_path / "1.xlsx")
    files = {"alderaa_1_70_Alder, Aa.xlsx": work, "renamedbb_LATE_2_71_Alder, Aa.xlsx": work}
    graded = excelnn.grade(zipped(tmp_path / "submissions.zip", files), made.key, tmp_path / "marks.csv")
    assert (graded.problems[0].kind, graded.problems[0].student) == ("copy_sent", "Birch, Bb")
    heads, *rows = csv_of(graded.path)
    assert heads[:-1] == ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    assert rows == [["Alder, Aa", "1", "", "a1", "S1", "4"], ["Birch, Bb", "2", "", "b2", "S1", ""]]


def test_copies_of_the_worksheet_for_all_go_by_who_uploaded_them(tmp_path):
    made = quick(tmp_path, None)
    signed = hand_in(made, "", tmp_path / "a.xlsx")
    type_into(signed, signed, {defined_cells(signed)[STUDENT_NAME]: "Pupil A"})
    files = {f"Pupil {each}_{at}_assignsubmission_file/a.xlsx": signed for at, each in enumerate("AB")}
    graded = excelnn.grade(zipped(tmp_path / "all.zip", files), made.key, tmp_path / "marks.xlsx")
    assert totals(graded) == {"Pupil A": 4, "Pupil B": 4}


def test_archives_are_read_within_the_limits(made, tmp_path, monkeypatch):
    files = {"../up.xlsx": hand_in(made, "Student 1", tmp_path / "a.xlsx"), "film.mp4": bytes(21_000_000)}
    download = zipped(tmp_path / "all.zip", files | {"cut.zip": b"PK"})
    graded = excelnn.grade(download, made.key, tmp_path / "marks.xlsx")
    assert totals(graded) == {"Student 1": 12}
    assert [(each.subject, each.kind) for each in graded.problems[:2]] == [
        ("cut.zip", "unreadable"),
        ("film.mp4", "huge"),
    ]
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    with pytest.raises(ExcelnnError, match="the limit is 1,000,000"):
        excelnn.grade(download, made.key, tmp_path / "marks.xlsx")
    download.write_bytes(download.read_bytes()[:5000])
    with pytest.raises(ExcelnnError, match="cut short"):
        excelnn.grade(download, made.key, tmp_path / "marks.xlsx")


def test_a_worksheet_saved_as_ods_gets_the_same_marks(made, tmp_path):
    right = keyed(made, "Student 1").answers
    typed = {"1": f"={right['1']}*2/2", "2": str(right["2"]).replace(".", ","), "5": "=1/0", "12": None}
    path = hand_in(made, "Student 1", tmp_path / "mine.xlsx", right | typed)
    book = openpyxl.load_workbook(path)
    book["Page 1"]["A500"] = "notes"
    book.save(path)
    options = [
        f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}",
        "--headless",
        "--convert-to",
        "ods",
    ]
    subprocess.run([libreoffice(), *options, "--outdir", tmp_path / "in", path], check=True)
    result = grade(made, tmp_path).results[0]
    assert result.file == "mine.ods"
    assert verdicts(result) == [*["right"] * 4, "not_a_number", *["right"] * 6, "blank"]


def test_no_name_becomes_a_formula_in_the_csv(tmp_path):
    made = quick(tmp_path, ["=1+1", "+A", "-A", "@A", "A;=1+1", "Pupil-A"])
    path = excelnn.grade(made.key.parents[1] / "worksheets", made.key, tmp_path / "marks.csv").path
    assert [row[0] for row in csv_of(path)[1:]] == ["'=1+1", "'+A", "'-A", "'@A", "A;'=1+1", "Pupil-A"]


def test_students_without_an_identifier_stand_first_in_the_csv(tmp_path):
    (tmp_path / "class.csv").write_text("Name,Email\nPupil A,a@example.org\nPupil B,\n")
    made = quick(tmp_path, tmp_path / "class.csv")
    path = excelnn.grade(made.key.parents[1] / "worksheets", made.key, tmp_path / "marks.csv").path
    assert [row[0] for row in csv_of(path)[1:]] == ["Pupil B", "Pupil A"]


@pytest.mark.parametrize("name", ["marks.xlsx", "marks.csv"])
def test_marks_are_replaced_only_by_marks_for_the_same_work(tmp_path, name):
    ours, theirs = quick(tmp_path / "a", students(2)), quick(tmp_path / "b", students(2), seed=1)
    output = tmp_path / "in" / name
    hand_in(ours, "Student 1", tmp_path / "in" / "1.xlsx")
    grade(ours, tmp_path, output=output)
    hand_in(ours, "Student 2", tmp_path / "in" / "late.xlsx")
    assert not grade(ours, tmp_path, output=output).problems
    before = output.read_bytes()

    hand_in(theirs, "Student 1", tmp_path / "b" / "in" / "1.xlsx")
    hand_in(ours, "Student 2", tmp_path / "a" / "in" / "only.xlsx")
    for made, folder in ((theirs, "b"), (ours, "a")):
        with pytest.raises(ExcelnnError, match="--force"):
            grade(made, tmp_path / folder, output=output)
    assert output.read_bytes() == before
    grade(theirs, tmp_path / "b", output=output, force=True)
    assert output.read_bytes() != before


def test_feedback_holds_a_students_own_work_and_nothing_of_others(made, tmp_path):
    worksheet = keyed(made, "Student 1")
    answers, _ = slipping(worksheet, "bias_forgotten")
    hand_in(made, "Student 1", tmp_path / "in" / "1.xlsx", answers)
    hand_in(made, "Student 2", tmp_path / "in" / "2.xlsx")
    hand_in(made, "Student 1", tmp_path / "in" / "Student 3.xlsx")
    graded = grade(made, tmp_path, feedback=tmp_path / "in" / "back")
    assert sorted(each.stem for each in (tmp_path / "in" / "back").iterdir()) == students(2)

    path = graded.feedback["Student 1"]
    (cells,) = stored(path).values()
    assert cells[1, 1] == "Student 1: 11 of 12"
    assert cells[4, 2:5].tolist() == [answers["1"], worksheet.answers["1"], 0]
    assert "You left out the bias" in cells[4, 5]
    for line, result in zip(cells[6, 6].split("\n"), (worksheet.answers["3"], answers["3"]), strict=True):
        working, _, shown = line.rpartition(":")[2].translate(str.maketrans("×−", "*-")).partition("=")
        assert round(eval(working), 2) == float(shown) == result
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
        everything = b"".join(map(archive.read, archive.namelist())).decode()
    assert not [each for each in students(7)[1:] if each in everything or keyed(made, each).id in everything]
    assert grade(made, tmp_path, feedback=tmp_path / "in" / "back").problems == graded.problems


def test_feedback_replaces_no_worksheet_and_no_edits(made, tmp_path):
    hand_in(made, "Student 1", tmp_path / "in" / "1.xlsx")
    shutil.copytree(made.worksheets["Student 1"].parent, tmp_path / "blank")
    with pytest.raises(ExcelnnError, match="is a worksheet"):
        grade(made, tmp_path, feedback=tmp_path / "blank", force=True)
    assert not (tmp_path / "marks.xlsx").exists()
    path = grade(made, tmp_path, feedback=tmp_path / "back").feedback["Student 1"]
    type_into(path, path, {("Feedback", 20, 1): "Well done"})
    with pytest.raises(ExcelnnError, match="someone's edits"):
        grade(made, tmp_path, feedback=tmp_path / "back")
    assert "Well done" in texts(stored(path)).values()


@pytest.mark.parametrize("lang", languages())
def test_wild_answers_give_valid_feedback_in_every_language(made, tmp_path, lang):
    wild = {"1": 1e300, "3": -800, "4": -1, "5": "=1/0", "6": "x", "8a": 2, "9": 0, "11": 0, "12": 0}
    hand_in(made, "Student 1", tmp_path / "in" / "1.xlsx", wild)
    assert_excel_rules(grade(made, tmp_path, feedback=tmp_path / "back", lang=lang).feedback["Student 1"])
