"""Where the wording and the built-in lessons are, and the order of the course."""

from pathlib import Path
from typing import NamedTuple

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout keeps them at its top.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

TEMPLATES = _ROOT / "templates"
LESSONS = _ROOT / "samples" / "lessons"


class Slot(NamedTuple):
    minutes: int  # in class, without the worksheet
    after: str = ""  # the lesson that it builds on


COURSE = {
    "bank": Slot(20),
    "linear": Slot(20, "bank"),
    "descent": Slot(45, "linear"),
    "xor": Slot(45, "descent"),
    "overfit": Slot(40, "xor"),
    "deep": Slot(30, "xor"),
    "rabbit": Slot(90),
    "digits": Slot(45, "rabbit"),
    "autoencoder": Slot(40, "rabbit"),
    "words": Slot(40, "rabbit"),
    "rnn": Slot(50, "words"),
    "attention": Slot(90, "words"),
    "gpt": Slot(75, "attention"),
}
