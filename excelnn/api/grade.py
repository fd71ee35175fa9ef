"""`grade`: from the worksheets that were handed in to a mark book."""

from dataclasses import dataclass
from pathlib import Path

from excelnn.errors import ExcelnnError
from excelnn.exercises.key import ANSWERS_FILE, ID_NAME, find_key, read_key
from excelnn.exercises.marking.collect import Problem, Result, collect
from excelnn.exercises.marking.handed_in import MARK_BOOK_NAME, has_name
from excelnn.exercises.marking.mark_book import mark_book
from excelnn.progress import Progress, silently
from excelnn.words import load_words
from excelnn.xlsx.package import check_replaceable, save


@dataclass(frozen=True)
class Graded:
    path: Path
    questions: list[str]
    results: list[Result]  # one for each student, with or without a file
    problems: list[Problem]


def grade(
    folder: str | Path,
    key: str | Path,
    output: str | Path = "marks.xlsx",
    *,
    lang: str | None = None,
    force: bool = False,
    progress: Progress = silently,
) -> Graded:
    """Mark every file in `folder` and its subfolders. `key` is the folder that `exercise` wrote."""
    folder, path, key_path = Path(folder), Path(output), find_key(Path(key))
    if not folder.is_dir():
        raise ExcelnnError(
            f"{folder} is not a folder. Give the folder that holds the handed-in worksheets, unzipped."
        )
    the_key = read_key(key_path)
    words = load_words(lang or the_key.language)
    keys = [key_path.resolve(), key_path.resolve().with_name(ANSWERS_FILE.name)]
    files = [
        each
        for each in sorted(folder.rglob("*"))
        if each.is_file() and each.resolve() not in keys and not has_name(each, MARK_BOOK_NAME)
    ]
    if not files:
        raise ExcelnnError(f"{folder} holds no files to mark. Put the handed-in worksheets in it.")
    # A blank worksheet looks like any file of ours that may be replaced, so this comes before --force.
    if path.is_file() and (
        has_name(path, ID_NAME) or any(path.samefile(each) for each in (*files, *keys) if each.exists())
    ):
        raise ExcelnnError(f"{path} is a worksheet, a handed-in file or a key. Choose another name with -o.")
    check_replaceable(path, force=force)
    with progress("Marking", len(files)) as advance:
        results, problems = collect(folder, files, the_key, words, advance)
    save(mark_book(the_key, results, problems, words), path, force=force)
    return Graded(path, the_key.questions, results, problems)
