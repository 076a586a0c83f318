"""``lassolab session``: the participant's window."""

from pathlib import Path

import click

from lassolab.cli.options import study_argument


@click.command("session")
@study_argument
@click.option(
    "--participant",
    metavar="CODE",
    help="A new code starts, and a known one goes back to its set. Without it, the window asks.",
)
@click.option("--group", default="", metavar="NAME", help="The group of new participants.")
def command(study_path: Path, participant: str | None, group: str) -> None:
    """Open the participant's window.

    Every stroke is saved as it is drawn. In kiosk mode, Ctrl+Shift+K closes the window.
    """
    from lassolab.desktop.launch import open_session

    open_session(study_path, participant, group)
