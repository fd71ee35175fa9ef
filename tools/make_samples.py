"""Rebuild samples/rabbit.xlsx and the README's pictures of it.

Run it after changing what a sheet shows: python tools/make_samples.py
It needs LibreOffice, and pdftoppm from Poppler.
"""

import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

import excelnn
from excelnn.readback.engines import find_libreoffice

ROOT = Path(__file__).parents[1]
PAGES = {"convolution": 3, "upsampling": 7, "training": 10}  # each sheet prints on one page


def main() -> None:
    book = excelnn.build("rabbit", ROOT / "samples" / "rabbit.xlsx").path
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        office = find_libreoffice() or "soffice"
        subprocess.run(
            [office, profile, "--headless", "--convert-to", "pdf", "--outdir", folder, book], check=True
        )
        for name, page in PAGES.items():
            options = ["-png", "-r", "150", "-singlefile", "-f", str(page)]
            subprocess.run(["pdftoppm", *options, folder / "rabbit.pdf", folder / name], check=True)
            picture = Image.open(folder / f"{name}.png")
            trimmed = ImageOps.expand(picture.crop(ImageOps.invert(picture).getbbox()), 16, "white")
            trimmed.save(ROOT / "docs" / "pictures" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
