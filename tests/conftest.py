import os
from functools import cache

import pytest
from hypothesis import HealthCheck, settings

import excelnn
from tests.spreadsheets import running_office

# Keras reads these when it is imported; without them it drops to float32 silently.
os.environ.setdefault("KERAS_BACKEND", "torch")
os.environ.setdefault("KERAS_X64_MODE", "explicit_x64")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The workbook of a source, or of a function that makes one. Tests share it, so they edit copies."""

    @cache
    def build(source):
        path = tmp_path_factory.mktemp("built") / "book.xlsx"
        return excelnn.build(source() if callable(source) else source, path).path

    return build


@pytest.fixture(scope="session")
def office():
    with running_office() as running:
        yield running
