"""``lassolab tune``: choose parameters against people, and score the choice on held-out sets."""

from pathlib import Path
from typing import Any

import click

from lassolab.cli.options import (
    TABLE_FILE,
    narrowing_options,
    running_options,
    seed_option,
    study_argument,
)
from lassolab.cli.output import interval, plain, print_note, print_table, progress_bar, save_frame
from lassolab.cli.targets import refuse_clashes
from lassolab.core.words import counted


@click.command("tune")
@study_argument
@click.option("--algorithm", required=True, metavar="SPEC", help="The method, as in score.")
@click.option(
    "--grid",
    required=True,
    multiple=True,
    metavar="KEY=A,B,C",
    help="A parameter's values; 2..6 stands for 2,3,4,5,6. Repeat it for more parameters.",
)
@click.option(
    "--folds",
    type=click.IntRange(2),
    default=5,
    show_default=True,
    metavar="N",
    help="The sets are dealt into so many folds, and each is held out in turn.",
)
@click.option(
    "--measure",
    type=click.Choice(["ce", "ari"]),
    default="ce",
    show_default=True,
    help="What the choice is by.",
)
@click.option(
    "--against",
    type=click.Choice(["people", "designed"]),
    default="people",
    show_default=True,
    help="The participants' labelings, or the sets' designed labels.",
)
@running_options
@narrowing_options
@seed_option
@click.option("--out", type=TABLE_FILE, metavar="FILE", help="Write the printed scores as CSV.")
@click.option(
    "--sets",
    "by_set",
    type=TABLE_FILE,
    metavar="FILE",
    help="Write each set's fold, setting and held-out score as CSV.",
)
def command(
    study_path: Path,
    algorithm: str,
    grid: tuple[str, ...],
    seed: int,
    out: Path | None,
    by_set: Path | None,
    **options: Any,
) -> None:
    """Choose a method's parameters, and score the choice on held-out sets.

    \b
    lassolab tune study.db --algorithm hdbscan --grid min_cluster_size=10,30,100
    """
    refuse_clashes([out, by_set], [study_path])
    with progress_bar() as progress:
        from lassolab.algorithms.spec import parse_grid
        from lassolab.study import Study

        values = parse_grid(grid)
        with Study(study_path) as study:
            found = study.tuned(algorithm, values, random_state=seed, progress=progress, **options)

    rows = [
        (row.method, row.ce, interval(row.ce_low, row.ce_high),
         row.ari, interval(row.ari_low, row.ari_high))
        for row in plain(found.summary).itertuples()
    ]  # fmt: skip
    folds = found.sets.groupby("fold")["setting"].first()
    held_out = f"{counted(len(found.sets), 'held-out set')} in {len(folds)} folds"
    columns = ["", "CE", "95% interval", "ARI", "95% interval"]
    print_table(columns, rows, f"{study_path.name}: {algorithm} on {held_out}", {"95% interval"})
    click.echo()
    for note in found.notes:
        print_note(note)
    chosen = (f"{spec} ({count})" for spec, count in folds.value_counts().items())
    print_note(f"CE is 0 at best, and ARI 1. The folds chose: {', '.join(chosen)}.")
    click.echo(f"\nFor new data, use the choice of all sets: {found.best_spec}")
    save_frame(found.summary, out)
    save_frame(found.sets, by_set)
