"""Arguments and options that several commands share."""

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
