"""``lassolab label``: label one's own file, with no study to set up."""

from pathlib import Path

import click

from lassolab.cli.data_options import axes_option, screen_options
from lassolab.cli.options import PATH, seed_option
from lassolab.cli.output import progress_bar
from lassolab.compute.garbage import gc_paused
from lassolab.core.study_data import Axes
from lassolab.core.words import counted
from lassolab.formats.options import ReadOptions


@click.command("label")
@click.argument("points", type=PATH)
@click.option(
    "--out",
    type=PATH,
    required=True,
    metavar="FILE",
    help="Where to write your table with a column cluster. The work is kept in FILE.lassolab.",
)
@click.option("--start", metavar="SPEC", help="Start from this result, such as hdbscan.")
@click.option("--start-column", metavar="NAME", help="Start from the clusters in this column.")
@click.option("--restart", is_flag=True, help="Begin again. Earlier work is kept, and renamed.")
@axes_option
@screen_options
@seed_option
def command(
    points: Path,
    out: Path,
    start: str | None,
    start_column: str | None,
    restart: bool,
    axes: Axes | None,
    reading: ReadOptions,
    seed: int,
) -> None:
    """Draw clusters on a file of points.

    Every stroke is saved as it is drawn, and the same command carries on where you stopped.
    """
    from lassolab.desktop.display import check_display
    from lassolab.desktop.launch import open_labeling

    check_display()
    with progress_bar() as progress, gc_paused():
        from lassolab.study.labeling import OwnLabeling

        work = OwnLabeling(
            points,
            out,
            start=start,
            start_column=start_column,
            restart=restart,
            axes=axes,
            random_state=seed,
            progress=progress,
            **reading,
        )
    if open_labeling(work):
        found = counted(len(work.labeling.clusters), "cluster")
        left = counted(work.labeling.n_unassigned, "point")
        click.echo(f"Wrote {found} to {out}; {left} unassigned.")
