import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from lassolab.analysis.agreement_tables import TABLES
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
