"""Works a LibreOffice as a user would, taking one JSON command a line. tests.spreadsheets starts it.

It runs on the system's Python, the only one that has the `uno` module.
"""

import contextlib
import json
import os
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path

import uno
from com.sun.star.awt.PosSize import POSSIZE
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import DisposedException

SCREEN = 1920, 1080


class Driver:
    def __init__(self, desktop, on_screen, launcher):
        self.desktop, self.on_screen, self.document = desktop, on_screen, None
        self.launcher = launcher

    @cached_property
    def _process(self):
        return int(subprocess.check_output(["pgrep", "-P", str(self.launcher)]))

    def processor_time(self):
        return time.clock_gettime(~self._process << 3 | 2)  # as Linux numbers the clock of a process

    def open(self, path, window=SCREEN):
        if self.document:
            self.document.close(True)
        hidden = PropertyValue(Name="Hidden", Value=not self.on_screen)
        self.document = self.desktop.loadComponentFromURL(Path(path).as_uri(), "_blank", 0, (hidden,))
        if self.on_screen:
            self.document.CurrentController.Frame.ContainerWindow.setPosSize(0, 0, *window, POSSIZE)

    def _sliders(self, sheet):
        shapes = self.document.Sheets.getByName(sheet).DrawPage
        return [shape for shape in shapes if shape.supportsService("com.sun.star.drawing.ControlShape")]

    def sliders(self, sheet):
        controls = [shape.Control for shape in self._sliders(sheet)]
        return [
            {
                "low": bar.ScrollValueMin,
                "value": bar.ScrollValue,
                "high": bar.ScrollValueMax,
                "printed": bar.Printable,
            }
            for bar in controls
        ]

    def click_slider(self, sheet, index, forward):
        """With the mouse, on one of its arrows; then wait until it has moved, or evidently will not."""
        view, bar = self.document.CurrentController, self._sliders(sheet)[index].Control
        view.ActiveSheet, before = self.document.Sheets.getByName(sheet), bar.ScrollValue
        view.Frame.ContainerWindow.Toolkit.processEventsToIdle()
        window = view.getControl(bar).AccessibleContext
        corner, size = window.LocationOnScreen, window.Size
        x, y = corner.X + (size.Width - 5 if forward else 5), corner.Y + size.Height // 2
        subprocess.run(["xdotool", "mousemove", str(x), str(y), "click", "1"], check=True)
        deadline = time.monotonic() + (
            0.5 if before == (bar.ScrollValueMax if forward else bar.ScrollValueMin) else 10
        )
        while bar.ScrollValue == before and time.monotonic() < deadline:
            time.sleep(0.05)
        view.Frame.ContainerWindow.Toolkit.processEventsToIdle()

    def press_arrow(self, index, forward):
        self._presses[index](int(forward))
        self._redraw()

    def type(self, sheet, row, column, entry):
        cell = self.document.Sheets.getByName(sheet).getCellByPosition(column - 1, row - 1)
        if cell.CellProtection.IsLocked and cell.Spreadsheet.isProtected():
            raise PermissionError(f"{cell.AbsoluteName} is locked")
        if isinstance(entry, str):
            cell.FormulaLocal = entry  # read as the locale reads typing
        else:
            cell.Value = entry

    def read(self, sheet, row, column):
        return self.document.Sheets.getByName(sheet).getCellByPosition(column - 1, row - 1).Value

    def links(self):
        """Where those of the first sheet lead."""
        fields = (cell.TextFields for cell in self.document.Sheets[0].queryContentCells(4).Cells)
        return [field.URL for each in fields for field in each]

    def show(self, sheet):
        view = self.document.CurrentController
        view.ActiveSheet = self.document.Sheets.getByName(sheet)
        # Looked up here, since that takes about as long as a click.
        self._redraw = view.Frame.ContainerWindow.Toolkit.processEventsToIdle
        self._redraw()
        bars = (view.getControl(shape.Control) for shape in self._sliders(sheet))
        self._presses = [bar.AccessibleContext.doAccessibleAction for bar in bars]
        return os.environ["DISPLAY"]

    def recalculate(self):
        self.document.calculateAll()

    def rows(self):
        found = {}
        for sheet in self.document.Sheets:
            cursor = sheet.createCursor()
            cursor.gotoEndOfUsedArea(True)
            end = cursor.RangeAddress
            found[sheet.Name] = sheet.getCellRangeByPosition(0, 0, end.EndColumn, end.EndRow).getDataArray()
        return found

    def save(self, path):
        kind = PropertyValue(Name="FilterName", Value="Calc MS Excel 2007 XML")
        self.document.storeToURL(Path(path).as_uri(), (kind,))


def connect(address):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    for _ in range(1200):
        with contextlib.suppress(NoConnectException):
            context = resolver.resolve(f"uno:{address}StarOffice.ComponentContext")
            return context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)
        time.sleep(0.1)
    raise TimeoutError("LibreOffice did not start")


def main(program, profile, mode):
    address = f"pipe,name=excelnn{os.getpid()};urp;"
    options = [f"-env:UserInstallation={Path(profile).as_uri()}", mode, "--norestore", f"--accept={address}"]
    office = subprocess.Popen([program, *options], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    driver = Driver(connect(address), mode != "--headless", office.pid)
    try:
        for line in sys.stdin:
            command, *arguments = json.loads(line)
            try:
                reply = {"result": getattr(driver, command)(*arguments)}
            except Exception as error:
                reply = {"error": repr(error)}
            print(json.dumps(reply), flush=True)
    finally:
        with contextlib.suppress(DisposedException):
            if driver.document:  # else a window would ask whether to save it
                driver.document.close(True)
            driver.desktop.terminate()
        office.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
