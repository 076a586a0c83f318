"""Time `agreement`, `report` and the analyses behind them, on small and large studies.

`--full` adds `marupudi`, PDF figures, and a study of 180 people.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from benchmarks.harness import best_seconds, duration, print_markdown, reference_folder, run_python
from benchmarks.inputs import simulated_study
from lassolab import analysis, report
from lassolab.core import Answer, PointSet, StudyData
from lassolab.study import Study

FULL = "--full" in sys.argv


def crowd(people, clusters=20, n=5000):
    """Simulated people who each draw every border in a place of their own, so no two are alike."""
    rng = np.random.default_rng(0)
    centres = rng.uniform(0, 10, (clusters, 2))
    points = centres[rng.integers(clusters, size=n)] + rng.normal(0, 0.5, (n, 2))
    answers = tuple(
        Answer("set", f"P{at}", 1, KDTree(own).query(points)[1].astype(np.int32))
        for at, own in enumerate(centres + rng.normal(0, 0.3, (people, clusters, 2)))
    )
    return StudyData("crowd", {"set": PointSet("set", points)}, answers)


def with_two_levels(data):
    """Each two simulated people become one, who saw every set at both levels."""
    answers = []
    for answer in data.answers:
        person, level = divmod(int(answer.participant[1:]), 2)
        about = {"group": "ab"[person % 2], "levels": {"size": "ab"[level]}}
        answers.append(replace(answer, participant=f"P{person}", showing=level + 1, **about))
    return replace(data, answers=tuple(answers))


def commands(scratch):
    def simulated(name, data):
        Study.import_data(scratch / name, data)
        return scratch / name

    def real(name):
        Study.import_into(scratch / name, reference_folder() / "data" / "people" / name)
        return scratch / name

    few, clams = simulated("few", crowd(50)), real("clams")
    # This compiles the kernels, with enough points for those that draw a bitmap.
    run_python("-m", "lassolab", "report", few, scratch / "warm", "--max-points", 700)
    yield "`agreement`, 50 people × 20 clusters", ("agreement", few), ""
    many = simulated("many", crowd(500))
    yield "`agreement`, 500 people × 20 clusters", ("agreement", many), "5 s"
    yield "`report`, clams", ("report", clams, scratch / "a"), "15 s"
    large = simulated("large", simulated_study(1, 200_000, 10))
    yield "`report`, one set of 200,000 points", ("report", large, scratch / "b"), "30 s, 1.5 GB"
    if FULL:
        yield "`report`, marupudi", ("report", real("marupudi"), scratch / "c"), ""
        yield "`report --figures pdf`, clams", ("report", clams, scratch / "d", "--figures=pdf"), ""
        wide = simulated("wide", simulated_study(30, 3000, 180))
        yield "`report`, 180 people × 30 sets", ("report", wide, scratch / "e"), ""


def functions(data):
    name, one = next(iter(data.sets.items()))
    scores, agreement = analysis.score(data, ["kmeans:k=4"]), analysis.Agreement(data)
    ranking = analysis.rank(scores)

    def drawn(plot, *arguments):
        plot(*arguments, Figure().subplots()).figure.draw_without_rendering()

    return {
        "split": lambda: analysis.split(data, "size"),
        "Agreement.table": lambda: analysis.Agreement(data).table(),
        "compare_groups": lambda: analysis.compare_groups(agreement),
        "compare_levels": lambda: analysis.compare_levels(agreement),
        "rank": lambda: analysis.rank(scores),
        "verdict": lambda: analysis.verdict(scores, ranking),
        "breakdown": lambda: analysis.breakdown(scores, "size"),
        "plot_labeling": lambda: drawn(report.plot_labeling, one.points, one.labels),
        "plot_consensus": lambda: drawn(report.plot_consensus, data, name),
        "plot_ranking": lambda: drawn(report.plot_ranking, ranking),
    }


def main():
    small, large = (
        functions(with_two_levels(simulated_study(*size)))
        for size in [(2, 200, 12), (4, 20_000, 80)]
    )
    for call in small.values():
        call()  # so that no timing includes an import or a kernel's loading
    print("Each call's fastest time on a simulated study, with two groups and two levels.")
    print_markdown(
        ["call", "2 sets × 200 points × 6 people", "4 sets × 20,000 points × 40 people"],
        (
            (f"`{name}`", *(duration(best_seconds(each[name], 0.1)) for each in (small, large)))
            for name in small
        ),
    )
    print("\nEach command once, as a new process with its kernels already compiled.")
    with tempfile.TemporaryDirectory() as scratch:
        print_markdown(["command", "time", "peak memory", "target"], timed(Path(scratch)))


def timed(scratch):
    for title, arguments, target in commands(scratch):
        run = run_python("-m", "lassolab", *arguments)
        yield title, duration(run.seconds), f"{run.peak_megabytes:.0f} MB", target


if __name__ == "__main__":
    main()
