"""``lassolab add``"""

from pathlib import Path

import click

from lassolab.cli.conflicts import advising
from lassolab.cli.data_options import columns_option
from lassolab.cli.options import study_argument
from lassolab.cli.output import print_note, progress_bar


@click.command("add")
@study_argument
@click.argument("sets", nargs=-1, required=True, metavar="PATH...")
@columns_option
def command(study_path: Path, sets: tuple[str, ...], columns: tuple[str, str] | None) -> None:
    """Add sets to a study.

    Give files of points, folders of them, or built-in sets' names. People who are already enrolled
    keep the sets that they were given.
    """
    from lassolab.study.file import StudyFile

    with StudyFile(study_path) as study, progress_bar() as progress, advising():
        summary = study.add_sets(sets, columns=columns, progress=progress)
    print_note(str(summary))
