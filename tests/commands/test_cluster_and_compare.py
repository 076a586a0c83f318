from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from lassolab.datasets import read_true
from tests.analysis.studies import BLOBS, FOUR, HALVES


@pytest.fixture(autouse=True)
def points(in_scratch_folder):
    pd.DataFrame(BLOBS, columns=["x", "y"]).to_csv("blobs.csv", index=False)


def test_cluster_writes_a_row_for_each_point(lassolab):
    printed = lassolab("cluster", "blobs.csv", "--algorithm", "average:k=4", "--out", "found.csv")
    assert "4 clusters" in printed.stdout
    assert pd.read_csv("found.csv").to_dict("list") == {
        "point": list(range(100)),
        "cluster": (FOUR + 1).tolist(),
    }


def test_noise_is_an_empty_cell(lassolab):
    np.savetxt("stray.txt", [*BLOBS, (50, 50)])
    lassolab("cluster", "stray.txt", "--algorithm", "dbscan:eps=1", "--out", "found.csv")
    assert Path("found.csv").read_text().splitlines()[-1] == "100,"


def test_a_subspace_result_needs_a_true_file(lassolab):
    arguments = "cluster", "blobs.csv", "--algorithm", "clique", "--out"
    assert ".true" in lassolab(*arguments, "found.csv", ok=False).stderr
    lassolab(*arguments, "found.true")
    found = read_true("found.true")
    assert (found.n_objects, found.n_dims) == (100, 2)
    assert not Path("found.csv").exists()


def test_cluster_keeps_its_input(lassolab):
    before = Path("blobs.csv").read_bytes()
    lassolab("cluster", "blobs.csv", "--algorithm", "one", "--out", "blobs.csv", ok=False)
    assert Path("blobs.csv").read_bytes() == before


def test_compare_label_files(lassolab):
    np.savetxt("hidden.txt", HALVES + 1, fmt="%d")
    np.savetxt("found.txt", FOUR + 1, fmt="%d")
    lassolab("compare", "hidden.txt", "found.txt", "--out", "measures.csv")
    row = pd.read_csv("measures.csv").iloc[0]
    assert row[["f1", "entropy", "ce", "rnia", "accuracy", "coverage", "ari"]].tolist() == (
        pytest.approx([1, 0, 0.5, 0, 1, 1, adjusted_rand_score(HALVES, FOUR)])
    )


def test_compare_asks_what_a_bare_zero_means(lassolab):
    np.savetxt("hidden.txt", HALVES, fmt="%d")
    assert "--zero" in lassolab("compare", "hidden.txt", "hidden.txt", ok=False).stderr
    for meaning, coverage in [("noise", 0.5), ("cluster", 1)]:
        lassolab("compare", "hidden.txt", "hidden.txt", "--zero", meaning, "--out", "m.csv")
        assert pd.read_csv("m.csv").coverage[0] == coverage


def test_compare_true_files(lassolab):
    Path("hidden.true").write_text("DIM=3\n1 1 0 3 0 1 2\n")
    Path("found.true").write_text("DIM=3\n0 1 0 3 0 1 2\n")
    lines = lassolab("compare", "hidden.true", "found.true").stdout.splitlines()
    values = dict(line.split()[:2] for line in lines)
    assert (values["f1"], values["ce"], values["rnia"]) == ("1.000", "0.500", "0.500")
