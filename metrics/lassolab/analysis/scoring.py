"""Score methods against every person's labeling of every set."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from lassolab.algorithms.methods import Method, Outcome, Task, build_method
from lassolab.algorithms.selection import ALGORITHMS, PAPER_INDICES, KSweep
from lassolab.analysis.consensus import Consensus
from lassolab.analysis.people import first_answers, most_common_k
from lassolab.compute.slices import map_long_jobs
from lassolab.core import (
    Answer,
    Clustering,
    InputError,
    PointSet,
    Progress,
    StudyData,
    check_labels,
    count_clusters,
    silent,
    track,
)
from lassolab.core.parameters import SEED, check_parameter, one_of
from lassolab.metrics import Comparison, coverage

FLOORS = ("one", "singletons", "kmeans:k=2")
CEILING = "other people"
MEASURES = ("ce", "ari", "f1", "entropy", "rnia")
COLUMNS = (
    "set", "method", "participant", "showing", "k_found", "k_person", "f1", "entropy", "ce", "ari",
    "rnia", "coverage", "group", "fitted", "reason",
)  # fmt: skip

_CONSENSUS = "Finding consensus"
_Row = tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Scores:
    """What `score` found.

    Attributes
    ----------
    rows
        One row for each set, method, participant and showing. An undefined value is NaN, and
        ``reason`` says why. ``fitted`` marks a model that was fitted to that very set.
    bounds
        Rows of the same kind for the floors that were not asked for, and for the ceiling.
    outcomes
        Each method's result, by set and then by method.
    sweeps
        Each set's partitions and index values, for reuse.
    """

    rows: pd.DataFrame
    bounds: pd.DataFrame
    outcomes: Mapping[str, Mapping[str, Outcome]]
    sweeps: Mapping[str, KSweep]
    algorithms: Sequence[str]
    against: str
    random_state: int

    @cached_property
    def with_bounds(self) -> pd.DataFrame:
        """The methods' rows, and those of the floors and the ceiling."""
        return pd.concat([self.rows, self.bounds], ignore_index=True)

    @cached_property
    def by_set(self) -> pd.DataFrame:
        """Each method's means on each set, over a person's showings and then over people."""
        rows = self.with_bounds.astype({"k_found": float})
        columns = [*MEASURES, "coverage", "k_found", "fitted"]
        people = rows.groupby(["set", "method", "participant"], sort=False)[columns].mean()
        sets = people.groupby(["set", "method"], sort=False)
        means = sets.mean().astype({"fitted": bool})
        return means.assign(ce_best_person=sets["ce"].min()).reset_index()


def default_algorithms(against: str = "people") -> list[str]:
    """The SPECs that are scored when none is named."""
    return [
        "perceptual",
        *(f"{name}:k={against}" for name in ("kmeans", "average", "gmm")),
        "hdbscan",
        *(f"{name}:k={index}" for name in ALGORITHMS for index in PAPER_INDICES),
        *FLOORS,
    ]


def score(
    data: StudyData,
    algorithms: Sequence[str] | None = None,
    labels: Mapping[str, Mapping[str, ArrayLike]] | None = None,
    *,
    against: str = "people",
    random_state: int = 0,
    progress: Progress = silent,
) -> Scores:
    """Run each method on each set, and compare its result with each answer.

    Parameters
    ----------
    algorithms
        SPECs. None means the default set, unless ``labels`` are given.
    labels
        Results made elsewhere: for each method's name, a label array for each set's name.
    against : {"people", "designed"}
        The participants' answers, or the sets' designed labels.
    """
    check_parameter("against", against, one_of("people", "designed"))
    check_parameter("random_state", random_state, SEED)
    references = _designed_answers(data) if against == "designed" else _people_answers(data)
    named = algorithms or ()
    if algorithms is None:
        algorithms = [] if labels else default_algorithms(against)
    given = {name: _given_outcomes(name, by_set, data) for name, by_set in (labels or {}).items()}
    if taken := given.keys() & {*algorithms, *FLOORS, CEILING}:
        raise InputError(f"The name {min(taken)!r} is taken by another method. Rename the labels.")
    methods = {spec: build_method(spec) for spec in [*algorithms, *FLOORS]}

    def cluster_set(name: str, progress: Progress) -> tuple[dict[str, Outcome], KSweep]:
        task = _task(data.sets[name], data.answers_by_set.get(name, []), random_state, progress)
        return _run(methods, task) | {method: given[method][name] for method in given}, task.sweep

    with threadpool_limits(1, user_api="blas"):  # its threads would only spin, waiting for a core
        results = map_long_jobs(cluster_set, list(references), "Clustering sets", progress)
    outcomes = {name: result[0] for name, result in zip(references, results, strict=True)}
    for spec in named:  # a default method that fails is no mistake of the user's
        if all(by_method[spec].failed for by_method in outcomes.values()):
            raise InputError(f"{spec} failed on every set: {results[0][0][spec].reason}")

    rows = []
    for name in track(references, "Scoring", progress):  # too many small steps to gain from threads
        rows += _rows(references[name], outcomes[name])
        rows += _ceiling(references[name]) if against == "people" else []
    frame = _frame(rows)
    asked = frame["method"].isin([*algorithms, *given])
    return Scores(
        frame[asked].reset_index(drop=True),
        frame[~asked].reset_index(drop=True),
        outcomes,
        {name: result[1] for name, result in zip(references, results, strict=True)},
        list(dict.fromkeys(algorithms)),
        against,
        random_state,
    )


def ceiling_rows(data: StudyData, progress: Progress = silent) -> pd.DataFrame:
    """Score each answer against the consensus of the other people, in the rows of `score`."""
    by_set = map_long_jobs(_ceiling, list(data.answers_by_set.values()), _CONSENSUS, progress)
    return _frame(row for rows in by_set for row in rows)


def _people_answers(data: StudyData) -> Mapping[str, list[Answer]]:
    if not data.answers:
        raise InputError(
            f"{data.name} has no finished labelings to score yet. Collect some with "
            "`lassolab session`, or score against the built-in sets' designed labels with "
            "`--against designed`."
        )
    return data.answers_by_set


def _designed_answers(data: StudyData) -> Mapping[str, list[Answer]]:
    designed = {
        name: [Answer(name, "designed", 1, point_set.labels)]
        for name, point_set in data.sets.items()
        if point_set.labels is not None
    }
    if not designed:
        raise InputError(
            f"No set in {data.name} has designed labels. Score against people instead."
        )
    return designed


def _given_outcomes(
    method: str, by_set: Mapping[str, ArrayLike], data: StudyData
) -> dict[str, Outcome]:
    outcomes = dict.fromkeys(data.sets, Outcome(None, "the labels leave this set out"))
    for name, labels in by_set.items():
        if name not in data.sets:
            raise InputError(f"The labels {method!r} name a set {name!r} that {data.name} lacks.")
        try:
            checked = check_labels(labels, n=len(data.sets[name].points))
        except InputError as error:
            raise InputError(f"The labels {method!r}, set {name!r}: {error}") from error
        outcomes[name] = Outcome(Clustering.from_labels(checked))
    return outcomes


def _task(
    point_set: PointSet, answers: list[Answer], random_state: int, progress: Progress
) -> Task:
    designed = None if point_set.labels is None else count_clusters(point_set.labels)
    return Task(point_set.points, most_common_k(answers), designed or None, random_state, progress)


def _run(methods: Mapping[str, Method], task: Task) -> dict[str, Outcome]:
    with threadpool_limits(1, user_api="openmp"):  # each thread has its own limit
        return {spec: method(task) for spec, method in methods.items()}


def _rows(answers: list[Answer], outcomes: Mapping[str, Outcome]) -> list[_Row]:
    """Methods often give one and the same result, which is then compared only once."""
    hidden = [Clustering.from_labels(answer.labels) for answer in answers]
    compared: dict[Hashable, list[_Row]] = {}
    rows = []
    for method, outcome in outcomes.items():
        key = _identity(outcome)
        if key not in compared:
            compared[key] = [_compare(each, outcome) for each in hidden]
        rows += [
            _row(answer, method, outcome.fitted, result)
            for answer, result in zip(answers, compared[key], strict=True)
        ]
    return rows


def _identity(outcome: Outcome) -> Hashable:
    found = outcome.clustering
    if found is None or found.subspaces is not None:
        return id(outcome)
    return found.offsets.tobytes(), found.members.tobytes()


def _ceiling(answers: list[Answer], progress: Progress = silent) -> list[_Row]:
    voters = first_answers(answers)
    consensus = Consensus([voter.labels for voter in voters])
    place = {voter.participant: at for at, voter in enumerate(voters)}
    rows, last, others = [], None, Outcome(None, "no one else labeled the set")
    for answer in track(answers, _CONSENSUS, progress):
        if len(voters) > 1:
            labels = consensus.without(place[answer.participant])
            if last is None or not np.array_equal(labels, last):  # one person seldom changes it
                last, others = labels, Outcome(Clustering.from_labels(labels))
        result = _compare(Clustering.from_labels(answer.labels), others)
        rows.append(_row(answer, CEILING, False, result))
    return rows


def _row(answer: Answer, method: str, fitted: bool, result: _Row) -> _Row:
    *values, reason = result
    return (
        answer.set,
        method,
        answer.participant,
        answer.showing,
        *values,
        answer.group,
        fitted,
        reason,
    )


def _compare(hidden: Clustering, outcome: Outcome) -> _Row:
    found, reason = outcome.clustering, outcome.reason
    values: tuple[float, ...] = (math.nan,) * 6
    if found is not None:
        both = Comparison(hidden, found)
        entropy = both.entropy if len(hidden) else math.nan
        ce, ari = both.clustering_error, both.adjusted_rand
        values = both.f1, entropy, ce, ari, both.rnia, coverage(found)
        reason = _why_undefined(hidden, found)
    return None if found is None else len(found), len(hidden), *values, reason


def _why_undefined(hidden: Clustering, found: Clustering) -> str:
    reasons = []
    if len(hidden) == 0:
        reasons.append("no F1 or entropy, as the person drew no cluster")
    elif found.n_covered == 0:
        reasons.append("no entropy, as no cluster was found")
    if found.overlaps:
        reasons.append("no ARI, as the found clusters overlap")
    return "; ".join(reasons)


def _frame(rows: Iterable[_Row]) -> pd.DataFrame:
    types = dict.fromkeys([*MEASURES, "coverage"], "float64") | {"k_found": "Int64", "fitted": bool}
    return pd.DataFrame(list(rows), columns=COLUMNS).astype(types)
