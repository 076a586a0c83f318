import numpy as np
import pandas as pd
import pytest

from lassolab.datasets import load, make_subspace_data, read_points, read_true
from lassolab.datasets.generating import generate


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("out", ["a.csv", "a.arff"])
def test_a_built_in_set_is_written_exactly(lassolab, out):
    lassolab("generate", "Swarm", "--out", out)
    assert np.array_equal(read_points(out).points, load("swarm").points)
    assert np.array_equal(read_points(out).labels, load("swarm").labels)


def test_a_file_is_enlarged_as_the_notebook_call_does(lassolab):
    lassolab("generate", "eye", "--out", "my eye.csv")
    options = ["--points", 900, "--outliers", 30, "--spread", 0.2, "--seed", 4]
    assert "930 points" in lassolab("generate", "my eye.csv", *options, "--out", "b.csv").output
    frame = generate("eye", points=900, outliers=30, spread=0.2, random_state=4)
    assert frame["cluster"].isna().sum() == 30
    pd.testing.assert_frame_equal(pd.read_csv("b.csv"), frame.astype(float))


def test_subspace_data_comes_with_its_hidden_clusters(lassolab):
    options = ["--points", 300, "--dimensions", 8, "--overlap", 0.5, "--noise", 0.2, "--seed", 3]
    lassolab("generate", "subspace", *options, "--out", "d.8.arff")
    points, labels, hidden = make_subspace_data(300, 8, overlap=0.5, noise=0.2, random_state=3)
    assert np.array_equal(read_points("d.8.arff").points, points)
    assert np.array_equal(read_points("d.8.arff").labels, labels)
    assert list(read_true("d.8.true")) == list(hidden)


def test_the_original_is_never_overwritten(lassolab, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    result = lassolab("generate", "a.csv", "--outliers", 1, "--out", tmp_path / "a.csv", ok=False)
    assert "original" in result.output
    assert (tmp_path / "a.csv").read_text() == "x,y\n1,2\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sprial --out a.csv", "Did you mean spiral"),
        ("missing.csv --out a.csv", "missing.csv"),
        ("eye --points 10 --out a.csv", "size of eye"),
        ("eye --noise 0.1 --out a.csv", "subspace data only"),
        ("eye --spread 1 --out a.csv", "number of points"),
        ("subspace --outliers 5 --out a.arff", "has noise"),
        ("subspace --out a.true", "data.arff"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(lassolab, tmp_path, arguments, message):
    assert message in lassolab("generate", *arguments.split(), ok=False).output
    assert not list(tmp_path.iterdir())
