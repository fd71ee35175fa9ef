"""The commands that make worksheets and mark them."""

from pathlib import Path
from typing import Any

import click

import excelnn
from excelnn.cli import options as shared
from excelnn.cli.options import PATH
from excelnn.cli.terminal import progress
from excelnn.exercises.making.topics import TOPICS, USUAL_QUESTIONS


@click.command()
@click.argument("source", required=False)
@shared.output("DIR", "Where to write; by default exercise/.", default="exercise")
@click.option(
    "--students", type=PATH, metavar="FILE", help="A class list. Without it, one worksheet for all."
)
@click.option(
    "--topics", multiple=True, metavar="LIST", help=f"With commas between them: {', '.join(TOPICS)}."
)
@click.option("--questions", type=int, metavar="N", help=f"How many; by default up to {USUAL_QUESTIONS}.")
@click.option("--exam", is_flag=True, help="No feedback, and no key inside the worksheets.")
@click.option("--seed", type=int, metavar="N", help="Other numbers. An exam draws a secret seed by itself.")
@shared.lang
@shared.screen
@shared.data
@shared.target
@shared.decimal
@shared.split
@shared.force
def exercise(source: str | None, output: Path, topics: tuple[str, ...], **options: Any) -> None:
    """Write worksheets, with other numbers for each student.

    SOURCE is a built-in lesson (rabbit, if none is given), a lesson file, or a saved model.
    Hand out DIR/worksheets, and keep DIR/keys.
    """
    made = excelnn.exercise(source, output, topics=",".join(topics), progress=progress, **options)
    for fact in made.facts:
        click.echo(fact)
    counts = f"worksheets: {len(made.worksheets)}, questions on each: {len(made.questions)}"
    click.echo(f"Hand out {(output / 'worksheets').resolve()} ({counts})")
    click.echo(
        f"Keep {made.key.parent.resolve()} to yourself ({made.answers.name} is for reading and printing)"
    )
    click.echo(f'To mark what comes back: excelnn grade FOLDER --key "{output}" -o marks.xlsx')


@click.command()
@click.argument("folder", type=PATH)
@click.option(
    "--key", type=PATH, metavar="DIR", required=True, help="The folder that excelnn exercise wrote."
)
@shared.output(
    "FILE", "A mark book, by default marks.xlsx; or a .csv for Moodle or Canvas.", default="marks.xlsx"
)
@click.option("--feedback", type=PATH, metavar="DIR", help="Also write each student a feedback file there.")
@click.option("--lang", metavar="LANG", help="The mark book's language; by default that of the worksheets.")
@shared.force
def grade(folder: Path, key: Path, output: Path, **options: Any) -> None:
    """Mark the worksheets in FOLDER, or in a .zip from Moodle or Canvas."""
    graded = excelnn.grade(folder, key, output, progress=progress, **options)
    for fact in graded.facts:
        click.echo(fact)
    totals = [each.total for each in graded.results if each.total is not None]
    average = f" The average is {sum(totals) / len(totals):.1f} of {len(graded.questions)}." if totals else ""
    click.echo(f"Students marked: {len(totals)} of {len(graded.results)}.{average}")
    click.echo(f"Wrote {graded.path.resolve()}")
    if output.suffix.lower() == ".csv":
        click.echo("For Moodle, map SIS User ID to the ID number, or SIS Login ID to the e-mail address.")
    if graded.feedback:
        click.echo(
            f"Wrote feedback to {options['feedback'].resolve()}. Give each student only their own file."
        )
