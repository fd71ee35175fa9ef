"""How data is to be read and prepared: the keys of `[data]` other than the data itself."""

from typing import Annotated, Literal, TypedDict

from pydantic import BeforeValidator, Field

from excelnn import limits
from excelnn.maths.options import Count, Fraction, Options, Whole


def _one_or_many(given: object) -> object:
    return given if isinstance(given, list | tuple) else (given,)


def _as_text(given: object) -> object:
    return str(given) if type(given) is int else given


Flag = Annotated[bool, Field(strict=True)]
Amount = Annotated[float, Field(strict=True)]
Amounts = Annotated[tuple[Amount, ...], BeforeValidator(_one_or_many)]
Name = Annotated[
    str, Field(strict=True, min_length=1, max_length=limits.NAME_LENGTH), BeforeValidator(_as_text)
]
NameList = Annotated[tuple[Name, ...], BeforeValidator(_one_or_many)]


class OwnScale(Options):
    offset: Amounts = (0.0,)
    spread: Amounts = (1.0,)


Scale = str | Amount | OwnScale
Split = Literal["words", "letters"]


class DataOptions(Options):
    classes: NameList = ()
    features: NameList = ()
    outputs: NameList = ()
    held_out: Whole | Fraction = 0
    scale: Scale | None = None
    shuffle: Flag = True
    max_samples: Count | None = None
    target_unit: Annotated[Amount, Field(ge=1 / limits.MAGNITUDE)] | None = (
        None  # None: standardised, for fresh weights
    )
    # For text alone.
    split: Split | None = None
    positions: Annotated[Count, Field(le=limits.POSITIONS)] | None = None
    # For tables alone.
    target: NameList = ()
    columns: NameList = ()
    header: Flag | None = None
    decimal: Literal[".", ","] | None = None
    sheet: Name | None = None
    fill_gaps: Flag | None = None


class DataFlags(TypedDict, total=False):
    """The keys that the command line gives, in the place of a lesson's. None is the same as absent."""

    target: str | None
    scale: str | None
    decimal: str | None
    split: str | None
