"""Running a command as the terminal would."""

from click.testing import CliRunner

from excelnn.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
