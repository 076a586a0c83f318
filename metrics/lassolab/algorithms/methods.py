"""Turn a SPEC into a method: a function from one set of points to its clusters."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lassolab.algorithms.estimators import ESTIMATORS, build_estimator, fit_clustering
from lassolab.algorithms.selection import INDICES, KSweep
from lassolab.algorithms.spec import Spec, parse_spec
from lassolab.core import (
    Clustering,
    InputError,
    LassolabError,
    Points,
    Progress,
    check_points,
    silent,
)
from lassolab.core.parameters import SEED, Rule, check_parameter, whole
from lassolab.core.words import counted

_KNOWN_K = ("people", "designed")
_SWEEP_SETTINGS = ("k_max", "n_references", "random_state", "scatter", "average", "reference")


@dataclass(frozen=True, eq=False)
class Task:
    """One set to cluster, with what a method may be told about it."""

    points: Points
    people_k: int | None = None
    designed_k: int | None = None
    random_state: int = 0
    progress: Progress = silent

    @cached_property
    def sweep(self) -> KSweep:
        """The partitions and index values that all methods on this set share."""
        return KSweep(self.points, random_state=self.random_state, progress=self.progress)


class Outcome(NamedTuple):
    """A method's clusters, or the reason why it has none."""

    clustering: Clustering | None
    reason: str = ""
    fitted: bool = False  # the method's model was fitted to this very set
    failed: bool = False  # it raised an error, which may be the SPEC's fault


Method: TypeAlias = Callable[[Task], Outcome]


def cluster(
    X: ArrayLike,
    algorithm: str,
    *,
    designed_k: int | None = None,
    random_state: int = 0,
    progress: Progress = silent,
) -> Clustering:
    """Cluster points with a SPEC such as ``"kmeans:k=3"`` or ``"average:k=dunn"``."""
    check_parameter("random_state", random_state, SEED)
    outcome = build_method(algorithm)(
        Task(check_points(X), None, designed_k, random_state, progress)
    )
    if outcome.clustering is None:
        raise InputError(f"{algorithm} has no result: {outcome.reason}")
    return outcome.clustering


def build_method(text: str) -> Method:
    """Check a SPEC as far as can be done without data. The method itself never raises."""
    spec = parse_spec(text)
    name = spec.name if "." in spec.name else spec.name.lower()
    if name not in NAMES and "." not in name:
        near = difflib.get_close_matches(name, NAMES, 1)
        raise InputError(
            f"There is no algorithm {spec.name!r}. {f'Did you mean {near[0]}? ' if near else ''}"
            f"Use one of {', '.join(NAMES)}, or a class such as sklearn.cluster.Birch."
        )
    return partial(_guarded, _BUILDERS.get(name, _estimator)(Spec(name, spec.params)))


def source_of_k(text: str) -> str | None:
    """Whether a SPEC is told the k of the "people" or the "designed" k, which is a help."""
    name, params = parse_spec(text)
    takes_k = name.lower() in ("kmeans", "average", "gmm") and "n_components" not in params
    k = str(params.get("k", "people")).lower()
    return k if takes_k and k in _KNOWN_K else None


def _guarded(method: Method, task: Task) -> Outcome:
    try:
        return method(task)
    except (
        ArithmeticError,
        LassolabError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        return Outcome(None, " ".join(str(error).split()) or type(error).__name__, failed=True)


def _estimator(spec: Spec) -> Method:
    build_estimator(spec)

    def run(task: Task) -> Outcome:
        estimator = build_estimator(spec, task.random_state)
        found = fit_clustering(estimator, task.points)
        fitted = hasattr(estimator, "was_fitted_to") and estimator.was_fitted_to(task.points)
        return Outcome(found, fitted=fitted)

    return run


def _trivial(spec: Spec) -> Method:
    spec.refuse_other_than([])
    label = np.zeros if spec.name == "one" else np.arange
    return lambda task: Outcome(Clustering.from_labels(label(len(task.points), dtype=np.int32)))


def _swept(spec: Spec) -> Method:
    """k-means or average linkage, at a given k or at the one that an index chooses."""
    spec.refuse_other_than(["k", *_SWEEP_SETTINGS])
    k, settings = _split_k(spec, INDICES)
    KSweep(np.empty((0, 2)), **settings)  # checks them

    def run(task: Task) -> Outcome:
        sweep = task.sweep
        if settings:
            seeded: dict[str, Any] = {"random_state": task.random_state} | settings
            sweep = KSweep(task.points, **seeded, progress=task.progress)
        chosen, reason = sweep.choose(spec.name, k) if k in INDICES else _known_k(k, task)
        if chosen is None:
            return Outcome(None, reason, failed=k not in INDICES)
        fitted = k == "perceptual" and build_estimator(Spec(k, {})).was_fitted_to(task.points)
        return Outcome(Clustering.from_labels(sweep.partition(spec.name, chosen)), fitted=fitted)

    return run


def _mixture(spec: Spec) -> Method:
    """A Gaussian mixture at a given k, or at the one from 1 to 12 with the lowest BIC."""
    if "n_components" in spec.params and "k" not in spec.params:
        return _estimator(spec)
    k, settings = _split_k(spec, ("bic",))
    build_estimator(Spec(spec.name, settings))

    def run(task: Task) -> Outcome:
        most, reason = (min(12, len(task.points)), "") if k == "bic" else _known_k(k, task)
        if most is None:
            return Outcome(None, reason, failed=True)
        # The mixture adds a fixed amount to each variance, so the points' unit must not matter.
        points = task.points - task.points.mean(axis=0)
        points /= points.std() or 1.0
        models = [
            build_estimator(Spec(spec.name, settings | {"n_components": size}), task.random_state)
            for size in range(1 if k == "bic" else most, most + 1)
        ]
        best = min((model.fit(points) for model in models), key=lambda model: model.bic(points))
        return Outcome(Clustering.from_labels(best.predict(points)))

    return run


def _split_k(spec: Spec, choosers: tuple[str, ...]) -> tuple[Any, dict[str, Any]]:
    settings = dict(spec.params)
    k = settings.pop("k", "people")
    k = k.lower() if isinstance(k, str) else k
    words = (*_KNOWN_K, *choosers)
    rule = Rule(
        lambda k: k in words or whole(1).allows(k), f"a number from 1, or one of {', '.join(words)}"
    )
    check_parameter(f"{spec.name}'s k", k, rule)
    return k, settings


def _known_k(k: int | str, task: Task) -> tuple[int | None, str]:
    known = k if isinstance(k, int) else task.people_k if k == "people" else task.designed_k
    if known is None:
        cause = "no person drew a cluster" if k == "people" else "there are no designed labels"
        return None, f"{cause} to take k from; give k, such as k=3"
    if known > len(task.points):
        return None, f"k = {known} is more than the {counted(len(task.points), 'point')}"
    return known, ""


_BUILDERS: dict[str, Callable[[Spec], Method]] = {
    "kmeans": _swept,
    "average": _swept,
    "gmm": _mixture,
    "one": _trivial,
    "singletons": _trivial,
}
NAMES = tuple(dict.fromkeys([*_BUILDERS, *ESTIMATORS]))
