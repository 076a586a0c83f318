"""What a worker does for one run of a sweep: cluster, and then score."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numba

from lassolab.algorithms.estimators import ESTIMATORS, build_estimator, find_recipe, fit_clustering
from lassolab.algorithms.spec import Spec
from lassolab.analysis.comparing import all_measures, why_undefined
from lassolab.compute.workers.jobs import LOADING, Job, Stage, Status, Stop, Stopped
from lassolab.compute.workers.shipping import seeded
from lassolab.compute.workers.worker import Meter
from lassolab.core import Clustering, InputError, Labels, Points

# A first call also pays for lazy imports and numba's dispatch, which would show in a short run.
_REPEAT_BELOW_SECONDS = 1.0

_CLUSTERING, _SCORING = Stage("clustering"), Stage("scoring")
# By far the slowest measure. If it is stopped, the others are already sent.
_ACCURACY = Stage("measuring accuracy", optional=True)


@dataclass(frozen=True)
class SweepJob(Job):
    """One algorithm at one setting and seed, on one data set."""

    algorithm: str
    params: dict[str, Any]
    seed: int | None
    with_accuracy: bool

    def preload(self) -> None:
        """A sweep can stop thousands of workers, and loading takes longer than a short run."""
        if self.algorithm in ESTIMATORS:
            find_recipe(self.algorithm)
        _start_numba()

    def run(self, data: tuple[Points, Labels | None, Clustering], meter: Meter) -> None:
        points, classes, hidden = data
        _start_numba()  # or a worker that was not forked would charge this to the run
        for _ in range(2):
            with seeded(self.seed or 0):
                with meter.counting(LOADING):
                    estimator = self._build()
                with meter.counting(_CLUSTERING):
                    found = fit_clustering(estimator, points)
            if not meter.compiled or meter.used.seconds > _REPEAT_BELOW_SECONDS:
                break
        meter.send({"seconds": meter.used.seconds, "cpu_seconds": meter.used.cpu_seconds})

        found = Clustering.from_arrays(found.offsets, found.members, found.subspaces, *points.shape)
        seconds = 0.0
        for stage in [_SCORING, _ACCURACY] if self.with_accuracy else [_SCORING]:
            with meter.counting(stage):
                measures = all_measures(hidden, found, classes, with_accuracy=stage is _ACCURACY)
            seconds += meter.used.seconds
            defined = {name: value for name, value in measures.items() if not math.isnan(value)}
            meter.send(defined | {"scoring_seconds": seconds, "reason": why_undefined(measures)})

    def _build(self) -> Any:
        try:
            return build_estimator(Spec(self.algorithm, self.params), self.seed or 0)
        except InputError as error:  # the plan was checked, so this machine is at fault
            raise Stopped(Stop(Status.CRASH, str(error))) from error


@cache
def _start_numba() -> None:
    """numba sets itself up when it first compiles a function, or loads one."""
    numba.njit()(lambda: None)()
