"""``lassolab prepare``: compile the fast routines now, so that a first analysis need not wait."""

import click

from lassolab.cli.output import progress_bar


@click.command("prepare")
def command() -> None:
    """Compile the fast routines now, which the first score or report would otherwise wait for.

    Run it once after installing or upgrading. It writes only numba's cache.
    """
    with progress_bar() as progress:
        from lassolab import analysis

        study = analysis.example_study()
        analysis.score(study, progress=progress)
        analysis.Agreement(study, progress=progress)
    click.echo("Ready.")
