"""``lassolab score``: rank methods by how well they agree with people."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lassolab.cli.options import (
    PATH,
    narrowing_options,
    out_option,
    scoring_options,
    seed_option,
    study_argument,
)
from lassolab.cli.output import (
    interval,
    percent,
    plain,
    print_note,
    print_table,
    progress_bar,
    save_frame,
)
from lassolab.core.files import refuse_overwriting

if TYPE_CHECKING:
    import pandas as pd


@click.command("score")
@study_argument
@scoring_options
@narrowing_options
@seed_option
@out_option
@click.option("--summary", type=PATH, metavar="FILE", help="Write the ranking as CSV.")
def command(
    study_path: Path,
    algorithms: tuple[str, ...],
    labels: tuple[Path, ...],
    against: str,
    seed: int,
    out: Path | None,
    summary: Path | None,
    **narrowing: Any,
) -> None:
    """Rank clustering methods by how well they agree with people."""
    for source, target in itertools.product(labels, [out, summary]):
        refuse_overwriting(source, target)
    with progress_bar() as progress:
        from lassolab.analysis import ranking
        from lassolab.study import Study

        with Study(study_path) as study:
            scores = study.scores(
                algorithms or None, labels, against=against, random_state=seed, progress=progress,
                **narrowing,
            )  # fmt: skip
        ranked = ranking.rank(scores)

    _print_ranking(ranked, f"{study_path.name}: {ranking.describe(scores)}")
    click.echo()
    for note in ranking.notes(scores, ranked):
        print_note(note)
    save_frame(scores.rows, out)
    save_frame(ranked, summary)


def _print_ranking(ranked: "pd.DataFrame", title: str) -> None:
    rows = [
        (
            row.rank if row.role == "method" else row.role,
            row.method + " *" * bool(row.fitted_sets),
            row.ce,
            interval(row.ce_low, row.ce_high),
            percent(row.ce_share),
            row.ari,
            row.f1,
            row.entropy,
            percent(row.coverage),
            row.sets,
        )
        for row in plain(ranked).itertuples()
    ]
    columns = [
        "rank",
        "method",
        "CE",
        "95% interval",
        "way",
        "ARI",
        "F1",
        "entropy",
        "coverage",
        "sets",
    ]
    print_table(columns, rows, title)
