"""Find an algorithm's illegal settings. A user's code is tried in a worker, as it may hang."""

import hashlib
import pickle
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from lassolab.algorithms.estimators import ESTIMATORS, build_estimator, find_recipe, import_object
from lassolab.algorithms.spec import Spec
from lassolab.compute.workers.jobs import LOADING, Job, Status, Usage
from lassolab.compute.workers.limits import why_not_loaded
from lassolab.compute.workers.runners import Runners
from lassolab.compute.workers.worker import Meter
from lassolab.core import InputError

_Settings = Sequence[dict[str, Any]]
_Shapes = Sequence[tuple[int, int]]


class Checked(NamedTuple):
    """What a plan must know of an algorithm.

    Attributes
    ----------
    code
        A text that changes with the algorithm's code.
    is_random
        Whether it takes a seed.
    reasons
        For each setting and then each shape of data, why it is illegal, or "".
    """

    code: str
    is_random: bool
    reasons: list[list[str]]


def check_algorithm(name: str, settings: _Settings, shapes: _Shapes, limits: Usage) -> Checked:
    """Load an algorithm and make it at each setting, without running it."""
    if name in ESTIMATORS:
        return _check(name, settings, shapes)
    job = _CheckJob(name, "shapes", limits, name, settings)
    with closing(Runners()) as runners:
        record = runners.run(job, pickle.dumps(shapes), lambda: False)
    if record["status"] != Status.OK:
        raise InputError(why_not_loaded(name, record))
    checked: Checked = record["checked"]
    return checked


@dataclass(frozen=True)
class _CheckJob(Job):
    algorithm: str
    settings: _Settings

    def run(self, data: _Shapes, meter: Meter) -> None:
        with meter.counting(LOADING):
            meter.send({"checked": _check(self.algorithm, self.settings, data)})


def _check(name: str, settings: _Settings, shapes: _Shapes) -> Checked:
    is_random = bool(find_recipe(name).seeds)
    code = f"{name} in lassolab {version('lassolab')}"
    if name not in ESTIMATORS and (file := _source_file(name)):
        code += hashlib.sha256(Path(file).read_bytes()).hexdigest()
    return Checked(code, is_random, [_why_illegal(Spec(name, each), shapes) for each in settings])


def _why_illegal(spec: Spec, shapes: _Shapes) -> list[str]:
    try:
        estimator = build_estimator(spec)
    except InputError as error:
        return [str(error)] * len(shapes)
    return [_why_unfit(estimator, shape) for shape in shapes]


def _why_unfit(estimator: Any, shape: tuple[int, int]) -> str:
    try:
        if hasattr(estimator, "check_shape"):
            estimator.check_shape(*shape)
    except InputError as error:
        return str(error)
    return ""


def _source_file(path: str) -> str | None:
    module = sys.modules.get(getattr(import_object(path), "__module__", ""))
    return getattr(module, "__file__", None)
