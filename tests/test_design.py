import ast
import re
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def levels():
    """Each part's row in the table of docs/how-it-works.md, and its place in that row."""
    table = (ROOT / "docs" / "how-it-works.md").read_text("utf-8").split("## Folders")[1].split("\n## ")[0]
    names = [
        name for row in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE) for name in re.findall(r"\w+", row)
    ]
    return {name: at for at, name in enumerate(names)}


def imported(code, package):
    """The full name of all that the code imports, wherever and however it does."""
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def backward_imports(code, module):
    """The package itself stands last, since it gathers the functions of all the others."""
    level = levels()

    def level_of(name):
        return level.get([*name.split("."), ""][1], len(level))

    ours = [name for name in imported(code, module.rpartition(".")[0]) if name.split(".")[0] == "excelnn"]
    highest = len(level) if module.startswith("excelnn.cli.") else level_of(module)
    return [name for name in ours if level_of(name) > highest]


def test_imports_run_one_way():
    modules = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts): path
        for path in (ROOT / "excelnn").rglob("*.py")
    }
    assert {name.split(".")[1] for name in modules} == {*levels(), "__init__", "__main__"}
    assert [
        (name, each)
        for name, path in modules.items()
        for each in backward_imports(path.read_text("utf-8"), name)
    ] == []


@pytest.mark.parametrize(
    "code",
    [
        "from excelnn.workbook.history import History",
        "import excelnn.workbook.history",
        "import os, excelnn.api as api",
        "import excelnn",
        "from excelnn import limits, workbook",
        "from excelnn import build",
        "from ..workbook import history",
        "from .. import workbook",
        "def later():\n    import excelnn.cli",
    ],
)
def test_every_form_of_a_backward_import_is_seen(code):
    assert len(backward_imports(code, "excelnn.maths.blocks")) == 1


@pytest.mark.parametrize("command", ["--help", "lessons", "build --help", "check --help"])
def test_quick_commands_load_nothing_heavy(command):
    run = [sys.executable, "-X", "importtime", "-m", "excelnn", *command.split()]
    loaded = subprocess.run(run, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    assert "click" in loaded
    assert re.findall(r"numpy|openpyxl|pydantic", loaded) == []
