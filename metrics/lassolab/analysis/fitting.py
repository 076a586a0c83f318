"""Fit the perceptual model to a study's people, and test it on sets that it did not learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from lassolab.algorithms.perceptual.fingerprint import Fingerprint, is_among
from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.model_file import WITHOUT_PEOPLE, read_model, shipped_model
from lassolab.algorithms.perceptual.pair_probabilities import Reading
from lassolab.analysis.agreement import SetAgreement
from lassolab.analysis.fitting_folds import Folds, split_sets
from lassolab.analysis.narrowing import check_answered, narrow
from lassolab.analysis.ranking import differences, notes, rank
from lassolab.analysis.scoring import Scores, score
from lassolab.core import Progress, StudyData, count_clusters, silent
from lassolab.core.parameters import SEED, check_parameter
from lassolab.core.words import counted

HELD_OUT = "fitted, cross-validated"
STOCK = (
    "kmeans:k=silhouette,k_max=15,average=points",
    "average:k=silhouette,k_max=15,average=points",
    "hdbscan",
)


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model, and how models fitted in the same way did on sets that they never saw.

    Attributes
    ----------
    model, setting
        The model that learned from all sets, and the setting that cross-validation chose for it.
    from_scratch
        Whether it started from a model that knows generated scenes only.
    scores
        Of the held-out results, the stock methods and, unless ``from_scratch``, the shipped model.
        None if there were too few sets to hold one out.
    sets
        One row for each held-out set: its ``fold``, the ``setting`` chosen without that fold, the
        ``k`` and ``ambiguity`` that were predicted, and people's ``mean_ari`` with each other.
    readings
        Each held-out set's readings, best first.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> fitted = fit(example_study(), group="child")
    >>> list(fitted.sets.columns)
    ['set', 'fold', 'setting', 'k', 'ambiguity', 'mean_ari']
    """

    model: Model
    setting: str
    from_scratch: bool
    scores: Scores | None
    sets: pd.DataFrame
    readings: Mapping[str, Sequence[Reading]]

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The cross-validated results as `rank` gives them. Empty if there are none."""
        return pd.DataFrame(columns=["method"]) if self.scores is None else rank(self.scores)

    def notes(self) -> list[str]:
        """What a reader of the results must be told."""
        start = "generated scenes alone" if self.from_scratch else "the shipped model"
        told = [f"Started from {start}; setting: {self.setting}."]
        if self.scores is None:
            return [*told, "The model is untested: cross-validation needs two unrelated sets."]
        told.append(
            f"Each set was clustered by a model that learned, and had its setting chosen, without "
            f"it ({self.sets['fold'].nunique()} folds). The people are the same in every fold."
        )
        if not self.from_scratch:
            pairs = differences(self.scores, "ari").set_index(["method", "other"])
            loss = pairs.loc["perceptual", HELD_OUT]
            gain, low, high = 0 - loss[["difference", "high", "low"]]
            verdict = "" if low > 0 else " That does not show that the new model is better."
            told.append(
                f"Fitting changed the ARI by {gain:+.3f} from the shipped model's "
                f"(95% interval {low:+.3f} to {high:+.3f}).{verdict}"
            )
        return [*told, *notes(self.scores, self.ranking)]


def fit(
    data: StudyData,
    *,
    from_scratch: bool = False,
    source: str | None = None,
    max_points: int | None = None,
    random_state: int = 0,
    progress: Progress = silent,
    **narrowing: Any,
) -> Fit:
    """Fit the perceptual model to people's answers, with nested cross-validation by set.

    Parameters
    ----------
    data
        A study, narrowed or not.
    from_scratch
        Start from a model that has learned from generated scenes only, and from no other people.
        It is implied if the shipped model was fitted to one of the sets, which could not be held
        out otherwise.
    source
        A regular expression. Sets in whose names it finds the same text stay in one fold.
    max_points
        Test on samples of this size. The model learns from whole sets.
    random_state, progress
        The seed of the folds and the training, and where to report progress.
    **narrowing
        The other keywords of `narrow`.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> fitted = fit(example_study(), group="child")
    >>> fitted.from_scratch, HELD_OUT in set(fitted.ranking["method"])
    (False, True)
    """
    check_parameter("random_state", random_state, SEED)
    taught = narrow(data, **narrowing)
    tested = narrow(taught, max_points=max_points, random_state=random_state)
    check_answered(taught)
    points = {name: taught.sets[name].points for name in taught.answers_by_set}
    fold_of = split_sets(points, source, random_state)
    known = shipped_model().fingerprints
    from_scratch = from_scratch or any(is_among(X, known) for X in points.values())
    base = read_model(WITHOUT_PEOPLE) if from_scratch else shipped_model()

    with threadpool_limits(1):  # the matrices are too small to gain from threads
        folds = Folds(taught, tested, fold_of, base, random_state, progress)
        setting, model = folds.best()
        held_out = folds.held_out()
    people = counted(len({answer.participant for answer in taught.answers}), "person", "people")
    model = replace(
        model,
        credits=(*model.credits, f"{data.name}: {people}, {counted(len(points), 'set')}"),
        fingerprints=(*model.fingerprints, *map(Fingerprint.of, points.values())),
    )

    scores = None
    if held_out:
        labels = {name: held.readings[0].labels for name, held in held_out.items()}
        rivals = [*STOCK] if from_scratch else ["perceptual", *STOCK]
        scores = score(
            tested, rivals, {HELD_OUT: labels}, random_state=random_state, progress=progress
        )
    rows = [
        (
            name, fold_of[name] + 1, held.setting, count_clusters(held.readings[0].labels),
            held.ambiguity, SetAgreement(tested.answers_by_set[name]).mean_ari,
        )
        for name, held in held_out.items()
    ]  # fmt: skip
    sets = pd.DataFrame(rows, columns=["set", "fold", "setting", "k", "ambiguity", "mean_ari"])
    readings = {name: held.readings for name, held in held_out.items()}
    return Fit(model, setting, from_scratch, scores, sets, readings)
