"""``lassolab cluster``: run one algorithm on one file of points."""

from pathlib import Path

import click

from lassolab.cli.data_options import ListingCommand, point_options
from lassolab.cli.options import PATH, limit_options, seed_option
from lassolab.cli.output import progress_bar
from lassolab.core.words import counted
from lassolab.formats.options import ReadOptions


@click.command("cluster", cls=ListingCommand)
@click.argument("points")
@click.option(
    "--algorithm",
    default="perceptual",
    show_default=True,
    metavar="SPEC",
    help="Such as kmeans:k=3, average:k=dunn, hdbscan, proclus:n_clusters=4,avg_dims=3 or "
    "sklearn.cluster.Birch:threshold=0.1.",
)
@click.option(
    "--out",
    type=PATH,
    required=True,
    metavar="FILE",
    help="A CSV file for point,cluster and any id. A subspace result needs a name ending in .true.",
)
@point_options
@limit_options
@seed_option
def command(
    points: str, algorithm: str, out: Path, reading: ReadOptions, seed: int, **limits: float | None
) -> None:
    """Cluster a file of points, or a built-in set."""
    with progress_bar() as progress:
        from lassolab.study import cluster_file

        frame = cluster_file(
            points, algorithm, out, random_state=seed, progress=progress, **limits, **reading
        )
    found, left = counted(frame["cluster"].nunique(), "cluster"), frame["cluster"].isna().sum()
    click.echo(f"Wrote {found} to {out}; {counted(left, 'point')} unassigned.")
