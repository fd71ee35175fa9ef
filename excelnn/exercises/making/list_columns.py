"""Which columns of a class list hold names, IDs and e-mail addresses."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from excelnn.phrases import folded

Rows = Sequence[Sequence[str]]  # all of one length

_TITLE_ROWS = 12
_SHORTEST_ID = 4  # under no known header; a shorter number may be a mark
# Headers, without spaces or punctuation. Where a list has several of one kind, the earlier here wins.
_HEADERS = {
    "whole": "fullname name names displayname nomcomplet nomprénom prénomnom nometprénom lastfirst "
    "lastnamefirstname student students pupil pupils learner participant élève élèves eleve étudiant "
    "étudiants etudiant schüler alumno 이름 성명 학생 학생명 姓名 學生 学生 氏名 名前",
    "given": "firstname first firstnames firstmiddle firstmiddlename given givenname givennames forename "
    "forenames prénom prénoms prenom vorname nombre 名 名字",
    "family": "lastname last surname familyname nom noms nomdefamille nachname apellido apellidos 성 姓 姓氏",
    "id": "sisuserid idnumber studentnumber studentno id idno perm permnumber uid sid matricule matricno "
    "matriculationnumber matrikelnummer registrationnumber regno candidatenumber rollno rollnumber "
    "numérodidentification numéroétudiant numérodétudiant nétudiant ine orgdefinedid userid 학번 id번호 "
    "学号 學號 学籍号 username identifiant",
    "email": "email emailaddress mail courriel adressedecourriel adresseemail 이메일 이메일주소 邮箱 "
    "电子邮件 电子邮件地址 電子郵件 電子郵件信箱",
    "login": "sisloginid",
    "section": "section",
    "other": "no number mark marks grade score comment class classe group groupe 번호 序号 座號 班级 班級",
}
_MEANINGS = {
    header: (kind, rank) for kind, headers in _HEADERS.items() for rank, header in enumerate(headers.split())
}
_WHOSE = re.compile("^(students?|pupils?|학생|学生|學生)|(delélève|delétudiant|élève|étudiant)$")
_FAMILY_FIRST = ("성", "姓", "姓氏")


@dataclass(frozen=True)
class ListColumns:
    header: int | None  # its place among the rows
    name: list[int]  # in the order in which they are joined
    details: dict[str, int]  # by field of Student


def find_columns(rows: Rows) -> ListColumns:
    header = _header(rows)
    columns = list(zip(*rows[0 if header is None else header + 1 :], strict=True))
    heads = [""] * len(rows[0]) if header is None else [_bare(cell) for cell in rows[header]]
    found: dict[str, list[int]] = {}
    for (kind, _), at in sorted(
        (meaning, at) for at, head in enumerate(heads) if (meaning := _meaning(head))
    ):
        found.setdefault(kind, []).append(at)
    if not columns:
        return ListColumns(header, [], {})

    name = _headed_name(found, heads, columns) or _likely_name(found, columns)
    others = [at for at in range(len(columns)) if at not in name]
    ids = found.get("id", []) or [
        at
        for at in (others if header is None else found.get("whole", []))
        if at not in name and _is_ids(columns[at], _SHORTEST_ID if header is None else 1)
    ]
    emails = found.get("email") or [at for at in others if _mostly(columns[at], _is_email)]
    details = {"id": ids, "email": emails}
    if "login" in found or heads[:3] == ["student", "id", "section"]:  # Canvas's ID is not the school's
        details = {
            "id": [at for at in ids if heads[at] == "sisuserid"],
            "canvas_id": [at for at in ids if heads[at] == "id"],
            "email": emails,
            "login": found.get("login", []),
            "section": found.get("section", []),
        }
    return ListColumns(header, name, {field: places[0] for field, places in details.items() if places})


def _bare(cell: str) -> str:
    return re.sub(r"[\W_]", "", folded(cell).replace("(s)", ""))


def _meaning(head: str) -> tuple[str, int] | None:
    """Student Last means what Last does."""
    return _MEANINGS.get(head) or _MEANINGS.get(_WHOSE.sub("", head))


def _header(rows: Rows) -> int | None:
    """Only on good evidence, since a student's name looks like any other word."""

    def known_heads(at: int) -> list[str]:
        # A column of roles says Student all the way down.
        near = [row for row in (*rows[max(at - 1, 0) : at], *rows[at + 1 : at + 2]) if row != rows[at]]
        alone = (cell for column, cell in enumerate(rows[at]) if all(row[column] != cell for row in near))
        return [meaning[0] for cell in alone if (meaning := _meaning(_bare(cell)))]

    def is_header(at: int) -> bool:
        if any(map(_is_email, rows[at])):
            return False
        # Further down, the rows above must be titles and not students, who fill as many cells.
        widths = [sum(map(bool, row)) for row in rows[: at + 1]]
        kinds = known_heads(at)
        named = not {"whole", "given", "family"}.isdisjoint(kinds)
        return bool(kinds) and (named or max(widths[:-1], default=0) < widths[-1])

    if heads := list(filter(is_header, range(min(len(rows), _TITLE_ROWS)))):
        return max(heads, key=lambda at: len(known_heads(at)))
    # A word above just any numbers may be "absent".
    for top, *cells in zip(*rows, strict=True):
        counts = cells == [str(number) for number in range(1, len(rows))]
        if cells and _is_words(top) and (counts or _is_ids(cells, _SHORTEST_ID) or _mostly(cells, _is_email)):
            return 0
    return None


def _headed_name(found: dict[str, list[int]], heads: Sequence[str], columns: Rows) -> list[int]:
    whole = [at for at in found.get("whole", []) if _mostly(columns[at], _is_words)][:1]
    given, family = found.get("given", [])[:1], found.get("family", [])[:1]
    if whole and bool(given) == bool(family):
        # In "Alder, Aa" without quotes, the comma has split the name.
        split = not any(heads[1:]) and len(columns) > 1 and _are_names(columns[1])
        return [*whole, 1] if split else whole
    # Beside a first name or a surname alone, "Name" means the other part.
    given, family = given or whole, family or whole
    parts = family + given if family and heads[family[0]] in _FAMILY_FIRST else given + family
    return parts or found.get("whole", [])[:1]


def _likely_name(found: dict[str, list[int]], columns: Rows) -> list[int]:
    """The first column of names, and the next too if the first holds only one part of them."""
    headed = {at for places in found.values() for at in places}
    worded = [at for at, column in enumerate(columns) if at not in headed and _mostly(column, _is_words)]
    names = [at for at in worded if _are_names(columns[at])] or worded
    if not names:
        return [next((at for at, column in enumerate(columns) if any(column)), 0)]
    first = names[0]
    is_whole = _mostly(columns[first], lambda cell: " " in cell)
    return [first] if is_whole else [at for at in worded if (at == first + 1 and at in names) or at == first]


def _mostly(column: Sequence[str], test: Callable[[str], bool]) -> bool:
    filled = list(filter(None, column))
    return 2 * sum(map(test, filled)) > len(filled)


def _are_names(column: Sequence[str]) -> bool:
    """Unlike groups or remarks, they are mostly filled in and mostly differ."""
    return _mostly(column, _is_words) and len(set(column) - {""}) > 0.7 * len(column)


def _is_ids(column: Sequence[str], least_length: int) -> bool:
    filled = list(filter(None, column))
    return len(set(filled)) == len(filled) and _mostly(
        column, lambda cell: _is_code(cell) and cell.isalnum() and len(cell) >= least_length
    )


def _is_email(cell: str) -> bool:
    return bool(re.fullmatch(r"[^\s@]+@[^\s@]+", cell))


def _is_code(cell: str) -> bool:
    return _is_email(cell) or (" " not in cell and any(map(str.isdigit, cell)))


def _is_words(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not _is_code(cell)
