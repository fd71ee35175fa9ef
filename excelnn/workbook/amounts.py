"""Targets and predictions as the user writes them: $535,767, or 3.25 kg."""

from dataclasses import dataclass, replace

import numpy as np

from excelnn.layout.figures import decimals
from excelnn.lesson import Data, Unit
from excelnn.maths.blocks import Floats
from excelnn.xlsx.live import ABS, IF, Live, function, join, readable, rounded

_GROUPED = 10_000  # a year takes no thousands separator


@dataclass(frozen=True)
class Amount:
    unit: Unit
    places: int
    grouped: bool

    @classmethod
    def of(cls, data: Data, output: int) -> "Amount":
        y, unit = data.samples.y, data.units[output] if data.units else Unit()
        values = np.ones(1) if y is None or y.ndim == 1 else y[..., output]
        # Enough decimals to tell the samples apart, however far from 0 they all lie.
        places = decimals(np.ptp(values, keepdims=True) if np.ptp(values) else values, least=0, most=8)
        if np.ptp(values) >= 100:
            places = 0
        largest = np.abs(values).max()
        money = bool(unit.before) and places == 1
        return cls(unit, places + money, bool(largest >= (1000 if unit.before else _GROUPED)))

    @property
    def number_format(self) -> str:
        before, after = (
            "".join(f"\\{letter}" for letter in text) for text in (self.unit.before, self.unit.after)
        )
        digits = ("#,##0" if self.grouped else "0") + ("." + "0" * self.places if self.places else "")
        return f"{before}{digits}{after};\\-{before}{digits}{after}"

    def typed_format(self, values: Floats) -> str:
        """For the user's own numbers, which keep all their decimals."""
        exact = next((places for places in range(9) if np.array_equal(values, values.round(places))), None)
        plain = self.unit == Unit() and not self.grouped
        return (
            "General"
            if plain or exact is None
            else replace(self, places=max(exact, self.places * bool(exact))).number_format
        )

    def spelled(self, x: Live) -> Live:
        """For a sentence. `x` is repeated, so it should be one cell."""
        size = rounded(ABS(x), self.places)
        text = f"{size.value:{',' * self.grouped}.{self.places}f}"
        fixed = function("FIXED", text, size, self.places, int(not self.grouped))
        digits = IF(size > 0, fixed, readable(ABS(x), self.places + 2))
        return join(IF(x < 0, "−", ""), self.unit.before, digits, self.unit.after)
