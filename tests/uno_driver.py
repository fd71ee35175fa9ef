"""Works a LibreOffice as a user would, taking one JSON command a line. tests.spreadsheets starts it.

It runs on the system's Python, the only one that has the `uno` module.
"""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.lang import DisposedException


class Driver:
    def __init__(self, desktop):
        self.desktop, self.document = desktop, None

    def open(self, path):
        if self.document:
            self.document.close(True)
        hidden = PropertyValue(Name="Hidden", Value=True)
        self.document = self.desktop.loadComponentFromURL(Path(path).as_uri(), "_blank", 0, (hidden,))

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


def main(program, profile):
    address = f"pipe,name=excelnn{os.getpid()};urp;"
    options = [f"-env:UserInstallation={Path(profile).as_uri()}", "--headless", f"--accept={address}"]
    office = subprocess.Popen([program, *options], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    driver = Driver(connect(address))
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
            driver.desktop.terminate()
        office.wait()


if __name__ == "__main__":
    main(*sys.argv[1:])
