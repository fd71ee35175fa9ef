import pytest

import excelnn
from tests.exercises.tools import students


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """Practice worksheets for a class of seven. Tests share them, so they edit copies."""
    return excelnn.exercise(output=tmp_path_factory.mktemp("class"), students=students(7))
