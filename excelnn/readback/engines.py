"""Recomputing a workbook from its formulas alone. Each engine works on a scratch copy."""

import os
import re
import shutil
import subprocess
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import ironcalc
import numpy as np

from excelnn.errors import ExcelnnError
from excelnn.files import scratch_folder
from excelnn.readback.cells import Error, SheetValues, stored

Engine = Callable[[Path], SheetValues]

# The type of a result, and the needless type that makes IronCalc take an empty cell for 0.
_RESULT_TYPE = re.compile(rb' t="(?:str|s|e|b)"(?=[^<>]*>\s*<f[ >])| t="n"(?=[^<>]*>)')
_RESULT = re.compile(rb"(</f>|<f [^>]*/>)\s*(?:<v[^>]*/>|<v[^>]*>[^<]*</v>)?")
_SETTINGS = re.compile(rb"<calcPr [^>]*/>")
_USUAL_PLACES = (
    Path(os.environ.get("PROGRAMFILES", "C:/Program Files"), "LibreOffice/program/soffice.com"),
    Path(os.environ.get("PROGRAMFILES(X86)", "C:/Program Files (x86)"), "LibreOffice/program/soffice.com"),
    Path("/Applications/LibreOffice.app/Contents/MacOS/soffice"),
)


@contextmanager
def without_results(path: Path, stand_in: bytes = b"") -> Iterator[Path]:
    """A copy with no stored results, which LibreOffice would hand back unchecked, and default settings."""
    with scratch_folder() as folder:
        copy = folder / "book.xlsx"
        with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
            for name in source.namelist():
                content = source.read(name)
                if name.startswith("xl/worksheets/"):
                    content = _RESULT.sub(lambda found: found[1] + stand_in, _RESULT_TYPE.sub(b"", content))
                elif name == "xl/workbook.xml":
                    content = _SETTINGS.sub(b"", content)
                elif name == "xl/styles.xml":
                    content = _plain_styles(content)
                target.writestr(name, content)
        yield copy


def _plain_styles(styles: bytes) -> bytes:
    """Gnumeric saves no named styles, which IronCalc demands, and a setting that IronCalc complains of."""
    if b"<cellStyles" not in styles:
        styles = styles.replace(b"</cellXfs>", b"</cellXfs><cellStyles/>")
    return re.sub(rb"<vertAlign [^>]*/>", b"", styles)


def on_ironcalc(path: Path) -> SheetValues:
    model = open_in_ironcalc(path)
    model.evaluate()
    return ironcalc_cells(model)


def open_in_ironcalc(path: Path) -> ironcalc.Model:
    # It prints a line for each formula that has no result at all, so each gets a 0.
    with without_results(path, b"<v>0</v>") as copy:
        try:
            return ironcalc.load_from_xlsx(str(copy))
        except ironcalc.WorkbookError as error:
            raise ExcelnnError(
                f"The built-in engine cannot read {path} ({error}). Try excelnn check --libreoffice."
            ) from error


def ironcalc_cells(model: ironcalc.Model) -> SheetValues:
    names = [sheet["name"] for sheet in model.get_worksheets_properties()]
    filled = [(at, value) for at in model.get_all_cells() if (value := model.get_cell_value(*at)) is not None]
    places = np.array([at for at, _ in filled]).reshape(-1, 3)
    tables = [np.full(places[places[:, 0] == at, 1:].max(0, initial=0) + 1, None) for at in range(len(names))]
    for (sheet, row, column), value in filled:
        failed = (
            type(value) is str and model.get_cell_type(sheet, row, column) == ironcalc.CellType.ErrorValue
        )
        tables[sheet][row, column] = Error(value) if failed else value
    return dict(zip(names, tables, strict=True))


def find_libreoffice() -> str | None:
    return next(filter(None, map(shutil.which, ("soffice", "libreoffice", *map(str, _USUAL_PLACES)))), None)


def on_libreoffice(path: Path) -> SheetValues:
    with without_results(path) as copy:
        return stored(save_by_libreoffice(copy, copy.parent / "saved"))


def save_by_libreoffice(path: Path, folder: Path) -> Path:
    """Open a workbook, and save it under the same name in another folder."""
    program = find_libreoffice()
    if not program:
        raise ExcelnnError("LibreOffice was not found. Install it, or leave out --libreoffice.")
    # With the user's own profile, a LibreOffice that is already open would take the job over.
    with scratch_folder() as profile:
        options = [f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", "xlsx"]
        subprocess.run([program, *options, "--outdir", folder, path], capture_output=True)
    if not (folder / path.name).exists():
        raise ExcelnnError(
            "LibreOffice could not open the workbook. Check that LibreOffice Calc is installed."
        )
    return folder / path.name
