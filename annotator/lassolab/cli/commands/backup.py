"""``lassolab backup``"""

from pathlib import Path

import click

from lassolab.cli.options import PATH, study_argument
from lassolab.cli.output import progress_bar


@click.command("backup")
@study_argument
@click.argument("file", type=PATH)
@click.option("--skip-damaged", is_flag=True, help="Name what is damaged, and copy the rest.")
def command(study_path: Path, file: Path, skip_damaged: bool) -> None:
    """Copy a study safely, even while people work.

    The copy is checked for damage. An existing file is never overwritten.
    """
    from lassolab.study.file import StudyFile

    with StudyFile(study_path) as study, progress_bar() as progress:
        study.backup(file, skip_damaged=skip_damaged, progress=progress)
    click.echo(f"Checked {study_path} and copied it to {file}")
