import pandas as pd
import pytest

from lassolab.study import Study
from tests.analysis.studies import HALVES


def read(path):
    return pd.read_csv(path, dtype={"participant": str}, keep_default_na=False, na_values=[""])


def write_labels(path, labels, set="blobs"):
    pd.DataFrame({"set": set, "point": range(len(labels)), "cluster": labels}).to_csv(
        path, index=False
    )


def test_rows_have_the_promised_columns_and_the_codes_as_typed(study, lassolab):
    lassolab("score", study, "--algorithm", "kmeans:k=4", "--out", "rows.csv")
    rows = read("rows.csv")
    promised = "set method participant showing k_found k_person f1 entropy ce ari"
    assert list(rows.columns[:10]) == promised.split()
    assert dict(zip(rows.participant, rows.ce, strict=True)) == {
        "007": 0,
        "7": 0,
        "NA": 0,
        "'=1+1": 0.5,  # a spreadsheet must not run it
    }


def test_the_ranking_is_printed_best_first_between_ceiling_and_floors(study, lassolab):
    write_labels("my result.csv", HALVES)
    printed = lassolab("score", study, "--labels", "my result.csv", "--algorithm", "average:k=4")
    lines = printed.stdout.splitlines()
    assert "4 people on 1 set (4 labelings)" in lines[0]
    methods = [line.split("  ")[0].strip() or line.split()[0] for line in lines[3:10]]
    assert sorted(methods) == ["1", "2", "ceiling", "ceiling", "floor", "floor", "floor"]
    first, second = (next(line for line in lines if line.split()[:1] == [n]) for n in "12")
    assert first.split()[1:3] == ["average:k=4", "0.125"]
    assert second.split()[1:4] == ["my", "result", "0.375"]
    assert "singletons score perfectly" in " ".join(printed.stdout.split())


def test_the_default_methods(study, lassolab):
    printed = lassolab("score", study, "--summary", "ranking.csv").stdout
    methods = set(read("ranking.csv").method)
    indices = ("people", "davies_bouldin", "dunn", "silhouette", "gap")
    assert methods >= {f"{name}:k={k}" for name in ("kmeans", "average") for k in indices}
    assert methods >= {"perceptual", "hdbscan", "gmm:k=people", "one", "singletons", "kmeans:k=2"}
    assert "Told the people's most common k" in printed


def test_a_notebook_gets_the_same_rows(study, lassolab):
    lassolab("score", study, "--algorithm", "hdbscan", "--out", "rows.csv")
    with Study(study) as opened:
        assert opened.score("hdbscan").ari.tolist() == pytest.approx(read("rows.csv").ari.tolist())


def test_a_new_study_points_to_session_and_to_designed_labels(lassolab):
    lassolab("new", "new.db", "--sets", "rings")
    message = lassolab("score", "new.db", ok=False).stderr
    assert "lassolab session" in message
    assert "--against designed" in message
    printed = lassolab("score", "new.db", "--against", "designed", "--algorithm", "average:k=2")
    assert "designed labels of 1 set (no people)" in printed.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--algorithm", "kmaens"], "Did you mean kmeans?"),
        (["--algorithm", "kmeans:k=1000"], "more than the 100 points"),
        (["--labels", "absent.csv"], "absent.csv"),
        (["--labels", "short.csv"], "short.csv"),
        (["--labels", "other.csv"], "other.csv"),
        (["--algorithm", "one", "--out", "study.db"], "Cannot write study.db"),
        (["--labels", "short.csv", "--out", "short.csv"], "original data"),
        (["--out", "both.csv", "--summary", "./both.csv"], "cannot hold both"),
        (["--group", "children"], "no answers from group 'children'"),
    ],
)
def test_a_mistake_gets_one_message_and_changes_nothing(study, lassolab, arguments, message):
    write_labels("short.csv", HALVES[:-1])
    write_labels("other.csv", HALVES, set="unknown")
    before = study.read_bytes()
    assert message in lassolab("score", study, *arguments, ok=False).stderr
    assert study.read_bytes() == before
