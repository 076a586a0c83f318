from dataclasses import replace

import numpy as np
import pytest

from lassolab.analysis import by_tag, differences, rank, score
from lassolab.analysis.ranking import notes
from lassolab.core import InputError, PointSet
from tests.analysis.studies import BLOBS, FOUR, HALVES, NOTHING, answer, study, study_of


def ranked(*arguments, **options):
    return rank(score(*arguments, **options)).set_index("method")


def test_one_row_for_each_method_asked_for_and_each_answer():
    rows = score(study_of(FOUR, HALVES), ["kmeans:k=4"]).rows
    assert (
        " ".join(rows.columns[:10])
        == "set method participant showing k_found k_person f1 entropy ce ari"
    )
    assert rows.iloc[:, :9].to_numpy().tolist() == [
        ["blobs", "kmeans:k=4", "p00", 1, 4, 4, 1, 0, 0],
        ["blobs", "kmeans:k=4", "p01", 1, 4, 2, 1, 0, 0.5],
    ]


def test_the_ranking_lies_between_floor_and_ceiling():
    three = {"three": {"blobs": np.minimum(FOUR, 2)}}
    ranking = ranked(study_of(FOUR, FOUR, FOUR, HALVES), ["average"], three)
    assert ranking["ce"].drop("other people").to_dict() == pytest.approx(
        {
            "average": 0.5 / 4,
            "best single answer": 0.5 / 4,
            "three": 0.25,
            "kmeans:k=2": 1.5 / 4,
            "one": (3 * 0.75 + 0.5) / 4,
            "singletons": (3 * 0.96 + 0.98) / 4,
        }
    )
    assert ranking["ce"].is_monotonic_increasing
    assert ranking["rank"].dropna().to_dict() == {"average": 1, "three": 2}
    shares = ranking.loc[["kmeans:k=2", "three", "average"], "ce_gap_closed"]
    assert shares.tolist() == pytest.approx([0, 0.5, 1])


def test_a_method_told_the_peoples_k_is_marked():
    scores = score(study_of(FOUR, HALVES, HALVES), ["kmeans", "average:k=3"])
    assert scores.rows.groupby("method")["k_found"].first().to_dict() == {
        "kmeans": 2,
        "average:k=3": 3,
    }
    assert rank(scores).query("told_k")["method"].tolist() == ["kmeans"]
    assert "† Told the people's most common k for each set: kmeans." in notes(scores, rank(scores))


def test_an_empty_answer_has_ce_and_ari_but_no_f1_or_entropy():
    scores = score(study_of(NOTHING, FOUR), ["kmeans:k=4"])
    empty = scores.rows.iloc[0]
    assert (empty.ce, empty.ari, empty.k_person) == (1, 0, 0)
    assert np.isnan([empty.f1, empty.entropy]).all()
    ranking = rank(scores)
    assert ranking.set_index("method").loc["kmeans:k=4", "f1"] == 1
    assert "Undefined in 1 row of every method: no F1 or entropy" in notes(scores, ranking)[-2]


def test_the_default_methods_run_where_no_one_drew_a_cluster():
    ranking = ranked(study_of(NOTHING))
    assert ranking.loc[["kmeans:k=gap", "kmeans:k=people"], "sets"].tolist() == [1, 0]
    assert ranking.loc["kmeans:k=gap", "ce"] == 1


def test_a_ceiling_from_some_of_the_sets_says_so():
    data = study([answer("a", FOUR, "x"), answer("b", FOUR, "x"), answer("a", HALVES, "y")], "xy")
    scores = score(data, ["kmeans:k=4"])
    ranking = rank(scores)
    assert ranking.set_index("method").at["kmeans:k=4", "ce"] == 0.25
    assert ranking.set_index("method").at["kmeans:k=4", "ce_gap_closed"] == 1
    told = " ".join(notes(scores, ranking))
    assert "Two or more people labeled only 1 of the 2 sets." in told
    assert "With only 2 sets and 2 people, the intervals say little about others." in told


def test_discarding_points_or_sets_cannot_win():
    data = study([answer("a", FOUR, "x"), answer("a", FOUR, "y")], "xy")
    few = np.where(np.arange(100) % 25 < 2, FOUR, -1)
    given = {
        "picky": {"x": few, "y": few},
        "partial": {"x": FOUR},
        "rough": {"x": HALVES, "y": FOUR},
    }
    ranking = ranked(data, labels=given)
    assert ranking["rank"].dropna().to_dict() == {"rough": 1, "picky": 2}
    assert ranking.loc["picky", "coverage"] == 0.08
    assert ranking.index[-1] == "partial"


def test_a_method_that_fails_on_one_set_gives_a_reason_there():
    data = study([answer("a", FOUR), answer("a", [0, 0], "pair")])
    data = replace(data, sets={**data.sets, "pair": PointSet("pair", BLOBS[:2])})
    rows = score(data, ["kmeans:k=4"]).rows
    assert rows["ce"].tolist() == pytest.approx([0, np.nan], nan_ok=True)
    assert rows["reason"].tolist() == ["", "k = 4 is more than the 2 points"]


def test_designed_labels_are_never_called_people():
    scores = score(study([]), ["kmeans:k=designed"], against="designed")
    assert scores.rows[["participant", "ce"]].to_numpy().tolist() == [["designed", 0]]
    assert "ceiling" not in set(rank(scores)["role"])


def test_paired_differences_and_the_breakdown_by_tag():
    data = study([answer(code, FOUR, name) for code in "ab" for name in "xy"], "xy")
    scores = score(data, ["kmeans:k=4"])
    paired = differences(scores).set_index(["method", "other"]).loc["kmeans:k=4", "one"]
    assert paired[["difference", "low", "high"]].tolist() == [-0.75] * 3
    tagged = by_tag(scores, data.sets).set_index(["tag", "method"])
    assert tagged.loc[("well separated", "one"), ["sets", "ce"]].tolist() == [2, 0.75]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (study([]), {}, "no finished labelings"),
        (study_of(FOUR), {"algorithms": ["dbscan:eps=-1"]}, "dbscan:eps=-1 failed on every set"),
        (study_of(FOUR), {"random_state": -1}, "random_state must be"),
        (study_of(FOUR), {"labels": {"one": {"blobs": FOUR}}}, "'one' is taken"),
        (study_of(FOUR), {"labels": {"mine": {"blob": FOUR}}}, "a set 'blob' that study lacks"),
        (study_of(FOUR), {"labels": {"mine": {"blobs": [0]}}}, "1 labels for 100 points"),
    ],
)
def test_mistakes_are_named(data, options, message):
    with pytest.raises(InputError, match=message):
        score(data, **options)
