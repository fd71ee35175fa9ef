"""What a cell may be given."""

from dataclasses import dataclass

LARGEST = 10**15  # a cell keeps 15 digits


@dataclass(frozen=True)
class Allowed:
    """Numbers in a range, or else one of some words."""

    low: float = -LARGEST
    high: float = LARGEST
    whole: bool = False
    words: tuple[str, ...] = ()
    may_be_empty: bool = False


ANY_NUMBER = Allowed()


def counting_to(high: int, low: int = 1) -> Allowed:
    return Allowed(low, high, whole=True)
