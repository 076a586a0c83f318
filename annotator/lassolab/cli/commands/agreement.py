"""``lassolab agreement``: how far people agree, and which solutions they give."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lassolab.cli.options import (
    by_option,
    narrowing_options,
    out_option,
    seed_option,
    study_argument,
)
from lassolab.cli.output import print_frame, print_note, progress_bar, save_frame

if TYPE_CHECKING:
    import pandas as pd

_MOST_PRINTED_ROWS = 200
_TABLES = (
    "sets", "people", "groups", "group-sets", "levels", "level-sets", "families", "k", "pairs",
    "points",
)  # fmt: skip
_ONLY_IN_FILES = ["ceiling_f1", "ceiling_entropy", "ceiling_rnia", "consensus_k", "difference"]
_UNLESS_EMPTY = ["reason", "tied_k", "checks", "checks_failed", "timed_out"]


@click.command("agreement")
@study_argument
@click.option(
    "--table",
    type=click.Choice(_TABLES),
    default="sets",
    show_default=True,
    metavar="NAME",
    help="A row for each of the sets; people; tests between groups or between a factor's levels; "
    "the same for each set, as group-sets or level-sets; members of families; numbers of clusters, "
    "k; pairs of people; or points, with their consensus cluster.",
)
@narrowing_options
@by_option
@seed_option
@out_option
def command(
    study_path: Path, table: str, by: str | None, seed: int, out: Path | None, **narrowing: Any
) -> None:
    """Show how far people agree, and which solutions they give."""
    with progress_bar() as progress:
        from lassolab.analysis import narrow
        from lassolab.analysis.agreement_tables import TABLES, agreement_table
        from lassolab.analysis.narrowing import describe_time_outs
        from lassolab.study import Study

        with Study(study_path) as study:
            data = narrow(study.load(), random_state=seed, **narrowing)
        frame = agreement_table(data, table, by, seed, progress)

    _print(frame)
    click.echo()
    for note in [*describe_time_outs(data), TABLES[table].note]:
        print_note(note)
    save_frame(frame, out)


def _print(frame: "pd.DataFrame") -> None:
    empty = [name for name in _UNLESS_EMPTY if name in frame and not frame[name].astype(bool).any()]
    shown = frame.drop(columns=[*_ONLY_IN_FILES, *empty], errors="ignore")
    print_frame(shown.head(_MOST_PRINTED_ROWS))
    if len(frame) > _MOST_PRINTED_ROWS:
        click.echo(f"… and {len(frame) - _MOST_PRINTED_ROWS:,} more rows, which --out writes.")
