"""``lassolab score``: rank methods by how well they agree with people."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lassolab.cli.options import PATH, narrowing_options, out_option, seed_option, study_argument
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
@click.option(
    "--algorithm",
    "algorithms",
    multiple=True,
    metavar="SPEC",
    help="A method to score, such as kmeans:k=3, average:k=dunn, hdbscan:min_cluster_size=10, "
    "perceptual or sklearn.cluster.Birch:threshold=0.1. Repeat it for more. "
    "[default: a broad set]",
)
@click.option(
    "--labels",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="A result made elsewhere, with the columns set,point,cluster. Repeat it for more.",
)
@click.option(
    "--against",
    type=click.Choice(["people", "designed"]),
    default="people",
    show_default=True,
    help="The participants' labelings, or the built-in sets' designed labels.",
)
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
