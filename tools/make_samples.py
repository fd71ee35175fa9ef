"""Rebuild samples/rabbit.xlsx and the README's pictures of it.

Run it after changing what a sheet shows: python tools/make_samples.py
It needs LibreOffice, and pdftoppm from Poppler.
"""

import subprocess
import tempfile
from pathlib import Path

from openpyxl import load_workbook
from PIL import Image, ImageOps

import excelnn
from excelnn.readback.engines import find_libreoffice

ROOT = Path(__file__).parents[1]
TABS = {"convolution": "Convolution", "rule": "Rule 2", "hill": "The hill"}


def main() -> None:
    book = excelnn.build("rabbit", ROOT / "samples" / "rabbit.xlsx").path
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        office = find_libreoffice() or "soffice"
        subprocess.run(
            [office, profile, "--headless", "--convert-to", "pdf", "--outdir", folder, book], check=True
        )
        # Each sheet prints on one page, and its name begins with its number.
        sheets = [name.partition(" ") for name in load_workbook(book, read_only=True).sheetnames]
        for name, tab in TABS.items():
            page = next(number for number, _, rest in sheets if rest == tab)
            options = ["-png", "-r", "150", "-singlefile", "-f", page]
            subprocess.run(["pdftoppm", *options, folder / "rabbit.pdf", folder / name], check=True)
            picture = Image.open(folder / f"{name}.png")
            trimmed = ImageOps.expand(picture.crop(ImageOps.invert(picture).getbbox()), 16, "white")
            trimmed.save(ROOT / "docs" / "pictures" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
