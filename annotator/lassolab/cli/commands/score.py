"""``lassolab score``: rank methods by how well they agree with people."""

from pathlib import Path
from typing import Any

import click

from lassolab.analysis.ranking_text import HEADINGS, ranking_cells
from lassolab.cli.options import (
    TABLE_FILE,
    narrowing_options,
    out_option,
    scoring_options,
    seed_option,
    study_argument,
)
from lassolab.cli.output import (
    print_note,
    print_table,
    progress_bar,
    save_frame,
)
from lassolab.cli.targets import refuse_clashes


@click.command("score")
@study_argument
@scoring_options
@narrowing_options
@seed_option
@out_option
@click.option("--summary", type=TABLE_FILE, metavar="FILE", help="Write the ranking as CSV.")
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
    refuse_clashes([out, summary], labels)
    with progress_bar() as progress:
        from lassolab.analysis import ranking
        from lassolab.study import Study

        with Study(study_path) as study:
            scores = study.scores(
                algorithms or None, labels, against=against, random_state=seed, progress=progress,
                **narrowing,
            )  # fmt: skip
        ranked = ranking.rank(scores)

    title = f"{study_path.name}: {ranking.describe(scores)}"
    print_table(HEADINGS, ranking_cells(ranked), title, figures=set(HEADINGS) - {"method"})
    click.echo()
    for note in ranking.notes(scores, ranked):
        print_note(note)
    save_frame(scores.rows, out)
    save_frame(ranked, summary)
