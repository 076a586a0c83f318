"""``lassolab new``"""

from pathlib import Path

import click

from lassolab.cli.data_options import columns_option
from lassolab.cli.options import PATH, study_argument
from lassolab.cli.output import progress_bar
from lassolab.core.words import counted


class _ManySets(click.Command):
    """Lets ``--sets`` take every word up to the next option, as ``--sets *.csv`` needs."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        listing = False
        for word in args:
            if word.startswith("-"):
                listing = word.partition("=")[0] == "--sets"
            elif listing and spread[-1] != "--sets":
                spread.append("--sets")
            spread.append(word)
        return super().parse_args(ctx, spread)


def _write_example(ctx: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is not None:
        from lassolab.study.protocol import write_example_protocol

        write_example_protocol(path)
        click.echo(f"Wrote {path}. Edit it, and then: lassolab new STUDY --protocol {path}")
        ctx.exit()


@click.command("new", cls=_ManySets)
@study_argument
@click.option(
    "--sets",
    multiple=True,
    metavar="PATH...",
    help="Files of points, folders of them, or built-in sets' names.  [default: the 30 built-in]",
)
@columns_option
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
    study_path: Path, sets: tuple[str, ...], columns: tuple[str, str] | None, protocol: Path | None
) -> None:
    """Create a study.

    A set is named after its file. An existing file is never overwritten.
    """
    from lassolab.study.file import StudyFile

    with progress_bar() as progress:
        study = StudyFile.create(
            study_path, sets or None, protocol, columns=columns, progress=progress
        )
    click.echo(f"Created {study_path} with {counted(len(study.sets()), 'set')}.")
    click.echo(f"Start a participant with: lassolab session {study_path}")
