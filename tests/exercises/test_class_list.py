"""Who is in a class list."""

import csv
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from excelnn import ExcelnnError
from excelnn.exercises.key import Student, Worksheet
from excelnn.exercises.making.class_list import read_class_list, told_apart
from excelnn.exercises.naming import distinct, file_names
from tests.exercises.tools import CLASS_LISTS


def read(folder, text, encoding="utf-8"):
    Path(folder, "class.csv").write_bytes(text.encode(encoding))
    return read_class_list(Path(folder, "class.csv"))


def names(class_list):
    return [each.name for each in class_list.students]


def pupils(letters):
    return [f"Pupil {letter}" for letter in letters]


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("late-joiners", pupils("ABCDEFGHIJKLMNOPQRST")),
        ("blank-marks", pupils("ABCD")),
        ("no-header", pupils("ABCD")),
        ("gradebook", ["Alder, Aa", "Birch, Bb"]),
        ("registrar", ["AA ALDER", "BB BIRCH", "CC CEDAR"]),
        ("same-name", ["Pupil A (1001)", "Pupil A (1002)", "Pupil B"]),
    ],
)
def test_nobody_is_lost_or_invented(file, expected):
    assert list(told_apart(read_class_list(CLASS_LISTS / f"{file}.csv").students)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Student A\nStudent B\n",
        "Name\nStudent A\n\nStudent B\n",
        "Class 3B\n\nStudent name:\nStudent A\nStudent B\n",
        "Students\nName,Group\nStudent A,1\nName,Group\nStudent B,1\nTotal: 2\n",
        "姓名\nStudent A\nStudent B\n",
        "姓,名\nStudent,A\nStudent,B\n",
        "First name,Last name\nStudent,A\nStudent,B\n",
        "Nom;Prénom;Classe\nA;Student;3B\nB;Student;3B\n",
        "Name\tSurname\nStudent\tA\nStudent\tB\n",
        "Student,Name,Email\n17,Student A,a@example.org\n18,Student B,b@example.org\n",
        "Nr,Who\n1,Student A\n2,Student B\n",
        "Who,Mark\nStudent A,1\nStudent B,2\nAverage,1.5\n",
        "absent,Student A\n12,Student B\n",
        "Class 3B\n\nStudent A,12\nStudent B,\n",
        "Name,ID\nStudent A,1\nStudent B,2\nTotal,3\n",
        "1,Student A,3B\n2,Student B,3B\n",
        "Student A,Student\nStudent B,Student\n",
        "Student A,absent\nStudent B,present\n",
        "Name,ID\nStudent A,1\nStudent B,2\nStudent A,1\n",
    ],
)
def test_lists_as_teachers_keep_them(tmp_path, text):
    assert names(read(tmp_path, text)) == ["Student A", "Student B"]


@settings(max_examples=40)
@given(
    st.permutations(["Name", "ID number", "Email", "Group", "Mark"]),
    st.lists(st.sets(st.sampled_from(["ID number", "Email", "Group", "Mark"])), min_size=1, max_size=8),
)
def test_a_row_with_a_name_is_a_student_whatever_it_lacks(tmp_path_factory, heads, gaps):
    rows = [
        {"Name": f"Student {at}", "ID number": f"00{at}", "Email": f"{at}@example.org", "Group": 1, "Mark": 5}
        | dict.fromkeys(empty, "")
        for at, empty in enumerate(gaps)
    ]
    with (path := tmp_path_factory.mktemp("list") / "class.csv").open("w", newline="") as file:
        csv.writer(file).writerows([heads, *([row[head] for head in heads] for row in rows)])
    expected = [Student(name=row["Name"], id=row["ID number"], email=row["Email"]) for row in rows]
    assert read_class_list(path).students == expected


def test_ids_and_addresses_are_kept_as_text(tmp_path):
    assert read_class_list(CLASS_LISTS / "registrar.csv").students[2] == Student(
        name="CC CEDAR", id="1000003", email="c@example.org"
    )
    assert read(tmp_path, "00123,Pupil A,a@example.org\n00124,Pupil B,\n").students[0] == Student(
        name="Pupil A", id="00123", email="a@example.org"
    )
    book = openpyxl.Workbook()
    for row in (["Name", "ID"], ["Pupil A", 20270000123], ["Pupil B", "007"]):
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    assert [each.id for each in read_class_list(tmp_path / "class.xlsx").students] == ["20270000123", "007"]


def test_a_top_row_that_may_be_a_student_is_kept_and_mentioned(tmp_path):
    found = read(tmp_path, "Kids\nStudent A\n")
    assert names(found) == ["Kids", "Student A"]
    assert "Kids counts as a student" in found.facts[1]


def test_whoever_is_skipped_is_named(tmp_path):
    assert read_class_list(CLASS_LISTS / "gradebook.csv").facts[-2:] == [
        'Skipped row 3, "Points Possible": not a student.',
        'Skipped row 6, "Student, Test": Canvas\'s test student.',
    ]
    found = read(tmp_path, "Name,Email\nPupil A,\n,b@example.org\n")
    assert found.facts[-1] == 'Skipped row 3, "b@example.org": no name.'


def test_numbers_may_stand_for_names(tmp_path):
    assert names(read(tmp_path, "Student\n007\n008\n", "utf-16")) == ["007", "008"]


@pytest.mark.parametrize("text", ["", "Name\n"])
def test_a_list_of_nobody_is_refused(tmp_path, text):
    with pytest.raises(ExcelnnError, match="student"):
        read(tmp_path, text)


def test_a_namesake_who_joins_does_not_take_the_others_worksheet():
    first, second = Student(name="Pupil A", id="1"), Student(name="Pupil A", id="2")
    earlier = [Worksheet(id="", student="Pupil A", file="", solutions=[], listed=first)]
    assert told_apart([second, first], earlier) == {"Pupil A (2)": second, "Pupil A": first}
    assert told_apart([second], earlier) == {"Pupil A (2)": second}


def test_repeated_names_are_numbered_around_those_in_the_list():
    assert distinct(["A", "A", "A (2)"]) == ["A", "A (3)", "A (2)"]


def test_a_newcomer_does_not_take_an_earlier_students_file():
    assert file_names(["A", "a"], {"a": "a.xlsx"}) == {"a": "a.xlsx", "A": "A (2).xlsx"}
