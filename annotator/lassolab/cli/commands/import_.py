"""``lassolab import``"""

from pathlib import Path

import click

from lassolab.cli.conflicts import advising, trust_codes_option
from lassolab.cli.data_options import (
    ListingCommand,
    WordList,
    axes_option,
    keep_first_option,
    screen_options,
)
from lassolab.cli.options import PATH, study_argument
from lassolab.cli.output import print_note, progress_bar
from lassolab.core import Axes
from lassolab.formats.options import ReadOptions


@click.command("import", cls=ListingCommand)
@study_argument
@click.argument("folder", metavar="DIR|FILE", type=PATH)
@click.option(
    "--raters",
    cls=WordList,
    multiple=True,
    metavar="NAME...",
    help="The people's columns in a wide table.  [default: all but the coordinates, id and class]",
)
@screen_options
@axes_option
@keep_first_option
@trust_codes_option
def command(
    study_path: Path,
    folder: Path,
    raters: tuple[str, ...],
    reading: ReadOptions,
    axes: Axes | None,
    keep_first: bool,
    trust_codes: bool,
) -> None:
    """Read a tidy or clustbench folder, or a wide table, into a study.

    A wide table has x, y and a column of clusters for each person. The study is created if needed.
    Importing twice adds nothing.
    """
    from lassolab.study.file import StudyFile

    with progress_bar() as progress, advising():
        summary = StudyFile.import_into(
            study_path,
            folder,
            raters=raters or None,
            axes=axes,
            keep_first=keep_first,
            trust_codes=trust_codes,
            progress=progress,
            **reading,
        )
    print_note(str(summary))
