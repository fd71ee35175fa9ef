"""`exercise`: worksheets for a class, and the key to them."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from excelnn.errors import ExcelnnError
from excelnn.exercises.key import ANSWERS_FILE, FORMAT, KEY_FILE, Key, Worksheet, read_key, write_key
from excelnn.exercises.making.answer_book import answer_book
from excelnn.exercises.making.class_list import ClassList, read_class_list
from excelnn.exercises.making.naming import distinct, file_names
from excelnn.exercises.making.plan import make_plan
from excelnn.exercises.making.questions import QuestionSet
from excelnn.exercises.making.step import Step
from excelnn.exercises.making.worksheet import title_of, worksheet_book
from excelnn.progress import Progress, silently
from excelnn.sources.load import load
from excelnn.sources.phrases import listed, printable
from excelnn.words import Words, load_words
from excelnn.xlsx.package import is_untouched, save

_HARD_TO_GUESS = 12  # digits of a seed


@dataclass(frozen=True)
class Exercised:
    worksheets: dict[str, Path]  # by student; "" for the one worksheet that is for anyone
    key: Path
    answers: Path  # the key as a workbook, to read and print
    questions: list[str]
    facts: list[str]  # what the teacher should know


def exercise(
    source: object = None,
    output: str | Path = "exercise",
    *,
    students: str | Path | Sequence[str] | None = None,
    topics: str | Sequence[str] = (),
    questions: int | None = None,
    exam: bool = False,
    seed: int | None = None,
    lang: str = "en",
    data: str | Path | None = None,
    target: str | None = None,
    force: bool = False,
    progress: Progress = silently,
) -> Exercised:
    """Write `output`/worksheets, to hand out, and `output`/keys, to keep.

    `source` is as for `build`. `students` is the path of a class list, or the names themselves.
    """
    folder, words = Path(output), load_words(lang)
    if folder.exists() and not folder.is_dir():
        raise ExcelnnError(f"{folder} is a file. Give -o a folder, for the worksheets and the keys.")
    roll = _roll(students, words)
    old = _earlier_key(folder / KEY_FILE, force)
    with progress("Planning", 1) as advance:
        lesson = load(source, words, data=Path(data) if data else None, target=target)
        chosen = topics.replace(",", " ").split() if isinstance(topics, str) else topics
        plan = make_plan(Step(lesson), chosen, questions)
        advance(1)
    secret = _seed(seed, exam, old)

    names = distinct(roll.names)
    files = file_names(names, {each.student: each.file for each in old.worksheets} if old else {})
    question_sets: dict[str, QuestionSet] = {}
    with progress("Choosing numbers", len(names)) as advance:
        for name in names:
            # With `exam` among the secrets, practice on the same seed gives nothing away.
            question_sets[name] = plan.set_for(secret, exam, name)
            advance(1)
    entries = [_entry(name, files[name], question_sets[name], secret) for name in names]
    titles = [title_of(task, words) for task in plan.tasks]
    key = Key(
        format=FORMAT,
        title=lesson.title,
        language=lang,
        exam=exam,
        seed=secret,
        questions=titles,
        worksheets=entries,
    )
    if old and not force:
        key = _joined(old, key, folder)

    # The key comes first, so that no worksheet is ever without one.
    write_key(key, folder / KEY_FILE)
    paths = {each.student: folder / "worksheets" / each.file for each in entries}
    answers = folder / ANSWERS_FILE
    kept = [
        path for path in (*paths.values(), answers) if path.exists() and not force and not is_untouched(path)
    ]
    with progress("Writing", len(entries)) as advance:
        for each in entries:
            if paths[each.student] not in kept:
                book = worksheet_book(plan.step.lesson, question_sets[each.student], each, words, exam=exam)
                save(book, paths[each.student], force=force)
            advance(1)
    if answers not in kept:
        save(answer_book(key, words), answers, force=force)
    if old:
        _remove_outdated(old, key, folder)

    facts = list(roll.facts)
    if lesson.train and lesson.train.method != "sgd":
        facts.append(f"The worksheets update by plain gradient descent, not by {lesson.train.method}.")
    if exam and len(secret) < _HARD_TO_GUESS:
        facts.append(
            "A student who guesses this seed can rebuild the key. Without --seed, a secret one is drawn."
        )
    if absent := [each.student or each.file for each in key.worksheets[len(entries) :]]:
        facts.append(f"The key still holds these from an earlier run: {listed(absent)}.")
    if kept:
        edited = listed(each.name for each in kept)
        facts.append(f"Someone has edited these, so they were kept (--force replaces them): {edited}.")
    return Exercised(paths, folder / KEY_FILE, answers, titles, facts)


def _roll(students: str | Path | Sequence[str] | None, words: Words) -> ClassList:
    if students is None:
        return ClassList([""], [])
    if isinstance(students, str | Path):
        return read_class_list(Path(students), words)
    names = [printable(name) for name in students]
    if not names or not all(names):
        raise ExcelnnError("students is empty, or holds an empty name. Give a name for each student.")
    return ClassList(names, [])


def _earlier_key(path: Path, force: bool) -> Key | None:
    try:
        return read_key(path) if path.exists() else None
    except ExcelnnError as error:
        if force:
            return None
        raise ExcelnnError(
            f"{error} To start again, choose another folder with -o, or add --force."
        ) from error


def _seed(given: int | None, exam: bool, old: Key | None) -> str:
    if given is not None:
        return str(given)
    if old and old.exam == exam:
        return old.seed
    return str(secrets.randbits(128)) if exam else "0"


def _entry(student: str, file: str, question_set: QuestionSet, seed: str) -> Worksheet:
    """Its id changes with its numbers, and leads back neither to them nor to a secret seed."""
    solutions = [question.solution for question in question_set.questions]
    contents = repr((seed, student, [each.model_dump_json() for each in solutions]))
    digits = hashlib.sha256(contents.encode()).hexdigest()
    return Worksheet(id=f"W{digits[:11].upper()}", student=student, file=file, solutions=solutions)


def _joined(old: Key, new: Key, folder: Path) -> Key:
    """Worksheets that were handed out stay valid, even those of students who have left the list."""
    ids = {each.student: each.id for each in new.worksheets}
    same = (old.questions, old.exam, old.seed) == (new.questions, new.exam, new.seed)
    if not same or any(ids.get(each.student, each.id) != each.id for each in old.worksheets):
        raise ExcelnnError(
            f"{folder} holds the key to other worksheets, which could then no longer be graded. "
            "Choose another folder with -o, or replace them with --force."
        )
    others = [each for each in old.worksheets if each.student not in ids]
    return new.model_copy(update={"worksheets": [*new.worksheets, *others]})


def _remove_outdated(old: Key, new: Key, folder: Path) -> None:
    """Blank worksheets that have lost their key must not be handed out with the new ones."""
    outdated = {each.file for each in old.worksheets} - {each.file for each in new.worksheets}
    for path in (folder / "worksheets").iterdir():
        if path.name in outdated and is_untouched(path):
            path.unlink()
