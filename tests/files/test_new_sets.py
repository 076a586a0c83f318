"""Sets on their way into a study: axes, their own columns, and the wide layout of raters."""

import numpy as np
import pandas as pd
import pytest

from lassolab.core import InputError, PointSet
from lassolab.datasets import NAMES, UnclearFileError, load, preview_axes, read_wide
from lassolab.study import Study
from lassolab.study.new_sets import read_attributes

BLOB = np.random.default_rng(0).normal(size=(200, 2))
WIDE = "set,x,y,Ann,007\na,0,0,5,1\na,0,1,5,-1\na,9,9,8,1\nb,1,1,8,\nb,2,3,9,\n"


def test_no_built_in_set_is_flat_or_squeezed():
    assert {preview_axes(load(name))[2:] for name in NAMES} == {("", "")}


@pytest.mark.parametrize(
    ("points", "is_flat", "is_far"),
    [
        (BLOB * [10, 1], False, False),
        (BLOB * [1, 1000], True, False),
        (BLOB * [1, 0], False, False),  # no scale could help
        (np.vstack([BLOB, [9999, 0]]), False, True),
        (np.vstack([BLOB * [1000, 1], [0, 999]]), True, True),
        (np.vstack([BLOB, BLOB + 40]), False, False),
        (BLOB / np.abs(BLOB).max() * 1.7e308, False, False),
    ],
)
def test_what_makes_a_set_unreadable(points, is_flat, is_far):
    preview = preview_axes(PointSet("a", points))
    assert (bool(preview.flat), bool(preview.far)) == (is_flat, is_far)
    assert 0 <= preview.each.points.min() <= preview.each.points.max() <= 1
    assert np.array_equal(preview_axes(preview.each).shared.points, points)


def test_methods_are_scored_on_the_picture(tmp_path):
    area = np.linspace(0, 1e5, 40)
    cells = pd.DataFrame({"area": area, "smooth": np.tile([0.1, 0.9], 20), "class": [1, 2] * 20})
    with pytest.raises(UnclearFileError) as asked:
        Study.create(tmp_path / "a.db", {"cells": cells})
    assert (asked.value.option, asked.value.choices) == ("axes", ("shared", "each"))
    for axes, is_right in ("each", True), ("shared", False):
        with Study.create(tmp_path / f"{axes}.db", {"cells": cells}, axes=axes) as study:
            rows = study.score("kmeans:k=2", against="designed").set_index("method")
        assert (rows.loc["kmeans:k=2", "ari"] == 1) == is_right


def test_sets_carry_their_own_columns(lassolab, saved, tmp_path):
    saved("x,y\n0,0\n1,1\n", "007.csv")
    saved("x,y\n0,0\n2,1\n", "b.csv")
    about = saved("set;source;perplexity\n007;mnist;30\nb.csv;iris;NA\n", "about.csv")
    lassolab("new", tmp_path / "s.db", "--sets", tmp_path, "--attributes", about)
    lassolab("add", tmp_path / "s.db", "--attributes", saved("set,source\nb,wine\n", "more.csv"))
    with Study(tmp_path / "s.db") as study:
        found = {name: each.attributes for name, each in study.load().sets.items()}
    assert found == {"007": {"source": "mnist", "perplexity": "30"}, "b": {"source": "wine"}}


@pytest.mark.parametrize(
    ("cells", "values"),
    [("30 30.0 3e1", "30 30 30"), ("\uff130 30.0 auto", "30 30 auto"), ("007 7 7", "007 7 7")],
)
def test_a_number_about_sets_has_one_spelling(saved, cells, values):
    path = saved("set,size\n" + "".join(map("{},{}\n".format, "abc", cells.split())))
    assert [row["size"] for row in read_attributes(path, list("abc")).values()] == values.split()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("set,source\nring,a\n", r"not there \(ring\), and lacks rings"),
        ("set,source\nrings,a\nrings,b\n", "line 3: .* listed twice"),
        ("title,source\nrings,a\n", "a column named set"),
    ],
)
def test_a_faulty_table_of_sets_makes_no_study(saved, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        Study.create(tmp_path / "s.db", ["rings"], attributes=saved(text))
    assert not (tmp_path / "s.db").exists()


def test_a_wide_table_gives_each_rater_s_answers(lassolab, saved, tmp_path):
    for _ in range(2):
        notice = lassolab("import", tmp_path / "s.db", saved(WIDE)).stderr
    assert "taken for people: Ann, 007" in notice
    with Study(tmp_path / "s.db") as study:
        found = {(a.set, a.participant): a.labels.tolist() for a in study.load().answers}
    assert found == {("a", "Ann"): [0, 0, 1], ("a", "007"): [0, -1, 0], ("b", "Ann"): [0, 1]}


@pytest.mark.parametrize(
    ("text", "asked", "answer", "labels"),
    [
        ("x,y,r1\n0,0,0\n1,1,1\n", "--zero", {"zero": "noise"}, [-1, 0]),
        ("u,v,r1\n0,0,1\n1,1,2\n", "--columns", {"columns": ["u", "v"]}, [0, 1]),
        ("x,y,size,r1\n0,0,1.5,1\n1,1,2,2\n", "--raters", {"raters": ["r1"]}, [0, 1]),
        ("x,y,note,r1\n0,0,ok,1\n1,1,ok,2\n", "--raters", {"raters": ["r1"]}, [0, 1]),
    ],
)
def test_a_wide_table_asks_what_it_cannot_tell(saved, text, asked, answer, labels):
    with pytest.raises(InputError, match=asked):
        read_wide(saved(text))
    assert [each.labels.tolist() for each in read_wide(saved(text), **answer).answers] == [labels]
