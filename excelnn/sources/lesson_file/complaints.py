"""Saying in a teacher's words why a lesson file does not fit its schema."""

import re
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from excelnn import limits
from excelnn.maths.layers import LAYERS
from excelnn.phrases import key_path, shown, suggestion
from excelnn.sources.data.options import OwnScale
from excelnn.sources.lesson_file.schema import LessonFile

KeyPath = tuple[str | int, ...]

_SECTIONS = {
    name: kind
    for name, field in LessonFile.model_fields.items()
    for kind in get_args(field.annotation) or [field.annotation]
    if isinstance(kind, type) and issubclass(kind, BaseModel)
}

_SIZE = "a whole number from 1, or two of them as [down, across]"
_NAMES = f'a list of names in quotes, such as ["one", "other"], each of 1 to {limits.NAME_LENGTH} characters'
_WANTED_FOR_KEY = {
    "model": "a [model] section with input and layers; `excelnn new` writes an example",
    "input": "a list of whole numbers from 1: [features], or [rows, columns, channels]",
    "layers": 'a list of layers, such as [{ type = "dense", units = 2 }]',
    "units": "a whole number from 1",
    "filters": "a whole number from 1",
    "kernel_size": _SIZE,
    "pool_size": _SIZE,
    "strides": _SIZE,
    "padding": '"valid" or "same"',
    "rate": "the share to drop, from 0 to below 1, such as 0.25",
    "frozen": 'a list of the layer\'s weights, such as ["bias"]',
    "adjustable": 'a list of settings, such as ["momentum"]',
    "held_out": "a count of samples, such as 30, or a fraction below 1, such as 0.2",
    "scale": '"none", "standard", a number to divide by, or { offset = ..., spread = ... }',
    "sentences": 'a list of sentences in quotes, such as ["the cat eats", "the dog runs"]',
    "thicken": "a share from 0 to below 1, such as 0.2",
    "target": "a column's name in quotes, or a list of them",
    "columns": _NAMES,
    "classes": _NAMES,
    "features": _NAMES,
    "outputs": _NAMES,
}
_WANTED_FOR_PROBLEM = {
    "int_type": "a whole number, without quotes or a decimal point",
    "float_type": "a number without quotes, such as 0.5",
    "bool_type": "true or false, without quotes",
    "string_type": "text in quotes",
    "string_too_short": "some text",
    "string_too_long": "at most {max_length} characters",
    "greater_than": "a number above {gt:g}",
    "greater_than_equal": "{ge:g} or more",
    "less_than": "a number below {lt:g}",
    "less_than_equal": "{le:g} or less",
}


def complaint(failure: ValidationError, document: dict[str, Any]) -> str:
    # A mistyped key is also a missing one; the typo is the cause.
    error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    place, value = _follow(error["loc"], document)
    where, last = key_path(*place), error["loc"][-1]
    match error["type"]:
        case "extra_forbidden":
            return f"{where} is not a key here. {_key_remedy(str(last), _owner(place, document))}"
        case "missing" if isinstance(last, str):
            return f"{key_path(*place, last)} is missing. Give {_WANTED_FOR_KEY.get(last, 'it')}."
        case "layer_type":
            kind = value.get("type")
            problem = "missing" if kind is None else shown(kind)
            return f"{key_path(*place, 'type')} is {problem}. {suggestion(kind or '', LAYERS)}"
        case "literal_error":
            choices = re.findall(r"'([^']*)'", error["ctx"]["expected"])
            return f"{where} is {shown(value)}. {suggestion(value, choices)}"
    return f"{where} is {shown(value)}. Give {_wanted(place, error)}."


def _follow(steps: KeyPath, document: Any) -> tuple[KeyPath, Any]:
    """The steps that really are in the file, and the value there. Pydantic adds steps of its own."""
    place: KeyPath = ()
    value = document
    for step in steps:
        inside = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
        if step in inside:
            place, value = (*place, step), value[step]
    return place, value


def _owner(steps: KeyPath, document: Any) -> type[BaseModel]:
    match steps[:-1]:
        case ("model", *_, "layers", int()):
            return LAYERS[_follow(steps[:-1], document)[1]["type"]]
        case ("data", "scale", *_):
            return OwnScale
        case (str(section),):
            return _SECTIONS[section]
    return LessonFile


def _key_remedy(key: str, owner: type[BaseModel]) -> str:
    if owner is LessonFile or owner in _SECTIONS.values():
        if key in LessonFile.model_fields:
            return "Move it to the top of the file, above the first [section], or make it a section."
        for name, section in _SECTIONS.items():
            if key in section.model_fields:
                return f"Move it under [{name}]."
    return suggestion(key, owner.model_fields)


def _wanted(place: KeyPath, error: ErrorDetails) -> str:
    key = next(step for step in reversed(place) if isinstance(step, str))
    if key in _WANTED_FOR_KEY and place[0] not in ("notes", "weights"):
        return _WANTED_FOR_KEY[key]
    if error["type"] in _WANTED_FOR_PROBLEM:
        return _WANTED_FOR_PROBLEM[error["type"]].format_map(error.get("ctx", {}))
    return f"it as a section, [{key_path(*place)}], with its keys on the lines below"
