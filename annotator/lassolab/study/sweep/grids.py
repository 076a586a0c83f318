"""Turn a plan's grids into the list of its runs, and find the illegal settings."""

import difflib
import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from lassolab.algorithms.estimators import ESTIMATORS
from lassolab.compute.workers.jobs import Usage
from lassolab.core import InputError
from lassolab.core.limits import MAX_RUNS
from lassolab.study.sweep.checking import check_algorithm
from lassolab.study.sweep.data_sets import DataSet
from lassolab.study.sweep.plan import AlgorithmTable, Plan
from lassolab.study.sweep.runs import SweepJob


class Run(NamedTuple):
    """One row of the results. An illegal setting has no job, but a reason."""

    data: DataSet
    algorithm: str
    spec: str
    job: SweepJob | None
    reason: str = ""


def list_runs(plan: Plan, sets: Sequence[DataSet], source: Path) -> list[Run]:
    """List the runs by data set. One that several tables ask for is listed once."""
    runs: dict[DataSet, dict[str, Run]] = {data: {} for data in sets}
    for number, table in enumerate(plan.algorithms, 1):
        room = MAX_RUNS - sum(map(len, runs.values()))
        try:
            listed = list(_expand(plan, table, choose(table.on, sets), room))
            if not any(run.job for run in listed):
                raise InputError(f"none of its settings is legal. {listed[0].reason}")
        except InputError as error:
            raise InputError(f"{source}: algorithms[{number}]: {error}") from error
        for run in listed:
            runs[run.data].setdefault(run.job.key if run.job else run.spec, run)
    for data in sets:
        if not runs[data]:
            raise InputError(f"{source}: no algorithm runs on {data.name}. Name it in an on.")
    return [run for by_key in runs.values() for run in by_key.values()]


def choose(words: Sequence[str], sets: Sequence[DataSet]) -> Sequence[DataSet]:
    """The sets with one of these names, tags or series. No words choose all."""
    known = sorted({alias for data in sets for alias in data.aliases})
    if unknown := [word for word in words if word not in known]:
        raise InputError(
            f"on names {unknown[0]}, which is no data set, tag or series. "
            f"There are: {', '.join(known)}."
        )
    return [data for data in sets if not words or data.aliases.intersection(words)]


def _expand(plan: Plan, table: AlgorithmTable, sets: Sequence[DataSet], room: int) -> Iterator[Run]:
    name = _check_name(table.name)
    if "random_state" in table.grid:
        raise InputError("a grid cannot set random_state. Give the number of seeds instead.")
    combinations = math.prod(map(len, [sets, *table.grid.values()]))
    _check_room(combinations, room)
    limits = Usage(plan.time_limit, plan.cpu_limit or math.inf, plan.memory_limit)
    settings = [dict(zip(table.grid, each, strict=True)) for each in product(*table.grid.values())]
    shapes = [(data.n_objects, data.n_dims) for data in sets]
    code, is_random, reasons = check_algorithm(name, settings, shapes, limits)

    for params, by_set in zip(settings, reasons, strict=True):
        spec = ":".join(filter(None, [name, ",".join(f"{k}={v!r}" for k, v in params.items())]))
        for data, reason in zip(sets, by_set, strict=True):
            if reason:
                yield Run(data, name, spec, None, reason)
                continue
            seeds = range(table.seeds or plan.seeds) if is_random else [None]
            _check_room(combinations * len(seeds), room)
            for seed in seeds:
                identity = json.dumps([code, data.fingerprint, params, seed], sort_keys=True)
                key = hashlib.sha256(identity.encode()).hexdigest()[:32]
                job = SweepJob(key, data.fingerprint, limits, name, params, seed, plan.accuracy)
                yield Run(data, name, spec, job)


def _check_room(runs: int, room: int) -> None:
    if runs > room:
        raise InputError(f"with this grid, the plan passes the limit of {MAX_RUNS:,} runs.")


def _check_name(name: str) -> str:
    if name.startswith("__main__."):
        raise InputError(f"workers cannot import {name}. Move it into a module.")
    if "." in name:
        return name
    if name.lower() in ESTIMATORS:
        return name.lower()
    close = difflib.get_close_matches(name.lower(), ESTIMATORS, 1)
    near = "".join(f" Did you mean {other}?" for other in close)
    raise InputError(
        f"a sweep has no algorithm {name!r}.{near} Use one of {', '.join(ESTIMATORS)}, or the "
        "import path of a class or function, such as sklearn.cluster.KMeans."
    )
