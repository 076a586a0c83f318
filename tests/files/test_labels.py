import gzip

import numpy as np
import pytest

from lassolab.core import InputError, PointSet
from lassolab.formats.label_files import read_labels, read_set_labels, write_labels
from lassolab.formats.options import UnclearFileError


@pytest.mark.parametrize(
    "text",
    [
        "point,cluster\n0,1\n1,\n2,2\n3,1\n",
        "Cluster;Point\n1;3\nNA;1\n2;2\n1;0\n",
        "point,cluster\n1,0\n2,-1\n3,1\n4,0\n",
        "point,cluster\n0,1.0\n1,\n2,2.0\n3,1\n",
        "point,cluster\n0,c2\n1,\n2,c10\n3,c2\n",
        "point,cluster\n0,7\n1,\n2,007\n3,7\n",
        "point,group\n0,1\n1\n2,2\n3,1\n",
        "point,cluster\n0,1\n1,None\n2,2\n3,1\n",
        "point,cluster\n0,1\n1,NULL\n2,2\n3,1\n",
        "3,a\n0,a\n1,\n2,b\n",
        '"","x"\n"1",1\n"2",NA\n"3",2\n"4",1\n',
        ",0\n0,0\n1,-1\n2,1\n3,0\n",
        "0\n-1\n1\n0\n",
        '"B cell"\nNA\n"T cell"\n"B cell"\n',
        "VQ PARTITIONING 2.0\n2\n4\n------\n1\n-1\n2\n1\n",
        "a\nNA\nb\na\n\n\n",
        "label\na\nNA\nb\na\n",
        "My labels\n\n1\nNA\n2\n1\n",
        'cluster\n0\n""\n1\n0\n',
        "1.0e+00\n-1.0e+00\n2.0e+00\n1.0e+00\n",
        "x,y,class\n1,2,0\n3,4,\n5,6,1\n7,8,0\n",
    ],
)
@pytest.mark.parametrize("n", [None, 4])
@pytest.mark.usefixtures("either_parser")
def test_labels_are_the_same_however_saved(saved, text, n):
    assert read_labels(saved(text), n=n).tolist() == [0, -1, 1, 0]


@pytest.mark.parametrize("name", ["list.txt", "list.npy"])
def test_a_bare_zero_must_be_explained(saved, name):
    path = saved("0\n1\n2\n", name)
    if name.endswith(".npy"):
        np.save(path, [0, 1, 2])
    with pytest.raises(UnclearFileError, match="--zero cluster or --zero noise") as refusal:
        read_labels(path)
    assert refusal.value.source == str(path)
    assert read_labels(path, zero="cluster").tolist() == [0, 1, 2]
    assert read_labels(path, zero="noise").tolist() == [-1, 0, 1]


def test_the_kind_of_file_can_explain_zero(saved):
    assert read_labels(saved(gzip.compress(b"0\n1\n"), "a.labels0.gz")).tolist() == [-1, 0]
    assert read_labels(saved("point,cluster\n0,0\n1,1\n")).tolist() == [0, 1]


def test_the_number_of_points_explains_an_empty_line(saved):
    path = saved("1\n\n2\n")
    assert read_labels(path, n=2).tolist() == [0, 1]
    assert read_labels(path, n=3).tolist() == [0, -1, 1]
    with pytest.raises(InputError, match="line 3: the empty line above"):
        read_labels(path)


@pytest.mark.parametrize(
    ("text", "n", "message"),
    [
        ("1\n2\n", 3, "has 2 labels, but there are 3 points"),
        ("1\n2.5\n", None, 'line 2: column 1 is "2.5"'),
        ("1\n-2\n", None, 'line 2: column 1 is "-2"'),
        ("species\ncat\ncat\ndog\ndog\n", None, "line 1: .* may be a header"),
        ("point,cluster\n0,1\n2,1\n", 3, "point 1 has no row"),
        ("point,cluster\n1,1\n2,1\n", 3, "point 0 has no row"),
        ("point,cluster\n0,1\n1,1\n0,2\n", 3, "line 4: point 0 of the set is listed twice"),
        ("point,cluster\n0,1\n5,1\n", 2, "line 3: there is no point 5"),
        ("point,cluster\n0,1\n0.5,1\n", 2, "line 3: .* whole number"),
        ("point,cluster\n0,1\n1,#REF!\n", 2, 'line 3: cluster is "#REF!"'),
        (",cluster\n2,a\n0,b\n1,b\n", 3, 'line 3: column 1 is "0", which is out of order'),
        ("id,cluster\n1,a\n3,b\n2,b\n", 3, 'line 4: id is "2", which is out of order'),
        ("point,cluster\np1,a\np0,b\n", 2, 'line 2: point is "p1"'),
        ("T cell\nB cell\nT cell\n", None, "line 3: .* names with spaces"),
        ("Cluster 1\nCluster 2\nCluster 1\n", None, "line 2: .* names with spaces"),
        ("cluster\nT cell\nB cell\nT cell\n", None, "line "),
        ("VQ PARTITIONING 2.0\n2\n4\n------\n1\n1\n2\n", None, "3 labels, but its first lines"),
        ("x,y\n1,2\n3,4\n", None, "no column named cluster"),
    ],
)
@pytest.mark.usefixtures("either_parser")
def test_faults_are_named(saved, text, n, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        read_labels(saved(text), n=n)


def test_written_clusters_count_from_one(tmp_path):
    write_labels([1, -1, 0], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == "point,cluster\n0,2\n1,\n2,1\n"
    write_labels([-1, -1], tmp_path / "out.csv")
    assert read_labels(tmp_path / "out.csv").tolist() == [-1, -1]


@pytest.mark.parametrize("header", ["set,point,cluster\n", ""])
def test_labels_of_several_sets(saved, header):
    sets = {name: PointSet(name, np.zeros((2, 2))) for name in ["007", "7", "NA", "é", "unused"]}
    rows = "7,1,a\n007,0,b\nNA,0,\n7,0,b\n007,1,b\nNA,1,a\né,0,a\ne\u0301,1,a\n"
    found = read_set_labels(saved(header + rows), sets)
    expected = {"7": [1, 0], "007": [1, 1], "NA": [-1, 0], "é": [0, 0]}
    assert {name: labels.tolist() for name, labels in found.items()} == expected
    with pytest.raises(InputError, match='set is "07", but there is no set'):
        read_set_labels(saved(header + rows + "07,0,a\n"), sets)
