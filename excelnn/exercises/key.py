"""The teacher's key: all that marking needs, with no lesson and no layout.

A key may be graded years after it was made. Add fields only with defaults; for any other change, raise
FORMAT and go on reading the earlier ones.
"""

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    TypeAdapter,
    model_validator,
)

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.exercises.terms import Term, value
from excelnn.files import write_bytes

FORMAT = 1
EDITION = 2  # raise it when a seed comes to give other numbers, so that classes can still be added to
PLACES = 2  # of every number on a worksheet
KEY_FILE = Path("keys", "key.json")
ANSWERS_FILE = Path("keys", "answers.xlsx")

# A worksheet's defined names. They follow their cells when sheets are renamed or rows inserted.
ID_NAME = "worksheet_id"
STUDENT_NAME = "student_name"


def answer_name(cell: str) -> str:
    return f"answer_{cell}"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Mistake(_Record):
    name: str
    working: list[Term]


class Solution(_Record):
    answers: Annotated[dict[str, float], Field(min_length=1)]  # by cell, rounded
    working: list[Term]  # for each cell
    mistakes: list[Mistake]


_SOLUTIONS = TypeAdapter(list[Solution])


class PackedSolutions(Sequence[Solution]):
    """As objects, a worksheet's solutions take 50 times the memory, so only the last few read are kept so."""

    def __init__(self, given: object) -> None:
        solutions = _SOLUTIONS.validate_python(given)
        self.answers = {cell: answer for each in solutions for cell, answer in each.answers.items()}
        for solution in solutions:
            for working in (solution.working, *(mistake.working for mistake in solution.mistakes)):
                try:
                    [value(term, self.answers) for term, _ in zip(working, solution.answers, strict=True)]
                except (LookupError, TypeError) as error:
                    raise ValueError("a working that cannot be done") from error
        self._count, self._packed = len(solutions), zlib.compress(_SOLUTIONS.dump_json(solutions), 1)

    def __getitem__(self, at: Any) -> Any:
        return _unpacked(self._packed)[at]

    def __len__(self) -> int:
        return self._count

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


@lru_cache(maxsize=4)
def _unpacked(packed: bytes) -> list[Solution]:
    return _SOLUTIONS.validate_json(zlib.decompress(packed))


class Student(_Record):
    """A row of a class list, as its own text."""

    name: str = ""
    id: str = ""
    email: str = ""
    # From Canvas's gradebook alone.
    canvas_id: str = ""
    login: str = ""
    section: str = ""

    @property
    def identifiers(self) -> tuple[str, ...]:
        """The surest first. Any may be empty."""
        return self.id, self.canvas_id, self.email, self.login

    @property
    def identifier(self) -> str:
        return next(filter(None, self.identifiers), "")


class Worksheet(_Record):
    id: str
    student: str  # the name, with what tells namesakes apart; "" on a worksheet for anyone
    file: str
    solutions: Annotated[
        Sequence[Solution], PlainValidator(PackedSolutions), PlainSerializer(list, list[Solution])
    ]
    listed: Student = Student()
    edition: int = 1

    @property
    def answers(self) -> dict[str, float]:
        assert isinstance(self.solutions, PackedSolutions)
        return dict(self.solutions.answers)


class Key(_Record):
    format: int
    title: str
    language: str
    exam: bool
    seed: str  # as text, since other readers of JSON would round it
    questions: Annotated[list[str], Field(min_length=1)]  # their titles
    worksheets: list[Worksheet]

    @model_validator(mode="before")
    @classmethod
    def _is_not_from_the_future(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("format"), int) and given["format"] > FORMAT:
            raise ExcelnnError("The key was made by a later excelnn. Run: pip install --upgrade excelnn")
        return given

    @model_validator(mode="after")
    def _every_question_is_solved(self) -> Self:
        if any(len(each.solutions) != len(self.questions) for each in self.worksheets):
            raise ValueError("a worksheet with other questions")
        return self


def find_key(given: Path) -> Path:
    """From the folder that `exercise` wrote, its keys folder, or the key itself."""
    found = next((path for path in (given / KEY_FILE, given / KEY_FILE.name, given) if path.is_file()), None)
    if not found:
        raise ExcelnnError(f"There is no key at {given}. Give --key the folder that excelnn exercise wrote.")
    return found


def read_key(path: Path) -> Key:
    remedy = f"Use the {KEY_FILE} that excelnn exercise wrote, or a copy of it."
    try:
        limits.within(path.stat().st_size, limits.FILE_BYTES, f"Bytes in {path}", remedy)
        return Key.model_validate(json.loads(path.read_bytes(), object_hook=_packed_early))
    except OSError as error:
        raise ExcelnnError(f"{path} could not be read ({error.strerror}). {remedy}") from error
    except (ValueError, RecursionError) as error:
        raise ExcelnnError(f"{path} is damaged, or is not a key. {remedy}") from error


def _packed_early(record: dict[str, Any]) -> object:
    """Each worksheet as soon as it is read. The key reports one that fails, unless its format is later."""
    if "solutions" in record:
        with suppress(ValueError):
            return Worksheet.model_validate(record)
    return record


def write_key(key: Key, path: Path) -> None:
    write_bytes(path, key.model_dump_json(exclude_defaults=True).encode() + b"\n")
