"""The whole job of ``lassolab sweep``, as one call."""

import logging
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from pathlib import Path

import pandas as pd

from lassolab.compute.workers.jobs import Record, Status, WorkersLost
from lassolab.compute.workers.runners import run_jobs
from lassolab.core import InputError, Progress, silent
from lassolab.core.files import PathLike
from lassolab.core.parameters import check_parameter, number, optional, whole
from lassolab.core.words import counted
from lassolab.datasets import write_table
from lassolab.metrics import MEASURES
from lassolab.study.sweep.data_sets import load_data_sets
from lassolab.study.sweep.grids import Run, choose, list_runs
from lassolab.study.sweep.log import answers, appending, read_log
from lassolab.study.sweep.plan import read_plan
from lassolab.study.sweep.runs import SweepJob
from lassolab.study.sweep.tables import best_and_worst, best_settings

_MEASURED = (*MEASURES, "seconds", "cpu_seconds", "scoring_seconds")

_notify = logging.getLogger("lassolab")


def run_sweep(
    plan: PathLike,
    *,
    data: PathLike | None = None,
    results: PathLike | None = None,
    on: str | Sequence[str] = (),
    time_limit: float | None = None,
    cpu_limit: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    retry: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Do the runs of a plan that are not done yet, and write the tables and plots.

    Parameters
    ----------
    plan
        The plan's TOML file.
    data
        The folder in which the plan's files are looked for. By default, the plan's own.
    results
        The folder for the log and the outputs. By default, `results_folder`.
    on
        Keep to the data sets with these names, tags or series.
    time_limit, cpu_limit
        Seconds for one run, in place of the plan's.
    workers
        The runs to do at once. By default one a core, if that many memory limits fit the machine.
    scheduler
        The address of a Dask scheduler, whose workers then do the runs.
    retry
        Also repeat the runs that were stopped, were refused or crashed.
    dry_run
        Check the plan and read the log, but run and write nothing.
    progress
        Is told how far the work is.

    Returns
    -------
    DataFrame
        A row for each run, and one for each illegal setting: the data set, ``algorithm``,
        ``spec``, ``seed``, ``status``, the measures, the times, and a ``reason`` for any gap.

    Examples
    --------
    >>> from pathlib import Path
    >>> from lassolab.study.sweep import run_sweep
    >>> plan = '''seeds = 1
    ... accuracy = false
    ... data = [{ generate = { points = 100, dimensions = 5 } }]
    ... algorithms = [{ name = "clique", grid = { n_bins = [5, 10] } }]'''
    >>> _ = Path("plan.toml").write_text(plan)
    >>> runs = run_sweep("plan.toml", dry_run=True)  # without dry_run, they are also done
    >>> runs["spec"].tolist()
    ['clique:n_bins=5', 'clique:n_bins=10']
    """
    check_parameter("workers", workers, optional(whole(1, 4096)))
    limits = {"time_limit": time_limit, "cpu_limit": cpu_limit}
    for name, limit in limits.items():
        check_parameter(name, limit, optional(number(above=0)))
    if workers and scheduler is not None:
        raise InputError("Give workers or a scheduler, not both: a cluster has its own workers.")
    source = Path(plan)
    folder = results_folder(plan) if results is None else Path(results)
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give the name of a folder for the results.")
    settings = read_plan(source).model_copy(update={k: v for k, v in limits.items() if v})
    sets = load_data_sets(settings, Path(source.parent if data is None else data), source, progress)
    chosen = set(choose([on] if isinstance(on, str) else on, sets))
    runs = [run for run in list_runs(settings, sets, source) if run.data in chosen]

    log = folder / "log.jsonl"
    jobs = {run.job.key: run.job for run in runs if run.job}
    records = {
        key: record
        for key, record in read_log(log).items()
        if key in jobs and answers(record, jobs[key], retry)
    }
    waiting = [job for key, job in jobs.items() if key not in records]
    _announce(runs, len(chosen), len(jobs), len(waiting))
    if waiting and not dry_run:
        packed = {data_set.fingerprint: data_set.packed for data_set in chosen}
        results_to_come = _execute(waiting, packed, workers, scheduler)
        folder.mkdir(parents=True, exist_ok=True)
        progress("Running", len(records), len(jobs))
        with appending(log) as append, closing(results_to_come):
            for job, record in results_to_come:
                append(job, record)
                records[job.key] = record
                progress("Running", len(records), len(jobs))

    frame = _tabulate(runs, records)
    if not dry_run:
        progress("Writing the tables and plots", 0, 1)
        _write_outputs(frame, folder)
    return frame


def results_folder(plan: PathLike) -> Path:
    """Where results go by default: ``quick-results`` beside ``quick.toml``."""
    return Path(plan).parent / f"{Path(plan).stem}-results"


def _announce(runs: Sequence[Run], n_sets: int, n_jobs: int, n_waiting: int) -> None:
    dropped: dict[str, list[Run]] = {}
    for run in runs:
        if run.job is None:
            dropped.setdefault(run.algorithm, []).append(run)
    for algorithm, illegal in dropped.items():
        count = counted(len(illegal), "illegal setting")
        example = f"{illegal[0].data.name}: {illegal[0].reason}"
        _notify.warning("Dropped %s of %s. The first, on %s", count, algorithm, example)
    planned = f"{counted(n_jobs, 'run')} on {counted(n_sets, 'data set')}"
    _notify.info(
        "%s: %s done before, %s to do.", planned, f"{n_jobs - n_waiting:,}", f"{n_waiting:,}"
    )


def _execute(
    jobs: Sequence[SweepJob], data: Mapping[str, bytes], workers: int | None, scheduler: str | None
) -> Generator[tuple[SweepJob, Record]]:
    try:
        yield from run_jobs(jobs, data, workers, scheduler)
    except WorkersLost as error:
        advice = "The finished runs are saved: start the sweep again to go on."
        raise WorkersLost(f"{error} {advice}") from error


def _tabulate(runs: Sequence[Run], records: Mapping[str, Record]) -> pd.DataFrame:
    rows = []
    for data, algorithm, spec, job, reason in runs:
        record = records.get(job.key, {}) if job else {"status": Status.ILLEGAL}
        rows.append(
            {
                "data": data.name,
                "series": " ".join(sorted(data.series)),
                "points": data.n_objects,
                "dimensions": data.n_dims,
                "noise": data.noise,
                "algorithm": algorithm,
                "spec": spec,
                "seed": job and job.seed,
                "status": str(record.get("status", Status.WAITING)),
                **{name: record.get(name) for name in _MEASURED},
                "reason": record.get("reason", reason),
            }
        )
    counts = dict.fromkeys(["seed", "clusters"], "Int64")
    return pd.DataFrame(rows).astype(dict.fromkeys(_MEASURED, "float64") | counts)


def _write_outputs(runs: pd.DataFrame, folder: Path) -> None:
    best = best_settings(runs)
    write_table(runs, folder / "runs.csv")
    write_table(best_and_worst(runs), folder / "best_and_worst.csv")
    write_table(best, folder / "best_settings.csv")
    for series in sorted({name for names in best["series"] for name in names.split()}):
        from lassolab.report.drawing import save_figure
        from lassolab.report.sweep_figures import scaling_figure

        save_figure(scaling_figure(best, series), folder / f"scaling_{series}.png")
