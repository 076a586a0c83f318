from dataclasses import replace

import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from lassolab.analysis import example_study
from lassolab.analysis.agreement_tables import TABLES
from lassolab.study import Study
from tests.analysis.studies import FOUR, HALVES


def test_one_row_a_set(study, lassolab):
    assert "blobs" in lassolab("agreement", study, "--out", "sets.csv").stdout
    sets = pd.read_csv("sets.csv")
    apart = adjusted_rand_score(FOUR, HALVES)
    assert list(sets.columns[:5]) == ["set", "people", "solutions", "mean_ari", "ceiling_ari"]
    assert sets.iloc[0, 1:4].tolist() == pytest.approx([4, 2, (1 + apart) / 2])
    assert sets.loc[0, ["best_ari", "best_ce"]].tolist() == pytest.approx([(3 + apart) / 4, 0.125])


@pytest.mark.parametrize("table", TABLES)
def test_every_table_prints_with_its_note_even_for_no_one(study, lassolab, table):
    lassolab("new", "empty.db", "--sets", "rings")
    for path in (study, "empty.db"):
        printed = lassolab("agreement", path, "--table", table).stdout
        assert " ".join(printed.split()).endswith(TABLES[table].note)


def test_an_experiment_is_narrowed_split_and_tested_by_level(lassolab):
    data = example_study()
    late = replace(data.answers[0], participant="late", timed_out=True)
    Study.import_data("levels.db", replace(data, answers=(*data.answers, late)))

    printed = lassolab("agreement", "levels.db", "--by", "size", "--out", "sets.csv").stdout
    assert "Left out 1 trial that timed out." in printed
    sets = pd.read_csv("sets.csv")
    assert sets.groupby("factor_size")["people"].max().to_dict() == {"large": 12, "small": 12}
    only = "--level", "size=small", "--level", "shape=wide", "--keep-timed-out"
    lassolab("agreement", "levels.db", *only, "--out", "sets.csv")
    assert pd.read_csv("sets.csv")[["set", "people"]].to_numpy().tolist() == [["wide", 13]]
    assert "different clusters" in lassolab("agreement", "levels.db", "--table", "groups").stdout
    assert "different clusters" not in lassolab("agreement", "levels.db", "--table=levels").stdout

    files = "--out", "rows.csv", "--summary", "ranking.csv"
    lassolab("score", "levels.db", "--algorithm", "kmeans", "--by", "group", *files)
    ranking = pd.read_csv("ranking.csv").query("method == 'kmeans'")
    assert ranking[["group", "k_found", "ce"]].to_numpy().tolist() == [
        ["adult", 2, 0],
        ["child", 4, 0],
    ]
    assert {"factor_size", "set_shape", "position"} < set(pd.read_csv("rows.csv"))
    assert "NAME=VALUE" in lassolab("score", "levels.db", "--level", "small", ok=False).stderr
