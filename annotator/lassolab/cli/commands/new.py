"""``lassolab new``"""

from pathlib import Path

import click

from lassolab.cli.data_options import (
    ListingCommand,
    WordList,
    attributes_option,
    axes_option,
    screen_options,
)
from lassolab.cli.options import PATH, study_argument
from lassolab.cli.output import progress_bar
from lassolab.core import Axes
from lassolab.core.words import counted
from lassolab.formats.options import ReadOptions


def _write_example(ctx: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is not None:
        from lassolab.study.protocol import write_example_protocol

        write_example_protocol(path)
        click.echo(f"Wrote {path}. Edit it, and then: lassolab new STUDY --protocol {path}")
        ctx.exit()


@click.command("new", cls=ListingCommand)
@study_argument
@click.option(
    "--sets",
    cls=WordList,
    multiple=True,
    metavar="PATH...",
    help="Files of points, folders of them, or built-in sets' names.  [default: the 30 built-in]",
)
@screen_options
@axes_option
@attributes_option
@click.option(
    "--protocol",
    type=PATH,
    metavar="FILE.toml",
    help="What participants are told, asked and shown.  [default: instructions and practice]",
)
@click.option(
    "--example",
    type=PATH,
    metavar="FILE.toml",
    is_eager=True,
    expose_value=False,
    callback=_write_example,
    help="Only write a commented protocol to start from.",
)
def command(
    study_path: Path,
    sets: tuple[str, ...],
    reading: ReadOptions,
    axes: Axes | None,
    attributes: str | None,
    protocol: Path | None,
) -> None:
    """Create a study.

    A set is named after its file. An existing file is never overwritten.
    """
    from lassolab.study.file import StudyFile

    with progress_bar() as progress:
        study = StudyFile.create(
            study_path,
            sets or None,
            protocol,
            axes=axes,
            attributes=attributes,
            progress=progress,
            **reading,
        )
    click.echo(f"Created {study_path} with {counted(len(study.sets()), 'set')}.")
    click.echo(f"Start a participant with: lassolab session {study_path}")
