"""Cells as the lines of one text. As strings of their own, they would take ten times the room and longer."""

from collections.abc import Iterator, Sequence

import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

_PIECE = 48_000  # bytes that are packed together


class Lines:
    """A column in UTF-8, with a line end after each cell. All but its last piece is kept packed."""

    def __init__(self, data: bytes, store: bytearray | None = None) -> None:
        """A table's columns share a `store`: unlike many small pieces, it goes back to the system whole."""
        self._store = bytearray() if store is None else store
        self._packed: list[slice] = []
        self._rest = bytearray(data)

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Lines":
        return cls("\n".join([*cells, ""]).encode())

    def add(self, data: bytes) -> None:
        if len(self._rest) > _PIECE:
            start = len(self._store)
            self._store += isal_zlib.compress(self._rest, 1)
            self._packed.append(slice(start, len(self._store)))
            self._rest.clear()
        self._rest += data

    def pieces(self) -> Iterator[bytes]:
        """Each holds whole lines."""
        for piece in self._packed:
            yield isal_zlib.decompress(self._store[piece])
        yield bytes(self._rest)

    def text(self, rows: NDArray[np.intp] | None = None) -> str:
        """Of all cells or of some, each between two line ends."""
        data = b"".join(self.pieces())
        return "\n" + (data if rows is None else _picked(data, rows)[0]).decode()

    def cells(self) -> list[str]:
        return self.text()[1:-1].split("\n")


def by_column(data: bytes, rows: int, columns: int) -> Iterator[bytes]:
    """From lines that go row by row."""
    data, ends = _picked(data, np.arange(rows * columns).reshape(rows, columns).T.ravel())
    cuts = ends[rows - 1 :: rows].tolist()
    return map(data.__getitem__, map(slice, [0, *cuts], cuts))


def _picked(data: bytes, lines: NDArray[np.intp]) -> tuple[bytes, NDArray[np.intp]]:
    """Those lines, and where each of them ends."""
    signs = np.frombuffer(data, np.uint8)
    bounds = np.concatenate([[-1], np.flatnonzero(signs == ord("\n"))]) + 1
    starts, old_ends = bounds[lines], bounds[1:][lines]
    ends = (old_ends - starts).cumsum()
    # From each byte to the next one that is wanted is a step of 1, but for the jumps between lines.
    steps = np.ones(ends[-1], np.intp)
    steps[0], steps[ends[:-1]] = starts[0], starts[1:] - old_ends[:-1] + 1
    return signs.take(steps.cumsum(out=steps)).tobytes(), ends
