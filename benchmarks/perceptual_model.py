"""Train the perceptual model from nothing, and test it on sets, people and scenes it never saw.

python -m benchmarks.perceptual_model [--write]

With --write, it replaces the shipped models and the pictures of the worst sets in docs/images.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import bootstrap, spearmanr
from threadpoolctl import threadpool_limits

from benchmarks.harness import print_markdown, reference_folder
from lassolab import analysis
from lassolab.algorithms.perceptual import training
from lassolab.algorithms.perceptual.fingerprint import Fingerprint
from lassolab.algorithms.perceptual.generated.families import FAMILIES, generate
from lassolab.algorithms.perceptual.model_file import SHIPPED, WITHOUT_PEOPLE, write_model
from lassolab.algorithms.perceptual.pair_probabilities import PairProbabilities
from lassolab.algorithms.perceptual.patches import Patches
from lassolab.algorithms.perceptual.scene import Scene
from lassolab.algorithms.perceptual.training_data import combine, from_people, from_set
from lassolab.analysis.agreement import SetAgreement
from lassolab.analysis.ceiling import BEST, CEILING
from lassolab.analysis.fitting import HELD_OUT, STOCK
from lassolab.analysis.fitting_folds import FOLDS, split_sets
from lassolab.analysis.uncertainty import by_set_and_person
from lassolab.compute.threads import thread_map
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
UNSEEN = ("maze", "nested", "spirals")  # families that one model is trained without
SEEN = tuple(name for name in FAMILIES if name not in UNSEEN)
BATCH = 2 * sum(family.weight for family in FAMILIES.values())
BATCHES, STEPS = 30, 16_000
TEST_SEED = 1000
VIEWS = {"clams": 10, "marupudi": 30}
WORST = 4  # sets that are drawn of each study
IMAGES = Path(__file__).parents[1] / "docs/images"


def load_study(name):
    with tempfile.TemporaryDirectory() as folder:
        Study.import_into(Path(folder) / name, reference_folder() / "data/people" / name)
        with Study(Path(folder) / name) as study:
            return study.load()


def in_parallel(work, jobs):
    return Parallel(n_jobs=2)(delayed(work)(*job) for job in jobs)


def practise(seed, families, merge):
    """The training data of one batch of scenes, each with its family."""
    rng = np.random.default_rng(seed)
    return [(name, from_set(each, merge, rng)) for name, each in generate(BATCH, seed, families)]


def generated_data():
    """Data of all families, and of the seen ones. Each stage merges with the last one's network."""
    merge = None
    for seeds, steps in ((range(100, 102), 600), (range(102, 106), 2000)):
        batches = in_parallel(practise, [(seed, SEEN, merge) for seed in seeds])
        examples = combine([data for batch in batches for _, data in batch]).merge
        merge = training.train_network(examples, (128, 64, 32), steps)
    batches = in_parallel(practise, [(seed, tuple(FAMILIES), merge) for seed in range(BATCHES)])
    scenes = [scene for batch in batches for scene in batch]
    return [
        combine([data for name, data in scenes if name in families], 1)
        for families in (FAMILIES, SEEN)
    ]


def peoples_data(studies, merge):
    jobs = {
        name: (data.sets[name].points, [answer.labels for answer in answers], merge, VIEWS[study])
        for study, data in studies.items()
        for name, answers in data.answers_by_set.items()
    }
    return dict(zip(jobs, in_parallel(from_people, jobs.values()), strict=True))


def expect(points, model):
    scene = Scene(points)
    return PairProbabilities(scene, Patches.of(scene), model)


def unseen_rows(models):
    for family in UNSEEN:
        aris = []
        for _, (points, (designed,), _) in generate(30, TEST_SEED, (family,)):
            found = (expect(points, model).labels()[designed >= 0] for model in models)
            aris.append([adjusted_rand(designed[designed >= 0], labels) for labels in found])
        yield family, *(f"{mean:.3f}" for mean in np.mean(aris, axis=0))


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
    print("\nSpearman's correlation, over sets, of ambiguity with people's disagreement.")
    print_markdown(["study", "ρ"], ambiguity_rows(held_out, tested))
    if write:
        for study, data in tested.items():
            draw_worst(held_out, by_study[study], data, IMAGES / f"perceptual-{study}.png")


def train_and_test(generated, seen, write):
    studies = {name: analysis.narrow(load_study(name), first_showing=True) for name in CREDITS}
    tested = {name: analysis.narrow(data, **NARROWING) for name, data in studies.items()}
    points = {name: own.points for data in studies.values() for name, own in data.sets.items()}
    fold_of = split_sets(points, SOURCE, seed=0)

    base = training.train(generated, STEPS)
    people = peoples_data(studies, base.merge[0])

    def without(names):
        taught = [data for name, data in people.items() if name not in names]
        return training.add_people(base, generated, taught)

    if write:
        known = tuple(map(Fingerprint.of, points.values()))
        final = replace(without(()), credits=tuple(CREDITS.values()), fingerprints=known)
        write_model(final, SHIPPED)
        write_model(base, WITHOUT_PEOPLE)

    folds = [[name for name in fold_of if fold_of[name] == fold] for fold in range(FOLDS)]
    models = thread_map(without, [*folds, *(data.sets for data in studies.values())])
    held_out = {
        name: expect(own.points, models[fold_of[name]])
        for data in tested.values()
        for name, own in data.sets.items()
    }
    report(tested, base, held_out, dict(zip(studies, models[FOLDS:], strict=True)), write)

    blind = training.train(seen, STEPS)
    print("\nMean ARI with the designed labels of 30 new scenes of a family, noise left out.")
    print_markdown(["family", "trained without it", "trained with it"], unseen_rows([blind, base]))


def main():
    reference_folder()  # without it, stop before the long work
    with threadpool_limits(1):
        train_and_test(*generated_data(), write="--write" in sys.argv)


if __name__ == "__main__":
    main()
