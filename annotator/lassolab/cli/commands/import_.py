"""``lassolab import``"""

from pathlib import Path
from typing import Literal

import click

from lassolab.cli.conflicts import advising
from lassolab.cli.data_options import keep_first_option, zero_option
from lassolab.cli.options import PATH, study_argument
from lassolab.cli.output import print_note, progress_bar


@click.command("import")
@study_argument
@click.argument("folder", metavar="DIR", type=PATH)
@zero_option
@keep_first_option
def command(
    study_path: Path, folder: Path, zero: Literal["cluster", "noise"] | None, keep_first: bool
) -> None:
    """Read a tidy or clustbench folder into a study.

    The study is created if needed. Importing twice adds nothing.
    """
    from lassolab.study.file import StudyFile

    with progress_bar() as progress, advising():
        summary = StudyFile.import_into(
            study_path, folder, zero=zero, keep_first=keep_first, progress=progress
        )
    print_note(str(summary))
