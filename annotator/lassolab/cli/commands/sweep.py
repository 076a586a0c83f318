"""``lassolab sweep``"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lassolab.cli.options import PATH, out_option
from lassolab.cli.output import plain, print_note, print_table, progress_bar, save_frame
from lassolab.core.files import refuse_overwriting

if TYPE_CHECKING:
    import pandas as pd

_FORMATS = {"clusters": ",.0f", "mean_dims": ".1f", "cpu_seconds": ".3f"}


@click.command("sweep")
@click.argument("plan", type=PATH, metavar="PLAN.toml")
@click.option(
    "--example",
    type=click.Choice(["quick", "scaling", "full"]),
    help="Write a plan to PLAN.toml, and stop. quick takes a minute on generated data. The others "
    "need the data of Müller et al.: full is their experiment, and scaling a small part of it.",
)
@click.option(
    "--data", type=PATH, metavar="DIR", help="Where the plan's files are.  [default: beside it]"
)
@click.option(
    "--results", type=PATH, metavar="DIR", help="Where results go.  [default: PLAN-results]"
)
@click.option(
    "--on",
    multiple=True,
    metavar="NAME",
    help="Only this data set, tag or series. Repeat for more.",
)
@click.option(
    "--time-limit", type=float, metavar="S", help="Seconds a run, in place of the plan's."
)
@click.option("--cpu-limit", type=float, metavar="S", help="The same, in CPU seconds.")
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Runs at once.  [default: one a core]"
)
@click.option("--scheduler", metavar="ADDRESS", help="Use a Dask cluster, not the local cores.")
@click.option(
    "--retry", is_flag=True, help="Repeat the runs that were stopped, refused or crashed."
)
@click.option("--dry-run", is_flag=True, help="Check the plan and count its runs, but do none.")
@out_option
def command(plan: Path, example: str | None, out: Path | None, **options: Any) -> None:
    """Run data sets × algorithms × parameter grids.

    Each run has a time and a memory limit, and is saved as it ends. Start the same sweep again to
    go on where it stopped.

    \b
    lassolab sweep quick.toml --example quick
    lassolab sweep quick.toml
    """
    if example:
        from lassolab.study.sweep import write_example_plan

        write_example_plan(example, plan)
        click.echo(f"Wrote {plan}")
        return
    refuse_overwriting(plan, out)
    with progress_bar() as progress:
        from lassolab.study.sweep.running import results_folder, run_sweep

        runs = run_sweep(plan, **options, progress=progress)
    if not options["dry_run"]:
        _print_best_and_worst(runs)
    _print_statuses(runs)
    if not options["dry_run"]:
        click.echo(f"\nThe tables and plots are in {options['results'] or results_folder(plan)}")
    save_frame(runs, out)


def _print_best_and_worst(runs: "pd.DataFrame") -> None:
    from lassolab.study.sweep.tables import MEASURES, best_and_worst

    shown = {name: title for name, title in MEASURES.items() if name != "accuracy"}
    if runs["accuracy"].notna().any():
        shown = MEASURES
    for name, table in plain(best_and_worst(runs)).groupby("data", sort=False):
        rows = [
            [row["algorithm"], f"{row['finished']} of {row['settings']}"]
            + [_ends(row, measure) for measure in shown]
            for row in table.to_dict("records")
        ]
        print_table(["algorithm", "finished", *shown.values()], rows, f"{name}: highest/lowest")
        click.echo()
    print_note(
        "Each cell is the highest and the lowest value over the settings that finished, a random "
        "algorithm's setting counting by its median over the seeds. For F1 to 1 − entropy, 1 is "
        "best. F1 and entropy do not penalise splitting a cluster; CE does."
    )
    click.echo()


def _ends(row: dict[str, Any], measure: str) -> str | None:
    ends = row[f"{measure}_max"], row[f"{measure}_min"]
    style = _FORMATS.get(measure, ".2f")
    return None if None in ends else "/".join(format(end, style) for end in ends)


def _print_statuses(runs: "pd.DataFrame") -> None:
    from lassolab.compute.workers.jobs import Status

    statuses = [status for status in Status if (runs["status"] == status).any()]
    rows = [
        [algorithm, *(int((column == status).sum()) for status in statuses)]
        for algorithm, column in runs.groupby("algorithm", sort=False)["status"]
    ]
    print_table(["algorithm", *statuses], rows, "Runs")
    failed = runs[runs["status"].isin([Status.CRASH, Status.REFUSED])]
    for run in failed.drop_duplicates(["algorithm", "status"]).itertuples():
        print_note(f"{run.spec} on {run.data}: {run.status}, while {run.reason}")
