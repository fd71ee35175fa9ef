"""Saving a book: whole or not at all, the same bytes every time, and never over someone's work."""

import hashlib
import re
import zipfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from html import escape
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO

from isal import isal_zlib

from excelnn.errors import ExcelnnError
from excelnn.files import whole_file
from excelnn.progress import Advance
from excelnn.xlsx.cells import dimension, rows_xml
from excelnn.xlsx.rules import rules_xml, validations_xml
from excelnn.xlsx.sheet import Book, Sheet
from excelnn.xlsx.skeleton import UNSEALED, Skeleton
from excelnn.xlsx.stylesheet import Numbering, counted, stylesheet

_SEALED = "docProps/custom.xml"
_STYLES = "xl/styles.xml"
_WORKBOOK = "xl/workbook.xml"
_PIECE = 1_000_000  # bytes to pack at a time. It is fixed, since the packed bytes depend on it
_PIECES_WAITING = 3

Named = tuple[str, bytes]  # after the name of its part


def is_untouched(path: Path) -> bool:
    """Whether we wrote this file and nobody has saved it since."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_SEALED) as properties:
            return _seal(archive) in properties.read(10_000)
    except (zipfile.BadZipFile, KeyError, OSError):
        return False


def must_be_kept(path: Path, *, force: bool) -> bool:
    return path.exists() and not force and not is_untouched(path)


def check_replaceable(path: Path, *, force: bool) -> None:
    if path.is_dir():
        raise ExcelnnError(f"{path} is a folder. Give a file name, such as {path / 'lesson.xlsx'}.")
    if path.suffix.lower() != ".xlsx":
        raise ExcelnnError(f"{path} would not open as a workbook. Give it a name that ends in .xlsx.")
    if must_be_kept(path, force=force):
        raise ExcelnnError(
            f"{path} holds someone's edits, or excelnn did not write it, so it was left as it is. "
            "Choose another name with -o, or replace it with --force."
        )


def save(book: Book, path: Path, *, force: bool = False, advance: Advance = lambda cells: None) -> None:
    check_replaceable(path, force=force)
    with whole_file(path) as file:
        write_book(book, file, advance)
        check_replaceable(path, force=force)  # someone may have saved it meanwhile


def write_book(
    book: Book, file: BinaryIO, advance: Advance = lambda cells: None, like: Skeleton | None = None
) -> Skeleton:
    """Returns its skeleton, which can serve a book that is much `like` this one."""
    skeleton = like if like and like.suits(book.title, book.sheets) else Skeleton(book.title, book.sheets)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        _write(archive, _parts(book, skeleton, advance))
        _write(archive, [(_SEALED, skeleton.parts[_SEALED].replace(UNSEALED.encode(), _seal(archive)))])
    return skeleton


def _parts(book: Book, skeleton: Skeleton, advance: Advance) -> Iterator[Named]:
    styles, accents = Numbering(first=1), Numbering()
    sheets = dict(zip(skeleton.sheet_parts, book.sheets, strict=True))
    for name, part in skeleton.parts.items():
        if name in sheets:
            for xml in _sheet_xml(sheets[name], part.decode(), styles, accents, advance):
                yield name, xml
        elif name == _WORKBOOK:
            yield name, _with_names(book, part.decode()).encode()
        elif name not in (_STYLES, _SEALED):
            yield name, part
    yield _STYLES, stylesheet(styles, accents, book.font).encode()


def _with_names(book: Book, xml: str) -> str:
    names = "".join(
        f'<definedName name="{name}">{escape(cell, quote=False)}</definedName>'
        for name, cell in book.names.items()
    )
    xml = re.sub("<definedNames ?/>", "<definedNames></definedNames>", xml)
    return xml.replace("<definedNames>", f"<definedNames>{names}")


def _sheet_xml(
    sheet: Sheet, skeleton: str, styles: Numbering, accents: Numbering, advance: Advance
) -> Iterator[bytes]:
    head, tail = re.split(r"<sheetData ?/>|<sheetData>.*</sheetData>", skeleton, flags=re.DOTALL)
    sheet.finish()
    used = dimension(sheet)
    yield re.sub(r'<dimension ref="[^"]*"', f'<dimension ref="{used}"', head).encode() + b"<sheetData>"
    yield from rows_xml(sheet, styles, advance)
    merged = counted("mergeCells", [f'<mergeCell ref="{cells}"/>' for cells in sorted(sheet.merged)])
    rules = rules_xml(sheet.rules, accents) + validations_xml(sheet.validations)
    tail = _inserted(merged + rules, tail, "<hyperlinks|<pageMargins")
    # Excel would put a green triangle on every window that "omits adjacent cells".
    calm = f'<ignoredError sqref="{used}" formula="1" formulaRange="1" numberStoredAsText="1"/>'
    tail = _inserted(f"<ignoredErrors>{calm}</ignoredErrors>", tail, "<drawing |<legacyDrawing |</worksheet>")
    yield f"</sheetData>{tail}".encode()


def _inserted(elements: str, xml: str, before: str) -> str:
    """The order of a sheet's elements is fixed."""
    return re.sub(before, lambda later: elements + later[0], xml, count=1)


def _write(archive: zipfile.ZipFile, chunks: Iterable[Named]) -> None:
    """Packing lets go of the interpreter, so one piece is packed while the next is printed."""
    members: dict[str, Any] = {}

    def pack(piece: list[Named]) -> None:
        for name, own in groupby(piece, itemgetter(0)):
            if name not in members:
                last_member.close()
                members[name] = last_member.enter_context(archive.open(name, "w"))
                # Three times as quick as zlib, for which zipfile has no setting.
                members[name]._compressor = isal_zlib.compressobj(1, wbits=-15)
            members[name].write(b"".join(chunk for _, chunk in own))

    with ExitStack() as last_member, ThreadPoolExecutor(1) as packer:
        packing, piece, size = [], [], 0
        for name, chunk in chunks:
            piece.append((name, chunk))
            if (size := size + len(chunk)) >= _PIECE:
                packing.append(packer.submit(pack, piece))
                piece, size = [], 0
            if len(packing) > _PIECES_WAITING:
                packing.pop(0).result()
        for each in packing:
            each.result()
        pack(piece)  # for a small book the only piece, which is not worth a thread


def _seal(archive: zipfile.ZipFile) -> bytes:
    members = sorted(
        (each.filename, each.CRC, each.file_size) for each in archive.infolist() if each.filename != _SEALED
    )
    return hashlib.sha256(repr(members).encode()).hexdigest().encode()
