import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from lassolab import datasets
from lassolab.algorithms.selection import ALGORITHMS, KSweep
from lassolab.analysis import index_sweep
from lassolab.core import InputError
from lassolab.metrics import dunn, silhouette_width
from tests.indices import obvious

GRID = np.mgrid[:12, :10].reshape(2, -1).T.astype(float)

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))
import numpy as np
from lassolab.analysis import index_sweep
X = np.random.default_rng(0).random((50_000, 2)) + 5 * np.eye(3, 2)[np.arange(50_000) % 3]
found = index_sweep(X, algorithms="average", indices=["silhouette", "dunn"], k_max=4)
print(*found["k"][found["chosen"]])
"""


def choices(frame):
    return frame["k"][frame["chosen"]].tolist()


def test_every_index_finds_three_plain_blobs():
    X = np.random.default_rng(0).normal(size=(90, 2)) + 20 * np.eye(3, 2)[np.arange(90) % 3]
    found = index_sweep(X)
    assert list(found.columns[:5]) == ["algorithm", "index", "k", "value", "chosen"]
    assert found["chosen"].dtype == bool
    assert choices(found) == [3] * 8
    ks = found.groupby("index")["k"].agg(["min", "max", "size"]).T.to_dict("list")
    assert ks == {index: [2, 12, 22] for index in obvious.INDICES} | {"gap": [1, 12, 24]}


@pytest.mark.parametrize(
    "X",
    [obvious.blobs(50, 3), np.outer(np.arange(40) ** 1.5, [1, 2]), obvious.blobs(20).repeat(3, 0)],
    ids=["blobs", "line", "duplicates"],
)
def test_values_are_the_obvious_ones_and_the_best_is_chosen(X):
    sweep, found = KSweep(X), index_sweep(X, indices=list(obvious.INDICES))
    for (algorithm, index), rows in found.groupby(["algorithm", "index"]):
        expected = [obvious.INDICES[index](X, sweep.partition(algorithm, k)) for k in rows["k"]]
        assert rows["value"].tolist() == pytest.approx(expected)
        best = min(expected) if index == "davies_bouldin" else max(expected)
        assert choices(rows) == [2 + np.isclose(expected, best, 1e-6, 0).argmax()]


@pytest.mark.parametrize("name", ["grid", "three", "rings", "stamp", "swarm", "spiral"])
def test_place_and_unit_change_nothing(name):
    X = GRID if name == "grid" else datasets.load(name).points
    expected = index_sweep(X, n_references=4)
    for moved in X + 1e9, X * 1e-9, X * 1e9:
        pd.testing.assert_frame_equal(index_sweep(moved, n_references=4), expected, rtol=1e-5)


def test_one_seed_gives_one_result_on_any_number_of_threads(monkeypatch):
    def run(threads, seed):
        monkeypatch.setenv("LASSOLAB_THREADS", str(threads))
        return index_sweep(obvious.blobs(3000), n_references=3, random_state=seed)

    alone = run(1, 7)
    assert all(run(threads, 7).equals(alone) for threads in (2, 5))
    assert not run(1, 8).equals(alone)


def test_fewer_points_than_k_max():
    found = index_sweep([(0, 0), (0, 2), (10, 0), (10, 2)])
    assert choices(found[found["index"] == "silhouette"]) == [2, 2]
    assert found["value"].isna().equals(found["k"] >= 4)
    assert set(found["reason"][found["k"] == 5]) == {"k = 5 needs more than the set's 4 points"}


def test_fewer_distinct_points_than_k_max():
    found = index_sweep(np.repeat([(0, 0), (1, 0), (0.5, 0.9)], 20, axis=0))
    assert choices(found[found["index"] != "gap"]) == [3] * 6
    assert found["value"][found["k"] == 3].tolist() == [0, math.inf, 1, math.inf] * 2
    assert set(found["reason"][found["k"] > 3]) == {"only 3 points are distinct"}


@pytest.mark.parametrize("X", [np.empty((0, 2)), [(1, 2)], np.ones((30, 2))])
def test_with_nothing_to_cluster_every_value_has_a_reason(X):
    found = index_sweep(X)
    assert found["value"].isna().all()
    assert found["reason"].astype(bool).all()
    assert choices(found) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k_max": 1}, "k_max must be a whole number from 2"),
        ({"n_references": 0}, "n_references must be"),
        ({"indices": ["dun"]}, "An index must be one of .* not 'dun'"),
        ({"algorithms": []}, "at least one algorithm"),
        ({"algorithms": None}, "An algorithm must be one of"),
        ({"random_state": -1}, "random_state must be"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        index_sweep(GRID, **options)


def test_a_sweep_that_would_not_fit_in_memory_is_refused():
    with pytest.raises(InputError, match="100,000 points, k_max can be at most 600"):
        index_sweep(obvious.blobs(100_000), k_max=1000)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_50_000_points_finish_under_a_cap_of_1_gb(monkeypatch):
    for variable in "LASSOLAB_THREADS", "OPENBLAS_NUM_THREADS":  # threads' stacks count
        monkeypatch.setenv(variable, "2")
    assert subprocess.check_output([sys.executable, "-c", CAPPED], text=True).split() == ["3", "3"]


@pytest.mark.parametrize(
    "work",
    [
        lambda X, progress: dunn(X, X[:, 0] > 0, progress=progress),
        lambda X, progress: silhouette_width(X, X[:, 0] > 0, progress=progress),
        *(
            lambda X, progress, a=a: KSweep(X, progress=progress).choose(a, "gap")
            for a in ALGORITHMS
        ),
    ],
    ids=["dunn", "silhouette", *ALGORITHMS],
)
def test_50_000_points_can_be_cancelled_part_way(work):
    shares = []

    def progress(task, done, total):
        if done:
            shares.append(done / total)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        work(obvious.blobs(50_000), progress)
    assert len(shares) == 1
    assert shares[0] < 0.2
