import numpy as np
import pandas as pd
import pytest

from lassolab.algorithms.spec import parse_grid
from lassolab.analysis import score, tune
from lassolab.core import InputError, PointSet
from lassolab.study import Study
from tests.analysis.studies import BLOBS, FOUR, HALVES, answer, study


def study_by_set(**labelings):
    answers = (answer(who, labels, name) for name, labels in labelings.items() for who in "pq")
    return study(answers, labelings)


SAME = study_by_set(a=FOUR, b=FOUR, c=FOUR)


def test_a_set_has_no_say_in_its_own_setting():
    """Each set's best k is the other's worst, so a leak would give a CE below 0.5."""
    found = tune(study_by_set(a=FOUR, b=HALVES), "kmeans:k=1", {"k": [2, 4]})
    assert found.sets["setting"].tolist() == ["kmeans:k=2", "kmeans:k=4"]
    assert found.sets["ce"].tolist() == [0.5, 0.5]
    assert found.summary["ce"].tolist() == [0.5, 0.625, -0.125]
    assert "cannot tell" in found.notes[0]


def test_the_scores_are_those_of_score():
    found = tune(SAME, "average:k=2", {"k": np.arange(1, 7)}, folds=2, measure="ari")
    assert (found.best_params, found.best_spec) == ({"k": 4}, "average:k=4")
    expected = score(SAME, ["average:k=4", "average:k=2"]).rows.groupby("method", sort=False)
    np.testing.assert_allclose(found.summary[["ce", "ari"]][:2], expected[["ce", "ari"]].mean())
    assert found.notes == ["On held-out sets, tuning beats the defaults."]
    assert sorted(found.sets["fold"]) == [1, 1, 2]


def test_a_function_is_tuned_and_failing_does_not_pay():
    found = tune(SAME, lambda X, width: X[:, 0] // (1 // (1 / width)) > 9, {"width": [0, 1]})
    assert found.best_params == {"width": 1}
    assert found.summary["ce"][1:].isna().all()
    assert "no result with its defaults" in found.notes[0]
    assert found.notes[1].startswith("6 runs gave no result")


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ({}, {}, "The grid must give"),
        ({"k": []}, {}, "no value for k"),
        ({"n": [2]}, {}, "no parameter n"),
        ({"k": [101]}, {}, "No setting has a result"),
        ({"k": range(1, 200), "k_max": range(2, 200)}, {}, "at most 10,000"),
        ({"k": [2]}, {"measure": "f1"}, "measure must be one of ce, ari"),
        ({"k": [2]}, {"folds": 1}, "folds must be"),
    ],
)
def test_mistakes_are_named(grid, options, message):
    with pytest.raises(InputError, match=message):
        tune(SAME, "kmeans", grid, **options)


def test_one_set_is_too_few():
    with pytest.raises(InputError, match="needs two sets"):
        tune(study_by_set(a=FOUR), "kmeans", {"k": [2, 3]})


def test_reading_a_grid():
    assert parse_grid(["k=2..4, dunn", "size=(1, 2),[3,4],0.5,none"]) == {
        "k": [2, 3, 4, "dunn"],
        "size": [(1, 2), [3, 4], 0.5, None],
    }
    for texts in ["k"], ["k=1,,2"], ["=1"], ["k=1", "k=2"]:
        with pytest.raises(InputError, match="grid"):
            parse_grid(texts)


def test_the_command(lassolab, tmp_path):
    path, out = tmp_path / "s.db", tmp_path / "out.csv"
    with Study.create(
        path, [PointSet(name, BLOBS + at, FOUR) for at, name in enumerate("ab")]
    ) as s:
        expected = s.tune("kmeans:k=2", {"k": [3, 4]}, against="designed")
    options = "--algorithm", "kmeans:k=2", "--grid", "k=3,4", "--against", "designed"
    output = lassolab("tune", path, *options, "--out", out).output
    assert "on 2 held-out sets in 2 folds" in output
    assert "use the choice of all sets: kmeans:k=4" in output
    pd.testing.assert_frame_equal(pd.read_csv(out), expected)
