"""Conditional formats and validations, and their XML. There are too many for openpyxl's objects."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Literal, NamedTuple

from excelnn.xlsx.style import Accent
from excelnn.xlsx.stylesheet import counted

Comparison = Literal["equal", "between", "notBetween", "greaterThan"]


class Condition(NamedTuple):
    """A formula that holds; or with a `comparison`, the bounds of the cell's own value."""

    accent: Accent
    formulas: Sequence[str]
    comparison: Comparison | None = None


class OnError(NamedTuple):
    """LibreOffice tests this without compiling a formula for each cell."""

    accent: Accent


class ScalePoint(NamedTuple):
    colour: str
    kind: Literal["min", "max", "num", "percentile", "formula"]
    value: str = ""


class ColourScale(NamedTuple):
    low: ScalePoint
    middle: ScalePoint
    high: ScalePoint


FormatRule = Condition | OnError | ColourScale


class Validation(NamedTuple):
    """What may be typed: the entries of a list, or numbers within bounds."""

    kind: Literal["whole", "decimal", "list"]
    formulas: Sequence[str]
    error: str
    comparison: Literal["between", "notEqual"] = "between"
    lenient: bool = False  # it only warns


def validations_xml(validations: Iterable[tuple[str, Validation]]) -> str:
    """Each comes with its ranges."""
    entries = []
    for ranges, rule in validations:
        lenient = ' errorStyle="warning" allowBlank="1"' * rule.lenient
        formulas = (
            f"<formula{number}>{escape(each, quote=False)}</formula{number}>"
            for number, each in enumerate(rule.formulas, 1)
        )
        entries.append(
            f'<dataValidation sqref="{ranges}" type="{rule.kind}" operator="{rule.comparison}"{lenient} '
            f'showErrorMessage="1" error="{escape(rule.error)}">{"".join(formulas)}</dataValidation>'
        )
    return counted("dataValidations", entries)


def rules_xml(rules: Iterable[tuple[str, FormatRule]], accents: Mapping[Accent, int]) -> str:
    """Each rule comes with its ranges."""
    groups = defaultdict(list)
    for priority, (ranges, rule) in enumerate(rules, 1):
        if isinstance(rule, Condition):
            kind = f'"cellIs" operator="{rule.comparison}"' if rule.comparison else '"expression"'
            kind += f' dxfId="{accents[rule.accent]}" stopIfTrue="1"'
            body = "".join(f"<formula>{escape(each, quote=False)}</formula>" for each in rule.formulas)
        elif isinstance(rule, OnError):
            kind = f'"containsErrors" dxfId="{accents[rule.accent]}" stopIfTrue="1"'
            body = f"<formula>ISERROR({ranges.partition(':')[0]})</formula>"
        else:
            kind = '"colorScale"'
            colours = (f'<color rgb="FF{point.colour}"/>' for point in rule)
            body = f"<colorScale>{''.join([*map(_point, rule), *colours])}</colorScale>"
        groups[ranges].append(f'<cfRule type={kind} priority="{priority}">{body}</cfRule>')
    return "".join(
        f'<conditionalFormatting sqref="{ranges}">{"".join(group)}</conditionalFormatting>'
        for ranges, group in groups.items()
    )


def _point(point: ScalePoint) -> str:
    value = point.value and f' val="{escape(point.value)}"'
    return f'<cfvo type="{point.kind}"{value}/>'
