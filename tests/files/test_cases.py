"""Small files that are made up after real ones of Seurat, 10x, Orange, ELKI, FCPS and R."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score

from lassolab.datasets import UnclearFileError, read_labels, read_points
from lassolab.study import Study

P = [[0.1, 0.2], [0.3, 0.1], [0.2, 0.4], [3.1, 3.2], [3.3, 3.1], [3.2, 3.4]]
L = [1, 1, 1, 2, 2, 2]
BARCODES = ["AAAC-1", "AAAG-1", "AACT-1", "CCGA-1", "CCGT-1", "CCTA-1"]


@pytest.fixture(autouse=True)
def among_the_cases(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("cases"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def new(lassolab):
    """Make a study of these files and options, and give its sets."""

    def run(arguments):
        Path("s.db").unlink(missing_ok=True)
        lassolab("new", "s.db", "--sets", *arguments.split())
        with Study("s.db") as study:
            return study.load().sets

    return run


@pytest.fixture
def clustered(lassolab):
    def run(arguments):
        lassolab("cluster", *arguments.split(), "--algorithm", "kmeans:k=2", "--out", "out.csv")
        return pd.read_csv("out.csv")

    return run


@pytest.mark.parametrize(
    "files",
    [
        "ids-a.csv ids-b-reordered.csv",
        "r-labels.csv ids-a.csv",
        "r-labels.csv ids-b-reordered.csv --data ids-points.csv",
        "part-a.pa part-b.pa",
    ],
)
def test_one_partition_agrees_with_itself(lassolab, files):
    lassolab("compare", *files.split(), "--out", "out.csv")
    assert pd.read_csv("out.csv")["ari"].tolist() == [1]


def test_a_named_column_is_taken_from_the_file_that_has_it(lassolab):
    files = "seurat-cluster-column.csv", "ids-b-reordered.csv"
    assert "--class-column seurat_clusters" in lassolab("compare", *files, ok=False).stderr
    lassolab("compare", *files, "--class-column", "seurat_clusters", "--out", "out.csv")
    expected = adjusted_rand_score([0, 12, 0, 0, 12, 12], L)
    assert pd.read_csv("out.csv")["ari"][0] == pytest.approx(expected)


def test_barcodes_are_in_every_output_but_a_public_one(lassolab, new, clustered):
    assert new("ids-points.csv")["ids-points"].ids.tolist() == BARCODES
    found = clustered("ids-points.csv")
    assert (found["id"].tolist(), found["cluster"].tolist()) == (BARCODES, L)
    lassolab("export", "s.db", "tidy")
    assert pd.read_csv("tidy/points.csv")["id"].tolist() == BARCODES
    lassolab("export", "s.db", "public", "--public")
    assert not any("AAAC" in path.read_text("utf-8") for path in Path("public").iterdir())


def test_classes_keep_their_names_through_an_export(lassolab, new):
    Path("digits.csv").write_text("x,y,class\n" + "".join(f"{i},{i % 3},{i}\n" for i in range(10)))
    new("digits.csv")
    lassolab("export", "s.db", "tidy")
    lassolab("import", "again.db", "tidy")
    with Study("again.db") as study:
        assert study.point_set("digits").class_names == tuple("0123456789")


@pytest.mark.parametrize(
    "arguments",
    [
        "xyz.csv",
        "seurat-cluster-column.csv --columns UMAP_1 UMAP_2",
        "--columns UMAP_1 UMAP_2 seurat-cluster-column.csv",
        "seurat-cluster-column.csv --class-column seurat_clusters",
    ],
)
def test_the_right_columns_are_clustered(clustered, arguments):
    assert clustered(arguments)["cluster"].tolist() == L


@pytest.mark.parametrize(
    "arguments",
    [
        "hash-comments.txt",
        "keyed.lrn",
        "write-table-unquoted.tsv",
        "pairs.json",
        "points.mat",
        "points.npz",
        "object-ids.csv",
        "orange.tab --columns length width",
        "spare-column-gap.csv --columns UMAP1 UMAP2",
    ],
)
def test_the_points_are_read(new, arguments):
    (found,) = new(arguments).values()
    assert found.points.tolist() == P


@pytest.mark.parametrize(
    ("name", "cause", "answer", "points"),
    [
        ("orange.tab", "3 coordinates.* length, width, mass", "--columns length width", P),
        ("spare-column-gap.csv", "UMAP1, UMAP2, score", "--columns UMAP1 UMAP2", P),
        ("pandas-header.csv", "line 1", "--header 1", [[150, 250], [350, 450], [550, 650]]),
        ("footer.csv", "line 4.*Mean", "--footer 2", [[1, 2], [3, 4]]),
        ("thousands.csv", "1.234", "--decimal comma", [[1234, 2500], [12345, 950], [800, 1100]]),
        ("thousands.csv", "1.234", "--decimal point", [[1.234, 2.5], [12.345, 950], [800, 1.1]]),
    ],
)
def test_a_doubt_is_a_question_that_an_option_settles(lassolab, new, name, cause, answer, points):
    refusal = lassolab("new", "s.db", "--sets", name, ok=False).stderr
    assert re.search(cause, refusal)
    assert answer.split()[0] in refusal
    assert not Path("s.db").exists()
    (found,) = new(f"{name} {answer}").values()
    assert found.points.tolist() == points


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("seurat-cluster-column.csv", "whole numbers in seurat_clusters"),
        ("nominal-attributes.arff", "a nominal attribute is no coordinate (grade)"),
    ],
)
def test_a_class_is_never_clustered_as_a_coordinate(lassolab, name, message):
    refusal = lassolab("cluster", name, "--out", "out.csv", ok=False).stderr
    assert message in refusal
    assert "--columns" in refusal


def test_oranges_class_is_the_class():
    found = read_points("orange.tab")
    assert (found.labels.tolist(), found.class_names) == ([0, 0, 0, 1, 1, 1], ("a", "b"))


def test_zero_can_be_noise_in_a_result_made_elsewhere(lassolab, new):
    new("noise-set.csv")
    options = "--against designed --labels noise-zero-result.csv --out rows.csv --summary all.csv"
    lassolab("score", "s.db", *options.split(), "--zero", "noise")
    row, ranked = (
        pd.read_csv(name).set_index("method").loc["noise-zero-result"]
        for name in ("rows.csv", "all.csv")
    )
    assert (row["k_found"], row["ce"], ranked["coverage"]) == (2, 0, 0.75)


def test_indices_take_the_chosen_columns(lassolab):
    options = "--columns UMAP_1 UMAP_2 --k-max 3 --index silhouette --out out.csv"
    lassolab("indices", "seurat-cluster-column.csv", *options.split())
    best = pd.read_csv("out.csv").query("chosen").iloc[0]
    assert (best["k"], best["value"]) == (2, pytest.approx(silhouette_score(P, L)))


def test_spelling_is_asked_about():
    with pytest.raises(UnclearFileError, match=r'line 3: cluster is "North".*--spelling ignore'):
        read_labels("label-case.csv")
    assert (read_labels("label-case.csv", spelling="ignore") + 1).tolist() == L
    assert read_labels("label-case.csv", spelling="keep").tolist() == [1, 0, 1, 2, 2, 2]


def test_objects_numbers_are_ids_and_give_no_designed_k():
    found = read_points("object-ids.csv")
    assert (found.labels, found.ids.tolist()) == (None, list("123456"))


def test_a_file_of_several_sets_gives_several(new):
    sets = new("several-sets.csv")
    assert {name: each.points.tolist() for name, each in sets.items()} == {"a": P[:3], "b": P[3:]}


def test_files_of_one_name_are_told_apart_by_their_folders(new):
    sets = new("same-name/umap/projection.csv same-name/tsne/projection.csv")
    assert list(sets) == ["umap/projection", "tsne/projection"]
    assert sets["umap/projection"].points.tolist() == P


def test_a_flat_set_asks_for_its_axes(lassolab, new):
    refusal = lassolab("new", "s.db", "--sets", "axis-scales.csv", ok=False).stderr
    assert "--axes shared or --axes each" in refusal
    given = np.loadtxt("axis-scales.csv", delimiter=",", skiprows=1)
    scaled = new("axis-scales.csv --axes each")["axis-scales"]
    assert scaled.points == pytest.approx((given - given.min(0)) / np.ptp(given, axis=0))
    assert np.array_equal(scaled.original, given)
    assert np.array_equal(new("axis-scales.csv --axes shared")["axis-scales"].points, given)


def test_a_far_point_is_named_when_it_is_added(lassolab):
    notice = lassolab("new", "s.db", "--sets", "far-outlier.csv").stderr
    assert "point 30 at (262143, 262143) is a far outlier" in notice
