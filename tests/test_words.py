"""Choosing a language, and wording files as editors save them."""

import pytest

import excelnn
from excelnn.resources import TEMPLATES
from excelnn.words import load_words

ENGLISH = (TEMPLATES / "en.toml").read_text("utf-8")


@pytest.mark.parametrize("code", ["zh_TW", "ZH-tw"])
def test_other_spellings_of_a_code(code):
    assert load_words(code) == load_words("zh-TW") != load_words("zh-CN")


def test_a_file_as_notepad_saves_it(tmp_path):
    (tmp_path / "mine.toml").write_text(ENGLISH, "utf-8-sig", newline="\r\n")
    assert load_words(str(tmp_path / "mine.toml")) == load_words()


def test_an_entry_that_is_no_text(tmp_path):
    (tmp_path / "mine.toml").write_text(ENGLISH.replace('tab = "Start"', "tab = 1"), "utf-8")
    with pytest.raises(excelnn.ExcelnnError, match=r"tab must be a text"):
        load_words(str(tmp_path / "mine.toml"))
