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
    help="Safe to share: new random codes, and no free text, clock times or excluded answers.",
)
@click.option("--ids", is_flag=True, help="With --public, keep the points' own ids.")
@click.option("--skip-damaged", is_flag=True, help="Name what is damaged, and export the rest.")
def command(
    study_path: Path, folder: Path, format: str, public: bool, ids: bool, skip_damaged: bool
) -> None:
    """Write the finished labelings to a folder.

    This study's earlier export in that folder is replaced, unless you have edited it.
    """
    from lassolab.study.file import StudyFile

    with StudyFile(study_path) as study, progress_bar() as progress:
        count = study.export(
            folder, format, public=public, ids=ids, skip_damaged=skip_damaged, progress=progress
        )
    click.echo(f"Wrote {counted(count, 'labeling')} to {folder}")
