"""Sum up the table of runs as the slides of Müller et al. do."""

import pandas as pd

from lassolab.compute.workers.jobs import Status
from lassolab.core.parameters import check_parameter, one_of

_PAIR = ["data", "algorithm"]
_ABOUT_DATA = ["series", "points", "dimensions", "noise"]

# The slides' columns. They print 1 − CE, 1 − RNIA and 1 − entropy under the plain names.
MEASURES = {
    "f1": "F1",
    "accuracy": "accuracy",
    "one_minus_ce": "1 − CE",
    "one_minus_rnia": "1 − RNIA",
    "one_minus_entropy": "1 − entropy",
    "coverage": "coverage",
    "clusters": "clusters",
    "mean_dims": "mean dims",
    "cpu_seconds": "CPU s",
}


def best_and_worst(runs: pd.DataFrame) -> pd.DataFrame:
    """Give each measure's range over the settings, for each data set and algorithm.

    A setting counts if it finished with every seed, and its value is the median over the seeds.

    Parameters
    ----------
    runs
        From `run_sweep`.

    Returns
    -------
    DataFrame
        ``data``, ``algorithm``, the number of legal ``settings`` and of those ``finished``, and
        for each of `MEASURES` a ``_max`` and a ``_min``.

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
    >>> best_and_worst(runs)[["algorithm", "settings", "finished"]].to_numpy().tolist()
    [['clique', 2, 0]]
    """
    by_algorithm = _settings(runs).groupby(_PAIR, sort=False)
    ends = {f"{name}_{end}": (name, end) for name in MEASURES for end in ("max", "min")}
    counts = {"settings": ("finished", "size"), "finished": ("finished", "sum")}
    return by_algorithm.agg(**counts, **ends).reset_index()


def best_settings(runs: pd.DataFrame, by: str = "one_minus_ce") -> pd.DataFrame:
    """Give the setting that is highest in one of `MEASURES`, for each data set and algorithm.

    Settings count as in `best_and_worst`, and a tie goes to the first. If none finished, the
    row's ``spec`` and measures are empty. ``share_finished`` is of all its legal settings.

    Parameters
    ----------
    runs
        From `run_sweep`.
    by
        The measure.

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
    >>> best_settings(runs)["share_finished"].tolist()
    [0.0]
    """
    check_parameter("by", by, one_of(*MEASURES))
    settings = _settings(runs)
    shares = settings.groupby(_PAIR, sort=False).agg(share_finished=("finished", "mean"))
    best = settings.sort_values(by, ascending=False, kind="stable").drop_duplicates(_PAIR)
    best = best.assign(spec=best["spec"].where(best["finished"])).drop(columns="finished")
    return shares.reset_index().merge(best, on=_PAIR)


def _settings(runs: pd.DataFrame) -> pd.DataFrame:
    """One row for each legal setting."""
    legal = runs[runs["status"] != Status.ILLEGAL]
    turned = {f"one_minus_{name}": 1 - legal[name] for name in ("ce", "rnia", "entropy")}
    legal = legal.assign(**turned, finished=legal["status"] == Status.OK).astype(
        {"clusters": float}
    )
    how = dict.fromkeys(_ABOUT_DATA, "first") | {"finished": "all"}
    how |= dict.fromkeys(MEASURES, "median")
    settings = legal.groupby([*_PAIR, "spec"], sort=False).agg(how).reset_index()
    settings[list(MEASURES)] = settings[list(MEASURES)].where(settings["finished"], axis=0)
    return settings
