"""Noticing which of a sheet's cells were changed, in a few kilobytes, however a program respelled them."""

import re
import zlib
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from excelnn.xlsx.texts import Texts, decoded

Fingerprints = NDArray[np.uint32]  # their sums wrap round

_LINES = 1_024
_UNIT = 1e-10  # of a number's fingerprint
_DRIFT = 8  # units by which a sum may move, since programs save 15, 16 or 17 digits
_SPELLING = b" \t\r\n'$"
# A pattern that starts with a digit is sought far quicker than one that starts by looking back.
_NUMBER = re.compile(rb"(\d(?<![\w.]\d)\d*+(?:\.\d+(?:E[-+]?\d+)?|E[-+]?\d+))")
# The end of A1:A1. To start at the colon is far quicker, and to look back takes a pattern for each length.
_RANGE_OF_ONE = re.compile(
    b":(?:%s)" % b"|".join(rb"(\w{%d})\b(?<=\b\%d:\%d)" % (group + 1, group, group) for group in range(1, 10))
)
# A formula such as =0.25, =1/4 or ="yes".
is_value = re.compile(r'(?:[-+*/^%() .]|\d[Ee]?)++|"[^"]*+"').fullmatch


def are_values(formulas: Texts) -> NDArray[np.bool_]:
    """Nearly all are ruled out at one go, by a letter near the start that no number has."""
    codes = formulas.astype("S16").view(np.uint8)
    lettered = ((codes >= ord("A")) & (codes | 32 != ord("e"))).view("S16") != b""
    found = np.asarray(~lettered | (codes[::16] == ord('"')))
    if np.count_nonzero(found):
        found[found] = [bool(is_value(each)) for each in decoded(formulas[found])]
    return found


def of_numbers(values: NDArray[np.float64]) -> Fingerprints:
    """Near numbers get near fingerprints."""
    return np.rint(np.arcsinh(values) / _UNIT).astype(np.int64).astype(np.uint32)


def of_words(texts: Sequence[str]) -> Fingerprints:
    return np.array([zlib.crc32(text.strip().encode()) for text in texts], dtype=np.uint32)


def of_formulas(texts: Sequence[str]) -> Fingerprints:
    """Without what programs spell as they please. All are respelled at one go."""
    text = "\0".join(texts).encode().upper().translate(None, _SPELLING)
    # A single byte is sought far quicker than anything longer, and most formulas have none of these.
    if b"_" in text:  # the second is how some programs save the start of a text like _x0041_
        text = text.replace(b"_XLFN.", b"").replace(b"_X005F_", b"_")
    if b"." in text or (b"E" in text and (b"E-" in text or b"E+" in text)):
        pieces = _NUMBER.split(text)
        pieces[1::2] = map(_in_full, pieces[1::2])
        text = b"".join(pieces)
    if b":" in text:
        text = _RANGE_OF_ONE.sub(b"", text)
    return np.fromiter(map(zlib.crc32, text.split(b"\0")), np.uint32, len(texts))


@lru_cache(maxsize=5_000)
def _in_full(number: bytes) -> bytes:
    # By way of 15 digits, to which other programs round it first.
    kept = float(f"{float(number):.15g}")
    return f"{Decimal(f'{kept:.12g}'):f}".encode()


def sums(fingerprints: Fingerprints) -> Fingerprints:
    """Set in a table of at most 1,024 lines: the sum of each line, then of each column."""
    table = _table(fingerprints)
    return np.concatenate([table.sum(axis, np.uint32) for axis in (1, 0)])


def changed(fingerprints: Fingerprints, earlier_sums: Fingerprints) -> NDArray[np.bool_]:
    """A changed cell stands where a changed line crosses a changed column."""
    differences = sums(fingerprints) - earlier_sums
    lines, columns = np.split(differences, [len(_table(fingerprints))])
    lines = lines[:, np.newaxis]
    crossings = _differs(lines) & _differs(columns)
    # Alone in its line and its column, it moves both sums alike, which clears the other crossings there.
    sure = crossings & ~_differs(lines - columns)
    found = sure | (crossings & ~sure.any(1, keepdims=True) & ~sure.any(0))
    return np.asarray(found.ravel()[: len(fingerprints)])


def _table(fingerprints: Fingerprints) -> Fingerprints:
    width = max(1, -(-len(fingerprints) // _LINES))
    return np.pad(fingerprints, (0, -len(fingerprints) % width)).reshape(-1, width)


def _differs(difference: Fingerprints) -> NDArray[np.bool_]:
    return difference + np.uint32(_DRIFT) > 2 * _DRIFT
