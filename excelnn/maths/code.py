"""A piece of a network in Keras's or PyTorch's words."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Code:
    text: str  # an expression, or several entries of a list
    helpers: tuple[str, ...] = ()  # the source of the classes and functions that it needs


def in_turn(codes: Iterable[Code], between: str = ", ") -> Code:
    kept = [code for code in codes if code.text]
    helpers = dict.fromkeys(helper for code in kept for helper in code.helpers)
    return Code(between.join(code.text for code in kept), tuple(helpers))


def invoke(name: str, *arguments: object, **options: object) -> str:
    """A call as a person would write it. An option of None is left at its default."""
    given = [f"{key}={value}" for key, value in options.items() if value is not None]
    return f"{name}({', '.join([*map(str, arguments), *given])})"


def unless(value: object, default: object) -> object:
    return None if value == default else f'"{value}"' if isinstance(value, str) else value
