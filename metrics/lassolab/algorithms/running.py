"""Run methods on sets: lassolab's own on threads, and users' code in worker processes."""

import logging
import math
import pickle
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, Self

from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from lassolab.algorithms.methods import (
    Method,
    MethodLike,
    guarded,
    library_warnings_ignored,
    named_methods,
)
from lassolab.algorithms.tasks import Outcome, Task
from lassolab.compute.slices import map_long_jobs
from lassolab.compute.workers.jobs import LOADING, Job, Record, Stage, Status, Usage
from lassolab.compute.workers.limits import Limits, why_not_loaded, why_stopped
from lassolab.compute.workers.runners import run_jobs
from lassolab.compute.workers.shipping import pack, seeded
from lassolab.compute.workers.worker import Meter
from lassolab.core import Clustering, InputError, Progress, check_points, silent
from lassolab.core.parameters import SEED, check_parameter
from lassolab.metrics.index import Index

_CLUSTERING = Stage("clustering")
_UNLIMITED = Usage(math.inf, math.inf, math.inf)
_TRIAL_SETS = 2  # a method that runs out of time on so many of the smallest sets is given up


def cluster(
    X: ArrayLike,
    algorithm: MethodLike,
    *,
    designed_k: int | None = None,
    random_state: int = 0,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    progress: Progress = silent,
) -> Clustering:
    """Cluster one set of points.

    Parameters
    ----------
    X : array of shape (n, d)
    algorithm : str, estimator or callable
        A SPEC such as ``"kmeans:k=3"`` or ``"average:k=dunn"``, a scikit-learn-style estimator,
        or a function from points to labels.
    designed_k : int, optional
        What ``k=designed`` stands for.
    random_state : int
        One seed always gives one result.
    time_limit, memory_limit : float, optional
        Seconds and megabytes, for code that is not lassolab's. By default 60 and 4,000, which
        grow with the square of the size above 5,000 points.
    progress : callable
        Is told how far the work is.

    Examples
    --------
    >>> from lassolab.algorithms import cluster
    >>> cluster([[0, 0], [0, 2], [10, 0], [10, 2]], "average:k=dunn").to_labels().tolist()
    [0, 0, 1, 1]
    """
    check_parameter("random_state", random_state, SEED)
    [(name, method)] = named_methods([algorithm]).items()
    task = Task(
        check_points(X),
        designed_k=designed_k,
        random_state=random_state,
        against="designed",
        progress=progress,
    )
    limits = Limits(time_limit, memory_limit)
    if method.is_users:
        outcome = _run_in_workers({name: method}, {"X": task}, limits, None, progress)["X"][name]
    else:
        with library_warnings_ignored():
            outcome = guarded(method.prepare(), task)
    if outcome.clustering is None:
        raise InputError(f"{name} has no result: {outcome.reason}")
    if outcome.note:
        logging.getLogger("lassolab").warning("%s %s.", name, outcome.note)
    return outcome.clustering


def run_tasks(
    methods: Mapping[str, Method],
    tasks: dict[str, Task],
    *,
    scheduler: str | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    progress: Progress = silent,
) -> dict[str, dict[str, Outcome]]:
    """Give each method's outcome on each task, by task and then by method.

    Each task is replaced by the one that lassolab's own methods ran on, which holds their sweep.
    """
    limits = Limits(time_limit, memory_limit)
    runners = {name: method.prepare() for name, method in methods.items() if not method.is_users}
    sent = {name: each for name, each in methods.items() if each.is_users or scheduler is not None}
    outcomes = _run_in_workers(sent, tasks, limits, scheduler, progress)

    def run_here(set_name: str, report: Progress) -> None:
        task = tasks[set_name] = replace(tasks[set_name], progress=report)
        with threadpool_limits(1, user_api="openmp"):  # each thread has its own limit
            outcomes[set_name] |= {name: guarded(run, task) for name, run in runners.items()}

    if scheduler is None and runners:
        # The threads of BLAS would only spin, waiting for a core.
        with threadpool_limits(1, user_api="blas"), library_warnings_ignored():
            map_long_jobs(run_here, list(tasks), "Clustering sets", progress)
    return {task: {name: outcomes[task][name] for name in methods} for task in tasks}


@dataclass(frozen=True)
class _MethodsJob(Job):
    """One method of a user's on one set; or all of lassolab's own, which share their work."""

    names: tuple[str, ...]
    methods: bytes
    is_users: bool

    def on(self, set_name: str, limits: Usage) -> Self:
        return replace(self, data=set_name, limits=limits if self.is_users else _UNLIMITED)

    def run(self, data: Task, meter: Meter) -> None:
        with seeded(data.random_state), meter.counting(LOADING):
            runners = [method.prepare() for method in pickle.loads(self.methods)]
        with seeded(data.random_state) as warned, meter.counting(_CLUSTERING):
            outcomes = [run(data) if self.is_users else guarded(run, data) for run in runners]
        if self.is_users and warned:
            outcomes = [outcomes[0]._replace(note=f'warned "{warned[0]}"')]
        meter.send({"outcomes": outcomes})


def _run_in_workers(
    methods: Mapping[str, Method],
    tasks: Mapping[str, Task],
    limits: Limits,
    scheduler: str | None,
    progress: Progress,
) -> dict[str, dict[str, Outcome]]:
    outcomes: dict[str, dict[str, Outcome]] = {name: {} for name in tasks}
    if not (methods and tasks):
        return outcomes
    by_size = sorted(tasks, key=lambda name: len(tasks[name].points))
    batches = _batches(methods)
    jobs = [
        batch.on(name, limits.on(len(tasks[name].points))) for name in by_size for batch in batches
    ]
    data = {name: pickle.dumps(replace(task, progress=silent)) for name, task in tasks.items()}
    timed_out: set[tuple[str, str]] = set()
    progress("Running methods in workers", 0, len(jobs))
    with closing(run_jobs(jobs, data, scheduler=scheduler)) as records:
        for done, (job, record) in enumerate(records, 1):
            name = job.names[0]
            outcomes[job.data].update(zip(job.names, _outcomes_of(job, record), strict=True))
            if record["status"] == Status.TIMEOUT:
                timed_out.add((name, job.data))
            if all((name, small) in timed_out for small in by_size[:_TRIAL_SETS]):
                raise InputError(f"{name} was given up: {why_stopped(record)}")
            progress("Running methods in workers", done, len(jobs))
    return outcomes


def _batches(methods: Mapping[str, Method]) -> list[_MethodsJob]:
    """The jobs for one set, with no data or limits yet."""
    groups = [[name] for name, method in methods.items() if method.is_users]
    if ours := [name for name, method in methods.items() if not method.is_users]:
        groups.append(ours)
    jobs = []
    for names in groups:
        listed = [methods[name] for name in names]
        parts: list[Any] = [
            part.value if isinstance(part, Index) else part
            for method in listed
            for part in (method.code, *method.spec.params.values())
        ]
        is_users, packed = listed[0].is_users, pack(names[0], listed, parts)
        jobs.append(_MethodsJob(names[0], "", _UNLIMITED, tuple(names), packed, is_users))
    return jobs


def _outcomes_of(job: _MethodsJob, record: Record) -> list[Outcome]:
    if record["status"] == Status.OK:
        return list(record["outcomes"])
    if record.get("stage") == LOADING.name:  # no other set would fare better
        raise InputError(why_not_loaded(job.names[0], record))
    stopped = Outcome(None, why_stopped(record), failed=True, at_limit="stopped_at" in record)
    return [stopped] * len(job.names)
