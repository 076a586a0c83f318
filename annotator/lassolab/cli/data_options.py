"""Options that the commands which look after a study's data share."""

import click

columns_option = click.option(
    "--columns", nargs=2, metavar="X Y", help="The two coordinates, in files that have more."
)
keep_first_option = click.option(
    "--keep-first",
    is_flag=True,
    help="If one trial was finished in two ways, keep the answer that was finished first.",
)
set_option = click.option(
    "--set", "set_name", metavar="NAME", help="Only their trials of this set."
)
showing_option = click.option(
    "--showing", type=click.IntRange(1, 2**31), metavar="N", help="Only this showing of the set."
)
