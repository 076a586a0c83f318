"""``lassolab fetch``"""

from pathlib import Path

import click

from lassolab.cli.conflicts import advising
from lassolab.cli.options import study_argument
from lassolab.cli.output import print_note, progress_bar
from lassolab.datasets.public import PUBLIC_STUDIES

_STUDIES = "\n".join(
    f"{name:10}{study.title} ({study.megabytes} MB)" for name, study in PUBLIC_STUDIES.items()
)


@click.command("fetch", epilog=f"\b\n{_STUDIES}")
@click.argument("name", type=click.Choice(list(PUBLIC_STUDIES), case_sensitive=False))
@study_argument
@click.option(
    "--from",
    "source",
    metavar="DIR|URL",
    help="A copy of the authors' repository, or a mirror of it, in place of a download from them.",
)
def command(name: str, study_path: Path, source: str | None) -> None:
    """Import a public study of real people's clusters.

    Its files come from its authors' repository, and are checked and cached. The study is created
    if needed. Fetching twice adds nothing.
    """
    from lassolab.study.file import StudyFile

    with progress_bar() as progress, advising():
        summary = StudyFile.fetch(study_path, name, source, progress=progress)
    print_note(str(summary))
    click.echo(f"Please cite: {PUBLIC_STUDIES[name].credit}")
    click.echo("Its authors state no licence, so do not pass the data on.")
    click.echo(f"Score algorithms against these people with: lassolab score {study_path}")
