"""The base of everything that a lesson file sets: frozen, and strict about unknown keys."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def _both_ways(size: Any) -> Any:
    return size if isinstance(size, list | tuple) else (size, size)


Count = Annotated[int, Field(strict=True, ge=1)]
Whole = Annotated[int, Field(strict=True, ge=0)]
Fraction = Annotated[float, Field(strict=True, ge=0, lt=1)]
Pair = Annotated[tuple[Count, Count], BeforeValidator(_both_ways)]
