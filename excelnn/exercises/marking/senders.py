"""Who handed a file in, as far as its name and its folders tell."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from excelnn.exercises.key import Worksheet
from excelnn.exercises.naming import without_count

# What Moodle and Canvas put before the name that the student gave the file.
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_[a-z]+_?")
_CANVAS = re.compile(r"(?P<name>[^\W_]+)_(?:LATE_)?(?P<number>\d+)_\d+_")
_SHORTEST_ID = 5  # a shorter one may be a year or a week, unless it is the file's whole name
_MOST_COPIES = 3  # a folder with more students' worksheets is a group's, whatever its name


def account(file: str) -> tuple[str, str] | None:
    """The name and the number under which Moodle or Canvas stored the file."""
    matches = (_MOODLE.match(part) or _CANVAS.match(part) for part in file.split("/"))
    return next(((each["name"], each["number"]) for each in matches if each), None)


class Senders:
    def __init__(self, worksheets: Iterable[Worksheet], owners: Mapping[str, str]) -> None:
        """`owners` says whose worksheet each file holds."""
        self._by_words: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._by_id: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._by_canvas_id: dict[str, set[str]] = defaultdict(set)
        for each in (each for each in worksheets if each.student):
            for words in _spellings(each):
                self._by_words[words].add(each.student)
            self._by_id[_words(each.listed.id)].add(each.student)
            self._by_canvas_id[each.listed.canvas_id].add(each.student)
        self._longest = max(map(len, self._by_words), default=0)
        self._owners_under: dict[str, set[str]] = defaultdict(set)
        self._accounts: dict[str, set[tuple[str, str]]] = defaultdict(set)  # that bear the student's name
        for file, owner in owners.items():
            if (stored := account(file)) and owner in self._named(stored[0]):
                self._accounts[owner].add(stored)
            for path, _ in _steps(file):
                self._owners_under[path].add(owner)

    def of(self, file: str) -> set[str]:
        """Namesakes may leave several. What stands first decides, since the school's system puts it there."""
        for path, part in _steps(file):
            if len(self._owners_under[path]) <= _MOST_COPIES and (found := self._in(part)):
                return found
        return set()

    def other_than(self, owner: str, file: str) -> list[str]:
        """Who sent the owner's worksheet, if it was someone else. They may be missing from the class list."""
        if (senders := self.of(file)) and owner not in senders:
            return sorted(senders)
        stored, own = account(file), self._accounts[owner]
        return [stored[0]] if stored and own and stored not in own else []

    def _in(self, part: str) -> set[str]:
        if (canvas := _CANVAS.match(part)) and (found := self._by_canvas_id.get(canvas["number"])):
            return found
        if added := _MOODLE.match(part) or canvas:
            return self._named(added["name"]) or self._named(part[added.end() :])
        return self._named(part)

    def _named(self, text: str) -> set[str]:
        words = _words(re.sub(r"\.(xlsx|ods|zip)$", "", text, flags=re.IGNORECASE))
        for start in range(len(words)):
            for end in range(min(start + self._longest, len(words)), start, -1):
                if found := self._by_words.get(words[start:end]):
                    return found
        return self._by_id.get(words, set()) if words and "." in text else set()


def _steps(file: str) -> Iterator[tuple[str, str]]:
    """Each folder and then the file: its path, and its own name."""
    parts = file.split("/")
    return (("/".join(parts[:at]), part) for at, part in enumerate(parts, 1))


def _words(text: str) -> tuple[str, ...]:
    """Without the case, accents and punctuation that file names lose."""
    bare = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", text.casefold()))
    return tuple(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare)))


def _spellings(worksheet: Worksheet) -> Iterator[tuple[str, ...]]:
    student = worksheet.listed
    name = _words(student.name or without_count(worksheet.student))
    for at in range(len(name)):  # the surname may come first, and Canvas drops the spaces
        turned = name[at:] + name[:at]
        yield ("".join(turned),)
        if not at or all(map(str.isalpha, name)):
            yield turned
    # (2) may as well mark a second download.
    yield _words(without_count(worksheet.student))
    yield _words(without_count(worksheet.file.removesuffix(".xlsx")))
    yield from (_words(each) for each in (student.id, student.email) if len(each) >= _SHORTEST_ID)
