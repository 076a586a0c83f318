"""``lassolab include``"""

from pathlib import Path

import click

from lassolab.cli.data_options import set_option, showing_option
from lassolab.cli.options import study_argument


@click.command("include")
@study_argument
@click.argument("code")
@set_option
@showing_option
def command(study_path: Path, code: str, set_name: str | None, showing: int | None) -> None:
    """Undo an exclusion.

    Give the same participant, set and showing as to `exclude`.
    """
    from lassolab.study.file import StudyFile

    with StudyFile(study_path) as study:
        changed = study.include(code, set=set_name, showing=showing)
    click.echo("Included again." if changed else "Nothing changed: there was no such exclusion.")
