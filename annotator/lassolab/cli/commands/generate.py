"""``lassolab generate``"""

from pathlib import Path
from typing import Any

import click

from lassolab.cli.data_options import ListingCommand, point_options
from lassolab.cli.options import PATH, seed_option
from lassolab.cli.output import progress_bar
from lassolab.datasets.builtin import NAMES
from lassolab.formats.options import ReadOptions


@click.command("generate", cls=ListingCommand, epilog=f"The built-in sets: {', '.join(NAMES)}.")
@click.argument("source")
@click.option("--out", type=PATH, required=True, metavar="FILE", help="A .csv, .arff or .npy file.")
@click.option(
    "--points",
    type=int,
    metavar="N",
    help="Enlarge a set to N points; for subspace, the number of rows.  [subspace: 1600]",
)
@click.option(
    "--spread",
    type=float,
    metavar="S",
    help="How far new points scatter, in distances between neighbours.  [default: 0.5]",
)
@click.option("--outliers", type=int, metavar="N", help="Add N points that lie clear of the set.")
@click.option("--dimensions", type=int, metavar="D", help="Subspace: columns.  [default: 20]")
@click.option(
    "--overlap",
    type=float,
    metavar="SHARE",
    help="Subspace: the share of objects that two clusters have in common. Two more pairs are "
    "nested, unless this is 0.  [default: a third]",
)
@click.option(
    "--noise", type=float, metavar="SHARE", help="Subspace: rows in no cluster.  [default: 0.1]"
)
@point_options
@seed_option
def command(source: str, out: Path, seed: int, reading: ReadOptions, **options: Any) -> None:
    """Write a set, enlarge it, add outliers, or make subspace data.

    SOURCE is a built-in set's name, a file of points, or the word "subspace". Labels are carried
    along, except into .npy. Subspace data hides ten clusters in 50, 60 and 80% of its dimensions;
    they are written beside FILE as a .true file.

    \b
    lassolab generate spiral --out spiral.csv
    lassolab generate anchor --points 100000 --outliers 500 --out big.csv
    lassolab generate mine.csv --outliers 20 --out noisy.csv
    lassolab generate subspace --dimensions 50 --noise 0.3 --out d50.arff
    """
    from lassolab.datasets.generating import generate, is_subspace, true_path

    with progress_bar() as progress:
        frame = generate(source, out, **options, **reading, random_state=seed, progress=progress)
    click.echo(f"Wrote {len(frame):,} points to {out}")
    if is_subspace(source):
        click.echo(f"Wrote their hidden clusters to {true_path(out)}")
