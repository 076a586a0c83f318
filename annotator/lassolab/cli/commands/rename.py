"""``lassolab rename``"""

from pathlib import Path

import click

from lassolab.cli.options import study_argument


@click.command("rename")
@study_argument
@click.option("--participant", nargs=2, metavar="OLD NEW", help="Change a participant's code.")
@click.option("--set", "set_names", nargs=2, metavar="OLD NEW", help="Change a set's name.")
def command(
    study_path: Path, participant: tuple[str, str] | None, set_names: tuple[str, str] | None
) -> None:
    """Change a participant's code or a set's name.

    This settles a clash between two stations. The new name also wins when older copies are merged.
    """
    from lassolab.study.file import StudyFile

    names = participant or set_names
    if names is None or (participant and set_names):
        raise click.UsageError("Give either --participant OLD NEW or --set OLD NEW.")
    with StudyFile(study_path) as study:
        (study.rename_participant if participant else study.rename_set)(*names)
    click.echo(f"{names[0]} is now {names[1]}.")
