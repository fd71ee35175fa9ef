"""Spotlights light what a formula reads, and write out a sum that is true."""

import re
import subprocess
from pathlib import Path

import pytest

import excelnn
from excelnn.readback.cells import stored
from excelnn.xlsx.live import live, readable
from tests import needs
from tests.books import any_lesson, around, cell, record_of, small_cnn
from tests.odd_layers import EXPRESSIONS, odd_layer
from tests.spotlights import assert_spotlights
from tests.spreadsheets import as_pdf, assert_same_cells, on_ironcalc, texts

TINY_DELTAS = Path(__file__).with_name("tiny-deltas.toml")


def test_a_small_cnn(built):
    assert_spotlights(built(small_cnn))


@pytest.mark.parametrize("seed", range(6))
def test_any_lesson(seed, tmp_path):
    assert_spotlights(excelnn.build(any_lesson(seed), tmp_path / "book.xlsx").path)


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_any_expression(name, tmp_path):
    path = excelnn.build(around(odd_layer(name), (4,)), tmp_path / "book.xlsx").path
    assert_same_cells(on_ironcalc(path), stored(path))
    assert_spotlights(path)


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (0, "0"),
        (0.0014, "0.001"),
        (-2.5, "−2.5"),
        (7.04e-6, "7E-06"),
        (-9.97e-5, "−1E-04"),
        (1.26e-120, "1.3E-120"),
    ],
)
def test_a_number_in_a_sentence(number, text):
    assert readable(live(number), 3).value == text


def test_tiny_deltas_are_written_out(built, office):
    assert_spotlights(built(TINY_DELTAS))  # which holds each sum to its own size
    office.open_without_results(built(TINY_DELTAS))
    assert_same_cells(cells := office.cells(), stored(built(TINY_DELTAS)))
    assert [
        text for text in texts(cells).values() if re.search(r"×\(?−?\d\.?\d?E-0\d.* = −?\d\.?\d?E-0\d$", text)
    ]


@pytest.mark.parametrize("source", [TINY_DELTAS, "rabbit"])
def test_no_cell_that_is_not_0_reads_as_0(source, built, office, tmp_path):
    """As LibreOffice prints the sheets, when the network is sure and its deltas have faded. 0 is a bare 0."""
    office.open(built(source))
    office.type({cell(record_of(built(source)).choices["step"]): 397 if source == "rabbit" else 1})
    printed = subprocess.check_output(
        [needs.program("pdftotext"), as_pdf(office.save(tmp_path / "late.xlsx")), "-"], text=True
    )
    assert re.search(r"\dE-0\d", printed)
    assert re.findall(r"(?<![\d.])0\.0+(?!\d)", printed) == []
