"""Arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import click

from lassolab.compute.workers.limits import LARGE_SET, MEMORY_LIMIT, TIME_LIMIT

_Command: TypeAlias = Callable[..., None]

PATH = click.Path(path_type=Path, readable=False)  # the library words the errors


class _TableFile(click.Path):
    """A table to write. A wrong suffix is refused before the work, not after it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from lassolab.formats.file_bytes import check_suffix

        check_suffix(value)
        return super().convert(value, param, ctx)


TABLE_FILE = _TableFile(path_type=Path, readable=False)

study_argument = click.argument("study_path", metavar="STUDY", type=PATH)
out_option = click.option(
    "--out", type=TABLE_FILE, metavar="FILE", help="Write the full table as CSV."
)
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    metavar="N",
    help="One seed always gives one result.",
)
by_option = click.option(
    "--by",
    metavar="NAME",
    help="Analyse each group, each level of this factor, or each value of this column about the "
    "sets apart.",
)


def scoring_options(command: _Command) -> _Command:
    """Add the options that say what is scored, and against what."""
    return _with_options(
        command,
        click.option(
            "--algorithm",
            "algorithms",
            multiple=True,
            metavar="SPEC",
            help="A method to score, such as kmeans:k=3, average:k=dunn, perceptual, "
            "hdbscan:min_cluster_size=10, or the import path of a class or function, such as "
            "sklearn.cluster.Birch:n_clusters=people. "
            "Repeat it for more. [default: a broad set]",
        ),
        click.option(
            "--labels",
            multiple=True,
            type=PATH,
            metavar="FILE",
            help="A result made elsewhere, with the columns set,point,cluster or set,id,cluster. "
            "Repeat it for more.",
        ),
        click.option(
            "--against",
            type=click.Choice(["people", "designed"]),
            default="people",
            show_default=True,
            help="The participants' labelings, or the built-in sets' designed labels.",
        ),
    )


def limit_options(command: _Command) -> _Command:
    """Add the limits that a user's own code runs under."""
    positive = click.FloatRange(0, min_open=True)
    growing = f"and more above {LARGE_SET:,} points"
    return _with_options(
        command,
        click.option(
            "--time-limit",
            type=positive,
            metavar="S",
            help=f"Seconds that your own code may take on one set. "
            f"[default: {TIME_LIMIT:g}, {growing}]",
        ),
        click.option(
            "--memory-limit",
            type=positive,
            metavar="MB",
            help=f"Megabytes that it may add. [default: {MEMORY_LIMIT:g}, {growing}]",
        ),
    )


def running_options(command: _Command) -> _Command:
    """Add the limits, and the choice of a cluster to run on."""
    text = "Run the methods on a Dask cluster, not on the local cores."
    return limit_options(click.option("--scheduler", metavar="ADDRESS", help=text)(command))


def narrowing_options(command: _Command) -> _Command:
    """Add the options of `lassolab.analysis.narrow`, under the names of its parameters."""
    return _with_options(
        command,
        click.option("--group", metavar="NAME", help="Use only this group's answers."),
        click.option(
            "--level",
            "levels",
            multiple=True,
            callback=_read_levels,
            metavar="NAME=VALUE",
            help="Use only this level of a factor, or this value of a column about the sets. "
            "Repeat it for more factors.",
        ),
        click.option(
            "--keep-timed-out",
            is_flag=True,
            help="Count trials that the time limit ended as answers.",
        ),
        click.option(
            "--first-showing", is_flag=True, help="Use only each person's first showing of a set."
        ),
        click.option(
            "--tiny-as-outliers",
            is_flag=True,
            help="Treat people's clusters of one point, or under 3% of a set, as unassigned.",
        ),
        click.option(
            "--max-points",
            type=click.IntRange(1),
            metavar="N",
            help="Use a seeded sample of N points from any larger set.",
        ),
    )


def _read_levels(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    levels = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE, such as size=small.")
        if name in levels:
            raise click.BadParameter(f"{name!r} is named twice. Choose one of its values.")
        levels[name] = value
    return levels


def _with_options(command: _Command, *options: Callable[[_Command], _Command]) -> _Command:
    for option in reversed(options):
        command = option(command)
    return command
