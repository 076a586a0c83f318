"""``lassolab regroup``"""

from pathlib import Path

import click

from lassolab.cli.options import study_argument


@click.command("regroup")
@study_argument
@click.argument("code")
@click.argument("group")
def command(study_path: Path, code: str, group: str) -> None:
    """Correct a participant's group.

    Every analysis then counts them in GROUP. Any sets that they have left are still shown with the
    settings that they enrolled with.
    """
    from lassolab.study.file import StudyFile

    with StudyFile(study_path) as study:
        study.set_group(code, group)
    click.echo(f"Now in the group {group}." if group else "Now in no group.")
