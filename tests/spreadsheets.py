"""Real spreadsheet programs, worked as a user would work them.

A cell is (sheet, row, column), from 1. What is read is `SheetValues`: `cells[sheet][row, column]`.
"""

import json
import os
import re
import subprocess
import zipfile
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import numpy as np
import openpyxl
from PIL import ImageGrab

from excelnn.readback import engines
from excelnn.readback.cells import Error, numbers, padded, sheet_parts, stored, table
from excelnn.xlsx.grid import address
from tests import needs

SYSTEM_PYTHON = "/usr/bin/python3"
# With no welcoming dialogs, which would take the mouse's clicks.
_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale" oor:op="fuse"><value>{locale}</value></prop></item>
<item oor:path="/org.openoffice.Setup/Product">
<prop oor:name="ooSetupLastVersion"><value>99.9</value></prop></item>
<item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
</oor:items>"""

on_ironcalc = engines.on_ironcalc


def libreoffice():
    return engines.find_libreoffice() or needs.program("soffice")


def on_libreoffice(path):
    libreoffice()
    return engines.on_libreoffice(path)


def on_gnumeric(path):
    program = needs.program("ssconvert")
    with engines.without_results(path) as copy:
        saved = copy.with_name("saved.xlsx")
        subprocess.run([program, "--recalc", copy, saved], check=True, capture_output=True)
        cells = stored(saved)
    # Built with long doubles, it may spell 0.777 as 0.77700000000000000002 in a sentence.
    for (sheet, row, column), text in texts(cells).items():
        cells[sheet][row, column] = type(text)(re.sub(r"\d+\.\d{16,}", lambda n: f"{float(n[0]):.15g}", text))
    return cells


def saved_by_gnumeric(path, copy):
    subprocess.run([needs.program("ssconvert"), path, copy], check=True, capture_output=True)
    return copy


def rewritten(path, copy, change):
    """A copy with `change` applied to the XML of every part."""
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name).decode()))
    return copy


def saved_by_libreoffice(path, folder):
    libreoffice()
    return engines.save_by_libreoffice(path, folder)


def as_pdf(path):
    with TemporaryDirectory() as profile:
        options = [f"-env:UserInstallation={Path(profile).as_uri()}", "--headless", "--convert-to", "pdf"]
        subprocess.run(
            [libreoffice(), *options, "--outdir", path.parent, path], check=True, capture_output=True
        )
    return path.with_suffix(".pdf")


def type_into(path, copy, entries):
    """Save a copy with {cell: entry} typed in; None empties a cell. The copy has no stored results."""
    book = openpyxl.load_workbook(path)
    for (sheet, row, column), entry in entries.items():
        book[sheet].cell(row, column).value = entry
    book.save(copy)
    return copy


def patch(path, copy, entries):
    """As `type_into`, but far quicker, for cells that are filled. Every other result stays, stale."""
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        parts, names = {name: source.read(name) for name in source.namelist()}, sheet_parts(source)
        for (sheet, row, column), entry in entries.items():
            at = address(row, column)
            if not isinstance(entry, str):
                rest = "/>" if entry is None else f"><v>{entry}</v></c>"
            elif entry.startswith("="):
                rest = f"><f>{escape(entry[1:])}</f></c>"
            else:
                rest = f' t="inlineStr"><is><t>{escape(entry)}</t></is></c>'
            text, count = re.subn(
                f'(?s)<c r="{at}".*?</c>', f'<c r="{at}"{rest}', parts[names[sheet]].decode()
            )
            assert count == 1
            parts[names[sheet]] = text.encode()
        for name, content in parts.items():
            target.writestr(name, content)
    return copy


def texts(cells):
    """Every text in the workbook, by cell."""
    return {
        (sheet, *at): value
        for sheet, values in cells.items()
        for at, value in np.ndenumerate(values)
        if isinstance(value, str)
    }


def assert_same_cells(found, expected, tolerance=1e-9):
    """Every cell of every sheet, and none is an error. An empty text counts as an empty cell."""
    assert list(found) == list(expected)
    wrong = []
    for sheet in expected:
        ours, theirs = (
            padded(expected[sheet], found[sheet].shape),
            padded(found[sheet], expected[sheet].shape),
        )
        close = np.isclose(numbers(theirs), numbers(ours), rtol=tolerance * 1e-3, atol=tolerance)
        for row, column in np.argwhere(~close & (np.not_equal(ours, None) | np.not_equal(theirs, None))):
            pair = ["" if each[row, column] is None else each[row, column] for each in (theirs, ours)]
            if len({_trimmed(each) for each in pair}) > 1 or isinstance(pair[0], Error):
                wrong.append(f"{sheet}!{address(row, column)} is {pair[0]!r}, not {pair[1]!r}")
    assert not wrong, f"{len(wrong)} cells differ:\n" + "\n".join(wrong[:8])


def _trimmed(value):
    """Gnumeric's files lose the spaces at a text's ends, and IronCalc alone writes a minus on a 0."""
    return re.sub(r"-(?=0(?![.,]?\d))", "", value.strip()) if isinstance(value, str) else value


class Office:
    """A running LibreOffice, with one document open at a time."""

    def __init__(self, driver):
        self._driver = driver

    def _ask(self, *command):
        print(json.dumps(command), file=self._driver.stdin, flush=True)
        reply = json.loads(self._driver.stdout.readline())
        assert "error" not in reply, reply["error"]
        return reply["result"]

    def open(self, path, window=None):
        """As a user opens it: stored results are trusted. A `window` has a width and a height."""
        self._ask("open", str(path), *([window] if window else []))

    def processor_time(self):
        """The seconds for which LibreOffice has worked."""
        return self._ask("processor_time")

    def show(self, sheet):
        """Bring it into view, and give the screen's name. It needs `office_on_screen`."""
        return self._ask("show", sheet)

    def open_without_results(self, path):
        with engines.without_results(path) as copy:
            self.open(copy)

    def type(self, entries):
        """Type {cell: entry}. A locked cell fails the test."""
        for (sheet, row, column), entry in entries.items():
            self._ask("type", sheet, int(row), int(column), "" if entry is None else entry)

    def read(self, cells):
        """Only these numbers, so that only what they depend on is worked out."""
        return [self._ask("read", sheet, int(row), int(column)) for sheet, row, column in cells]

    def sliders(self, sheet):
        """Each one's `low`, `value` and `high`, and whether it is `printed`, in the order of their adding."""
        return self._ask("sliders", sheet)

    def click_slider(self, sheet, index=0, *, forward=True):
        """A real click on its right or left arrow, which must be in view. It needs `office_on_screen`."""
        self._ask("click_slider", sheet, index, forward)

    def press_arrow(self, index=0, *, forward=True):
        """The same without the mouse, on the sheet in view. It returns as soon as the window is redrawn."""
        self._ask("press_arrow", index, forward)

    def links(self):
        """The URLs to which those of the first sheet lead."""
        return self._ask("links")

    def picture(self, sheet):
        """Of the whole screen, with this sheet in view. It needs `office_on_screen`."""
        return ImageGrab.grab(xdisplay=self.show(sheet))

    def recalculate(self):
        """Ctrl+Shift+F9."""
        self._ask("recalculate")

    def cells(self):
        meaning = {"": None, None: Error("#ERROR")}
        return {
            sheet: table([[meaning.get(cell, cell) for cell in row] for row in rows])
            for sheet, rows in self._ask("rows").items()
        }

    def save(self, path):
        self._ask("save", str(path))
        return path


@contextmanager
def office_on_screen():
    """A LibreOffice with windows, on a screen of its own."""
    needs.program("xdotool")
    # LibreOffice restarts once on a new profile, and must not find the screen in the middle of a reset.
    options = "-displayfd 1 -noreset -nolisten tcp -dpi 96 -screen 0 1920x1080x24"
    command = [needs.program("Xvfb"), *options.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            with running_office(display=f":{screen.stdout.readline().strip()}") as office:
                yield office
        finally:
            screen.terminate()


@contextmanager
def running_office(locale="en-US", display=None):
    program, python = libreoffice(), needs.program(SYSTEM_PYTHON)
    if subprocess.run([python, "-I", "-c", "import uno"], capture_output=True).returncode:
        needs.missing("python3-uno")
    with TemporaryDirectory() as profile:
        Path(profile, "user").mkdir()
        Path(profile, "user", "registrymodifications.xcu").write_text(_SETTINGS.format(locale=locale))
        command = [python, "-I", Path(__file__).with_name("uno_driver.py"), program, profile]
        command.append("--nodefault" if display else "--headless")
        env = os.environ | ({"DISPLAY": display, "SAL_USE_VCLPLUGIN": "gen"} if display else {})
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env
        ) as driver:
            yield Office(driver)
