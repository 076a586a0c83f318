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
_HIDDEN = {"sets": ["ceiling_f1", "ceiling_entropy", "ceiling_rnia", "consensus_k"]}


@click.command("agreement")
@study_argument
@click.option(
    "--table",
    type=click.Choice(["sets", "people", "groups", "families", "k", "pairs", "points"]),
    default="sets",
    show_default=True,
    help="A row for each set, person, comparison of groups, family member, number of clusters, "
    "pair of people, or point (its consensus cluster, and how contested it is).",
)
@narrowing_options
@by_option
@seed_option
@out_option
def command(study_path: Path, table: str, seed: int, out: Path | None, **narrowing: Any) -> None:
    """Show how far people agree, and which solutions they give."""
    with progress_bar() as progress:
        from lassolab.analysis.agreement_tables import TABLES
        from lassolab.study import Study

        with Study(study_path) as study:
            frame = study.agreement(table, random_state=seed, progress=progress, **narrowing)

    _print(frame.drop(columns=_HIDDEN.get(table, [])))
    click.echo()
    print_note(TABLES[table].note)
    save_frame(frame, out)


def _print(frame: "pd.DataFrame") -> None:
    if "reason" in frame and not frame["reason"].astype(bool).any():
        frame = frame.drop(columns="reason")
    print_frame(frame.head(_MOST_PRINTED_ROWS))
    if len(frame) > _MOST_PRINTED_ROWS:
        click.echo(f"… and {len(frame) - _MOST_PRINTED_ROWS:,} more rows, which --out writes.")
