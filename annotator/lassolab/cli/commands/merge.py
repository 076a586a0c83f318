"""``lassolab merge``"""

from pathlib import Path

import click

from lassolab.cli.conflicts import advising, trust_codes_option
from lassolab.cli.data_options import keep_first_option
from lassolab.cli.options import PATH, study_argument
from lassolab.cli.output import print_note, progress_bar


@click.command("merge")
@study_argument
@click.argument("others", metavar="OTHER...", type=PATH, nargs=-1, required=True)
@keep_first_option
@trust_codes_option
def command(
    study_path: Path, others: tuple[Path, ...], keep_first: bool, trust_codes: bool
) -> None:
    """Take in other stations' study files.

    Any order, and any number of repeats, give the same result. If two people share a code, or two
    sets a name, nothing changes until one is renamed. Merging a healthy copy repairs damage.
    """
    from lassolab.study.file import StudyFile

    with StudyFile(study_path) as study, progress_bar() as progress, advising():
        summary = study.merge(
            *others, keep_first=keep_first, trust_codes=trust_codes, progress=progress
        )
    print_note(str(summary))
