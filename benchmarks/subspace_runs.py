"""OpenSubspace's recorded runs, with its option names turned into our estimators."""

import csv
import json
from pathlib import Path
from typing import NamedTuple

from lassolab import algorithms

_BOXES = {"a": "min_fraction", "b": "beta", "w": "half_width", "k": "n_clusters"}
# None marks an option that does not affect the result.
_OPTIONS = {
    "CLIQUE": {"XI": "n_bins", "TAU": "density"},
    "DOC": _BOXES | {"m": "max_trials"},
    "MINECLUS": _BOXES | {"m": "max_pivots", "n": None},
    "SCHISM": {"XI": "n_bins", "TAU": "significance", "U": "max_threshold"},
    "SUBCLU": {"E": "eps", "M": "min_points"},
    "FIRES": {
        "BASE_DBSCAN_EPSILON": "base_eps",
        "BASE_DBSCAN_MINPTS": "base_min_points",
        "PRE_MINIMUMPERCENT": "min_size_percent",
        "GRAPH_K": "n_neighbors",
        "GRAPH_MU": "min_shared",
        "GRAPH_MINCLU": "min_links",
        "GRAPH_SPLIT": "split_factor",
        "POST_DBSCAN_EPSILON": "post_eps",
        "POST_DBSCAN_MINPTS": "post_min_points",
    },
    "INSCY": {
        "gS": None,
        "mS": "min_size",
        "de": "density_factor",
        "m": "min_points",
        "e": "eps",
        "R": "redundancy",
        "K": "kernel",
    },
    "PROCLUS": {"K": "n_clusters", "D": "avg_dims"},
    "P3C": {"P": "poisson_exponent", "A": "alpha"},
    "STATPC": {
        "ALPHA_0": "alpha_support",
        "ALPHA_k": "alpha_uniform",
        "ALPHA_h": "alpha_attribute",
    },
}


class Recorded(NamedTuple):
    algorithm: str
    dataset: str
    options: dict[str, float]
    clusters: int
    f1: float
    one_minus_ce: float
    seconds: float


def estimator(algorithm: str, options: dict[str, float]):
    names = _OPTIONS[algorithm]
    model = getattr(algorithms, algorithm if algorithm == "P3C" else algorithm.title())
    return model(**{names[option]: value for option, value in options.items() if names[option]})


def recorded_runs(path: Path) -> list[Recorded]:
    with path.open(newline="", encoding="utf-8") as file:
        return [
            Recorded(
                row["algorithm"],
                row["dataset"],
                {k: json.loads(v) for k, v in (pair.split("=") for pair in row["params"].split())},
                int(row["clusters"]),
                *(float(row[column]) for column in ("f1", "one_minus_ce", "seconds")),
            )
            for row in csv.DictReader(file)
        ]
