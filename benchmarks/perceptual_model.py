"""Cross-validate the perceptual model on the two studies of people, and rebuild it.

python -m benchmarks.perceptual_model [--write]

With --write, it replaces the shipped model and the pictures of the worst sets in docs/images.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap, spearmanr

from benchmarks.harness import print_markdown, reference_folder
from lassolab import analysis
from lassolab.algorithms.perceptual.model_file import SHIPPED, write_model
from lassolab.analysis.fitting import HELD_OUT, STOCK
from lassolab.analysis.scoring import CEILING
from lassolab.analysis.uncertainty import by_set_and_person
from lassolab.cli.output import progress_bar
from lassolab.core import StudyData
from lassolab.metrics import adjusted_rand
from lassolab.report.drawing import FAINT, draw_points, house_style, new_figure, save_figure
from lassolab.study import Study

CREDITS = {
    "clams": "The participants of Jeon, Quadri, Lee, Rosen, Szafir and Seo, CLAMS, "
    "IEEE TVCG 30(1), doi:10.1109/TVCG.2023.3327201",
    "marupudi": "The participants of Marupudi and Varma's 2024 study of human clustering, "
    "github.com/avmadhwesh/cog-arch",
}
SOURCE = r"^.*(?=_[^_]+_[^_]+$)"  # a clams name less its last two parts: the projected table
NARROWING = {"first_showing": True, "max_points": 1000}
NAMES = dict(zip(STOCK, ["k-means, silhouette", "average, silhouette", "HDBSCAN"], strict=True)) | {
    HELD_OUT: "**perceptual**",
    CEILING: "ceiling",
}
WORST = 4  # sets that are drawn of each study
IMAGES = Path(__file__).parents[1] / "docs/images"


def load_study(name):
    with tempfile.TemporaryDirectory() as folder:
        Study.import_into(Path(folder) / name, reference_folder() / "data/people" / name)
        with Study(Path(folder) / name) as study:
            return study.load()


def together(studies):
    """One study, in which each person's code says where they took part."""
    sets = {name: found for data in studies.values() for name, found in data.sets.items()}
    answers = (
        replace(answer, participant=f"{name} {answer.participant}")
        for name, data in studies.items()
        for answer in data.answers
    )
    return StudyData("both", sets, tuple(answers))


def table(rows, method, measure):
    return by_set_and_person(rows[rows["method"] == method], measure)


def cell(values, sign=""):
    mean, low, high = analysis.estimate(values)
    return f"{mean:{sign}.3f} ({low:{sign}.3f} to {high:{sign}.3f})"


def result_rows(by_study):
    for study, rows in by_study.items():
        for method, name in NAMES.items():
            measures = ("ari", "ce", "f1", "entropy")
            yield study, name, *(cell(table(rows, method, measure)) for measure in measures)


def gap_rows(by_study):
    for study, rows in by_study.items():
        ari, ce = ({m: table(rows, m, measure) for m in NAMES} for measure in ("ari", "ce"))
        mean = {method: analysis.estimate(values).mean for method, values in ari.items()}
        by_ari = max(STOCK, key=mean.get)
        by_ce = min(STOCK, key=lambda method: analysis.estimate(ce[method]).mean)
        closed = (mean[HELD_OUT] - mean[by_ari]) / (mean[CEILING] - mean[by_ari])
        gains = ari[HELD_OUT] - ari[by_ari], ce[HELD_OUT] - ce[by_ce]
        yield study, f"{closed:.0%}", *(cell(gain, "+") for gain in gains)


def correlation(first, second):
    def rho(x, y):
        return spearmanr(x, y).statistic

    rng = np.random.default_rng(0)
    found = bootstrap((first, second), rho, paired=True, n_resamples=2000, random_state=rng)
    low, high = found.confidence_interval
    return f"{rho(first, second):.2f} ({low:.2f} to {high:.2f})"


def doubt_rows(fit, tested):
    for study, data in tested.items():
        sets = fit.sets[fit.sets["set"].isin(data.sets)]
        aris = [
            [adjusted_rand(answer.labels, labels) for labels, _ in fit.readings[answer.set][:3]]
            for answer in data.answers
        ]
        yield (
            study,
            correlation(sets["ambiguity"], 1 - sets["mean_ari"]),
            f"{np.mean([np.argmax(ari) > 0 for ari in aris]):.0%}",
            f"{np.mean([max(ari) for ari in aris]):.3f}",
        )


@house_style()
def draw_worst(fit, rows, data, path):
    """The sets that fall farthest below the ceiling."""
    ours, ceiling = (table(rows, method, "ari").mean(axis=1) for method in (HELD_OUT, CEILING))
    figure = new_figure(2.6 * WORST, 5.6)
    panels = figure.subfigures(1, WORST, wspace=0.03, edgecolor=FAINT, linewidth=1)
    for panel, name in zip(panels, (ours - ceiling).nsmallest(WORST).index, strict=True):
        points, answers = data.sets[name].points, data.answers_by_set[name]
        shown = {
            f"people, ARI {ceiling[name]:.2f}": analysis.Consensus(
                [a.labels for a in answers]
            ).labels,
            f"perceptual, ARI {ours[name]:.2f}": fit.readings[name][0].labels,
        }
        panel.suptitle(
            name if len(name) < 27 else f"{name[:10]}…{name[-14:]}", weight="bold", size=9
        )
        for axes, (title, labels) in zip(panel.subplots(2), shown.items(), strict=True):
            draw_points(axes, points, labels, size=7 if len(points) < 100 else 2.6)
            axes.set_title(title)
    save_figure(figure, path, dpi=100)


def report(fit, studies, write):
    tested = {name: analysis.narrow(data, **NARROWING) for name, data in studies.items()}
    rows = fit.scores.with_bounds
    by_study = {name: rows[rows["set"].isin(data.sets)] for name, data in studies.items()}
    print_markdown(["study", "method", "ARI", "CE", "F1", "entropy"], result_rows(by_study))
    print_markdown(
        ["study", "gap closed", "ARI less the best stock method's", "CE less the best"],
        gap_rows(by_study),
    )
    print_markdown(
        ["study", "ambiguity and disagreement, ρ", "nearer reading 2 or 3", "ARI, best of three"],
        doubt_rows(fit, tested),
    )
    chosen = fit.sets.groupby("fold")["setting"].first()
    print(f"\nChosen in the folds: {', '.join(chosen)}. For the final model: {fit.setting}.")
    if write:
        write_model(replace(fit.model, credits=tuple(CREDITS.values())), SHIPPED)
        for name, data in tested.items():
            draw_worst(fit, by_study[name], data, IMAGES / f"perceptual-{name}.png")


def main():
    studies = {name: load_study(name) for name in CREDITS}
    with progress_bar() as progress:
        fit = analysis.fit(
            together(studies), from_scratch=True, source=SOURCE, progress=progress, **NARROWING
        )
    report(fit, studies, "--write" in sys.argv)


if __name__ == "__main__":
    main()
