import pytest

from excelnn import ExcelnnError
from excelnn.exercises.making.class_list import read_class_list
from excelnn.exercises.making.naming import distinct, file_names
from excelnn.words import load_words


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "class.csv").write_bytes(text.encode(encoding))
    return read_class_list(tmp_path / "class.csv", load_words())


@pytest.mark.parametrize(
    "text",
    [
        "Student A\nStudent B\n",
        "Name\nStudent A\n\nStudent B\n",
        "Class 3B\n\nStudent name:\nStudent A\nStudent B\n",
        "姓名\nStudent A\nStudent B\n",
        "First name,Last name\nStudent,A\nStudent,B\n",
        "Prénom;Nom;Classe\nStudent;A;3B\nStudent;B;3B\n",
        "Name\tSurname\nStudent\tA\nStudent\tB\n",
        "Student,Name,Email\n17,Student A,a@example.org\n18,Student B,b@example.org\n",
        "No,Who\n1,Student A\n2,Student B\n",
        "1,Student A,3B\n2,Student B,3B\n",
    ],
)
def test_lists_as_teachers_keep_them(tmp_path, text):
    assert read(tmp_path, text).names == ["Student A", "Student B"]


def test_a_top_row_that_may_be_a_student_is_kept_and_mentioned(tmp_path):
    found = read(tmp_path, "Kids\nStudent A\n")
    assert found.names == ["Kids", "Student A"]
    assert "Kids counts as a student" in found.facts[1]


def test_a_row_without_a_name_is_mentioned(tmp_path):
    assert "no name: 3." in read(tmp_path, "No,Name\n1,Student A\n2,\n3,Student B\n").facts[1]


def test_numbers_may_stand_for_names(tmp_path):
    assert read(tmp_path, "Student\n007\n008\n", "utf-16").names == ["007", "008"]


@pytest.mark.parametrize("text", ["", "Name\n"])
def test_a_list_of_nobody_is_refused(tmp_path, text):
    with pytest.raises(ExcelnnError, match="student"):
        read(tmp_path, text)


def test_repeated_names_are_numbered_around_those_in_the_list():
    assert distinct(["A", "A", "A (2)"]) == ["A", "A (3)", "A (2)"]


def test_a_newcomer_does_not_take_an_earlier_students_file():
    assert file_names(["A", "a"], {"a": "a.xlsx"}) == {"a": "a.xlsx", "A": "A (2).xlsx"}
