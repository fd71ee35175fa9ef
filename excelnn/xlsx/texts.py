"""Texts by the million, as numpy arrays of UTF-8: several times as quick to put together as Python's strings.

An array's texts all have one width. Zero bytes pad them, wherever they stand, and are dropped at the end.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Texts = NDArray[np.bytes_]
Piece = str | Texts  # the same for every text, or else one for each

_END = "\x1f"  # like the padding, it is in no text that a workbook can hold
_FEW = 300  # texts, or long ones, are quicker to part in Python


def spliced(*pieces: Piece, shape: tuple[int, ...] | None = None) -> Texts:
    """Each text is the pieces in a row. They broadcast to `shape`, which is else that of the first array."""
    if shape is None:
        shape = next(piece.shape for piece in pieces if not isinstance(piece, str))
    blanks = [piece.encode() if isinstance(piece, str) else bytes(piece.itemsize) for piece in pieces]
    blank, start = b"".join(blanks), 0
    texts = np.empty(shape, f"S{len(blank)}")
    texts[...] = blank
    for piece, own in zip(pieces, blanks, strict=True):
        if not isinstance(piece, str):
            texts.getfield(piece.dtype, start)[...] = piece
        start += len(own)
    return texts


def windows(buffer: bytes | Texts, width: int) -> Texts:
    """A view of the text of this width that starts at each byte, to read or write many at any places."""
    codes = np.frombuffer(buffer, np.uint8)
    return np.ndarray(len(codes) - width + 1, f"S{width}", codes, 0, (1,))


def parted(text: bytes, separator: str) -> Texts:
    """As `split` would part it."""
    if text.count(mark := separator.encode(), 0, _FEW * 100) < _FEW:
        return np.array(text.split(mark))
    ends = np.flatnonzero(np.frombuffer(text + mark, np.uint8) == ord(mark))
    lengths = np.diff(ends, prepend=-1) - 1
    width = int(lengths.max()) or 1
    texts: Texts = windows(text + bytes(width), width)[ends - lengths]
    masks = windows(b"\xff" * width + bytes(width), width)[width - lengths]
    texts.view(np.uint8)[...] &= masks.view(np.uint8)
    return texts


def encoded(texts: Sequence[str] | Texts) -> Texts:
    """In one long row."""
    return texts.ravel() if isinstance(texts, np.ndarray) else parted(_END.join(texts).encode(), _END)


def decoded(texts: Texts) -> list[str]:
    return unpadded(spliced(texts, _END)).decode().split(_END)[:-1]


def unpadded(texts: Texts) -> bytes:
    """All in a row."""
    return texts.tobytes().translate(None, b"\0")
