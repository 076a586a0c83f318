"""Redraw the scaling plots, and rewrite the Glass table: python docs/images/draw_subspace.py

It needs LASSOLAB_REFERENCE_DATA. Name a folder to keep the runs there, and to resume from it.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pandas as pd

from lassolab.cli.output import progress_bar
from lassolab.study.sweep import best_and_worst, run_sweep, write_example_plan
from lassolab.study.sweep.tables import MEASURES

REFERENCE = Path(os.environ["LASSOLAB_REFERENCE_DATA"], "subspace")
SHOWN = {name: title for name, title in MEASURES.items() if name != "cpu_seconds"}
GLASS = Path(__file__).parents[2] / "benchmarks/results/subspace-glass.md"
HEADING = """\
# Glass, beside the slides

Written by `python docs/images/draw_subspace.py`. Each cell is the highest/lowest value over the
full plan's settings. The slides print 1 − CE, 1 − RNIA and 1 − entropy under the plain names. They
do not say which settings their ranges cover, so compare the highest values.

"""
FORMATS = {"clusters": ",.0f", "mean_dims": ".1f"}


def sweep(example, results, **options):
    plan = scratch / f"{example}.toml"
    write_example_plan(example, plan)
    with progress_bar() as progress:
        data = REFERENCE / "data"
        return run_sweep(plan, data=data, results=results, workers=1, progress=progress, **options)


def table_row(*cells):
    return "| " + " | ".join(cells) + " |\n"


def ends(row):
    for name in SHOWN:
        style = FORMATS.get(name, ".2f")
        yield "/".join(format(row[f"{name}_{end}"], style) for end in ("max", "min"))


with tempfile.TemporaryDirectory() as temporary:
    scratch = Path(temporary)
    folder = Path(sys.argv[1]) if sys.argv[1:] else scratch
    ours = best_and_worst(sweep("full", folder / "glass", on="glass", cpu_limit=2))
    sweep("scaling", folder / "scaling")
    for plot in (folder / "scaling").glob("scaling_*.png"):
        shutil.copy(plot, Path(__file__).parent)

slides = pd.read_csv(REFERENCE / "expected" / "glass_table.csv", index_col="algorithm")
slides.columns = slides.columns.str.replace("avg_dim", "mean_dims")
lines = [HEADING, table_row("algorithm", "settings", *SHOWN.values())]
lines.append(table_row(*["---"] * (2 + len(SHOWN))))
for row in ours.to_dict("records"):
    name = row["algorithm"].upper()
    lines.append(table_row(f"**{name}**", f"{row['finished']} of {row['settings']}", *ends(row)))
    lines.append(table_row("slides", "", *ends(slides.loc[name])))
GLASS.write_text("".join(lines), encoding="utf-8")
