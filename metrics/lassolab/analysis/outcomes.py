"""Run methods on the sets of a study, ready to be scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from lassolab.algorithms.methods import Method, Outcome, Task, build_method, source_of_k
from lassolab.algorithms.selection import ALGORITHMS, PAPER_INDICES, KSweep
from lassolab.analysis.people import most_common_k
from lassolab.compute.slices import map_long_jobs
from lassolab.core import (
    Clustering,
    InputError,
    Progress,
    StudyData,
    check_labels,
    count_clusters,
    silent,
)

FLOORS = ("one", "singletons", "kmeans:k=2")

Methods: TypeAlias = Sequence[str]


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What `run_methods` found.

    Attributes
    ----------
    by_set
        Each method's result, by set and then by method. The floors are always there.
    sweeps
        Each set's partitions and index values, for reuse.
    algorithms, given
        The names of the methods that were asked for, and of the results made elsewhere.
    told_k
        For each method that was told a k, whose it was: "people" or "designed".
    """

    by_set: Mapping[str, Mapping[str, Outcome]]
    sweeps: Mapping[str, KSweep]
    algorithms: Sequence[str]
    given: Sequence[str]
    told_k: Mapping[str, str]


def default_algorithms(against: str = "people") -> list[str]:
    """The SPECs that are scored when none is named."""
    return [
        "perceptual",
        *(f"{name}:k={against}" for name in ("kmeans", "average", "gmm")),
        "hdbscan",
        *(f"{name}:k={index}" for name in ALGORITHMS for index in PAPER_INDICES),
        *FLOORS,
    ]


def run_methods(
    data: StudyData,
    sets: Sequence[str],
    algorithms: Methods | None = None,
    labels: Mapping[str, Mapping[str, ArrayLike]] | None = None,
    *,
    against: str = "people",
    reserved: Sequence[str] = (),
    random_state: int = 0,
    progress: Progress = silent,
) -> Outcomes:
    """Run each method, and the floors, on the named sets. No method may take a reserved name."""
    named = algorithms or ()
    if algorithms is None:
        algorithms = [] if labels else default_algorithms(against)
    given = {name: _given_outcomes(name, by_set, data) for name, by_set in (labels or {}).items()}
    if taken := given.keys() & {*algorithms, *FLOORS, *reserved}:
        raise InputError(f"The name {min(taken)!r} is taken by another method. Rename the labels.")
    methods = {spec: build_method(spec) for spec in [*algorithms, *FLOORS]}

    def cluster_set(name: str, progress: Progress) -> tuple[dict[str, Outcome], KSweep]:
        task = _task(data, name, random_state, progress)
        return _run(methods, task) | {method: given[method][name] for method in given}, task.sweep

    with threadpool_limits(1, user_api="blas"):  # its threads would only spin, waiting for a core
        results = map_long_jobs(cluster_set, sets, "Clustering sets", progress)
    outcomes = {name: result[0] for name, result in zip(sets, results, strict=True)}
    for spec in named:  # a default method that fails is no mistake of the user's
        if all(by_method[spec].failed for by_method in outcomes.values()):
            raise InputError(f"{spec} failed on every set: {results[0][0][spec].reason}")
    return Outcomes(
        outcomes,
        {name: result[1] for name, result in zip(sets, results, strict=True)},
        list(dict.fromkeys(algorithms)),
        list(given),
        {spec: whose for spec in methods if (whose := source_of_k(spec))},
    )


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


def _task(data: StudyData, name: str, random_state: int, progress: Progress) -> Task:
    point_set, answers = data.sets[name], data.answers_by_set.get(name, [])
    designed = None if point_set.labels is None else count_clusters(point_set.labels)
    return Task(point_set.points, most_common_k(answers), designed or None, random_state, progress)


def _run(methods: Mapping[str, Method], task: Task) -> dict[str, Outcome]:
    with threadpool_limits(1, user_api="openmp"):  # each thread has its own limit
        return {spec: method(task) for spec, method in methods.items()}
