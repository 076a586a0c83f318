"""``lassolab prepare``: compile the fast routines now, so that no analysis has to wait."""

import click

from lassolab.cli.output import progress_bar


@click.command("prepare")
def command() -> None:
    """Compile the fast routines now, which the first score would otherwise wait for.

    Run it once after installing or upgrading. It writes only numba's cache.
    """
    with progress_bar() as progress:
        from lassolab import analysis

        analysis.rank(analysis.score(analysis.example_study(), progress=progress))
    click.echo("Ready.")
