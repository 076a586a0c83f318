import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import HDBSCAN

from lassolab.algorithms import cluster
from lassolab.algorithms.spec import parse_spec
from lassolab.core import InputError
from lassolab.metrics import adjusted_rand
from tests.analysis.studies import BLOBS, FOUR, HALVES, ONE


@pytest.mark.parametrize(
    ("text", "params"),
    [
        ("a.B", {}),
        (" a.B : k = 3 , eps=1e-3 ", {"k": 3, "eps": 0.001}),
        ("a.B:on=True,off=false,gone=None", {"on": True, "off": False, "gone": None}),
        ("a.B:shape=(2, 3),name='007'", {"shape": (2, 3), "name": "007"}),
        (r"a.B:model=C:\my models\a, b.json,k=2", {"model": r"C:\my models\a, b.json", "k": 2}),
        ("a.B:x=__import__('os').getcwd()", {"x": "__import__('os').getcwd()"}),
        ("a.B:x={[]:1},y=[" + "(" * 500, {"x": "{[]:1}", "y": "[" + "(" * 500}),
    ],
)
def test_parsing(text, params):
    assert parse_spec(text) == ("a.B", params)


@given(st.text("ak:=,.([{'\"\\ 1e-\0é²", max_size=12), st.sampled_from(["", "a:k="]))
def test_any_text_parses_or_gets_a_message(tail, head):
    try:
        name = parse_spec(head + tail).name
    except InputError as error:
        name = str(error).removeprefix("Cannot read the SPEC ")
        assert name.startswith(repr(head + tail))
    else:
        assert (head + tail).strip().startswith(name)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("kmeans:k=4", FOUR),
        ("KMeans:k=Dunn", HALVES),
        ("average:k=2", HALVES),
        ("average:k=gap,k_max=2,n_references=5", HALVES),
        ("average:k=designed", FOUR),
        ("gmm:k=4", FOUR),
        ("gmm:k=bic", FOUR),
        ("dbscan:eps=1", FOUR),
        ("one", ONE),
        ("singletons", np.arange(100)),
        ("sklearn.cluster.AgglomerativeClustering:n_clusters=4,linkage=ward", FOUR),
        ("sklearn.mixture.GaussianMixture:n_components=2", HALVES),
    ],
)
def test_each_kind_of_spec_finds_the_designed_blobs(spec, expected):
    assert adjusted_rand(expected, cluster(BLOBS, spec, designed_k=4)) == 1


def test_the_mixture_does_not_depend_on_the_unit():
    assert adjusted_rand(FOUR, cluster(BLOBS * 1e-9, "gmm:k=bic")) == 1


@pytest.mark.parametrize(
    ("spec", "params"),
    [
        ("hdbscan", {"min_cluster_size": 8, "min_samples": 5}),
        ("hdbscan:min_cluster_size=10", {"min_cluster_size": 10}),
    ],
)
def test_hdbscan_is_scikit_learns(spec, params):
    points = np.random.default_rng(0).random((400, 2))
    assert (
        adjusted_rand(HDBSCAN(copy=True, **params).fit_predict(points), cluster(points, spec)) == 1
    )


def test_a_clusterer_in_the_working_folder(tmp_path, monkeypatch):
    source = (
        "class Split:\n    def fit(self, X):\n        self.labels_ = X[:, 0] > 10\n        X *= 0"
    )
    (tmp_path / "my_own.py").write_text(source)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "unused")  # so that the search path is put back
    assert adjusted_rand(HALVES, cluster(BLOBS, "my_own.Split")) == 1
    assert BLOBS.any()


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("", "must start with an algorithm's name"),
        ("kmeans:3", "'3' is not key=value"),
        ("kmeans:k=2,k=3", "sets k twice"),
        ("kmean:k=3", "Did you mean kmeans"),
        ("kmeans", "give k, such as k=3"),
        ("kmeans:k=0", "k must be a number from 1, or one of people"),
        ("kmeans:k=2.5", "not 2.5"),
        ("kmeans:k=101", "more than the 100 points"),
        ("kmeans:n=3", "no parameter n. It takes: k, k_max"),
        ("hdbscan:size=3", "no parameter size"),
        ("dbscan:eps=-1", "'eps' parameter"),
        ("no.such.Class", "Cannot load no.such.Class"),
        ("os.system:command=ls", "os.system has no parameter command"),
        ("pathlib.Path", "is not a clusterer"),
    ],
)
def test_a_bad_spec_is_named(spec, message):
    with pytest.raises(InputError, match=message):
        cluster(BLOBS, spec)
