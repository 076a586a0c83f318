"""Train the perceptual model from nothing, and test it on sets and people that it never saw.

python -m benchmarks.perceptual_model [--write] [--cache FOLDER]

With --write, it replaces the shipped models and the pictures of the worst sets in docs/images.
All seeds are fixed, and the result does not depend on the number of cores. With --cache, the
merging network and the examples are kept for the next run; empty it after changing what makes them.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from genieclust import Genie
from joblib import Memory, Parallel, delayed
from scipy.stats import bootstrap, spearmanr
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from benchmarks.harness import print_markdown, reference_folder
from lassolab import analysis
from lassolab.algorithms.perceptual import training
from lassolab.algorithms.perceptual.fingerprint import Fingerprint
from lassolab.algorithms.perceptual.generated.families import FAMILIES, generate
from lassolab.algorithms.perceptual.hierarchy import Hierarchy
from lassolab.algorithms.perceptual.model import MOST_SPARSE_POINTS
from lassolab.algorithms.perceptual.model_file import SHIPPED, WITHOUT_PEOPLE, write_model
from lassolab.algorithms.perceptual.network import Examples
from lassolab.algorithms.perceptual.pair_probabilities import PairProbabilities
from lassolab.algorithms.perceptual.training_data import (
    combine,
    from_people,
    from_set,
    merge_examples,
    views_of,
)
from lassolab.analysis.agreement import SetAgreement
from lassolab.analysis.ceiling import BEST, CEILING
from lassolab.analysis.fitting import HELD_OUT, STOCK
from lassolab.analysis.fitting_folds import FOLDS, split_sets
from lassolab.analysis.uncertainty import by_set_and_person
from lassolab.compute.threads import thread_count
from lassolab.core import count_clusters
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
OTHER_STUDY = "perceptual, trained on the other study"
NO_PEOPLE = "perceptual, trained on no people"
NAMES = {
    **dict(zip(STOCK, ["k-means, silhouette", "average, silhouette", "HDBSCAN"], strict=True)),
    **{name: name for name in (NO_PEOPLE, OTHER_STUDY)},
    HELD_OUT: "**perceptual**, cross-validated",
    CEILING: "ceiling: other people",
    BEST: "ceiling: best single answer",
}
BATCH = sum(family.weight for family in FAMILIES.values())
# Each stage merges its batches of scenes with the last stage's network, and trains for some steps.
MERGE_STAGES = ((range(2), 200), (range(2, 8), 800), (range(8, 54), 8000))
CUT_BATCHES = range(100, 138)  # new scenes, as the merging network is too sure of its own
SPARSE_BATCHES = range(200, 206)
VIEWS = {"clams": 12, "marupudi": 30}
WORST = 4  # sets that are drawn of each study
IMAGES = Path(__file__).parents[1] / "docs/images"


def load_study(name):
    with tempfile.TemporaryDirectory() as folder:
        Study.import_into(Path(folder) / name, reference_folder() / "data/people" / name)
        with Study(Path(folder) / name) as study:
            return study.load()


def in_parallel(work, jobs):
    return Parallel(n_jobs=thread_count())(delayed(work)(*job) for job in jobs)


def batch_of(examples_of, seed, merge):
    """The examples from each scene of one batch."""
    rng = np.random.default_rng(seed)
    return [examples_of(scene, merge, rng) for _, scene in generate(BATCH, seed)]


def batches_of(examples_of, seeds, merge):
    batches = in_parallel(batch_of, [(examples_of, seed, merge) for seed in seeds])
    return [examples for batch in batches for examples in batch]


def train_merge():
    merge, examples = None, []
    for seeds, steps in MERGE_STAGES:
        examples += batches_of(merge_examples, seeds, merge)
        merge = training.train_merge(Examples.joined(examples), steps)
    return merge


def peoples_data(studies, merge):
    jobs = {
        name: (data.sets[name].points, [answer.labels for answer in answers], merge, VIEWS[study])
        for study, data in studies.items()
        for name, answers in data.answers_by_set.items()
    }
    return dict(zip(jobs, in_parallel(from_people, jobs.values()), strict=True))


def prepare(studies):
    """The merging network, and the examples from its trees: of generated scenes, and by set."""
    merge = train_merge()
    return merge, combine(batches_of(from_set, CUT_BATCHES, merge)), peoples_data(studies, merge)


def prepare_sparse(studies, merge):
    """Merge examples: of generated scenes, and by set for people's sets of a few dozen points."""
    rng, people = np.random.default_rng(0), {}
    for study, data in studies.items():
        for name, answers in data.answers_by_set.items():
            if len(points := data.sets[name].points) <= MOST_SPARSE_POINTS:
                views = views_of(points, [answer.labels for answer in answers], VIEWS[study], rng)
                people[name] = Examples.joined([merge_examples(v, merge, rng) for v in views], 1)
    return Examples.joined(batches_of(merge_examples, SPARSE_BATCHES, merge)), people


def expect(points, model):
    return PairProbabilities(Hierarchy.of(points, model.merge_for(points)), model)


def told_k_aris(points, answers, expected):
    """Each method's mean ARI with a set's people, when it is told each person's number."""
    methods = (
        lambda k: expected.labels(k),
        lambda k: expected.labels(k, assign_all=True),
        lambda k: Genie(n_clusters=k).fit_predict(points) if k > 1 else np.zeros(len(points), int),
        lambda k: KMeans(k, n_init=3, random_state=0).fit_predict(points),
    )
    people = [(count_clusters(answer.labels), answer.labels) for answer in answers]
    people = [(k, labels) for k, labels in people if 0 < k < len(points)]
    found = {k: [method(k) for method in methods] for k in {k for k, _ in people}}
    return np.mean([[adjusted_rand(own, each) for each in found[k]] for k, own in people], axis=0)


def told_k_rows(held_out, tested):
    for study, data in tested.items():
        aris = [
            told_k_aris(data.sets[name].points, answers, held_out[name])
            for name, answers in data.answers_by_set.items()
        ]
        yield study, *(f"{mean:.3f}" for mean in np.mean(aris, axis=0))


def table(rows, method, measure):
    return by_set_and_person(rows[rows["method"] == method], measure)


def cell(values, sign=""):
    mean, low, high = analysis.estimate(values)
    return f"{mean:{sign}.3f} ({low:{sign}.3f} to {high:{sign}.3f})"


def result_rows(by_study):
    for method, name in NAMES.items():
        yield name, *(cell(table(rows, method, "ari")) for rows in by_study.values())


def gain_rows(by_study):
    for study, rows in by_study.items():
        ari = {method: table(rows, method, "ari") for method in NAMES}
        best = max(STOCK, key=lambda method: analysis.estimate(ari[method]).mean)
        yield study, *(cell(ari[ours] - ari[best], "+") for ours in (HELD_OUT, OTHER_STUDY))


def correlation(first, second):
    def rho(x, y):
        return spearmanr(x, y).statistic

    rng = np.random.default_rng(0)
    found = bootstrap((first, second), rho, paired=True, n_resamples=2000, random_state=rng)
    low, high = found.confidence_interval
    return f"{rho(first, second):.2f} ({low:.2f} to {high:.2f})"


def ambiguity_rows(held_out, tested):
    for study, data in tested.items():
        predicted = [held_out[name].ambiguity for name in data.answers_by_set]
        agreed = np.array([SetAgreement(own).mean_ari for own in data.answers_by_set.values()])
        yield study, correlation(predicted, 1 - agreed)


@house_style()
def draw_worst(held_out, rows, data, path):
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
            f"perceptual, ARI {ours[name]:.2f}": held_out[name].labels(),
        }
        panel.suptitle(
            name if len(name) < 27 else f"{name[:10]}…{name[-14:]}", weight="bold", size=9
        )
        for axes, (title, labels) in zip(panel.subplots(2), shown.items(), strict=True):
            draw_points(axes, points, labels, size=7 if len(points) < 100 else 2.6)
            axes.set_title(title)
    save_figure(figure, path, dpi=100)


def report(tested, base, held_out, other_study, write):
    by_study = {}
    for study, data in tested.items():
        points = {name: data.sets[name].points for name in data.answers_by_set}
        labels = {
            NO_PEOPLE: {name: expect(X, base).labels() for name, X in points.items()},
            OTHER_STUDY: {
                name: expect(X, other_study[study]).labels() for name, X in points.items()
            },
            HELD_OUT: {name: held_out[name].labels() for name in points},
        }
        by_study[study] = analysis.score(data, STOCK, labels).with_bounds
    print("\nMean ARI with people: first showings, at most 1,000 points of a set, 95% intervals.")
    print_markdown(["method", *tested], result_rows(by_study))
    print("\nARI less the best stock method's, paired.")
    print_markdown(["study", "cross-validated", "trained on the other study"], gain_rows(by_study))
    print("\nMean ARI with people, told each person's number of clusters. Ours is cross-validated.")
    told = ["study", "perceptual", "with assign_all", "Genie", "k-means"]
    print_markdown(told, told_k_rows(held_out, tested))
    print("\nSpearman's correlation, over sets, of ambiguity with people's disagreement.")
    print_markdown(["study", "ρ"], ambiguity_rows(held_out, tested))
    if write:
        for study, data in tested.items():
            draw_worst(held_out, by_study[study], data, IMAGES / f"perceptual-{study}.png")


def train_and_test(write, memory):
    studies = {name: load_study(name) for name in CREDITS}
    tested = {name: analysis.narrow(data, **NARROWING) for name, data in studies.items()}
    points = {name: own.points for data in studies.values() for name, own in data.sets.items()}
    fold_of = split_sets(points, SOURCE, seed=0)

    merge, generated, people = memory.cache(prepare, ignore=["studies"])(studies)
    merges, sparse = memory.cache(prepare_sparse, ignore=["studies"])(studies, merge)
    base = training.train(merge, generated)

    def without(names):
        taught = [data for name, data in people.items() if name not in names]
        model = training.add_people(base, generated, taught)
        taught = [examples for name, examples in sparse.items() if name not in names]
        return training.add_sparse_people(model, merges, taught)

    if write:
        known = tuple(map(Fingerprint.of, points.values()))
        final = replace(without(()), credits=tuple(CREDITS.values()), fingerprints=known)
        write_model(final, SHIPPED)
        write_model(base, WITHOUT_PEOPLE)

    folds = [[name for name in fold_of if fold_of[name] == fold] for fold in range(FOLDS)]
    models = [without(names) for names in [*folds, *(data.sets for data in studies.values())]]
    held_out = {
        name: expect(own.points, models[fold_of[name]])
        for data in tested.values()
        for name, own in data.sets.items()
    }
    report(tested, base, held_out, dict(zip(studies, models[FOLDS:], strict=True)), write)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--cache", metavar="FOLDER")
    arguments = parser.parse_args()
    reference_folder()  # without it, stop before the long work
    with threadpool_limits(1):
        train_and_test(arguments.write, Memory(arguments.cache, verbose=0))


if __name__ == "__main__":
    main()
