"""Users' estimators, functions and import paths, which run in worker processes."""

import os
import threading
from functools import partial

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lassolab.algorithms import CATALOGUE, Perceptual, cluster
from lassolab.algorithms.methods import Method, named_methods
from lassolab.algorithms.running import run_tasks
from lassolab.algorithms.tasks import Task
from lassolab.analysis import score
from lassolab.analysis.outcomes import outcome_notes, run_methods
from lassolab.core import Answer, InputError, PointSet, StudyData
from lassolab.metrics import adjusted_rand
from tests.analysis.studies import BLOBS, FOUR, HALVES
from tests.methods import own

OWN = "tests.methods.own"
SETS = {name: PointSet(name, BLOBS) for name in "abc"}
DATA = StudyData("s", SETS, tuple(Answer(name, "P1", 1, FOUR.astype(np.int32)) for name in SETS))


def labels_of(outcomes, method):
    return [each[method].clustering.to_labels().tolist() for each in outcomes.by_set.values()]


@pytest.fixture(scope="module")
def ran():
    at, here = 10, os.getpid()
    methods = {
        "lambda": lambda X: X[:, 0] > at,
        "function": own.halves,
        "path": f"{OWN}.halves:at=10",
        "elsewhere": lambda X: (X[:, 0] > at) * (os.getpid() != here),
        "estimator": KMeans(2, n_init=5),
        "told estimator": KMeans("people", n_init=5),
        "told class": "sklearn.cluster.KMeans:k=people,n_init=5",
        "told pipeline": make_pipeline(StandardScaler(with_std=False), KMeans("people", n_init=5)),
        "told function": lambda X, k: KMeans(k, n_init=5).fit_predict(X),
        "partial": partial(own.stripes, k=2),
    }
    random = {name: f"{OWN}.{name}" for name in ("reseeds", "draws", "draws_from_its_module")}
    return run_methods(DATA, list(SETS), methods | random | {"warns": own.warns})


@pytest.mark.parametrize(
    "method", ["lambda", "function", "path", "elsewhere", "estimator", "partial"]
)
def test_each_form_of_method_runs(ran, method):
    assert [adjusted_rand(HALVES, labels) for labels in labels_of(ran, method)] == [1, 1, 1]
    assert method not in ran.told_k


@pytest.mark.parametrize("form", ["estimator", "class", "pipeline", "function"])
def test_any_method_can_be_told_the_peoples_k(ran, form):
    assert adjusted_rand(FOUR, labels_of(ran, f"told {form}")[0]) == 1
    assert ran.told_k[f"told {form}"] == "people"


@pytest.mark.parametrize("method", ["reseeds", "draws", "draws_from_its_module"])
def test_one_seed_gives_one_result_whatever_the_worker_did_before(ran, method):
    first, *others = labels_of(ran, method)
    assert others == [first, first]
    assert len(set(first)) == 3


def test_another_seed_gives_another_result(ran):
    found = cluster(BLOBS, own.draws, random_state=1)
    assert found.to_labels().tolist() != labels_of(ran, "draws")[0]


def test_warnings_are_counted(ran):
    assert outcome_notes(ran.by_set) == ['On 3 sets, warns warned "did not converge".']


def test_failures_are_one_line_each():
    methods = named_methods([f"{OWN}.BadStart", own.exits, own.dies, own.returns_nothing])
    methods |= named_methods({"short": lambda X: [0], "raises": lambda X: 1 / 0})
    reasons = [each.reason for each in run_tasks(methods, {"a": Task(BLOBS)})["a"].values()]
    starts = [
        f"Cannot make {OWN}.BadStart: OSError: no licence (own.py, line ",
        "it called sys.exit(0) (own.py, line ",
        "the worker ended with exit status 7",
        "It returned None",
        "There are 1 labels for 100 points.",
        "ZeroDivisionError: division by zero (test_own_code.py, line ",
    ]
    assert [reason[: len(start)] for reason, start in zip(reasons, starts, strict=True)] == starts


def test_a_hang_is_given_up_after_the_smallest_sets():
    with pytest.raises(InputError, match=r"hangs was given up: it passed the limit of 0\.3 s"):
        score(DATA, own.hangs, time_limit=0.3)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import sys\nsys.exit(0)", "Cannot load mine.f: it called sys.exit(0) (mine.py, line 2)"),
        ("raise KeyError('x')", "Cannot load mine.f: KeyError: 'x' (mine.py, line 1)"),
        ("def f(X): raise SystemExit", "mine.f failed on every set: it called sys.exit()"),
    ],
)
def test_the_command_fails_in_one_line(lassolab, tmp_path, monkeypatch, source, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(source)
    lassolab("new", "s.db", "--sets", "rings")
    result = lassolab("score", "s.db", "--against", "designed", "--algorithm", "mine.f", ok=False)
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_what_cannot_be_sent_or_is_no_method_is_named():
    lock = threading.Lock()
    with pytest.raises(InputError, match="lambda cannot be sent to a worker"):
        cluster(BLOBS, lambda X: lock)
    with pytest.raises(InputError, match="3 is not a method"):
        score(DATA, [3])
    with pytest.raises(InputError, match="'one' is taken"):
        score(DATA, {"one": own.halves})


def test_methods_are_named_as_their_users_would():
    methods = [KMeans(3), own.halves, lambda X: X, lambda X: X, "kmeans:k=2", "kmeans:k=2"]
    names = ["KMeans(n_clusters=3)", "halves", "lambda", "lambda (2)", "kmeans:k=2"]
    assert list(named_methods(methods)) == names


def test_our_own_estimators_need_no_worker():
    assert not Method.of(Perceptual()).is_users
    assert len(cluster(BLOBS, "proclus:k=designed,avg_dims=2", designed_k=4)) == 4


def test_copies_among_the_points_raise_no_warning():
    points = np.repeat([[0.0, 0], [5, 5]], 30, axis=0)
    answer = Answer("a", "P1", 1, np.arange(60, dtype=np.int32) // 15)
    data = StudyData("s", {"a": PointSet("a", points)}, (answer,))
    outcomes = run_methods(data, ["a"], [offer.spec for offer in CATALOGUE]).by_set["a"]
    assert not any(outcome.failed for outcome in outcomes.values())  # as warnings are errors here
    assert len(outcomes["gmm:k=people"].clustering) == 2
