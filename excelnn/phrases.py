"""Comparing what people type, and quoting it back in messages."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\u200e\u200f\ud800-\udfff\ufeff\ufffe\uffff]")


def printable(text: str) -> str:
    """On one line, without stray spaces or what a cell cannot hold."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def folded(text: str) -> str:
    """The same for all spellings that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def shown(value: object) -> str:
    """A value as its author wrote it, kept short."""
    match value:
        case bool():
            return str(value).lower()
        case str():
            return f'"{shortened(value, 40)}"'
        case float():
            return f"{value:.15g}"
        case int() if value.bit_length() > 128:
            return "a number of over 38 digits"
        case list() | tuple():
            return "a list" if value else "an empty list"
        case dict():
            return "a table of keys"
    return str(value)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def listed(items: Iterable[object], most: int = 12) -> str:
    texts = [shortened(str(item), 40) for item in items]
    return ", ".join(texts if len(texts) <= most else [*texts[:most], "…"])


def suggestion(typed: object, choices: Iterable[str]) -> str:
    """The remedy for a word that is not one of the choices."""
    by_spelling = {folded(choice): choice for choice in choices}
    close = difflib.get_close_matches(folded(str(typed)), by_spelling, n=1, cutoff=0.55)
    guess = f"Did you mean {by_spelling[close[0]]}? " if close else ""
    return f"{guess}Choose from: {listed(by_spelling.values(), 24)}."


def key_path(*steps: str | int) -> str:
    """Such as model.layers[2].filters."""
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps).removeprefix(".")
    return f"{path} (counting from 0)" if any(isinstance(step, int) for step in steps) else path
