"""``lassolab fit``: fit the perceptual model to a study's people."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lassolab.analysis.ranking_text import ROLE_TITLES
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
from lassolab.cli.targets import refuse_clashes
from lassolab.compute.garbage import gc_paused

if TYPE_CHECKING:
    import pandas as pd


@click.command("fit")
@study_argument
@click.argument("model", type=PATH)
@click.option(
    "--source",
    metavar="REGEX",
    help="Keep sets in one fold if this finds the same text in their names, as for variants of "
    "one picture. '^[^_]+' keeps moons_1 with moons_2.",
)
@click.option(
    "--from-scratch",
    is_flag=True,
    help="Start from a model that has learned from generated scenes only, and from no people.",
)
@narrowing_options
@seed_option
@out_option
def command(study_path: Path, model: Path, seed: int, out: Path | None, **options: Any) -> None:
    """Fit the perceptual model to a study's people, and write it to MODEL.

    The results are cross-validated by set. The model learns from whole sets, so --max-points
    applies only to the tests. Use the model with the SPEC perceptual:model=MODEL.
    """
    refuse_clashes([model, out])
    with progress_bar() as progress:
        with gc_paused():
            from lassolab.analysis import fitting, ranking  # noqa: F401 - brings in scikit-learn
            from lassolab.study import Study

            gc.freeze()  # modules are never garbage, so later collections can skip them

        with Study(study_path) as study:
            fit = study.fitted(model, random_state=seed, progress=progress, **options)

    if fit.scores is not None:
        _print_results(fit.ranking, f"{study_path.name}: {ranking.describe(fit.scores)}")
        click.echo()
    for note in fit.notes():
        print_note(note)
    click.echo(f"Wrote {model}. Use it with --algorithm perceptual:model={model}")
    save_frame(fit.ranking, out)


def _print_results(ranked: "pd.DataFrame", title: str) -> None:
    rows = [
        (
            row.method if row.role == "method" else f"{row.method} ({ROLE_TITLES[row.role]})",
            row.ce,
            interval(row.ce_low, row.ce_high),
            percent(row.ce_gap_closed),
            row.ari,
            interval(row.ari_low, row.ari_high),
            row.f1,
            row.entropy,
        )
        for row in plain(ranked).itertuples()
    ]
    columns = ["method", "CE", "95% interval", "gap closed", "ARI", "95% interval", "F1", "entropy"]
    print_table(columns, rows, title)
