"""Arguments and options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)  # the library words the errors

study_argument = click.argument("study_path", metavar="STUDY", type=PATH)
out_option = click.option("--out", type=PATH, metavar="FILE", help="Write the full table as CSV.")
seed_option = click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    metavar="N",
    help="One seed always gives one result.",
)
zero_option = click.option(
    "--zero",
    type=click.Choice(["cluster", "noise"]),
    help="What 0 means in a bare list of labels.",
)


def narrowing_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of `lassolab.analysis.narrow`, under the names of its parameters."""
    options = [
        click.option("--group", metavar="NAME", help="Use only this group's answers."),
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
    ]
    for option in reversed(options):
        command = option(command)
    return command
