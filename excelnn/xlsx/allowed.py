"""What a cell may be given."""

from dataclasses import dataclass

from excelnn.phrases import shortened
from excelnn.words import Words
from excelnn.xlsx.live import clean, number

LARGEST = 10**15  # a cell keeps 15 digits
_NAMED = 80  # letters of a list of words in a message


@dataclass(frozen=True)
class Allowed:
    """Numbers in a range, or else one of some words, letter for letter."""

    low: float = -LARGEST
    high: float = LARGEST
    whole: bool = False
    words: tuple[str, ...] = ()
    may_be_empty: bool = False
    may_be_zero: bool = True
    falls_back: bool = False  # the cell only chooses what is shown, so its readers take the nearest number

    def wanted(self, words: Words) -> str:
        """What belongs in the cell, as part of a sentence."""
        if self.words:
            return words("typing.word", words=shortened(", ".join(self.words), _NAMED))
        kinds = {
            "whole": self.whole,
            "between": self.high < LARGEST,
            "at_least": self.low > -LARGEST,
            "divisor": not self.may_be_zero,
        }
        kind = next((kind for kind, holds in kinds.items() if holds), "number")
        return words(f"typing.{kind}", low=number(self.low), high=number(self.high))


ANY_NUMBER = Allowed()
DIVISOR = Allowed(may_be_zero=False)


def counting_to(high: int, low: int = 1) -> Allowed:
    """A choice of what to show."""
    return Allowed(low, high, whole=True, falls_back=True)


def one_of(words: tuple[str, ...], *, may_be_empty: bool = False) -> Allowed:
    return Allowed(words=tuple(map(clean, words)), may_be_empty=may_be_empty)
