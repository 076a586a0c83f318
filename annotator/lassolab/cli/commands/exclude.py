"""``lassolab exclude``"""

from pathlib import Path

import click

from lassolab.cli.data_options import set_option, showing_option
from lassolab.cli.options import study_argument


@click.command("exclude")
@study_argument
@click.argument("code")
@click.option("--reason", required=True, help="Why. It is kept with the data.")
@set_option
@showing_option
def command(
    study_path: Path, code: str, reason: str, set_name: str | None, showing: int | None
) -> None:
    """Leave a participant or a trial out of the analysis.

    The data stays, and `include` undoes this.
    """
    from lassolab.study.file import StudyFile

    with StudyFile(study_path) as study:
        changed = study.exclude(code, reason, set=set_name, showing=showing)
    click.echo("Excluded." if changed else "Nothing changed: that was already excluded.")
