"""From whatever the user names to a lesson."""

from collections.abc import Sequence
from pathlib import Path

from excelnn.errors import ExcelnnError
from excelnn.lesson import Lesson
from excelnn.resources import COURSE, LESSONS
from excelnn.sources.builtin import builtin_lesson
from excelnn.sources.lesson_file import read_lesson
from excelnn.sources.phrases import suggestion
from excelnn.words import Words

_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def load(
    source: object,
    words: Words,
    *,
    data: Path | None = None,
    target: str | None = None,
    scale: str | None = None,
    input_shape: Sequence[int] | None = None,
) -> Lesson:
    """The readers of models and of bare data are imported on demand, to keep a plain build quick."""
    if isinstance(source, Lesson):
        return source
    if source is None and data:
        from excelnn.sources.choose import lesson_for_data

        return lesson_for_data(data, target=target, scale=scale)
    source = "rabbit" if source is None else source
    if isinstance(source, str) and source.lower() in COURSE:
        if not (data or target or scale):
            return builtin_lesson(source.lower(), words)
        return _with_other_data(source.lower(), data, target, scale)
    if isinstance(source, str | Path):
        path = Path(source)
        if not path.suffix and Path(f"{source}.toml").is_file():
            path = Path(f"{source}.toml")
        if not path.exists():
            hint = (
                f"Built-in lessons: {suggestion(path.name, COURSE)}" if not path.suffix else "Check the name."
            )
            raise ExcelnnError(f"There is no lesson or file {path}. {hint}")
        if path.is_dir() or path.suffix.lower() in _DATA_SUFFIXES:
            raise ExcelnnError(f"{path} looks like data, not a lesson or a model. Give it as --data {path}.")
        if path.suffix.lower() == ".toml":
            return read_lesson(path, data, target, scale)
    from excelnn.sources.models import lesson_from_model

    return lesson_from_model(source, data=data, target=target, scale=scale, input_shape=input_shape)


def _with_other_data(name: str, data: Path | None, target: str | None, scale: str | None) -> Lesson:
    path = LESSONS / f"{name}.toml"
    try:
        return read_lesson(path, data, target, scale)
    except ExcelnnError as error:
        problem = str(error).removeprefix(f"{path}: ")
        raise ExcelnnError(f"{problem} To change the lesson, get a copy with: excelnn new {name}") from error
