"""The second paper's experiment, as two tables: python -m benchmarks.subspace_experiment [FOLDER]

One is Glass beside the slides, and the other all 23 sets. It needs the outside data, and about an
hour. Name a folder to keep the runs there, and to resume from it.
"""

import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from benchmarks.harness import print_markdown, reference_folder
from lassolab.cli.output import progress_bar
from lassolab.study.sweep import best_and_worst, run_sweep, write_example_plan
from lassolab.study.sweep.tables import MEASURES

RESULTS = Path(__file__).with_name("results")
WRITTEN_BY = "Written by `python -m benchmarks.subspace_experiment`."
GLASS_CPU_SECONDS = 2
ALL_SETS_CPU_SECONDS = 0.5
ON_THE_SLIDES = {name: title for name, title in MEASURES.items() if name != "cpu_seconds"}
FORMATS = {"clusters": ",.0f", "mean_dims": ".1f"}


def run_full_plan(results: Path, changes: dict[str, Any], **options: Any) -> pd.DataFrame:
    """Run the example plan `full`, with changes to its settings."""
    with tempfile.TemporaryDirectory() as scratch, progress_bar() as progress:
        plan = Path(scratch, "full.toml")
        write_example_plan("full", plan)
        settings = tomllib.loads(plan.read_text("utf-8")) | changes
        plan.write_text(tomli_w.dumps(settings), "utf-8")
        data = reference_folder() / "subspace/data"
        return run_sweep(plan, data=data, results=results, progress=progress, **options)


def print_glass(runs: pd.DataFrame) -> None:
    print(f"""\
# Glass, beside the slides

{WRITTEN_BY} Each cell is the highest/lowest value over the
full plan's settings. The slides print 1 − CE, 1 − RNIA and 1 − entropy under the plain names. They
do not say which settings their ranges cover, so compare the highest values.""")
    slides = pd.read_csv(reference_folder() / "subspace/expected/glass_table.csv", index_col=0)
    slides.columns = slides.columns.str.replace("avg_dim", "mean_dims")
    rows = []
    for ours in best_and_worst(runs).to_dict("records"):
        name = ours["algorithm"].upper()
        rows.append([f"**{name}**", f"{ours['finished']} of {ours['settings']}", *ranges(ours)])
        rows.append(["slides", "", *ranges(slides.loc[name])])
    print_markdown(["algorithm", "settings", *ON_THE_SLIDES.values()], rows)


def ranges(row: Any) -> Iterator[str]:
    for name in ON_THE_SLIDES:
        style = FORMATS.get(name, ".2f")
        yield "/".join(format(row[f"{name}_{end}"], style) for end in ("max", "min"))


def print_all_sets(runs: pd.DataFrame) -> None:
    statuses = ", ".join(f"{n:,} `{status}`" for status, n in runs["status"].value_counts().items())
    print(f"""\
# The full plan on all 23 sets

{WRITTEN_BY} It has every setting of the plan `full`, with
{ALL_SETS_CPU_SECONDS} CPU seconds a run and one seed, without accuracy.
The runs: {statuses}.

A set's best value is bold, and a dash means that no setting finished.""")
    summary = best_and_worst(runs)
    summary["share_finished"] = summary["finished"] / summary["settings"]
    print_by_set(summary, "The best 1 − CE", "one_minus_ce_max", ".2f", mark_best=True)
    print_by_set(summary, "The best F1", "f1_max", ".2f", mark_best=True)
    print_by_set(summary, "The most clusters", "clusters_max", ",.0f")
    print_by_set(summary, "The share of the settings that finished", "share_finished", ".0%")


def print_by_set(
    summary: pd.DataFrame, title: str, column: str, style: str, *, mark_best: bool = False
) -> None:
    table = summary.pivot(index="data", columns="algorithm", values=column)
    table = table.loc[summary["data"].unique(), summary["algorithm"].unique()]
    rows = []
    for name, values in table.iterrows():
        cells = ["–" if pd.isna(value) else format(value, style) for value in values]
        best = format(values.max(), style) if mark_best else None
        rows.append([name, *(f"**{cell}**" if cell == best else cell for cell in cells)])
    print(f"\n## {title}")
    print_markdown(["set", *table.columns.str.upper()], rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch)
        glass = run_full_plan(folder / "glass", {"cpu_limit": GLASS_CPU_SECONDS}, on="glass")
        quicker = {"cpu_limit": ALL_SETS_CPU_SECONDS, "seeds": 1, "accuracy": False}
        all_sets = run_full_plan(folder / "all", quicker)
    for name, print_table, runs in (
        ("subspace-glass.md", print_glass, glass),
        ("subspace-all-sets.md", print_all_sets, all_sets),
    ):
        with (RESULTS / name).open("w", encoding="utf-8") as file, redirect_stdout(file):
            print_table(runs)


if __name__ == "__main__":
    main()
