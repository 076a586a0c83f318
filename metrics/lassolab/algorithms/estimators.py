"""Make a scikit-learn-style estimator from a class, an estimator or a function, and fit it."""

import copy
import importlib
import inspect
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from lassolab.algorithms.spec import KNOWN_K, Spec
from lassolab.compute.workers.failures import describe_error
from lassolab.core import Clustering, InputError, Points, check_labels

SUBSPACE_CLASSES = (
    "Clique", "Doc", "Mineclus", "Schism", "Subclu", "Fires", "Inscy", "Proclus", "P3C", "Statpc",
)  # fmt: skip

ESTIMATORS = {
    "perceptual": "lassolab.algorithms.Perceptual",
    "hdbscan": "lassolab.algorithms.density.Hdbscan",
    "dbscan": "lassolab.algorithms.density.Dbscan",
    "gmm": "sklearn.mixture.GaussianMixture",
    **{name.lower(): f"lassolab.algorithms.{name}" for name in SUBSPACE_CLASSES},
}

_NAMES_OF_K = ("k", "n_clusters", "n_components")
_REQUIRED = inspect.Parameter.empty


class Recipe(NamedTuple):
    """How to make unfitted estimators of one kind, whatever form the user gave it in."""

    name: str
    make: Callable[..., Any]
    defaults: dict[str, Any]  # for each parameter
    chosen: set[str]  # the parameters that the user has set already
    takes_any: bool = False

    def settings(self, params: dict[str, Any], against: str = "people") -> dict[str, Any]:
        """Check the names in ``params``, and add each parameter that is waiting to be told a k.

        ``k`` stands for ``n_clusters`` or ``n_components`` where there is no ``k``.
        """
        name_of_k = next((name for name in _NAMES_OF_K if name in self.defaults), "k")
        if name_of_k not in params:
            params = {name_of_k if key == "k" else key: value for key, value in params.items()}
        if not self.takes_any:
            Spec(self.name, params).refuse_other_than(self.defaults)
        waiting = {key: value for key, value in self.defaults.items() if is_known_k(value)}
        if self.defaults.get(name_of_k) is _REQUIRED:
            waiting[name_of_k] = against
        return waiting | params

    @property
    def seeds(self) -> list[str]:
        """The parameters that take the seed, those of a pipeline's steps included."""
        named = [key for key in self.defaults if key.rpartition("__")[2] == "random_state"]
        return [key for key in named if key not in self.chosen]

    def build(self, settings: dict[str, Any], random_state: int | None = 0) -> Any:
        """Make an estimator. One that takes ``random_state`` gets it, unless it has its own."""
        try:
            estimator = self.make(**dict.fromkeys(self.seeds, random_state) | settings)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"Cannot make {self.name}: {describe_error(error)}") from error
        if hasattr(estimator, "check_parameters"):
            estimator.check_parameters()
        return estimator


def is_known_k(value: object) -> bool:
    """Whether a parameter's value asks for the people's k, or the designed k."""
    return isinstance(value, str) and value in KNOWN_K


def is_clusterer(code: object) -> bool:
    """Whether this is an estimator, its class, or a function."""
    return _can_fit(code) or (callable(code) and not inspect.isclass(code))


def find_recipe(name: str, code: Any = None) -> Recipe:
    """Read the parameters of ``code``, or else of what the name or import path stands for."""
    if code is None:
        code = import_object(ESTIMATORS.get(name.lower(), name))
    if not is_clusterer(code):
        raise InputError(
            f"{name} is not a clusterer: it needs fit or fit_predict, or to be a function from "
            "points to labels."
        )
    if _can_fit(code) and not inspect.isclass(code):
        values = code.get_params() if hasattr(code, "get_params") else getattr(code, "__dict__", {})
        chosen = {key for key, value in values.items() if value is not None}
        return Recipe(name, partial(_changed_copy, code), dict(values), chosen)
    listed = list(inspect.signature(code).parameters.values())
    make = code
    if not inspect.isclass(code):
        make, listed = partial(_Function.of, code), listed[1:]  # the points come first
    named = [each for each in listed if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    return Recipe(
        name,
        make,
        {each.name: each.default for each in named},
        set(code.keywords) if isinstance(code, partial) else set(),
        any(each.kind is each.VAR_KEYWORD for each in listed),
    )


def build_estimator(spec: Spec, random_state: int | None = 0) -> Any:
    """Make the unfitted estimator of a SPEC that needs to be told no k."""
    recipe = find_recipe(spec.name)
    settings = recipe.settings(spec.params)
    if waiting := [key for key, value in settings.items() if is_known_k(value)]:
        raise InputError(f"{spec.name} needs a number for {waiting[0]}.")
    return recipe.build(settings, random_state)


def fit_clustering(estimator: Any, points: Points) -> Clustering:
    """Fit to a copy of the points, and return the clusters. The label −1 is noise."""
    points = points.copy()
    if hasattr(estimator, "fit_predict"):
        labels = estimator.fit_predict(points)
    else:
        estimator.fit(points)
        labels = estimator.labels_ if hasattr(estimator, "labels_") else estimator.predict(points)
    clusters = getattr(estimator, "clusters_", labels)
    if isinstance(clusters, Clustering):
        if clusters.n_objects != len(points):
            raise InputError(f"The clusters are of {clusters.n_objects} points, not {len(points)}.")
        return clusters
    if labels is None:
        raise InputError("It returned None, and not a label for each point.")
    return Clustering.from_labels(check_labels(labels, n=len(points)))


def import_object(path: str) -> Any:
    """Find ``module.name`` in the installed packages or the working folder."""
    module_name, _, name = path.rpartition(".")
    if not module_name:
        raise InputError(f"There is no algorithm {path!r}.")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # so that a user's own module is found, as `python -m` would find it
    try:
        module = importlib.import_module(module_name)
        found = getattr(module, name)
    except (Exception, SystemExit) as error:
        raise InputError(f"Cannot load {path}: {describe_error(error)}") from error
    # A generator at the top of a module would make one set's result depend on the sets before.
    vars(module).update(copy.deepcopy(_generators_at_import(module)))
    return found


@cache
def _generators_at_import(module: ModuleType) -> dict[str, object]:
    kinds = np.random.Generator, np.random.RandomState, random.Random
    return copy.deepcopy({key: each for key, each in vars(module).items() if type(each) in kinds})


def _can_fit(code: object) -> bool:
    return hasattr(code, "fit") or hasattr(code, "fit_predict")


def _changed_copy(estimator: Any, /, **params: Any) -> Any:
    """Not `sklearn.base.clone`, which would forget what a model was trained on."""
    copied = copy.deepcopy(estimator)
    if hasattr(copied, "set_params"):
        copied.set_params(**params)
    elif params:
        vars(copied).update(params)
    return copied


@dataclass(frozen=True)
class _Function:
    """A function from points to labels, as an estimator."""

    fit_predict: Callable[[Points], Any]

    @classmethod
    def of(cls, function: Callable[..., Any], /, **params: Any) -> "_Function":
        return cls(partial(function, **params))
