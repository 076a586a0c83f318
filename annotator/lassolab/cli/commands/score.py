"""``lassolab score``: rank methods by how well they agree with people."""

from pathlib import Path
from typing import Any

import click

from lassolab.analysis.ranking_text import HEADINGS, ranking_cells
from lassolab.cli.data_options import label_options
from lassolab.cli.options import (
    TABLE_FILE,
    by_option,
    narrowing_options,
    out_option,
    running_options,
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
from lassolab.formats.options import ReadOptions


@click.command("score")
@study_argument
@scoring_options
@label_options
@running_options
@narrowing_options
@by_option
@seed_option
@out_option
@click.option("--summary", type=TABLE_FILE, metavar="FILE", help="Write the ranking as CSV.")
def command(
    study_path: Path,
    algorithms: tuple[str, ...],
    labels: tuple[Path, ...],
    by: str | None,
    seed: int,
    out: Path | None,
    summary: Path | None,
    reading: ReadOptions,
    **options: Any,
) -> None:
    """Rank clustering methods by how well they agree with people."""
    refuse_clashes([out, summary], labels)
    with progress_bar() as progress:
        from lassolab import analysis
        from lassolab.analysis import ranking
        from lassolab.study import Study

        with Study(study_path) as study:
            parts = study.scores_by(
                by,
                algorithms or None,
                labels,
                random_state=seed,
                progress=progress,
                **options,
                **reading,
            )
        rankings = {value: ranking.rank(scores) for value, scores in parts.items()}

    for at, (value, scores) in enumerate(parts.items()):
        ranked, part = rankings[value], "" if by is None else f", {by} = {value}"
        title = f"{study_path.name}{part}: {ranking.describe(scores)}"
        print_table(HEADINGS, ranking_cells(ranked), title, figures=set(HEADINGS) - {"method"})
        click.echo()
        print_note(analysis.verdict(scores, ranked).sentence)
        last = at == len(parts) - 1
        for note in (ranking.notes if last else ranking.caveats)(scores, ranked):
            print_note(note)
        if not last:
            click.echo()
    rows = {value: scores.rows for value, scores in parts.items()}
    for tables, file in [(rows, out), (rankings, summary)]:
        save_frame(tables[""] if by is None else analysis.stack(tables, scores.data, by), file)
