"""``lassolab remove``"""

from pathlib import Path

import click

from lassolab.cli.options import study_argument


@click.command("remove")
@study_argument
@click.argument("name", metavar="SET")
def command(study_path: Path, name: str) -> None:
    """Remove a set that no one has been given."""
    from lassolab.study.file import StudyFile

    with StudyFile(study_path) as study:
        study.remove_set(name)
    click.echo(f"Removed {name} from {study_path}.")
