"""``lassolab merge``"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from lassolab.cli.data_options import keep_first_option
from lassolab.cli.options import PATH, study_argument
from lassolab.cli.output import print_note, progress_bar

_REMEDIES = {
    "participant": "To change a code: lassolab rename STUDY --participant OLD NEW",
    "set": "To change a set's name: lassolab rename STUDY --set OLD NEW",
    "keep_first": "To keep the earlier answer, add --keep-first.",
}


@contextmanager
def advising() -> Iterator[None]:
    """Add to a conflict what to type to settle it."""
    from lassolab.storage.merging import MergeConflictError

    try:
        yield
    except MergeConflictError as error:
        advice = [text for remedy, text in _REMEDIES.items() if remedy in error.remedies]
        raise MergeConflictError("\n".join([str(error), *advice])) from error


@click.command("merge")
@study_argument
@click.argument("others", metavar="OTHER...", type=PATH, nargs=-1, required=True)
@keep_first_option
def command(study_path: Path, others: tuple[Path, ...], keep_first: bool) -> None:
    """Take in other stations' study files.

    Any order, and any number of repeats, give the same result. If two people share a code, or two
    sets a name, nothing changes until one is renamed.
    """
    from lassolab.study.file import StudyFile

    with StudyFile(study_path) as study, progress_bar() as progress, advising():
        intake = study.merge(*others, keep_first=keep_first, progress=progress)
    print_note(str(intake))
