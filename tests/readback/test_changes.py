"""`excelnn check` on what numpy cannot judge: settings, inputs, fixed numbers, sentences and summaries."""

import re
import zipfile
from collections import defaultdict
from functools import partial

import numpy as np
import pytest
from openpyxl.formula.translate import Translator
from openpyxl.utils import coordinate_to_tuple

import excelnn
from excelnn.readback import faults
from excelnn.readback.audit import Audit
from excelnn.readback.book import SavedBook
from excelnn.readback.cells import formula_cells, padded, sheet_parts, stored
from excelnn.readback.changes import Changes
from excelnn.readback.engines import on_ironcalc
from excelnn.record import SHEET, Region
from excelnn.xlsx import fingerprints
from excelnn.xlsx.allowed import Allowed
from tests import spreadsheets
from tests.books import any_lesson, cell, record_of
from tests.commands import run
from tests.readback.tools import FORMAT_1, lawful_edits, name_of, named
from tests.spreadsheets import patch, rewritten, saved_by_gnumeric, saved_by_libreoffice, type_into
from tests.workbook.own_lessons import drop_down, houses


def with_setting(path, copy, setting):
    return rewritten(path, copy, partial(re.sub, "<calcPr [^>]*>", f"<calcPr {setting}/>"))


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ('calcMode="manual"', "Manual calculation"),
        ('iterate="true"', "Iterative calculation"),
        ('fullPrecision="0"', "Precision as displayed"),
    ],
)
def test_a_harmful_setting(setting, name, path, tmp_path):
    result = run("check", with_setting(path, tmp_path / "set.xlsx", setting))
    assert result.exit_code == 1
    assert [line.split(" is on")[0] for line in result.stdout.splitlines()[1:]] == [f"  {name}"]


def test_rounding_by_a_setting_is_not_blamed_on_the_formulas(path, tmp_path):
    spreadsheets.libreoffice()
    assert (
        excelnn.check(with_setting(path, tmp_path / "set.xlsx", 'fullPrecision="0"'), libreoffice=True).faulty
        == 1
    )


def test_every_typed_cell_that_holds_what_it_may_not_is_named_alone(edited, record):
    bad = {}
    for place, allowed in record.inputs:
        wrong = [allowed.low - 1, allowed.high + 1, "no such word", *[allowed.low + 0.5] * allowed.whole]
        bad[place.region.cells()[-1]] = "no such word" if allowed.words else wrong[len(bad) % len(wrong)]
    assert len(bad) > 15
    assert excelnn.check(edited(bad)).faulty == len(bad)
    step = cell(record.choices["step"])
    for entry in (999, 0, 6.5):
        assert list(map(str, excelnn.check(edited({step: entry})).faults)) == [
            f"'{step[0]}'!{name_of(step)[1]} (training_step) holds {entry}. Type a whole number from 1 to 9."
        ]


@pytest.mark.parametrize(
    ("entry", "fits"), [("cat", True), ("Cat", False), (3, True), ("fish", False), (4, False), (None, False)]
)
def test_cells_that_take_words(entry, fits, edited, record):
    place = record.choices["step"]
    book = SavedBook(edited({cell(place): entry}), stored, lambda done: None)
    book.record.inputs = [(place, Allowed(words=("cat", "3")))]
    problems = list(faults.bad_inputs(book).values())
    assert [each.endswith(". Choose one of these: cat, 3.") for each in problems] == [True] * (not fits)


def test_a_word_that_is_not_on_the_list_is_named_alone(built, tmp_path):
    at = drop_down(built(houses), 2)
    copy = patch(built(houses), tmp_path / "book.xlsx", {at: "south"})
    assert named(excelnn.check(copy)) == [name_of(at)]
    with pytest.raises(excelnn.ExcelnnError, match=r'"south"\. Choose one of these: north, old town'):
        excelnn.export(copy, tmp_path / "train.py")


def test_a_divisor_of_0_is_named_alone(built, tmp_path):
    at = record_of(built(houses)).typed["spread"].region.cells()[0]
    report = excelnn.check(patch(built(houses), tmp_path / "book.xlsx", {at: 0}))
    assert (named(report), report.faults[0].problem) == (
        [name_of(at)],
        "holds 0. Type a number other than 0.",
    )


def cells_by_kind(path):
    """All formulas and fixed numbers outside the typed cells, by sheet and by what they are."""
    record, formulas, kinds = record_of(path), formula_cells(path), defaultdict(list)
    typed = {each for place, _ in record.inputs for each in place.region.cells()}
    for sheet, values in stored(path).items():
        is_formula = padded(formulas[sheet], values.shape, False)
        for at, value in np.ndenumerate(values):
            if (sheet, *at) not in typed and (is_formula[at] or isinstance(value, float)):
                kind = "formula" if is_formula[at] else "number"
                kinds[sheet, kind, type(value)].append(((sheet, *at), value))
    return kinds


def test_a_fixed_number_typed_over_on_any_sheet(path, edited):
    found = [cells for (_, kind, _), cells in cells_by_kind(path).items() if kind == "number"]
    assert len(found) > 6
    for at, value in (cells[len(cells) // 3] for cells in found):
        report = excelnn.check(edited({at: value + 1}))
        assert named(report) == [name_of(at)]
        assert report.faults[0].problem.startswith("held a fixed value, and was typed over with")


def test_a_keras_number_changed_in_its_eighth_decimal(built, tmp_path):
    path = built("xor")
    at, value = next(
        cells[-1]
        for (sheet, kind, _), cells in cells_by_kind(path).items()
        if "Check" in sheet and kind == "number"
    )
    assert named(excelnn.check(patch(path, tmp_path / "book.xlsx", {at: value + 2e-8}))) == [name_of(at)]


def test_a_class_renamed_in_the_workings(built, tmp_path):
    sheet, cells = next(iter(stored(built("xor")).items()))
    at = sheet, cells[:, 1].tolist().index(record_of(built("xor")).names["classes"][0]), 1
    assert named(excelnn.check(patch(built("xor"), tmp_path / "book.xlsx", {at: "other"}))) == [name_of(at)]


def test_a_changed_sentence_on_every_sheet(path, edited):
    sentences = {
        cells[-1][0]: '=Z999&"!"' for (*_, kind), cells in cells_by_kind(path).items() if kind is str
    }
    report = excelnn.check(edited(sentences))
    assert report.faulty == len(sentences) > 10
    assert set(named(report)) <= set(map(name_of, sentences))


@pytest.mark.parametrize("function", ["COUNTIFS", "MATCH", "MOD"])
def test_a_changed_summary_or_working_is_named_and_its_consequences_are_not(function, path, edited):
    pattern = re.compile(rf'r="(\w+)" s="\d+"><f>({function}\([^<&]*)<')
    with zipfile.ZipFile(path) as archive:
        sheet, found = next(
            (sheet, found)
            for sheet, part in sheet_parts(archive).items()
            if (found := pattern.search(archive.read(part).decode()))
        )
    report = excelnn.check(edited({(sheet, *coordinate_to_tuple(found[1])): f"={found[2]}+2"}))
    assert named(report) == [(sheet, found[1])]


def test_formulas_replaced_by_their_values(path, tmp_path):
    changed = []

    def freeze(found):
        start, formula, value = found[1], found[2], found[3].removesuffix(".0")
        changed.append(formula != value)
        return f"{start}<f>{value}</f><v>{value}</v>"

    gives_a_number = r'(s="\d+">)<f>([^<]*)</f><v>([^<]*)</v>'
    copy = rewritten(path, tmp_path / "frozen.xlsx", partial(re.sub, gives_a_number, freeze))
    assert excelnn.check(copy).faulty == sum(changed) > 1_000


@pytest.mark.parametrize("seed", [2, 6, 21, 100, 101, 102])
def test_every_formula_is_compared_with_numpy_or_watched(seed, tmp_path, monkeypatch):
    path = excelnn.build(any_lesson(seed), tmp_path / "book.xlsx").path
    book, compare, covered = SavedBook(path, on_ironcalc, lambda done: None), Audit._compare, set()

    def noting(audit, region, expected, *rest):
        covered.update(region.cells(~np.isnan(expected)))
        return compare(audit, region, expected, *rest)

    monkeypatch.setattr(Audit, "_compare", noting)
    Audit(book).run()
    assert Changes(book).problems == {}
    for sheet, built in book.record.formulas.items():
        covered.update(Region(sheet, *np.nonzero(book.record.watched[sheet].cells.mask)).cells())
        assert set(Region(sheet, *np.nonzero(built.mask)).cells()) - covered == set()


def respelled(xml):
    """Sheet names bare where they may be, other numbers, spaces, and alike formulas down a column shared."""
    last, numbered = {}, {}

    def respell(found):
        start, at, column, formula = found.groups()
        formula = re.sub(r"'([A-Za-z]+)'!", r"\1!", formula)
        if '"' not in formula:
            formula = re.sub(",(?! )", ", ", formula.replace("1E-12", "0.000000000001"))
            formula = re.sub(r"\d+\.\d{15,}", lambda number: f"{float(number[0]):.15g}", formula)
        origin, shared = last.get(column, ("", ""))
        if origin and Translator(f"={shared}", origin).translate_formula(at) == f"={formula}":
            return f'{start}<f t="shared" si="{numbered[origin]}"/>'
        last[column], numbered[at] = (at, formula), len(numbered)
        return f'{start}<f t="shared" ref="{at}:{column}9999" si="{numbered[at]}">{formula}</f>'

    return re.sub(r'(<c r="(([A-Z]+)\d+)"[^>]*>)<f>([^<&]*)</f>', respell, xml)


SAVERS = {
    "LibreOffice": lambda path, folder: saved_by_libreoffice(path, folder / "saved"),
    "Gnumeric": lambda path, folder: saved_by_gnumeric(path, folder / "saved.xlsx"),
    "openpyxl": lambda path, folder: type_into(path, folder / "saved.xlsx", {}),
    "respelled": lambda path, folder: rewritten(path, folder / "saved.xlsx", respelled),
}


@pytest.mark.parametrize("program", SAVERS)
def test_other_programs_spellings_are_no_fault(program, edited, record, built, tmp_path, capfd):
    assert excelnn.check(SAVERS[program](edited(lawful_edits(record)), tmp_path)).faults == []
    for source in ("xor", houses):
        assert excelnn.check(SAVERS[program](built(source), tmp_path)).faults == []
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("ours", "theirs", "alike"),
    [
        ("SUM('One'!$A$1:$A$1)*1E-05", "_xlfn.sum( One!$A$1 ) * 0.00001", True),
        ("A1*1E+290+0.30000000000000004", "A1*1e290+0.3", True),
        ("A1*1E+16", "A1*10000000000000000", True),
        ("SUM(XFD1048576:XFD1048576)", "SUM(XFD1048576)", True),
        ("SUM(AA1:A1)", "SUM(AA1)", False),
        ('"_x0041_"&A1', '"_x005F_x0041_"&A1', True),
        ("SUM(A1:A10)", "SUM(A1)", False),
        ("(A1+B1)*2", "A1+B1*2", False),
        ("A1*0.1000001", "A1*0.1", False),
    ],
)
def test_which_spellings_are_alike(ours, theirs, alike):
    assert np.array_equal(fingerprints.of_formulas([ours]), fingerprints.of_formulas([theirs])) == alike


def test_what_can_be_found_in_format_1(tmp_path):
    record, copy = record_of(FORMAT_1), tmp_path / "old.xlsx"
    assert (
        excelnn.check(with_setting(FORMAT_1, copy, 'calcMode="manual"')).faults[0].what
        == "Manual calculation"
    )
    assert excelnn.check(saved_by_gnumeric(FORMAT_1, copy)).faults == []
    loss = sheet, row, column = cell(record.shown["loss"])
    entries = [
        {cell(record.choices["step"]): 999},
        {cell(record.typed["rate"]): -1},
        {cell(record.typed["label"], 0): 7},
        {loss: f"={stored(FORMAT_1)[sheet][row, column]}"},
    ]
    for entry in entries:
        assert named(excelnn.check(patch(FORMAT_1, copy, entry))) == list(map(name_of, entry))


@pytest.mark.parametrize("seed", range(20))
def test_a_few_changes_among_many_numbers_are_found_exactly(seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=int(10 ** random.uniform(1, 4.7))) * 10 ** random.uniform(-1, 3)
    sums = fingerprints.sums(fingerprints.of_numbers(values))
    saved = np.array([float(f"{each:.15g}") for each in values])
    changed = np.unique(random.integers(0, len(values), seed % 3))
    saved[changed] += random.uniform(0.01, 1, len(changed))
    found = fingerprints.changed(fingerprints.of_numbers(saved), sums)
    assert np.flatnonzero(found).tolist() == changed.tolist()
    assert len(sums) < 1_100


def test_the_record_stays_small(built):
    assert sum(map(len, filter(None, stored(built("rabbit"), only=SHEET)[SHEET][:, 1]))) < 60_000
