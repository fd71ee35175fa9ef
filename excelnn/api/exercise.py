"""`exercise`: worksheets for a class, and the key to them."""

import gc
import io
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from excelnn.errors import ExcelnnError
from excelnn.exercises.key import ANSWERS_FILE, EDITION, FORMAT, KEY_FILE, Key, write_key
from excelnn.exercises.making.answer_book import answer_book
from excelnn.exercises.making.class_list import class_list_of, told_apart
from excelnn.exercises.making.earlier_run import EarlierRun
from excelnn.exercises.making.plan import make_plan
from excelnn.exercises.making.step import PracticeStep
from excelnn.exercises.making.worksheet import Design, key_entry, title_of
from excelnn.exercises.naming import file_names
from excelnn.files import write_bytes
from excelnn.layout.names import Names
from excelnn.layout.screen import DEFAULT, Screen
from excelnn.phrases import listed
from excelnn.progress import Progress, silently, uncollected
from excelnn.sources.load import load
from excelnn.words import load_words
from excelnn.xlsx.package import must_be_kept, save, write_book

_HARD_TO_GUESS = 12  # digits of a seed


@dataclass(frozen=True)
class Exercised:
    worksheets: dict[str, Path]  # by student; "" for the one worksheet that is for anyone
    key: Path
    answers: Path  # the key as a workbook, to read and print
    questions: list[str]
    facts: list[str]  # what the teacher should know


@uncollected()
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
    screen: str = DEFAULT,
    data: str | Path | None = None,
    target: str | None = None,
    decimal: str | None = None,
    split: str | None = None,
    force: bool = False,
    progress: Progress = silently,
) -> Exercised:
    """Write `output`/worksheets, to hand out, and `output`/keys, to keep.

    `source` is as for `build`. `students` is the path of a class list, or the names themselves.
    """
    folder, words, window = Path(output), load_words(lang), Screen.of(screen)
    if folder.exists() and not folder.is_dir():
        raise ExcelnnError(f"{folder} is a file. Give -o a folder, for the worksheets and the keys.")
    class_list, earlier = class_list_of(students), EarlierRun.at(folder, force=force)
    with progress("Planning", 1) as advance:
        lesson = load(
            source, words, data=Path(data) if data else None, target=target, decimal=decimal, split=split
        )
        chosen = topics.replace(",", " ").split() if isinstance(topics, str) else topics
        plan = make_plan(PracticeStep(lesson), chosen, questions)
        advance(1)
    names = Names(plan.step.lesson, words)
    key = Key(
        format=FORMAT,
        title=lesson.title,
        language=lang,
        exam=exam,
        seed=earlier.seed(seed, exam=exam),
        questions=[title_of(task, names) for task in plan.tasks],
        worksheets=[],
    )
    earlier.check_goes_on(key)

    # Fitted to nobody's questions, so that no student's pages depend on who else is listed.
    design = Design(lesson.title, names, window, exam).fitted_to(plan.set_for("specimen"))
    roll = told_apart(class_list.students, earlier.worksheets)
    handed_out = {each.student: each for each in earlier.worksheets}
    files = file_names(
        roll, {each.student: each.file for each in earlier.key.worksheets} if earlier.key else {}
    )
    paths, answers = {name: folder / "worksheets" / files[name] for name in roll}, folder / ANSWERS_FILE

    is_edited = partial(must_be_kept, force=force)

    # Worksheets wait until their key is written, so that none is ever without one.
    waiting, skeleton = deque[tuple[Path, io.BytesIO]](), None
    with progress("Writing", len(roll)) as advance:
        for name, student in roll.items():
            old = handed_out.get(name)
            if old and old.edition != EDITION:
                key.worksheets.append(old.model_copy(update={"listed": student}))
            else:
                # With `exam` among the secrets, practice on the same seed gives nothing away.
                question_set = plan.set_for(key.seed, exam, name)
                key.worksheets.append(entry := key_entry(name, student, files[name], question_set, key.seed))
                if old and old.id != entry.id:
                    raise earlier.refusal()
                waiting.append((paths[name], file := io.BytesIO()))
                skeleton = write_book(design.book(question_set, entry), file, like=skeleton)
                gc.collect(0)  # that book, which is full of cycles
            advance(1)
        absent = [each for each in earlier.worksheets if each.student not in roll]
        key.worksheets.extend(absent)
        set_aside = earlier.set_key_aside(key)
        write_key(key, folder / KEY_FILE)
        while waiting:
            path, file = waiting.popleft()
            if not is_edited(path):
                write_bytes(path, file.getvalue())
    if not is_edited(answers):
        save(answer_book(key, words), answers, force=force)
    earlier.remove_outdated(key)

    facts = list(class_list.facts)
    if lesson.train and lesson.train.method != "sgd":
        facts.append(f"The worksheets update by plain gradient descent, not by {lesson.train.method}.")
    if exam and len(key.seed) < _HARD_TO_GUESS:
        facts.append(
            "A student who guesses this seed can rebuild the key. Without --seed, a secret one is drawn."
        )
    if set_aside:
        facts.append(f'These replace other worksheets. To grade those, give --key "{set_aside}".')
    if absent:
        kept = listed(each.student or each.file for each in absent)
        facts.append(f"The key still holds these from an earlier run: {kept}.")
    if gone := [path.name for path in paths.values() if not path.exists()]:
        facts.append(f"An earlier excelnn made these, so only --force can write them again: {listed(gone)}.")
    if edited := [path.name for path in (*paths.values(), answers) if is_edited(path)]:
        facts.append(
            f"Someone has edited these, so they were kept (--force replaces them): {listed(edited)}."
        )
    return Exercised(paths, folder / KEY_FILE, answers, key.questions, facts)
