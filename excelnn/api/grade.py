"""`grade`: from the worksheets that were handed in to marks, and to feedback for each student."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from excelnn.errors import ExcelnnError
from excelnn.exercises.key import ANSWERS_FILE, ID_NAME, KEY_FILE, Key, find_key, read_key
from excelnn.exercises.marking.collect import Problem, Result, collect, summary
from excelnn.exercises.marking.feedback_book import feedback_book
from excelnn.exercises.marking.files import Uploads, paths_in
from excelnn.exercises.marking.mark_book import mark_book, marked_in
from excelnn.exercises.marking.marks_csv import csv_rows, is_marks_csv, loses_marks, write_csv
from excelnn.exercises.marking.named_cells import FEEDBACK_NAME, MARK_BOOK_NAME, named_values
from excelnn.exercises.naming import file_names
from excelnn.progress import Progress, silently, uncollected
from excelnn.words import load_words
from excelnn.xlsx.package import check_replaceable, is_untouched, save

_REMEDY = "Choose another name with -o, or replace it with --force."


@dataclass(frozen=True)
class Graded:
    path: Path
    questions: list[str]
    results: list[Result]  # one for each student, with or without a file
    problems: list[Problem]  # the gravest first
    facts: list[str]  # the problems, with the routine ones only counted
    feedback: dict[str, Path]  # by student


@uncollected()
def grade(
    folder: str | Path,
    key: str | Path,
    output: str | Path = "marks.xlsx",
    *,
    feedback: str | Path | None = None,
    lang: str | None = None,
    force: bool = False,
    progress: Progress = silently,
) -> Graded:
    """Mark every file in `folder`, which may be a .zip. `key` is the folder that `exercise` wrote.

    `output` is a mark book (.xlsx), or totals to import (.csv). `feedback` is a folder for a file a student.
    """
    source, path, key_path = Path(folder), Path(output), find_key(Path(key)).resolve()
    the_key = read_key(key_path)
    words = load_words(lang or the_key.language)
    keys = [key_path, key_path.with_name(ANSWERS_FILE.name)]
    files = [each for each in paths_in(source, keys) if not is_marks_csv(each)]
    inputs = {each.resolve() for each in (*files, *keys)}
    is_csv = path.suffix.lower() == ".csv"
    _check_is_no_input(path, inputs, MARK_BOOK_NAME, "name with -o")
    if not is_csv and path.suffix.lower() != ".xlsx" and not path.is_dir():
        raise ExcelnnError(f"{path} is no name for marks. Give one that ends in .xlsx or .csv.")
    if not is_csv or path.is_dir():
        check_replaceable(path, force=force)

    uploads = Uploads(source, files)
    if not (count := len(uploads)):
        raise ExcelnnError(f"{source} holds no files to mark. Put the handed-in worksheets in it.")
    with progress("Marking", count) as advance:
        results, problems = collect(uploads, the_key, words, advance)
    marked = [each for each in results if each.file]
    letters = _feedback_paths(Path(feedback), marked, inputs, force) if feedback else {}

    if is_csv:
        rows = csv_rows(_assignment(the_key, key_path), results)
        if path.exists() and not force and loses_marks(path, rows):
            raise ExcelnnError(
                f"{path} holds other marks, or someone's edits, so it was left as it is. {_REMEDY}"
            )
        write_csv(rows, path)
    else:
        if not force and not marked_in(path) <= {(each.student, each.worksheet.id) for each in marked}:
            raise ExcelnnError(
                f"{path} may hold marks from another key or other files, so it was kept. {_REMEDY}"
            )
        save(mark_book(the_key, results, problems, words), path, force=force)
    if letters:
        with progress("Writing feedback", len(marked)) as advance:
            for each in marked:
                save(feedback_book(the_key, each, words), letters[each.student], force=force)
                gc.collect(0)  # its skeleton, which is full of cycles
                advance(1)
    facts = [f"{subject}: {text}" for subject, text in summary(problems, words)]
    return Graded(path, the_key.questions, results, problems, facts, letters)


def _check_is_no_input(path: Path, inputs: set[Path], own_name: str, choice: str) -> None:
    """A blank worksheet looks like any file of ours that may be replaced, so not even --force does."""
    names = named_values(path)
    if ID_NAME in names or (path.resolve() in inputs and own_name not in names):
        raise ExcelnnError(f"{path} is a worksheet, a handed-in file or a key. Choose another {choice}.")


def _feedback_paths(
    folder: Path, results: Sequence[Result], inputs: set[Path], force: bool
) -> dict[str, Path]:
    """All are checked before any is written."""
    if folder.exists() and not folder.is_dir():
        raise ExcelnnError(f"{folder} is a file. Give --feedback a folder.")
    files = file_names((each.student for each in results), {})
    for result in results:
        if (path := folder / files[result.student]).exists():
            _check_is_no_input(path, inputs, FEEDBACK_NAME, "folder with --feedback")
            is_ours = named_values(path).get(FEEDBACK_NAME) == result.worksheet.id and is_untouched(path)
            if not is_ours and not force:
                raise ExcelnnError(
                    f"{path} holds someone's edits, or is not feedback on this worksheet, so nothing was "
                    "written. Choose another folder with --feedback, or replace it with --force."
                )
    return {each.student: folder / files[each.student] for each in results}


def _assignment(key: Key, path: Path) -> str:
    """With the folder's name, or Canvas would put one week's marks over another's."""
    in_its_folder = path.parent.name == KEY_FILE.parent.name
    return f"{key.title} - {path.parents[1].name}" if in_its_folder else key.title
