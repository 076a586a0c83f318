"""``lassolab report``: one page on a study, with its figures and tables."""

from pathlib import Path
from typing import Any

import click

from lassolab.cli.data_options import label_options
from lassolab.cli.options import (
    PATH,
    narrowing_options,
    running_options,
    scoring_options,
    seed_option,
    study_argument,
)
from lassolab.cli.output import progress_bar
from lassolab.formats.options import ReadOptions


@click.command("report")
@study_argument
@click.argument("folder", metavar="DIR", type=PATH)
@scoring_options
@label_options
@narrowing_options
@running_options
@seed_option
@click.option(
    "--codes",
    is_flag=True,
    help="Show people's codes, their times and devices, and the reasons for exclusions. Without "
    "it, people get neutral numbers, and the report can be shared as it is.",
)
@click.option(
    "--figures",
    type=click.Choice(["svg", "pdf"]),
    default="svg",
    show_default=True,
    help="The page shows SVG figures. With pdf, each is written as PDF too.",
)
def command(
    study_path: Path,
    folder: Path,
    algorithms: tuple[str, ...],
    seed: int,
    reading: ReadOptions,
    **options: Any,
) -> None:
    """Write a report: one page, with figures and tables for a paper.

    DIR/index.html works offline. An earlier report in DIR is replaced, and your own files stay.
    """
    with progress_bar() as progress:
        from lassolab.study import Study

        with Study(study_path) as study:
            page = study.report(
                folder,
                algorithms or None,
                random_state=seed,
                progress=progress,
                **options,
                **reading,
            )
    click.echo(f"Wrote {page}, with its figures and tables. Open it in a browser.")
