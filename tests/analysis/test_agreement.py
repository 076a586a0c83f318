from dataclasses import replace

import numpy as np
import pytest

from lassolab.analysis import Agreement, describe_people, score
from lassolab.analysis.agreement_tables import TABLES
from lassolab.analysis.people import most_common_k
from tests.analysis.studies import FOUR, HALVES, NOTHING, ONE, answer, study, study_of, with_slips

# By hand, from 4,950 pairs: FOUR joins 1,200, all of which are among the 2,450 that HALVES joins.
FOUR_WITH_HALVES = (1200 - 1200 * 2450 / 4950) / ((1200 + 2450) / 2 - 1200 * 2450 / 4950)


def test_known_families_are_recovered_despite_slips():
    rng = np.random.default_rng(0)
    readings = [FOUR] * 5 + [HALVES] * 3 + [np.minimum(FOUR, 2)] * 2 + [ONE] * 2
    people = [with_slips(labels, rng) for labels in readings]
    people[2] = FOUR
    families = Agreement(study_of(*people)).sets["blobs"].families
    members = [[int(code[1:]) for code in family.members] for family in families]
    assert sorted(members) == [[0, 1, 2, 3, 4], [5, 6, 7], [8, 9], [10, 11]]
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


def test_a_tie_for_the_most_common_k_is_shown():
    row = Agreement(study_of(NOTHING, NOTHING, NOTHING, FOUR, HALVES)).table().iloc[0]
    assert (row.most_common_k, row.tied_k, row.consensus_k) == (2, "4", 0)


def test_a_repeat_under_another_level_is_not_self_agreement():
    showings = [(FOUR, "small"), (HALVES, "large")]
    answers = [
        answer(code, labels, showing=at + 1, levels={"size": size})
        for code, repeats in [("once", 1), ("twice", 2)]
        for at, (labels, size) in enumerate(showings * repeats)
    ]
    people = describe_people(Agreement(study(answers)))
    assert people["self_ari"].tolist() == pytest.approx([np.nan, 1], nan_ok=True)


def test_check_sets_raise_a_flag_and_never_enter_the_scores():
    lopsided = np.where(np.arange(100) < 85, 0, 1).astype(np.int32)
    data = study_of(FOUR, FOUR, FOUR, FOUR)
    given = [with_slips(lopsided, np.random.default_rng(0)), ONE, NOTHING]
    checked = replace(
        data,
        check_sets={"check": replace(data.sets["blobs"], name="check", labels=lopsided)},
        checks=tuple(answer(f"p{at:02}", labels, "check") for at, labels in enumerate(given)),
    )
    people = describe_people(Agreement(checked))
    assert people["flags"].tolist() == ["", "failed check", "failed check", ""]
    assert people["checks"].tolist() == [1, 1, 1, 0]
    assert score(checked, ["one"]).with_bounds.equals(score(data, ["one"]).with_bounds)
