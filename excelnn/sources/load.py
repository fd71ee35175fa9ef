"""From whatever the user names to a lesson."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from excelnn.errors import ExcelnnError
from excelnn.lesson import Lesson
from excelnn.phrases import suggestion
from excelnn.resources import COURSE
from excelnn.sources.builtin import builtin_lesson, with_other_data
from excelnn.sources.data.options import DataFlags
from excelnn.sources.lesson_file import read_lesson
from excelnn.words import Words

_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".data", ".xlsx", ".xls", ".ods")


def load(
    source: object,
    words: Words,
    *,
    data: Path | None = None,
    input_shape: Sequence[int] | None = None,
    **flags: Unpack[DataFlags],
) -> Lesson:
    """The readers of models and of bare data are imported on demand, to keep a plain build quick."""
    if isinstance(source, Lesson):
        return source
    if source is None and data:
        from excelnn.sources.choose import choose

        return choose(data, **flags).lesson
    source = "rabbit" if source is None else source
    if isinstance(source, str) and source.lower() in COURSE:
        if not (data or any(flags.values())):
            return builtin_lesson(source.lower(), words)
        return with_other_data(source.lower(), data, **flags)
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
            return read_lesson(path, data, **flags)
    from excelnn.sources.models import lesson_from_model

    return lesson_from_model(source, data=data, input_shape=input_shape, **flags)
