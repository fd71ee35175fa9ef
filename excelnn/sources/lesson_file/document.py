"""A lesson file as plain TOML values, free of what no workbook could hold."""

import re
from pathlib import Path
from typing import Any

import tomli

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.phrases import key_path, shortened, shown

_KEYWORDS = {
    "type",
    "activation",
    "padding",
    "loss",
    "optimizer",
    "kernel_initializer",
    "embeddings_initializer",
    "frozen",
    "adjustable",
}
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_document(path: Path) -> dict[str, Any]:
    try:
        remedy = "Put the samples in a table, and name it in data.path."
        limits.within(path.stat().st_size, limits.LESSON_BYTES, "Bytes in the lesson file", remedy)
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ExcelnnError(f"The file could not be read ({error.strerror}). Check the name.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ExcelnnError(
            f"Line {line} is not UTF-8 text, as a lesson file must be. Save it again, with encoding UTF-8."
        ) from error
    try:
        document: dict[str, Any] = _tidied(tomli.loads(text), ())
    except tomli.TOMLDecodeError as error:
        raise ExcelnnError(_syntax_complaint(str(error), text)) from error
    except (RecursionError, ValueError) as error:
        raise ExcelnnError(
            "It has brackets hundreds deep, or a number with thousands of digits. Remove them."
        ) from error
    return document


def _syntax_complaint(problem: str, text: str) -> str:
    place = re.search(r"at line (\d+)", problem)
    line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
    quote = f" The line reads: «{shortened(line, 80)}». " if line else " "
    if "overwrite" in problem or "twice" in problem:
        remedy = "Give each key, and each [section], only once."
    elif "\xa0" in line:
        remedy = "It has a no-break space, as copied text often does. Type its spaces again."
    elif "\\" in line:
        remedy = "Write a path with / between its folders."
    else:
        remedy = (
            'Text needs straight "quotes", decimals a point (0.5), and lists commas and a closing bracket; '
            "true and false are in small letters."
        )
    return f"This is not valid TOML: {problem}.{quote}{remedy}"


def _tidied(value: Any, place: tuple[str | int, ...]) -> Any:
    """Keywords in small letters, and every number and text checked."""
    if isinstance(value, dict):
        return {key: _tidied(each, (*place, key)) for key, each in value.items()}
    if isinstance(value, list):
        return [_tidied(each, (*place, index)) for index, each in enumerate(value)]
    if isinstance(value, int | float) and not abs(value) <= limits.MAGNITUDE:
        raise ExcelnnError(
            f"{key_path(*place)} is {shown(value)}. Give a number between −{limits.MAGNITUDE:.0e} "
            f"and {limits.MAGNITUDE:.0e}."
        )
    if isinstance(value, str):
        if _UNPRINTABLE.search(value):
            raise ExcelnnError(
                f"{key_path(*place)} has a control character in it. Remove it; if you meant \\, write \\\\."
            )
        if place[0] in ("model", "train") and _KEYWORDS & set(place[-2:]):
            return value.strip().lower()
    return value
