import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import permutation_test
from sklearn.metrics import adjusted_rand_score

from lassolab.analysis import Agreement, compare_groups, compare_levels
from lassolab.analysis.groups import NO_EVIDENCE, SLIGHT, TOO_FEW, holm
from tests.analysis.studies import FOUR, HALVES, ONE, SPECKS, answer, grouped, study, with_slips

STRIPES = FOUR % 2  # as many clusters as HALVES, and as large


def groups_of(data, **options):
    return compare_groups(Agreement(data), **options).set_index("set" if options else "measure")


def within_people(readings, sets=("blobs",)):
    """Each person gives a pair of answers, at the levels a and b."""
    answers = (
        answer(f"p{at}", labels, name, showing, levels={"size": level})
        for at, pair in enumerate(readings)
        for name in sets
        for showing, (level, labels) in enumerate(zip("ab", pair, strict=False), start=1)
    )
    return replace(study(answers, sets), factors={"size": "within"})


def with_k(k):
    return np.arange(100) * k // 100


def test_groups_that_draw_other_clusters_of_the_same_kind_differ():
    data = grouped([HALVES] * 20, [STRIPES] * 20, "xy")
    table = groups_of(data)
    same = table.loc["same_clusters"]
    assert [same.value, same.other_value] == pytest.approx(
        [1, adjusted_rand_score(HALVES, STRIPES)]
    )
    assert same.p_adjusted < 0.01
    assert table["finding"].tolist() == ["different clusters"] + [NO_EVIDENCE] * 5
    assert (groups_of(data, by_set=True)["p_adjusted"] < 0.01).all()


def test_each_set_is_tested_on_its_own():
    alike, apart = grouped([FOUR] * 8, [FOUR] * 8, "x"), grouped([HALVES] * 8, [STRIPES] * 8, "y")
    table = groups_of(study([*alike.answers, *apart.answers], "xy"), by_set=True)
    assert table["finding"].to_dict() == {"x": NO_EVIDENCE, "y": "different clusters"}


def test_two_adults_and_one_child_are_too_few_to_tell():
    table = groups_of(grouped([HALVES] * 2, [FOUR]))
    assert set(table["finding"]) == {TOO_FEW}


def test_a_group_that_is_only_less_careful_does_not_draw_other_clusters():
    rng = np.random.default_rng(0)
    adults, children = ([with_slips(FOUR, rng, slips) for _ in range(20)] for slips in (2, 30))
    findings = groups_of(grouped(adults, children))["finding"]
    assert findings["consistency"] == "more agreement in adult than in child"
    assert findings["same_clusters"] in (NO_EVIDENCE, SLIGHT)


def test_a_difference_has_its_direction_and_the_exact_p():
    table = groups_of(grouped([FOUR] * 5, [SPECKS] * 5))
    assert table.loc["tiny_share", ["value", "other_value"]].tolist() == pytest.approx([0, 2 / 6])
    clusters = table.loc["clusters"]
    assert [clusters.difference, clusters.p] == pytest.approx([-2, 2 / 252])  # of 10 choose 5
    assert clusters.finding == "more clusters in child than in adult"
    assert table.loc["consistency", "p"] == 1


def test_holm_by_hand():
    adjusted = holm(np.array([0.04, 0.01, np.nan, 0.03, 0.6]))
    assert adjusted == pytest.approx([0.09, 0.04, np.nan, 0.09, 0.6], nan_ok=True)


def test_solutions_are_counted_among_equally_many_people():
    children = [FOUR, FOUR, FOUR, HALVES, ONE]
    solutions = groups_of(grouped([FOUR, FOUR], children)).loc["solutions"]
    in_pairs = [len({id(a), id(b)}) for a, b in itertools.combinations(children, 2)]
    assert [solutions.value, solutions.other_value] == pytest.approx([1, np.mean(in_pairs)])


def test_groups_that_saw_different_sets_are_not_compared():
    answers = [answer("a", FOUR, "x", group="adult"), answer("c", FOUR, "y", group="child")]
    table = groups_of(study(answers, "xy"))
    assert table["p"].isna().all()
    assert set(table["reason"]) == {"no set has answers from both sides"}


def test_levels_within_people_are_paired_as_scipy_pairs_them():
    first = np.array([2, 4, 6, 8, 10, 12, 14, 16, 18])
    second = first + np.array([1, 1, 2, 1, 1, 2, 1, 1, 1])
    readings = [(with_k(a), with_k(b)) for a, b in zip(first, second, strict=True)]
    dropped_out = [(with_k(50),)]
    table = compare_levels(Agreement(within_people(readings + dropped_out))).set_index("measure")
    expected = permutation_test(
        (first, second), lambda a, b: a.mean() - b.mean(), permutation_type="samples"
    )
    row = table.loc["clusters"]
    assert [row.difference, row.p] == pytest.approx([expected.statistic, expected.pvalue])
    assert (row.paired, row.people, row.finding) == (True, 9, "more clusters in b than in a")


def test_a_persons_own_two_answers_are_not_agreement_between_levels():
    readings = [FOUR, HALVES, STRIPES]
    table = compare_levels(Agreement(within_people([(each, each) for each in readings])))
    strangers = [adjusted_rand_score(a, b) for a, b in itertools.combinations(readings, 2)]
    assert table.loc[0, ["value", "other_value"]].tolist() == pytest.approx(
        [np.mean(strangers)] * 2
    )


def test_of_two_crossed_factors_only_the_one_with_an_effect_is_found():
    rng = np.random.default_rng(0)
    answers = [
        answer(f"{told}{at}", with_slips(reading, rng), name, showing, levels=levels)
        for told, reading in [("plain", HALVES), ("hinted", STRIPES)]
        for at, name in itertools.product(range(8), "xy")
        for showing, size in enumerate(["small", "large"], start=1)
        for levels in [{"told": told, "size": size}]
    ]
    table = compare_levels(Agreement(study(answers, "xy")))
    assert table.groupby("factor")["paired"].first().to_dict() == {"size": True, "told": False}
    assert table.query("p_adjusted < 0.05")[["factor", "measure"]].to_numpy().tolist() == [
        ["told", "same_clusters"]
    ]


@pytest.mark.parametrize("paired", [False, True])
def test_without_an_effect_about_one_test_in_twenty_is_under_five_percent(paired):
    rng, p = np.random.default_rng(0), []
    for _ in range(40):
        habits = rng.choice([FOUR, HALVES, STRIPES], 12)
        pairs = [(with_slips(habit, rng, 10), with_slips(habit, rng, 10)) for habit in habits]
        data = within_people(pairs[:8]) if paired else grouped(*np.split(np.array(pairs)[:, 0], 2))
        p += list((compare_levels if paired else compare_groups)(Agreement(data))["p"][:2])
    assert np.mean(np.array(p) < 0.05) < 0.1
    assert 0.4 < np.mean(p) < 0.6


def test_sets_that_only_one_group_saw_change_no_test():
    rng = np.random.default_rng(0)

    def answers(group, sets):
        return [
            answer(f"{group}{at}", with_k(rng.integers(2, 8)), name, group=group)
            for at, name in itertools.product(range(6), sets)
        ]

    shared = answers("adult", "x") + answers("child", "x")
    only_adults = answers("adult", "abcdefgh")
    latecomer = answer("late", FOUR, "a", group="adult")
    alone, among = study(shared, "x"), study([*shared, *only_adults, latecomer], "xabcdefgh")
    pd.testing.assert_frame_equal(groups_of(among), groups_of(alone))


def test_a_set_that_few_children_reached_is_tested_among_its_own_people():
    rng = np.random.default_rng(0)
    adults, children = ([with_slips(FOUR, rng, 20) for _ in range(8)] for _ in "ac")
    first, last = grouped(adults, children, "x"), grouped(adults, [HALVES, HALVES], "y")
    table = groups_of(study([*first.answers, *last.answers], "xy"), by_set=True)
    assert table.loc["y", "p"] == pytest.approx(1 / 45)  # of 10 choose 2


def test_a_set_with_one_child_is_no_part_of_a_test_on_pairs():
    rng = np.random.default_rng(0)
    adults, children = ([with_slips(FOUR, rng, 20) for _ in range(6)] for _ in "ac")
    both, thin = grouped(adults, children, "x"), grouped(adults[::-1], [HALVES], "y")
    alone, among = groups_of(both), groups_of(study([*both.answers, *thin.answers], "xy"))
    on_pairs = ["same_clusters", "consistency"]
    assert among.loc[on_pairs, "p"].tolist() == alone.loc[on_pairs, "p"].tolist()
