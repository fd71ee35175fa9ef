import pytest

from tests.books import adam_tail, record_of
from tests.spreadsheets import patch


@pytest.fixture
def path(built):
    return built(adam_tail)


@pytest.fixture
def record(path):
    return record_of(path)


@pytest.fixture
def edited(path, tmp_path):
    return lambda entries: patch(path, tmp_path / "edited.xlsx", entries)
