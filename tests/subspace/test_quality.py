"""Each algorithm's best setting in the full plan, against OpenSubspace's runs and the slides."""

from statistics import median

import numpy as np
import pandas as pd
import pytest

from lassolab.algorithms import cluster
from lassolab.algorithms.spec import parse_spec
from lassolab.algorithms.subspace import statpc, statpc_boxes
from lassolab.datasets import read_points, read_true
from lassolab.metrics import clustering_error, f1

_BOXES = "min_fraction=0.01,beta=0.25,half_width=50"
_FIRES = "fires:post_min_points=6"
BEST = {
    "D10": [
        "clique:n_bins=30,density=0.1",
        f"doc:{_BOXES},n_clusters=16",
        f"mineclus:{_BOXES},n_clusters=10",
        "schism:n_bins=10,significance=1e-6,max_threshold=0.08",
        "subclu:eps=5,min_points=48",
        f"{_FIRES},base_eps=3,base_min_points=20,n_neighbors=7,min_shared=7,post_eps=3",
        "inscy:eps=80,min_points=128,min_size=40",
        "proclus:n_clusters=8,avg_dims=7",
        "p3c:alpha=0.001,poisson_exponent=2",
        "statpc:alpha_support=1e-20,alpha_uniform=1,alpha_attribute=0.001",
    ],
    "D20": [
        "clique:n_bins=20,density=0.1",
        f"doc:{_BOXES},n_clusters=10",
        f"mineclus:{_BOXES},n_clusters=10",
        "schism:n_bins=10,significance=1e-9,max_threshold=0.08",
        "subclu:eps=2.5,min_points=16",
        f"{_FIRES},base_eps=3,base_min_points=6,n_neighbors=7,min_shared=7,post_eps=3",
        "inscy:eps=40,min_points=16,min_size=320",
        "proclus:n_clusters=10,avg_dims=12",
        "p3c:alpha=0.001,poisson_exponent=2",
        "statpc:alpha_support=1e-20,alpha_uniform=1e-20,alpha_attribute=0.001",
    ],
    "glass": [  # STATPC has a test of its own
        "clique:n_bins=5,density=0.001",
        "doc:min_fraction=0.01,beta=0.1,half_width=10,n_clusters=64",
        "mineclus:min_fraction=0.001,beta=0.4,half_width=5,n_clusters=64",
        "schism:n_bins=25,significance=0.001,max_threshold=0.08",
        "subclu:eps=8,min_points=4",
        f"{_FIRES},base_eps=0.4,base_min_points=6,n_neighbors=6,min_shared=6,min_links=1,post_eps=2",
        "inscy:eps=4,min_points=2,min_size=2",
        "proclus:n_clusters=50,avg_dims=2",
        "p3c:alpha=0.005,poisson_exponent=10",
    ],
}


def cases(*sets):
    return [pytest.param(d, s, id=f"{d}-{parse_spec(s).name}") for d in sets for s in BEST[d]]


def results(points, spec):
    is_random = parse_spec(spec).name in {"doc", "mineclus", "proclus"}
    return [cluster(points, spec, random_state=seed) for seed in range(5 if is_random else 1)]


@pytest.mark.parametrize(("data", "spec"), cases("D10", "D20"))
def test_ce_is_within_reach_of_opensubspace(reference, data, spec):
    stem = reference / "subspace/data/dimensions" / data
    points = read_points(stem.with_suffix(".arff")).points
    hidden = read_true(stem.with_suffix(".true"), n_objects=len(points))
    runs = pd.read_csv(reference / "subspace/expected/runs.csv", index_col=["algorithm", "dataset"])
    theirs = runs.one_minus_ce[parse_spec(spec).name.upper(), data]
    ours = median(1 - clustering_error(hidden, found) for found in results(points, spec))
    assert ours >= max(theirs - 0.05, theirs / 2)


@pytest.mark.parametrize(("data", "spec"), cases("glass"))
def test_f1_is_within_reach_of_the_slides(reference, data, spec):
    glass = read_points(reference / f"subspace/data/real/{data}.arff")
    slides = pd.read_csv(reference / "subspace/expected/glass_table.csv", index_col="algorithm")
    ours = median(f1(glass.labels, found) for found in results(glass.points, spec))
    assert ours >= slides.f1_max[parse_spec(spec).name.upper()] - 0.03


def test_two_faults_of_opensubspace_account_for_its_statpc_on_glass(reference, monkeypatch):
    """It skips the selection, and a box without volume ends the search for a better one."""
    uneven_stages = statpc_boxes._uneven_stages

    def stopping_at_a_flat_box(columns, order, sizes, gaps):
        kept = uneven_stages(columns, order, sizes, gaps)
        if kept.any():
            first = kept.argmax()
            if not np.ptp(columns[:, order[: sizes[first]]], axis=1).all():
                kept[first + 1 :] = False
        return kept

    monkeypatch.setattr(statpc_boxes, "_uneven_stages", stopping_at_a_flat_box)
    monkeypatch.setattr(statpc, "select_boxes", lambda pool, *_: pool)
    glass = read_points(reference / "subspace/data/real/glass.arff")
    runs = pd.read_csv(reference / "subspace/expected/runs.csv", index_col=["algorithm", "dataset"])
    recorded, found = runs.loc["STATPC", "glass"], cluster(glass.points, "statpc")
    assert len(found) == recorded.clusters
    assert f1(glass.labels, found) == pytest.approx(recorded.f1, abs=0.005)

    slides = pd.read_csv(reference / "subspace/expected/glass_table.csv", index_col="algorithm")
    loose, loosest = (cluster(glass.points, f"statpc:alpha_uniform={level}") for level in (0.5, 1))
    assert len(loose) < slides.clusters_max["STATPC"] < len(loosest)
    assert f1(glass.labels, loose) < slides.f1_max["STATPC"] < f1(glass.labels, loosest)
