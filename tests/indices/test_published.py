"""The tables in docs/indices.md, and the ceiling in docs/scoring.md, are what the product gives.

`clams` and the built-in sets take minutes, so they are checked only if LASSOLAB_ALL_FIGURES is set.
"""

import os
from pathlib import Path

import pytest

from lassolab import datasets
from lassolab.algorithms.index_table import RANKED_INDICES
from lassolab.analysis import IndexExperiment
from lassolab.core import StudyData
from lassolab.study import Study

PAGE = Path(__file__).parents[2] / "docs" / "indices.md"
ALGORITHMS = {"km": "kmeans", "av": "average", "always": "always"}
INDICES = {
    "DB": "davies_bouldin", "Dunn": "dunn", "Sil": "silhouette", "Gap": "gap", "2": "k = 2",
    "DBCV": "dbcv", "DuNN": "dunn_nn", "CH": "calinski_harabasz",
}  # fmt: skip
SLOW = pytest.mark.skipif(
    not os.environ.get("LASSOLAB_ALL_FIGURES"), reason="set LASSOLAB_ALL_FIGURES=1"
)


def published(table, row):
    """A row's figures by their columns' headings. Both are known by their first cells."""
    lines = PAGE.read_text("utf-8").partition(f"\n| {table} |")[2].split("\n\n")[0].splitlines()
    [line] = [line for line in lines if line.startswith(f"| {row} |")]
    headings = [cell.strip() for cell in lines[0].split("|")[:-1]]
    figures = [float(cell.strip(" *%")) for cell in line.split("|")[2:-1]]
    return dict(zip(headings, figures, strict=True))


def pair_of(heading):
    algorithm, index = heading.split()
    return ALGORITHMS[algorithm], INDICES[index]


def check_hits(found, row):
    expected, hits = published("hits", row), found.hits.set_index(["algorithm", "index"])
    assert set(hits["sets"]) == {expected.pop("of")}
    assert {heading: hits["hits"][pair_of(heading)] for heading in expected} == expected


@pytest.fixture(scope="module", params=["marupudi", pytest.param("clams", marks=SLOW)])
def public(request, reference, tmp_path_factory):
    path = tmp_path_factory.mktemp("published") / "study.db"
    Study.import_into(path, reference / "data" / "people" / request.param)
    with Study(path) as study:
        return f"`{request.param}`", study.index_experiment()


@SLOW
def test_hits_on_the_built_in_sets():
    sets = {name: datasets.load(name) for name in datasets.NAMES}
    found = IndexExperiment(StudyData("", sets))
    check_hits(found, "our reconstructions")
    says_one = found.table1[["kmeans_gap", "average_gap"]].eq(1).to_numpy(float).mean()
    assert says_one == pytest.approx(0.5, abs=0.1)


def test_hits_on_a_public_study(public):
    name, found = public
    check_hits(found, name)


def test_preferences(public):
    name, found = public
    expected = published("the index prefers the algorithm", f"{name}, as chosen")
    shares = found.preferences.set_index(["algorithm", "index"])["prefers_algorithm"]
    ours = {heading: 100 * shares[pair_of(heading)] for heading in expected}
    assert ours == pytest.approx(expected, abs=0.5)


def test_the_ranking(public):
    name, found = public
    expected = published("mean CE (0 is best)", name)
    methods = INDICES | {"best in the pool": "best in the pool", "always 2": "kmeans:k=2"}
    ranked = IndexExperiment(found.data, indices=RANKED_INDICES, sweeps=found.sweeps)
    ranking = ranked.ranking.set_index("method")
    ours = {heading: ranking["ce"][methods[heading]] for heading in expected}
    assert ours == pytest.approx(expected, abs=0.0005)
    indices = ranking[ranking["role"] == "method"]
    widest = indices[["ce_low", "ce_high"]].sub(indices["ce"], axis=0).abs().max(axis=None)
    assert f"{widest:.2f} on {name}" in " ".join(PAGE.read_text("utf-8").split())
    far, cautious = ranking["ce"][["best single answer", "other people"]]
    assert f"| {far:.3f} to {cautious:.3f} |" in PAGE.with_name("scoring.md").read_text("utf-8")
