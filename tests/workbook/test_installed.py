"""Installed away from the checkout, the package carries all that its commands need."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import needs

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation"]


def wheel(folder):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of the last commit, so it finds a file that was never added."""
    needs.program("git")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / "clone"], check=True)
    return f"git+{(folder / 'clone').as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_commands_work(source, tmp_path):
    needs.module("pip")
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, source(tmp_path)], check=True)
    installed = os.environ | {"PYTHONPATH": str(site)}

    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, env=installed, text=True)

    assert str(site) in run(sys.executable, "-c", "import excelnn.resources as found; print(found.LESSONS)")
    program = shutil.which("excelnn", path=os.pathsep.join(str(site / each) for each in ("bin", "Scripts")))
    assert f"Wrote {(tmp_path / 'rabbit.xlsx').resolve()}" in run(program, "build")
    assert "digits" in run(program, "lessons")
    run(program, "new", "mine")
    run(program, "new", "digits")
    run(program, "build", "bank")
    run(program, "check", "bank.xlsx")
    run(program, "export", "bank.xlsx", "--to", "keras")
    assert all((tmp_path / name).exists() for name in ("mine.toml", "digits.csv", "bank_keras.py"))
