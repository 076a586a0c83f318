import csv

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from lassolab import analysis, datasets
from lassolab.algorithms.selection import KSweep
from lassolab.analysis import IndexExperiment
from lassolab.core import Answer, InputError, PointSet, StudyData
from lassolab.report import index_figure, plot_index_curves, write_report
from lassolab.study import Study, index_file
from tests.indices import obvious

THIRDS = (np.arange(60) % 3).astype(np.int32)
POINTS = np.random.default_rng(0).normal(size=(60, 2)) + 30 * np.eye(3, 2)[THIRDS]
HALVES = np.minimum(THIRDS, 1)
PARTIAL = np.where(np.arange(60) < 12, -1, THIRDS).astype(np.int32)


@pytest.fixture(scope="module")
def data():
    """One set of three plain blobs, where every index chooses 3, under different targets."""
    sets = [
        PointSet("agreed", POINTS, HALVES, separable=True),
        PointSet("halved", POINTS, THIRDS, separable=False),
        PointSet("unseen", POINTS, THIRDS, separable=False),
        PointSet("whole", POINTS, 0 * THIRDS),
        PointSet("unknown", POINTS),
        PointSet("dot", np.ones((60, 2)), THIRDS),
    ]
    simulated = [
        ("agreed", THIRDS),
        ("agreed", PARTIAL),
        ("agreed", 0 * THIRDS),
        ("halved", HALVES),
    ]
    answers = tuple(Answer(name, f"P{i}", 1, labels) for i, (name, labels) in enumerate(simulated))
    return StudyData("study", {each.name: each for each in sets}, answers)


@pytest.fixture(scope="module")
def found(data):
    return IndexExperiment(data)


@pytest.fixture(scope="module")
def designed(data, found):
    return IndexExperiment(data, against="designed", sweeps=found.sweeps)


def test_unseen_sets_do_not_add_their_designed_k_to_the_peoples(found):
    table = found.table1
    assert table["target"].tolist() == ["people", "people", "", "", "", ""]
    assert table["k"].tolist() == [3, 2, *[pd.NA] * 4]
    assert table["hits"].tolist() == [8, 0, *[pd.NA] * 4]
    assert found.notes()[:2] == [
        "The k to hit is the people's most common k on 2 sets.",
        "There is no k to hit on 4 sets: that takes a person's clusters.",
    ]


def test_the_report_counts_the_same_hits(found, data, tmp_path):
    write_report(data, tmp_path / "report", ["one"])
    [file] = (tmp_path / "report").rglob("hits.csv")
    assert pd.read_csv(file).to_dict("list") == found.hits.to_dict("list")


def test_hits_are_split_and_nothing_is_dropped_in_silence(designed):
    assert designed.table1["k"].tolist() == [2, 3, 3, 1, pd.NA, 3]
    counts = designed.hits.set_index(["algorithm", "index"])
    # hits and sets: in all, separable, inseparable and with k = 1; then undefined
    assert counts.loc["average", "dunn"].tolist() == [2, 4, 0, 1, 2, 2, 0, 1, 1]
    assert counts.loc["always", "k = 2"].tolist() == [1, 4, 1, 1, 0, 2, 0, 1, 0]
    notes = " ".join(designed.notes())
    assert "the designed k on 5 sets" in notes
    assert "no k to hit on 1 set" in notes
    assert "No choice on dot: all points coincide" in notes


def test_peoples_labelings_are_judged_beside_the_algorithms(found):
    rows = found.labelings.query("algorithm == 'kmeans'").set_index(["index", "participant"])
    for index, formula in obvious.INDICES.items():
        same, partial, whole, halved = (rows.loc[index, f"P{i}"] for i in range(4))
        assert same["prefers"] == "neither"
        assert partial["value"] == pytest.approx(formula(POINTS, PARTIAL))
        assert partial["chosen_value"] == pytest.approx(formula(POINTS, THIRDS))
        assert partial[["coverage", "same_points_prefers"]].tolist() == [0.8, "neither"]
        assert whole["reason"] == "fewer than two clusters"
        assert halved["prefers"] == "algorithm"
        two = KSweep(POINTS).partition("kmeans", 2)
        assert halved["same_k_value"] == pytest.approx(formula(POINTS, two))
    shares = found.preferences.iloc[0].filter(like="same_points").tolist()
    assert shares == pytest.approx([3, 1, 1 / 3, 0, 2 / 3])


def test_an_index_can_prefer_the_person():
    rings = datasets.load("rings")
    data = StudyData("", {"rings": rings}, (Answer("rings", "designed", 1, rings.labels),))
    rows = IndexExperiment(data, algorithms="kmeans", k_max=3).labelings.set_index("index")
    assert rows["prefers"][["dunn", "davies_bouldin"]].tolist() == ["person", "algorithm"]


def test_scoring_and_the_table_share_their_sweeps(data, found):
    scores = analysis.score(data, ["kmeans:k=gap"])
    again = IndexExperiment(data, sweeps=scores.sweeps)
    assert again.sweeps["agreed"] is scores.sweeps["agreed"]
    assert again.curves.equals(found.curves)


def test_the_figure_marks_the_chosen_k(found):
    charts = [axes for axes in index_figure(found, "halved").axes if axes.axison]
    assert [[text.get_text() for text in axes.texts] for axes in charts] == [["3"]] * 8
    assert {text.get_text() for a in index_figure(found, "dot").axes for text in a.texts} == {
        "no choice"
    }


def test_curves_on_a_notebooks_axes_are_in_the_datas_units(found):
    curves = found.curves.query("set == 'agreed'")
    ax = plot_index_curves(curves, "silhouette", k=2, ax=Figure().subplots())
    expected = curves.query("index == 'silhouette' and algorithm == 'kmeans'")[["k", "value"]]
    np.testing.assert_allclose(ax.lines[0].get_xydata(), expected)
    with pytest.raises(InputError, match="index must be one of davies_bouldin"):
        plot_index_curves(curves, ax=ax)
    with pytest.raises(InputError, match="several sets"):
        plot_index_curves(found.curves, "dunn", ax=ax)


def test_the_targets_are_those_of_the_papers_table(reference):
    with (reference / "papers" / "santos-table1.csv").open() as file:
        paper = list(csv.DictReader(file))
    sets = {name: datasets.load(name) for name in datasets.NAMES}
    found = IndexExperiment(StudyData("", sets), n_references=2)
    assert list(found.table1.columns.drop(["target", "hits"])) == list(paper[0])
    assert found.table1["k"].tolist() == [1, *(int(row["k"]) for row in paper)]
    assert found.hits.iloc[-1][["hits", "sets", "separable_sets"]].tolist() == [16, 29, 10]


def test_the_command_on_a_study(lassolab, tmp_path):
    path, out, summary = tmp_path / "s.db", tmp_path / "out.csv", tmp_path / "table1.csv"
    study = Study.create(path, [PointSet("../$a$", POINTS, THIRDS), "anvils"])
    options = "--k-max", 5, "--out", out, "--summary", summary, "--figures", tmp_path / "figures"
    output = lassolab("indices", path, *options, "--format", "svg").output
    assert "The k to hit is the designed k on 2 sets." in output
    assert ["hits", "of", "2", *["2"] * 8, "1"] in [line.split() for line in output.splitlines()]
    written, expected = pd.read_csv(out), study.indices(k_max=5)
    assert list(written.columns[:6]) == ["set", "algorithm", "index", "k", "value", "chosen"]
    pd.testing.assert_frame_equal(written.iloc[:, :7], expected.iloc[:, :7])
    assert pd.read_csv(summary)["hits"].tolist() == [8, 8]
    assert sorted(file.name for file in (tmp_path / "figures").iterdir()) == [
        "__a_.svg",
        "anvils.svg",
    ]


def test_the_command_on_a_file_of_many_columns(lassolab, tmp_path):
    path, X = tmp_path / "wide.csv", obvious.blobs(40, 5)
    datasets.write_points(PointSet("wide", X), path)
    output = lassolab("indices", path, "--perceptual", "--out", tmp_path / "out.csv").output
    assert "no k to hit" in output
    assert "the perceptual index is for two columns" in " ".join(output.split())
    written = pd.read_csv(tmp_path / "out.csv").query("index != 'perceptual'")
    np.testing.assert_allclose(written["value"], analysis.index_sweep(X)["value"])
    assert "original data" in lassolab("indices", path, "--hits", path, ok=False).output
    assert "k_max must be" in lassolab("indices", path, "--k-max", 1, ok=False).output
    assert "missing.db" in lassolab("indices", tmp_path / "missing.db", ok=False).output


def test_the_command_on_peoples_labelings(lassolab, tmp_path, reference):
    Study.import_into(tmp_path / "s.db", reference / "data" / "people" / "marupudi")
    options = "--first-showing", "--index", "dunn", "--labelings", tmp_path / "people.csv"
    output = lassolab("indices", tmp_path / "s.db", *options).output
    assert "people's most common k on 28 sets" in output
    assert "prefers the algorithm's partition" in output
    assert len(pd.read_csv(tmp_path / "people.csv")) == 28 * 43 * 2
    with Study(tmp_path / "s.db") as study:
        seen = next(iter(study.load().sets.values()))
    for points, fitted in (seen, True), (POINTS, False):
        notes = index_file(points, indices="perceptual", k_max=2).notes()
        assert ("model was fitted to 1 set here" in " ".join(notes)) == fitted
