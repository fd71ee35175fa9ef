"""Long work: how it tells its caller how far it has come, and how it is left in peace."""

import gc
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Advance = Callable[[int], None]
# Called with what is being done and how much of it there is; yields the function that counts work done.
Progress = Callable[[str, int], AbstractContextManager[Advance]]


@contextmanager
def silently(label: str, total: int) -> Iterator[Advance]:
    yield lambda done: None


@contextmanager
def uncollected() -> Iterator[None]:
    """It makes a great many objects but hardly a cycle, so collecting garbage meanwhile only costs time."""
    was_on = gc.isenabled()
    gc.disable()
    # Once it has freed so large a block, glibc reuses memory, and does not fetch fresh pages for each array.
    bytes(8_000_000)
    try:
        yield
    finally:
        if was_on:
            gc.enable()
