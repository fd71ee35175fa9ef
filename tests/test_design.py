import ast
import re
import subprocess
import sys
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


def test_imports_run_one_way():
    level, backward = levels(), []
    for path in (ROOT / "excelnn").rglob("*.py"):
        part = path.relative_to(ROOT / "excelnn").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if (
                isinstance(node, ast.ImportFrom)
                and node.module.startswith("excelnn.")
                and not part.startswith("__")
            ):
                backward += [(path.name, node.module)] * (level[node.module.split(".")[1]] > level[part])
    assert backward == []


@pytest.mark.parametrize("command", ["--help", "lessons", "build --help"])
def test_quick_commands_load_nothing_heavy(command):
    run = [sys.executable, "-X", "importtime", "-m", "excelnn", *command.split()]
    loaded = subprocess.run(run, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    assert "click" in loaded
    assert re.findall(r"numpy|openpyxl|pydantic", loaded) == []
