"""``lassolab open``: the researcher's window."""

from pathlib import Path

import click

from lassolab.cli.options import PATH


@click.command("open")
@click.argument("study_path", metavar="[STUDY]", type=PATH, required=False)
def command(study_path: Path | None) -> None:
    """Open the researcher's window.

    Without STUDY, it shows the default study if there is one, and else offers to make or open one.
    """
    from lassolab.desktop.launch import open_researcher

    open_researcher(study_path)
