"""How long work tells its caller how far it has come."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Advance = Callable[[int], None]
# Called with what is being done and how much of it there is; yields the function that counts work done.
Progress = Callable[[str, int], AbstractContextManager[Advance]]


@contextmanager
def silently(label: str, total: int) -> Iterator[Advance]:
    yield lambda done: None
