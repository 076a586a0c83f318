"""The methods that a SPEC can name."""

from collections.abc import Callable, Collection
from typing import Any, TypeAlias

import numpy as np

from lassolab.algorithms.estimators import (
    ESTIMATORS,
    build_estimator,
    find_recipe,
    fit_clustering,
    is_known_k,
)
from lassolab.algorithms.index_table import GAP, INDICES, PERCEPTUAL, is_users_index
from lassolab.algorithms.own_indices import load_index
from lassolab.algorithms.sampling import sample_note
from lassolab.algorithms.selection import KSweep
from lassolab.algorithms.spec import KNOWN_K, Spec
from lassolab.algorithms.tasks import Outcome, Task
from lassolab.core import Clustering, InputError, Points, limits
from lassolab.core.parameters import Rule, check_parameter, whole
from lassolab.metrics.index import Index

Runner: TypeAlias = Callable[[Task], Outcome]

_SWEEP_SETTINGS = (
    "k_max", "n_references", "random_state", "scatter", "average", "reference", "sample_size",
)  # fmt: skip
_MOST_COMPONENTS = 12


def run_estimator(spec: Spec, code: Any = None) -> Runner:
    """Run a class, an estimator or a function. Any parameter may ask for a known k."""
    recipe = find_recipe(spec.name, code)
    recipe.settings(spec.params)

    def run(task: Task) -> Outcome:
        settings = recipe.settings(spec.params, task.against)
        asked = {key: value for key, value in settings.items() if is_known_k(value)}
        settings |= {key: task.known_k(whose) for key, whose in asked.items()}
        estimator = recipe.build(settings, task.random_state)
        found = fit_clustering(estimator, task.points)
        fitted = hasattr(estimator, "was_fitted_to") and estimator.was_fitted_to(task.points)
        return Outcome(found, fitted=fitted, told_k=next(iter(asked.values()), ""))

    return run


def _our_estimator(spec: Spec) -> Runner:
    """Ours are cheap to make, so a bad value is refused before any set is clustered."""
    stand_ins = {key: 2 for key, value in spec.params.items() if is_known_k(value)}
    build_estimator(Spec(spec.name, spec.params | stand_ins))
    return run_estimator(spec)


def _trivial(spec: Spec) -> Runner:
    spec.refuse_other_than([])
    label = np.zeros if spec.name == "one" else np.arange
    return lambda task: Outcome(Clustering.from_labels(label(len(task.points), dtype=np.int32)))


def _swept(spec: Spec) -> Runner:
    """k-means or average linkage, at a given k or at the one that an index chooses."""
    spec.refuse_other_than(["k", *_SWEEP_SETTINGS])
    settings = dict(spec.params)
    if is_users_index(settings.get("k")):
        k = settings.pop("k")
    else:
        k, settings = _split_k(spec, INDICES)
    index = None if is_known_k(k) or whole(1).allows(k) else load_index(k)
    KSweep(np.empty((0, 2)), **settings)  # checks them

    def run(task: Task) -> Outcome:
        sweep = task.new_sweep(**settings) if settings else task.sweep
        chosen, reason = (task.known_k(k), "") if index is None else sweep.choose(spec.name, index)
        if chosen is None:
            return Outcome(None, reason)
        return Outcome(
            Clustering.from_labels(sweep.partition(spec.name, chosen)),
            fitted=was_fitted_to(index, task.points),
            told_k=k if is_known_k(k) else "",
            note=sample_note(sweep.sample_size or 0) if sweep.uses_sample(spec.name, index) else "",
        )

    return run


def _pooled(spec: Spec) -> Runner:
    """The partition that an index picks from the broad pool."""
    from lassolab.algorithms.pool import POOL_SAMPLE_SIZE  # imports scikit-learn

    spec.refuse_other_than(["index", "k_max"])
    if "index" not in spec.params:
        raise InputError("pool needs an index to pick with, such as pool:index=dbcv.")
    index, k_max = load_index(spec.params["index"]), spec.params.get("k_max", 12)
    check_parameter("k_max", k_max, whole(2, limits.MAX_K))
    if index is GAP:
        raise InputError("The gap statistic chooses only k, so it cannot pick from a pool.")

    def run(task: Task) -> Outcome:
        pool = task.pool(k_max)
        labels, _, reason = pool.pick(index)
        if labels is None:
            return Outcome(None, reason)
        return Outcome(
            Clustering.from_labels(labels),
            fitted=was_fitted_to(index, task.points),
            note=sample_note(POOL_SAMPLE_SIZE) if pool.is_sampled else "",
        )

    return run


def was_fitted_to(index: Index | None, points: Points) -> bool:
    """Whether an index is a model that was fitted to this very set."""
    return index is PERCEPTUAL and build_estimator(Spec(index.name, {})).was_fitted_to(points)


def _mixture(spec: Spec) -> Runner:
    """A Gaussian mixture at a given k, or at the one from 1 to 12 with the lowest BIC."""
    if "n_components" in spec.params and "k" not in spec.params:
        return _our_estimator(spec)
    k, settings = _split_k(spec, ("bic",))
    build_estimator(Spec(spec.name, settings))

    def run(task: Task) -> Outcome:
        most = min(_MOST_COMPONENTS, len(task.points)) if k == "bic" else task.known_k(k)
        # The mixture adds a fixed amount to each variance, so the points' unit must not matter.
        points = task.points - task.points.mean(axis=0)
        points /= points.std() or 1.0
        models = [
            build_estimator(Spec(spec.name, settings | {"n_components": size}), task.random_state)
            for size in range(1 if k == "bic" else most, most + 1)
        ]
        best = min((model.fit(points) for model in models), key=lambda model: model.bic(points))
        found = Clustering.from_labels(best.predict(points))
        return Outcome(found, told_k=k if is_known_k(k) else "")

    return run


def _split_k(spec: Spec, choosers: Collection[str]) -> tuple[Any, dict[str, Any]]:
    settings = dict(spec.params)
    k = settings.pop("k", "people")
    k = k.lower() if isinstance(k, str) else k
    words = (*KNOWN_K, *choosers)
    rule = Rule(
        lambda k: k in words or whole(1).allows(k), f"a number from 1, or one of {', '.join(words)}"
    )
    check_parameter(f"{spec.name}'s k", k, rule)
    return k, settings


# Each checks a SPEC as far as it can without data, and gives the function that runs it.
BUILT_IN: dict[str, Callable[[Spec], Runner]] = {
    "kmeans": _swept,
    "average": _swept,
    "gmm": _mixture,
    "pool": _pooled,
    "one": _trivial,
    "singletons": _trivial,
}
BUILT_IN |= {name: _our_estimator for name in ESTIMATORS if name not in BUILT_IN}
