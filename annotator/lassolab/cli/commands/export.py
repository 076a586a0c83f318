"""``lassolab export``"""

from pathlib import Path

import click

from lassolab.cli.options import PATH, study_argument
from lassolab.cli.output import progress_bar
from lassolab.core.words import counted


@click.command("export")
@study_argument
@click.argument("folder", metavar="DIR", type=PATH)
@click.option(
    "--format", type=click.Choice(["tidy", "clustbench", "arff"]), default="tidy", show_default=True
)
@click.option(
    "--public",
    is_flag=True,
    help="New random codes, and no free text, clock times or excluded answers.",
)
def command(study_path: Path, folder: Path, format: str, public: bool) -> None:
    """Write the finished labelings to a folder.

    An earlier export in that folder is replaced.
    """
    from lassolab.study.file import StudyFile

    with StudyFile(study_path) as study, progress_bar() as progress:
        count = study.export(folder, format, public=public, progress=progress)
    click.echo(f"Wrote {counted(count, 'labeling')} to {folder}")
