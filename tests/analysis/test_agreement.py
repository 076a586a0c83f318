import itertools

import numpy as np
import pytest

from lassolab.analysis import Agreement, compare_groups, describe_people, narrow
from lassolab.analysis.agreement_tables import TABLES
from lassolab.analysis.people import most_common_k
from lassolab.core import InputError
from tests.analysis.studies import FOUR, HALVES, NOTHING, ONE, answer, study, study_of, with_slips

# By hand, from 4,950 pairs: FOUR joins 1,200, all of which are among the 2,450 that HALVES joins.
FOUR_WITH_HALVES = (1200 - 1200 * 2450 / 4950) / ((1200 + 2450) / 2 - 1200 * 2450 / 4950)
SPECKS = np.where(np.arange(100) < 4, 10 + np.arange(100) // 2, FOUR)  # two clusters of two points


def test_known_families_are_recovered_despite_slips():
    rng = np.random.default_rng(0)
    readings = [FOUR] * 5 + [HALVES] * 3 + [np.minimum(FOUR, 2)] * 2 + [ONE] * 2
    people = [with_slips(labels, rng) for labels in readings]
    people[2] = FOUR
    families = Agreement(study_of(*people)).sets["blobs"].families
    members = [[int(code[1:]) for code in family.members] for family in families]
    assert members == [[0, 1, 2, 3, 4], [5, 6, 7], [8, 9], [10, 11]]
    assert (families[0].share, families[0].typical.participant) == (5 / 12, "p02")


def test_the_table_of_sets():
    row = Agreement(study_of(FOUR, FOUR, FOUR, HALVES)).table().iloc[0]
    assert row[["people", "solutions", "most_common_k", "consensus_k"]].tolist() == [4, 2, 4, 4]
    assert row.mean_ari == pytest.approx((3 + 3 * FOUR_WITH_HALVES) / 6)
    assert row.best_ari == pytest.approx((3 + FOUR_WITH_HALVES) / 4)
    assert row.best_ce == pytest.approx(0.5 / 4)


def test_a_repeat_is_not_another_person():
    data = study([answer("a", HALVES, showing=2), answer("a", FOUR), answer("b", HALVES)])
    row = Agreement(data).table().iloc[0]
    assert row.people == 2
    assert [row.mean_ari, row.ceiling_ari] == pytest.approx([FOUR_WITH_HALVES] * 2)


def test_most_common_k_skips_empty_answers_and_prefers_the_smaller():
    assert most_common_k(study_of(NOTHING, NOTHING, FOUR, HALVES).answers) == 2
    assert most_common_k(study_of(NOTHING).answers) is None


def test_sets_seen_by_few_people_state_a_reason():
    answers = [
        answer("a", FOUR, "one"),
        answer("b", NOTHING, "empty"),
        answer("c", NOTHING, "empty"),
    ]
    table = Agreement(study(answers, ["one", "empty", "unseen"])).table()
    assert table["people"].tolist() == [1, 2, 0]
    assert table["mean_ari"].tolist() == pytest.approx([np.nan, 1, np.nan], nan_ok=True)
    assert table["reason"].tolist() == [
        "only one person labeled the set",
        "no one drew a cluster",
        "no one labeled the set",
    ]


@pytest.mark.parametrize("name", TABLES)
def test_every_table_has_the_same_columns_however_thin_the_study(name):
    crowds = [[FOUR, HALVES], [], [FOUR], [NOTHING]]
    full, *thin = (TABLES[name].make(Agreement(study_of(*crowd))) for crowd in crowds)
    assert all(list(table.columns) == list(full.columns) for table in thin)


def test_flags_single_out_careless_people_and_exclude_no_one():
    answers = [answer(f"p{at}", FOUR, showing=n, seconds=20) for at in range(6) for n in (1, 2)]
    answers += [answer("quick", FOUR, seconds=2), answer("blank", NOTHING), answer("lump", ONE)]
    answers += [answer("fickle", FOUR), answer("fickle", HALVES, showing=2)]
    people = describe_people(Agreement(study(answers))).set_index("participant")
    assert people["flags"][people["flags"] != ""].to_dict() == {
        "blank": "empty, unlike others",
        "fickle": "inconsistent",
        "lump": "lumps, unlike others",
        "quick": "hasty",
    }
    assert len(people) == 10
    assert people.loc["fickle", "self_ari"] == pytest.approx(FOUR_WITH_HALVES)


def grouped(adults, children):
    answers = [answer(f"a{at}", x, group="adult") for at, x in enumerate(adults)]
    return study(answers + [answer(f"c{at}", x, group="child") for at, x in enumerate(children)])


def test_groups_differ_in_tiny_clusters_with_the_exact_permutation_p():
    table = compare_groups(Agreement(grouped([FOUR] * 4, [SPECKS] * 4))).set_index("measure")
    assert table.loc["tiny_share", ["value", "other_value"]].tolist() == pytest.approx([0, 2 / 6])
    assert table.loc["clusters", "difference"] == -2
    assert table.loc["clusters", "p"] == pytest.approx(2 / 70, abs=0.012)  # of 8 choose 4 splits
    assert table.loc["consistency", "p"] == 1


def test_solutions_are_counted_among_equally_many_people():
    children = [FOUR, FOUR, FOUR, HALVES, ONE]
    table = compare_groups(Agreement(grouped([FOUR, FOUR], children))).set_index("measure")
    in_pairs = [len({id(a), id(b)}) for a, b in itertools.combinations(children, 2)]
    assert table.loc["solutions", "value"] == pytest.approx(1)
    assert table.loc["solutions", "other_value"] == pytest.approx(np.mean(in_pairs))


def test_groups_that_saw_different_sets_are_not_compared():
    answers = [answer("a", FOUR, "x", group="adult"), answer("c", FOUR, "y", group="child")]
    table = compare_groups(Agreement(study(answers, "xy")))
    assert table["p"].isna().all()
    assert set(table["reason"]) == {"no set has enough answers from both groups"}


def test_narrowing():
    data = grouped([FOUR], [SPECKS])
    (child,) = narrow(data, group="child", tiny_as_outliers=True).answers
    assert child.labels.tolist() == [-1] * 4 + FOUR[4:].tolist()
    small = narrow(data, max_points=30)
    assert small.answers[0].labels.tolist() == small.sets["blobs"].labels.tolist()
    assert len(small.sets["blobs"].points) == 30
    with pytest.raises(InputError, match="Groups: 'adult', 'child'"):
        narrow(data, group="teen")
