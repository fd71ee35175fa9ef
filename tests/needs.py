"""Programs that some tests need. A missing one is a skip at home and a failure in CI."""

import importlib
import importlib.util
import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def module(name):
    if not importlib.util.find_spec(name):
        missing(name)
    return importlib.import_module(name)


def program(name):
    return shutil.which(name) or missing(name)


def others_file(relative):
    """Other people's models and data are not part of the project, so their absence is always a skip."""
    path = SHARED / "real" / relative
    if not path.exists():
        pytest.skip(f"{relative} is not here")
    return path
