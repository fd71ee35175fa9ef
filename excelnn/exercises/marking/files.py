"""The files that were handed in, from a folder or a .zip. None is ever changed."""

import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.files import check_archive, scratch_folder
from excelnn.phrases import printable

LARGEST = 20_000_000  # bytes of a worksheet, packed or not; ours unpack to about 100,000
MOST_FILES = 20_000
_DEEPEST = 2  # archives within archives: a student's own, within the school's
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", ".ds_store")
_UTF8_NAME = 0x800
_REMEDY = "Unzip it, and grade a folder with only the worksheets."


@dataclass(frozen=True)
class Upload:
    name: str  # within the folder, with / after each folder or archive
    path: Path  # from an archive, it lasts only until the next upload is asked for
    time: float = 0
    problem: str = ""  # why it is not worth opening


def paths_in(source: Path, leave_out: Collection[Path]) -> list[Path]:
    """`leave_out` are resolved."""
    if source.is_dir():
        return [
            each for each in sorted(source.rglob("*")) if each.is_file() and each.resolve() not in leave_out
        ]
    if not source.is_file() or source.suffix.lower() != ".zip":
        raise ExcelnnError(
            f"{source} is not a folder or a .zip. Give the one that holds the handed-in worksheets."
        )
    return [source]


class Uploads:
    def __init__(self, source: Path, paths: list[Path]) -> None:
        self._source, self._paths = source, paths
        self._bytes = self._files = 0  # in all archives, which share one limit

    def __len__(self) -> int:
        if self._source.is_dir():
            return len(self._paths)
        check_archive(self._source)
        with zipfile.ZipFile(self._source) as archive:
            return sum(not each.is_dir() for each in archive.infolist())

    def __iter__(self) -> Iterator[Upload]:
        if not self._source.is_dir():
            yield from self._unpacked(self._source, "", 1)
            return
        for path in self._paths:
            name = printable(path.relative_to(self._source).as_posix())
            yield from self._opened(Upload(name, path, path.stat().st_mtime), 0)

    def _opened(self, upload: Upload, depth: int) -> Iterator[Upload]:
        name = upload.name.rpartition("/")[2].lower()
        if name.startswith(("~$", ".~lock.", "._")) or name in _SYSTEM_FILES:
            yield Upload(upload.name, upload.path, problem="lock")
        elif name.endswith(".zip") and depth < _DEEPEST and not upload.problem:
            try:
                yield from self._unpacked(upload.path, f"{upload.name}/", depth + 1)
            except ExcelnnError as error:
                yield Upload(upload.name, upload.path, problem=why_refused(error))
        else:
            yield upload

    def _unpacked(self, path: Path, prefix: str, depth: int) -> Iterator[Upload]:
        """One at a time, and never under its own name, which could lead anywhere."""
        check_archive(path, limits.UNPACKED_BYTES - self._bytes)
        with zipfile.ZipFile(path) as archive, scratch_folder() as folder:
            members = [each for each in archive.infolist() if not each.is_dir()]
            limits.within(self._files + len(members), MOST_FILES, f"Files in {path}", _REMEDY)
            self._files += len(members)
            self._bytes += sum(each.file_size for each in members)
            for member in sorted(members, key=lambda each: each.filename):
                copy, problem = folder / "upload", "huge" if member.file_size > LARGEST else ""
                try:
                    with archive.open(member) as packed:
                        content = b"" if problem else packed.read(LARGEST)
                except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError):  # or has a password
                    content, problem = b"", "unreadable"
                copy.write_bytes(content)
                yield from self._opened(Upload(prefix + _name(member), copy, _time(member), problem), depth)


def why_refused(error: ExcelnnError) -> str:
    """The problem with a file that `check_archive` refused."""
    return "unreadable" if error.__cause__ else "huge"


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:  # many programs write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return printable(name.replace("\\", "/"))


def _time(member: zipfile.ZipInfo) -> float:
    try:
        return datetime(*member.date_time).timestamp()
    except ValueError:
        return 0
