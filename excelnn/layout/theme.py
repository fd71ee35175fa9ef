"""The colours of templates/theme.toml, and the few kinds of lettering."""

from functools import cache
from types import SimpleNamespace

import tomli

from excelnn.resources import TEMPLATES
from excelnn.xlsx.style import Style

THEME = SimpleNamespace(**tomli.loads((TEMPLATES / "theme.toml").read_text(encoding="utf-8")))

DIGITS = "Calibri"  # in every language, so that numbers are as wide as they were measured
PLAIN = Style(size=14, colour=THEME.text, align="left", wrap=True)
STRONG = PLAIN.but(bold=True)
SMALL = Style(size=11, colour=THEME.quiet)
PANEL = PLAIN.but(fill=THEME.panel)
LINK = Style(size=13, colour=THEME.link, underline=True, shrink=True)
TYPED = Style(
    size=16, colour=THEME.text, bold=True, fill=THEME.typed_fill, border="A88600", line="medium", locked=False
)


def _role(role: str) -> dict[str, str]:
    found: dict[str, str] = THEME.roles["backward" if role in ("delta", "gradient") else role]
    return found


def colour(role: str) -> str:
    return _role(role)["colour"]


def marked(role: str, text: str) -> str:
    # The mark must not be left on a line of its own.
    return f"{_role(role)['mark']}\u00a0{text}".strip()


@cache
def banner(role: str, size: float = 12) -> Style:
    lettering = THEME.text if role == "typed" else "FFFFFF"
    return Style(size=size, colour=lettering, bold=True, fill=colour(role), wrap=True)
