"""All that a student reads, from one file per language in templates/."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

import tomli

from excelnn.errors import ExcelnnError
from excelnn.resources import TEMPLATES

_NOT_LANGUAGES = ("theme", "new-lesson")


@dataclass(frozen=True)
class Words:
    entries: Mapping[str, str]  # by dotted key

    def __call__(self, key: str, /, **details: object) -> str:
        text = self.entries[key]
        return "".join(map(str, self.pieces(key, details))) if "{" in text or "}" in text else text

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def first(self, *keys: str) -> str:
        """The first of the keys that has an entry; the special ones come before the general."""
        return next((key for key in keys if key in self), keys[-1])

    def pieces(self, key: str, details: Mapping[str, Any]) -> Iterator[Any]:
        """The entry's own text, and the details in their places."""
        for text, name, _, _ in Formatter().parse(self.entries[key]):
            yield text
            if name is not None:
                yield details[name]

    def under(self, section: str) -> dict[str, str]:
        start = f"{section}."
        return {key.removeprefix(start): text for key, text in self.entries.items() if key.startswith(start)}

    def own_sentences(self, lesson: str) -> list[str]:
        """A built-in lesson's. The words of its sheet of sentences stand among them."""
        return [text for key, text in self.under(f"lessons.{lesson}.sentences").items() if key.isdecimal()]

    def lesson_names(self, lesson: str) -> dict[str, tuple[str, ...]]:
        """The keys of a built-in lesson's `[data]` that are words."""
        keys = ("classes", "features", "outputs")
        return {
            key: tuple(names.values()) for key in keys if (names := self.under(f"lessons.{lesson}.{key}"))
        }


def languages() -> list[str]:
    return sorted(path.stem for path in TEMPLATES.glob("*.toml") if path.stem not in _NOT_LANGUAGES)


def load_words(language: str = "en") -> Words:
    """`language` is a code, such as `fr`, or the path of a wording file."""
    known = {code.lower(): TEMPLATES / f"{code}.toml" for code in languages()}
    path = known.get(language.lower().replace("_", "-"), Path(language))
    if not path.is_file():
        raise ExcelnnError(
            f"There is no language {language}. Choose {', '.join(languages())}, or give a wording file."
        )
    entries = _read(path)
    if faults := list(_faults(entries)):
        more = f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
        raise ExcelnnError(f"{path}: {faults[0]}{more}. Compare it with {TEMPLATES / 'en.toml'}.")
    return Words(entries)


def _read(path: Path) -> dict[str, Any]:
    try:
        return _parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ExcelnnError(f"{path} could not be read: {error}. Save it as TOML in UTF-8.") from error


@cache
def _parse(text: str) -> dict[str, Any]:
    def flat(table: Mapping[str, Any], start: str) -> Iterator[tuple[str, Any]]:
        for key, value in table.items():
            yield from flat(value, f"{start}{key}.") if isinstance(value, dict) else [(start + key, value)]

    return dict(flat(tomli.loads(text), ""))


def _faults(entries: Mapping[str, Any]) -> Iterator[str]:
    english = _read(TEMPLATES / "en.toml")
    yield from (f"the entry {key} is missing" for key in english if key not in entries)
    for key, text in entries.items():
        if key not in english:
            yield f"the entry {key} is not one that excelnn uses"
        elif text != english[key] and (not isinstance(text, str) or _blanks(text) != _blanks(english[key])):
            wanted = " ".join(f"{{{name}}}" for name in sorted(_blanks(english[key]) or ()))
            yield f"the entry {key} must be a text with {wanted or 'nothing'} in braces"


def _blanks(text: str) -> set[str] | None:
    try:
        return {name for _, name, _, _ in Formatter().parse(text) if name is not None}
    except ValueError:
        return None
