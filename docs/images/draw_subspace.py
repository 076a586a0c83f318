"""Redraw the scaling plots: python docs/images/draw_subspace.py

It needs LASSOLAB_REFERENCE_DATA.
"""

import os
import shutil
import tempfile
from pathlib import Path

from lassolab.cli.output import progress_bar
from lassolab.study.sweep import run_sweep, write_example_plan

DATA = Path(os.environ["LASSOLAB_REFERENCE_DATA"], "subspace/data")

with tempfile.TemporaryDirectory() as scratch, progress_bar() as progress:
    plan, results = Path(scratch, "scaling.toml"), Path(scratch, "results")
    write_example_plan("scaling", plan)
    run_sweep(plan, data=DATA, results=results, workers=1, progress=progress)
    for plot in results.glob("scaling_*.png"):
        shutil.copy(plot, Path(__file__).parent)
