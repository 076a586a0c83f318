"""``lassolab compare``: every measure for two clusterings in files."""

from pathlib import Path

import click

from lassolab.cli.data_options import ListingCommand, point_options
from lassolab.cli.options import PATH, out_option, seed_option
from lassolab.cli.output import plain, print_note, print_table, progress_bar, save_frame
from lassolab.cli.targets import refuse_clashes
from lassolab.formats.options import ReadOptions


@click.command("compare", cls=ListingCommand)
@click.argument("hidden", type=PATH)
@click.argument("found", type=PATH)
@click.option(
    "--data",
    type=PATH,
    metavar="POINTS",
    help="The points. If they have a class column, F1, precision, recall, entropy and accuracy "
    "are measured against it, with noise as one more class.",
)
@point_options
@seed_option
@out_option
def command(
    hidden: Path,
    found: Path,
    data: Path | None,
    reading: ReadOptions,
    seed: int,
    out: Path | None,
) -> None:
    """Print every measure for two label files or .true files.

    HIDDEN is the reference, and FOUND is an algorithm's result. Files with ids are joined by them.
    """
    refuse_clashes([out], [hidden, found, data])
    with progress_bar():
        from lassolab.metrics import MEASURES
        from lassolab.study import compare_files

        frame = compare_files(hidden, found, data, random_state=seed, **reading)

    values = plain(frame).iloc[0].to_dict()
    distribution, reason = values.pop("distribution"), values.pop("reason")
    best = {name: measure.best for name, measure in MEASURES.items() if measure.best is not None}
    rows = [(name, value, best.get(name, "")) for name, value in values.items()]
    print_table(["measure", "value", "best"], rows)
    if distribution:
        print_note(f"Found clusters with 1, 2, … dimensions: {distribution}")
    if reason:
        print_note(f"Undefined: {reason}.")
    save_frame(frame, out)
