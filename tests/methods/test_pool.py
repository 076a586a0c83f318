"""Indices that pick from a broad pool, users' own indices, and samples of large sets."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import davies_bouldin_score

from lassolab.algorithms import cluster, tasks
from lassolab.algorithms.pool import Pool
from lassolab.analysis import IndexExperiment, index_sweep, rank, score
from lassolab.analysis.ranking import caveats
from lassolab.core import Answer, InputError, PointSet, StudyData
from lassolab.metrics import Index, adjusted_rand
from tests.analysis.studies import BLOBS, FOUR
from tests.indices import obvious
from tests.methods import own

RINGS, RING = make_circles(240, factor=0.4, noise=0.02, random_state=0)
RING = RING.astype(np.int32)


def test_only_the_pool_offers_a_ring():
    assert adjusted_rand(RING, cluster(RINGS, "pool:index=dunn")) == 1
    assert adjusted_rand(RING, cluster(RINGS, "kmeans:k=dunn")) < 0.5


@pytest.mark.parametrize(
    "points",
    [BLOBS[:1], BLOBS[:3], np.ones((9, 2)), np.repeat(BLOBS[:4], 20, 0), obvious.blobs(40, 5)],
    ids=["one", "three", "one place", "copies", "five columns"],
)
@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
def test_every_partition_assigns_every_point_and_comes_once(points):
    pool = Pool(points, k_max=5)
    stack = np.array([pool.labels(at) for at in range(len(pool.sources))])
    assert 0 <= stack.min() <= stack.max() < 5
    assert len(np.unique(stack, axis=0)) == len(stack)


def test_indices_are_ranked_by_their_picks():
    answers = tuple(Answer("rings", f"P{at}", 1, RING) for at in range(2))
    data = StudyData("s", {"rings": PointSet("rings", RINGS)}, answers)
    found = IndexExperiment(
        data, indices=["calinski_harabasz", "dunn", "gap", own.balance], k_max=4
    )
    table = found.ranking.set_index("method")
    assert table.loc["dunn", ["rank", "ce"]].tolist() == [1, 0]
    assert table.loc["calinski_harabasz", "ce"] > 0.4
    assert table.loc["best in the pool", ["role", "ce"]].tolist() == ["pool", 0]
    assert pd.isna(table.loc["best in the pool", "rank"])
    assert found.picks.set_index("index")["k"][["dunn", "balance"]].tolist() == [2, 3]
    assert found.table1["kmeans_balance"].tolist() == [3]
    assert found.labelings.query("index == 'balance'")["value"].tolist() == [-1] * 4


def test_a_users_index_goes_where_a_name_does():
    theirs = Index("theirs", davies_bouldin_score, greater_is_better=False)
    gappy = Index("gappy", lambda X, labels: [np.nan, 2, 1, np.nan][labels.max() - 1], False)
    indices = [theirs, "davies_bouldin", gappy, lambda X, labels: np.nan]
    found = index_sweep(BLOBS, indices=indices, scatter="mean", k_max=5)
    own_rows, our_rows, gaps, empty = (rows for _, rows in found.groupby("index", sort=False))
    assert gaps.query("chosen")["k"].tolist() == [4, 4]
    assert not empty["chosen"].any()
    assert set(empty["reason"]) == {"the index has no value"}
    np.testing.assert_allclose(own_rows["value"], our_rows["value"], rtol=1e-5)
    assert own_rows["chosen"].tolist() == our_rows["chosen"].tolist()
    assert len(cluster(BLOBS, "average:k=tests.methods.own.balance")) == 3


def test_an_error_in_an_index_is_named():
    with pytest.raises(InputError, match="The index lambda failed: ZeroDivisionError"):
        index_sweep(BLOBS, indices=lambda X, labels: 1 / 0, k_max=3)


def test_the_command_names_an_index_that_exits(lassolab):
    result = lassolab(
        "indices", "anvils", "--k-max", 2, "--index", "tests.methods.own.exits", ok=False
    )
    assert "The index tests.methods.own.exits failed: it called sys.exit(0)" in result.stderr


@pytest.mark.parametrize(
    ("spec", "message"),
    [("pool", "needs an index"), ("pool:index=gap", "only k"), ("pool:index=dun", "not 'dun'")],
)
def test_a_bad_pool_is_named(spec, message):
    with pytest.raises(InputError, match=message):
        cluster(BLOBS, spec)


def test_a_method_that_works_from_a_sample_says_so(monkeypatch):
    monkeypatch.setattr(tasks, "SAMPLE_SIZE", 40)
    data = StudyData("s", {"a": PointSet("a", BLOBS)}, (Answer("a", "P1", 1, FOUR),))
    sampled = ["average:k=4", "kmeans:k=gap", "kmeans:k=silhouette"]
    exact = ["kmeans:k=4", "kmeans:k=davies_bouldin", "average:k=4,sample_size=none"]
    scores = score(data, sampled + exact)
    note = f"On 1 set, {', '.join(sampled)} worked from a sample of 40 points."
    assert note in caveats(scores, rank(scores))
    assert scores.rows["ce"].tolist()[:3] == [0, 0.5, 0.5]  # the indices see the two far pairs
    assert "sample of 40 points" in " ".join(IndexExperiment(data, sweeps=scores.sweeps).notes())
