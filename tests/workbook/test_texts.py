"""Texts in numpy's arrays come out as Python's strings would."""

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from excelnn.xlsx.fingerprints import are_values, is_value
from excelnn.xlsx.live import clean
from excelnn.xlsx.texts import decoded, encoded, spliced

TEXTS = st.lists(st.text().map(clean), min_size=1)


@given(TEXTS, st.text().map(clean), TEXTS)
def test_pieces_are_spliced_as_strings_are(downward, between, across):
    pieces = encoded(downward)[:, np.newaxis], between, encoded(across)
    found = spliced(*pieces, shape=(len(downward), len(across)))
    assert decoded(found) == [one + between + other for one in downward for other in across]


@given(TEXTS)
def test_many_texts_are_parted_as_few_are(texts):
    assert decoded(encoded(texts * 400)) == texts * 400


@given(st.lists(st.text('01.-+()EeA$"é', max_size=6), min_size=1))
@example(['"yes"', "1E-05", "E5", "-A1", "(0)", '"a"&A1', "1+" * 9 + "1", "1+" * 9 + "A1"])
def test_mere_values_are_found_among_formulas(formulas):
    assert are_values(encoded(formulas)).tolist() == [bool(is_value(each)) for each in formulas]
