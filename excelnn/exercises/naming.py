"""Telling students of one name apart, and giving each a file name that every system accepts."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count

from excelnn.phrases import folded

_FORBIDDEN = re.compile(r'[\\/:*?"<>|\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)\d) *(\.|$)")  # Windows keeps these names
_LONGEST = 120  # bytes


def _variants(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in count(2))


def distinct(names: Iterable[str]) -> list[str]:
    """A repeated name gets (2), (3) and so on, but never one that is in the list already."""
    names = list(names)
    wanted, given = set(names), dict[str, None]()
    for name in names:
        free = (
            each for each in _variants(name) if each not in given and (each == name or each not in wanted)
        )
        given[next(free)] = None
    return list(given)


def without_count(name: str) -> str:
    """The name as it was before `distinct`."""
    return re.sub(r"( \(\d{1,3}\))+$", "", name)


def file_names(students: Iterable[str], earlier: Mapping[str, str]) -> dict[str, str]:
    """Those who have a file keep its name. No two names differ only in case."""
    files = dict(earlier)
    taken = set(map(folded, files.values()))
    for student in sorted(set(students) - set(files)):
        files[student] = next(
            file for stem in _variants(_stem(student)) if folded(file := f"{stem}.xlsx") not in taken
        )
        taken.add(folded(files[student]))
    return files


def _stem(student: str) -> str:
    stem = _FORBIDDEN.sub("_", student).encode()[:_LONGEST].decode(errors="ignore")
    # A leading dot hides a file, ~$ marks a lock file, and the others begin an option or a formula.
    stem = stem.lstrip(".~$=+-@ ").rstrip(". ") or "worksheet"
    return f"_{stem}" if _DEVICE.match(folded(stem)) else stem
