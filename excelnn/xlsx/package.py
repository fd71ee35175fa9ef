"""Saving a book: whole or not at all, the same bytes every time, and never over someone's work."""

import hashlib
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from isal import isal_zlib
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.packaging.custom import StringProperty
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter

from excelnn.errors import ExcelnnError
from excelnn.files import whole_file
from excelnn.progress import Advance
from excelnn.xlsx.cells import Chunk, dimension, rows_xml
from excelnn.xlsx.grid import address
from excelnn.xlsx.rules import rules_xml
from excelnn.xlsx.sheet import Book, Sheet
from excelnn.xlsx.sliders import sliders_vml
from excelnn.xlsx.stylesheet import Numbering, counted, stylesheet

_SEALED = "docProps/custom.xml"
_STYLES = "xl/styles.xml"
_UNSEALED = "not yet sealed"
_PIECE = 1_000_000  # bytes to pack at a time. It is fixed, since the packed bytes depend on it
_PIECES_WAITING = 8
_NO_DATE = datetime(2000, 1, 1)

Named = tuple[str, Chunk]  # after the name of its part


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


def write_book(book: Book, file: BinaryIO, advance: Advance = lambda cells: None) -> None:
    skeleton = _skeleton(book)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        _write(archive, _parts(book, skeleton, advance))
        _write(archive, [(_SEALED, skeleton.read(_SEALED).replace(_UNSEALED.encode(), _seal(archive)))])


def _parts(book: Book, skeleton: zipfile.ZipFile, advance: Advance) -> Iterator[Named]:
    styles, accents = Numbering(first=1), Numbering()
    sheets = {sheet.worksheet.path[1:]: sheet for sheet in book.sheets}
    for name in skeleton.namelist():
        if name in sheets:
            for xml in _sheet_xml(sheets[name], skeleton.read(name).decode(), styles, accents, advance):
                yield from ((name, xml[start : start + _PIECE]) for start in range(0, len(xml), _PIECE))
        elif name not in (_STYLES, _SEALED):
            yield name, skeleton.read(name)
    yield _STYLES, stylesheet(styles, accents, book.font).encode()


def _skeleton(book: Book) -> zipfile.ZipFile:
    """All that openpyxl writes: everything but the cells, their merges, rules and styles."""
    workbook = book.workbook
    workbook.properties.creator = "excelnn"
    workbook.properties.created = workbook.properties.modified = _NO_DATE
    workbook.custom_doc_props.props = [StringProperty("excelnn", _UNSEALED)]
    for sheet in book.sheets:  # once only: each time, openpyxl adds selections, of which Excel takes four
        sheet.worksheet.freeze_panes = address(sheet.frozen[0] + 1, sheet.frozen[1] + 1)
    memory = io.BytesIO()
    archive = zipfile.ZipFile(memory, "w")
    for number, sheet in enumerate(book.sheets, 1):
        if sheet.sliders:
            part = sheet.worksheet.legacy_drawing = f"xl/drawings/vmlDrawing{number}.vml"
            archive.writestr(part, sliders_vml(sheet.sliders, number))
    _MemoryWriter(workbook, archive).save()
    return zipfile.ZipFile(memory)


class _MemoryWriter(ExcelWriter):
    """openpyxl's own passes each sheet through a temporary file, which may fail or be left behind."""

    def write_worksheet(self, ws: Any) -> None:
        ws._drawing = SpreadsheetDrawing()
        ws._drawing.charts = ws._charts
        writer: Any = WorksheetWriter(ws, io.BytesIO())
        writer.write()
        ws._rels = writer._rels
        self._archive.writestr(ws.path[1:], writer.read())  # type: ignore[attr-defined]
        self.manifest.append(ws)


def _sheet_xml(
    sheet: Sheet, skeleton: str, styles: Numbering, accents: Numbering, advance: Advance
) -> Iterator[Chunk]:
    head, tail = re.split(r"<sheetData ?/>|<sheetData>.*</sheetData>", skeleton, flags=re.DOTALL)
    sheet.finish()
    used = dimension(sheet)
    yield re.sub(r'<dimension ref="[^"]*"', f'<dimension ref="{used}"', head).encode() + b"<sheetData>"
    yield from rows_xml(sheet, styles, advance)
    merged = counted("mergeCells", [f'<mergeCell ref="{cells}"/>' for cells in sorted(sheet.merged)])
    tail = _inserted(
        merged + rules_xml(sheet.rules, accents), tail, "<dataValidations|<hyperlinks|<pageMargins"
    )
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
            codes = np.concatenate([np.frombuffer(chunk, np.uint8) for _, chunk in own])
            members[name].write(codes[codes != 0])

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
