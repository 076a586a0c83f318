"""The report of both real studies, as a new process: time, peak memory and size on disk.

Ten times the people adds nine simulated people for each real one in clams, and goes through Python.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from benchmarks.harness import duration, print_markdown, reference_folder, run_python
from lassolab.report import write_report
from lassolab.study import Study


def with_ten_times_the_people(data):
    """A simulated person draws a real one's lassos a little to one side, so no two are alike."""
    rng = np.random.default_rng(0)
    answers = list(data.answers)
    for name, real in data.answers_by_set.items():
        points = data.sets[name].points
        tree = KDTree(points)
        for copy in range(9):
            for answer in real:
                shift = rng.normal(0, 0.01, 2) * np.ptp(points, axis=0)
                labels = answer.labels[tree.query(points + shift)[1]]
                code = f"{answer.participant}-{copy}"
                answers.append(replace(answer, participant=code, labels=labels, group="simulated"))
    return replace(data, answers=tuple(answers))


def report_on_a_crowd(path, folder):
    with Study(path) as study:
        write_report(with_ten_times_the_people(study.load()), folder)


def rows(scratch):
    for name in ("marupudi", "clams"):
        Study.import_into(scratch / f"{name}.db", reference_folder() / "data" / "people" / name)
    clams, command = scratch / "clams.db", ("-m", "lassolab", "report")
    run_python(*command, clams, scratch / "warm", "--max-points", 100)  # compiles the kernels
    jobs = {
        "marupudi": ((*command, scratch / "marupudi.db"), ""),
        "clams": ((*command, clams), "30 s, 15 MB on disk"),
        "clams, ten times the people": (("-m", "benchmarks.report", "crowd", clams), "2 GB"),
    }
    if "--full" in sys.argv:
        jobs["clams, with PDF figures"] = (*command, "--figures", "pdf", clams), ""
    for title, (arguments, target) in jobs.items():
        run = run_python(*arguments, scratch / title)
        size = sum(path.stat().st_size for path in (scratch / title).rglob("*.*")) / 1e6
        yield title, duration(run.seconds), f"{run.peak_megabytes:.0f} MB", f"{size:.1f} MB", target


def main():
    with tempfile.TemporaryDirectory() as scratch:
        columns = ["study", "time", "peak memory", "on disk", "to stay under"]
        print_markdown(columns, rows(Path(scratch)))


if __name__ == "__main__":
    if sys.argv[1:2] == ["crowd"]:
        report_on_a_crowd(*sys.argv[2:])
    else:
        main()
