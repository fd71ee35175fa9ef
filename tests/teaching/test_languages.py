import re

import openpyxl
import pytest
from numpy.testing import assert_array_equal

import excelnn
from excelnn.readback.cells import stored
from excelnn.resources import COURSE, TEMPLATES
from excelnn.words import languages, load_words
from tests.books import read, record_of
from tests.excel_rules import assert_excel_rules
from tests.spreadsheets import assert_same_cells, on_ironcalc, texts

ENGLISH = load_words()
OTHERS = [code for code in languages() if code != "en"]


def test_the_promised_languages_are_there():
    assert {"en", "fr", "ko", "zh-TW", "zh-CN"} <= set(languages())


@pytest.mark.parametrize("code", OTHERS)
def test_every_entry_is_translated(code):
    entries = load_words(code).entries  # refuses missing and stray entries and placeholders
    sentences = [key for key, text in ENGLISH.entries.items() if len(re.findall(r" [a-z]{4,}", text)) > 2]
    assert [key for key in sentences if entries[key] == ENGLISH.entries[key]] == []
    # Colours are set by the mark that a result starts with.
    assert [
        key for key, text in ENGLISH.entries.items() if text[:1] in "✓✗" and entries[key][:1] != text[:1]
    ] == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('try_this = "Try this:"\n', "", "frame.try_this is missing"),
        ("[frame]\n", '[frame]\nextra = "x"\n', "frame.extra is not one"),
        (
            'picture = "picture {number}"',
            'picture = "picture {numéro}"',
            "status.picture must be a text with {number}",
        ),
        ("[frame]\n", "[frame\n", "could not be read"),
    ],
)
def test_a_faulty_wording_file_is_refused_by_entry(tmp_path, old, new, message):
    path = tmp_path / "mine.toml"
    path.write_text((TEMPLATES / "en.toml").read_text("utf-8").replace(old, new, 1), "utf-8")
    with pytest.raises(excelnn.ExcelnnError, match=re.escape(message)):
        load_words(str(path))


def test_a_teacher_adds_a_language_without_code(tmp_path):
    text = (
        (TEMPLATES / "en.toml")
        .read_text("utf-8")
        .replace('tab = "Start"', 'tab = "It\'s <a>/\\"start\\" & more"')
    )
    (tmp_path / "mine.toml").write_text(text, "utf-8")
    path = excelnn.build("bank", tmp_path / "bank.xlsx", lang=str(tmp_path / "mine.toml")).path
    assert openpyxl.load_workbook(path).sheetnames[0] == '1 It\'s <a> "start" & more'
    assert_same_cells(on_ironcalc(path), stored(path))


@pytest.mark.parametrize("code", OTHERS)
def test_every_language_gives_the_same_numbers(built, tmp_path, code):
    path, english = excelnn.build("xor", tmp_path / "xor.xlsx", lang=code).path, built("xor")
    assert_excel_rules(path)
    cells, english_cells = on_ironcalc(path), on_ironcalc(english)
    assert_same_cells(cells, stored(path))
    for ours, theirs in zip(
        *([record.shown, *record.long.values()] for record in map(record_of, (path, english))), strict=True
    ):
        assert ours.keys() == theirs.keys()
        for name in ours:
            assert_array_equal(read(cells, ours[name]), read(english_cells, theirs[name]))
    left_in_english = {
        text
        for text in set(texts(cells).values()) & set(texts(english_cells).values())
        if re.search(r"[a-z]{3} [a-z]{3}", text)
    }
    assert left_in_english == set()


@pytest.mark.parametrize("name", COURSE)
def test_a_copy_of_a_built_in_lesson_keeps_its_words(tmp_path, name):
    from excelnn.sources.builtin import builtin_lesson
    from excelnn.sources.lesson_file import read_lesson

    copy, original = (
        read_lesson(excelnn.new(name, tmp_path / "mine", lang="fr")),
        builtin_lesson(name, load_words("fr")),
    )
    assert (copy.title, copy.model, copy.data.classes, copy.data.features) == (
        original.title,
        original.model,
        original.data.classes,
        original.data.features,
    )
