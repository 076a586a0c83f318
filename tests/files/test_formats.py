"""ARFF, .true and clustbench."""

import contextlib
import gzip
import random

import numpy as np
import pandas as pd
import pytest
from scipy.io.arff import loadarff

from lassolab.core import Answer, Cluster, Clustering, InputError, PointSet, StudyData
from lassolab.formats.clustbench import is_clustbench, read_clustbench, write_clustbench
from lassolab.formats.label_files import read_labels
from lassolab.formats.point_files import read_points
from lassolab.formats.tables import read_table
from lassolab.formats.true_files import read_true, write_true

ARFF = """% It's a comment
@RELATION 'two words'
@attribute 'first one' REAL
@attribute note string
@attribute b numeric % another
@attribute kind {300,'a, b',-1,0}

@DATA
1.5,'50% of',2,0
% between rows
3,x,4,'a, b'
5, y, 6, -1
7,z,8,300
9,z,10,?
"""
TRUE = "Free text\r\n1 0 1 2 4 0 \r\n\r\n0 1 1 3 2 3 4\r\n"
CLUSTERS = [Cluster([0, 4], [0, 2]), Cluster([2, 3, 4], [1, 2])]


@pytest.mark.usefixtures("either_parser")
def test_arff_classes_keep_their_declared_order(saved):
    path = saved(ARFF, "a.arff")
    assert read_points(path).points.tolist() == [[1.5, 2], [3, 4], [5, 6], [7, 8], [9, 10]]
    assert read_points(path).labels.tolist() == read_labels(path).tolist() == [2, 1, -1, 0, -1]


def test_an_arff_class_may_be_named_na_or_hold_an_apostrophe(saved):
    header = '@attribute a real\n@attribute class {NA,"it\'s"}\n@data\n'
    assert read_labels(saved(header + '1,"it\'s"\n2,NA\n3,?\n', "a.arff")).tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("7,z,8", "7,z,?", "line 13: b is missing"),
        ("8,300", "8,301", 'line 13: kind is "301", which is not a declared class'),
        ("8,300", "8", "line 13: kind is missing"),
        ("8,300", "8,300,1", "line 13: there are 5 cells"),
        ("b numeric", "b", "line 5: expected"),
        ("@DATA", "", "line 9: expected"),
        ("1.5,'50% of',2,0", "{0 1.5}", "sparse"),
    ],
)
def test_arff_faults_are_named(saved, old, new, message):
    with pytest.raises(InputError, match=rf"a\.arff.*{message}"):
        read_points(saved(ARFF.replace(old, new), "a.arff"))


@pytest.mark.parametrize("text", [TRUE, TRUE.removeprefix("Free text\r\n")])
def test_true_needs_no_data(saved, text):
    found = read_true(saved(text))
    assert (list(found), found.n_objects, found.n_dims) == (CLUSTERS, 5, 3)


@pytest.mark.parametrize("clusters", [CLUSTERS, [], [Cluster([0], [0, 1, 2]), Cluster([], [1])]])
def test_true_round_trips(tmp_path, clusters):
    write_true(Clustering(clusters, 9, 3), tmp_path / "a.true")
    found = read_true(tmp_path / "a.true")
    assert (list(found), found.n_objects, found.n_dims) == (clusters, 9, 3)


@pytest.mark.parametrize(
    ("text", "shape", "message"),
    [
        (TRUE, {"n_objects": 4}, "line 2: there is no object 4"),
        (TRUE, {"n_dims": 2}, "line 2: the count after 2 flags is 1, but 3 follow"),
        (TRUE, {"n_dims": 4}, "line 2: expected 4 flags"),
        (TRUE + "1 1 1 3 0 1", {}, "line 5: the count after 3 flags is 3, but 2 follow"),
        (TRUE + "1 1 1 2 3 3", {}, "line 5: object 3 is listed twice"),
        (TRUE + "1 1 1 1 -3", {}, 'line 5: .* not "-3"'),
        (TRUE + "1 1 1 1 " + "9" * 30, {}, "line 5: there is no object"),
        ("text\n1 1 1 0\n", {}, "2 or 3 dimensions"),
        ("DIM=999999999\n", {}, "too many dimensions"),
        ("", {}, "is empty"),
    ],
)
def test_true_faults_are_named(saved, text, shape, message):
    with pytest.raises(InputError, match=rf"a\.true.*{message}"):
        read_true(saved(text, "a.true"), **shape)


def spoil(text, rng):
    pieces = [*"\n\r\t ,;'\"%#{}?-019.e@\\é\x0b\x1c", "", "@data", "9" * 20]
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 0, 1, 5]) :]
    return text


@pytest.mark.parametrize(
    ("read", "text", "name"),
    [
        (read_true, TRUE, "a.true"),
        (read_points, ARFF, "a.arff"),
        (read_points, "x y class\n1.5 2 a\n3 4 b\n5 6 a\n", "a.txt"),
        (read_labels, "point,cluster\n0,1\n1,\n2,b\n", "a.csv"),
    ],
    ids=["true", "arff", "points", "labels"],
)
@pytest.mark.usefixtures("either_parser")
def test_spoilt_files_are_read_or_refused_but_never_crash(saved, read, text, name):
    rng, n_read = random.Random(0), 0
    for _ in range(100):
        with contextlib.suppress(InputError):
            read(saved(spoil(text, rng), name))
            n_read += 1
    assert 0 < n_read < 100


def test_clustbench_round_trips_and_leaves_no_stale_answer(tmp_path):
    points = np.array([[0, 1], [1e9 + 0.25, 0.1], [2.5, -3]])
    sets = {name: PointSet(name, points) for name in ["../x", "A", "a"]}
    answers = (
        Answer("../x", "007", 1, np.array([3, -1, 0], np.int32), "child"),
        Answer("../x", "=7", 2, np.array([-1, -1, -1], np.int32)),
    )
    folder = tmp_path / "out"
    write_clustbench(StudyData("s", sets, answers), folder)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert is_clustbench(folder)
    assert gzip.decompress((folder / "_x.labels0.gz").read_bytes()) == b"2\n0\n1\n"
    found = read_clustbench(folder)
    assert {name: s.points.tolist() for name, s in found.sets.items()} == dict.fromkeys(
        sets, points.tolist()
    )
    assert [(a.set, a.participant, a.showing, a.group, list(a.labels)) for a in found.answers] == [
        ("../x", "007", 1, "child", [1, -1, 0]),
        ("../x", "=7", 2, "", [-1, -1, -1]),
    ]
    write_clustbench(StudyData("s", sets, answers[1:]), folder)
    assert [answer.participant for answer in read_clustbench(folder).answers] == ["=7"]


def test_published_clustbench_files_match_numpy(reference):
    folder = reference / "data/formats/clustbench"
    found = read_clustbench(folder)
    assert (len(found.sets), len(found.answers)) == (4, 10)
    for name, point_set in found.sets.items():
        assert np.array_equal(point_set.points, np.loadtxt(folder / f"{name}.data.gz"))
    for answer in found.answers:
        expected = np.loadtxt(folder / f"{answer.set}.{answer.participant}.gz") - 1
        assert np.array_equal(answer.labels, expected)


def test_published_arff_files_match_scipy(reference):
    subspace = [reference / f"subspace/data/{n}.arff" for n in ["real/glass", "dimensions/D05"]]
    for path in [*(reference / "data/formats/arff").glob("*.arff"), *subspace]:
        rows, meta = loadarff(path)
        *coordinates, last = meta.names()
        classes = list(meta[last][1])
        expected = [-1 if c == b"-1" else classes.index(c.decode()) for c in rows[last]]
        found = read_points(path)
        assert np.array_equal(found.points, np.column_stack([rows[c] for c in coordinates]))
        assert found.labels.tolist() == expected


def test_published_true_files_give_the_dimensions_of_their_data(reference):
    paths = list((reference / "subspace/data").glob("*/*.true"))
    assert paths
    for path in paths:
        n_dims = path.with_suffix(".arff").read_text().lower().count("@attribute") - 1
        assert read_true(path).n_dims == n_dims


def test_published_tidy_tables_match_pandas(reference):
    for path in (reference / "data/people").glob("*/points.csv.gz"):
        table, expected = read_table(path), pd.read_csv(path, dtype={"set": str})
        assert list(table.text("set")) == expected["set"].tolist()
        assert np.array_equal(table.numbers("x"), expected["x"])
