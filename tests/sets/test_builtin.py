import csv
import hashlib
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial.distance import pdist

from lassolab.core import InputError, count_clusters
from lassolab.datasets import builtin
from lassolab.datasets.builtin import FEATURES, GROUPS, NAMES, load, practice_set

# Studies know a set by its name and points, so a redrawn set no longer merges with the old one.
DIGEST = "fbde22d455c7b66f9667001d876b9dce98d63c13a7018dd0991fc0f9c779aa5a"


def digest():
    sets = [*map(load, NAMES), practice_set()]
    data = (s.points.astype("<f8").tobytes() + s.labels.astype("<i4").tobytes() for s in sets)
    return hashlib.sha256(b"".join(data)).hexdigest()


def a_line_separates(a, b):
    sides = np.vstack([np.c_[a, np.ones(len(a))], -np.c_[b, np.ones(len(b))]])
    return linprog(np.zeros(3), sides, -np.ones(len(sides)), bounds=(None, None)).success


def test_the_points_never_change():
    assert digest() == DIGEST


@pytest.mark.parametrize("seed", range(3))
def test_the_points_survive_another_platforms_rounding(monkeypatch, seed):
    rng = np.random.default_rng(seed)

    def inexact(function):
        return lambda x: function(x) * (1 + 1e-14 * rng.uniform(-1, 1, np.shape(x)))

    monkeypatch.setattr(builtin, "_draw", builtin._draw.__wrapped__)
    for name in ("exp", "sin", "abs"):
        monkeypatch.setattr(np, name, inexact(getattr(np, name)))
    assert digest() == DIGEST


def test_names_k_and_flags_are_the_papers(reference):
    with (reference / "papers" / "santos-table1.csv").open() as file:
        table = {r["set"]: (int(r["k"]), r["separable"] == "y") for r in csv.DictReader(file)}
    ours = {name: (count_clusters(load(name).labels), load(name).separable) for name in NAMES}
    assert list(ours.items()) == [("one", (1, None)), *table.items()]


@pytest.mark.parametrize("name", NAMES[1:])
def test_the_separable_flag_is_true_of_the_points(name):
    found = load(name)
    clusters = [found.points[found.labels == k] for k in set(found.labels)]
    assert all(a_line_separates(a, b) for a, b in combinations(clusters, 2)) == found.separable


@pytest.mark.parametrize("name", NAMES)
def test_a_set_is_a_few_hundred_separate_points_all_labelled(name):
    found = load(name)
    assert 200 <= len(found.points) <= 500
    assert pdist(found.points).min() > 0.01 * np.ptp(found.points, axis=0).max()
    assert np.bincount(found.labels).min() >= 20
    assert not found.points.flags.writeable
    assert not found.labels.flags.writeable


def test_every_group_and_feature_has_three_sets():
    tags = [tag for name in NAMES for tag in load(name).tags]
    assert set(tags) == {*GROUPS, *FEATURES}
    assert min(map(tags.count, tags)) >= 3


def test_load_ignores_case_and_suggests_names():
    assert load("Citroen") is load("citroen")
    with pytest.raises(InputError, match="Did you mean spiral"):
        load("sprial")
    with pytest.raises(InputError, match="There are: one, three"):
        load("zzz")


def test_the_practice_set_is_none_of_the_thirty():
    assert practice_set().name not in NAMES
    assert count_clusters(practice_set().labels) == 3


def test_loading_imports_nothing_slow():
    code = "import sys, lassolab.datasets as d; d.load('eye'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy", "sklearn", "numba", "matplotlib"} & set(modules)
