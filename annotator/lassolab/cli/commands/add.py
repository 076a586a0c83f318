"""``lassolab add``"""

from pathlib import Path

import click

from lassolab.cli.conflicts import advising
from lassolab.cli.data_options import attributes_option, axes_option, screen_options
from lassolab.cli.options import study_argument
from lassolab.cli.output import print_note, progress_bar
from lassolab.core import Axes
from lassolab.formats.options import ReadOptions


@click.command("add")
@study_argument
@click.argument("sets", nargs=-1, metavar="PATH...")
@screen_options
@axes_option
@attributes_option
def command(
    study_path: Path,
    sets: tuple[str, ...],
    reading: ReadOptions,
    axes: Axes | None,
    attributes: str | None,
) -> None:
    """Add sets to a study.

    Give files of points, folders of them, or built-in sets' names. People who are already enrolled
    keep the sets that they were given. With no PATH, --attributes describes the study's own sets.
    """
    from lassolab.study.file import StudyFile
    from lassolab.study.new_sets import read_attributes

    if not sets and attributes is None:
        raise click.UsageError("Missing argument 'PATH...'.")
    with StudyFile(study_path) as study, progress_bar() as progress, advising():
        if sets:
            note = str(
                study.add_sets(sets, axes=axes, attributes=attributes, progress=progress, **reading)
            )
        else:
            names = [entry.name for entry in study.sets()]
            study.set_attributes(read_attributes(attributes, names, reading))
            note = f"Stored the columns of {attributes}."
    print_note(note)
