from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lassolab.analysis import Agreement, rank, score, verdict
from lassolab.analysis.ceiling import find_ceiling
from lassolab.analysis.panel import Panel
from lassolab.metrics import adjusted_rand, clustering_error
from lassolab.metrics.refinement import common_refinement
from tests.analysis.populations import POPULATIONS, best_possible, points_of, simulated_edges
from tests.analysis.studies import FOUR, HALVES, NOTHING, ONE, answer, study, study_of, with_slips

crowds = st.lists(st.lists(st.integers(-1, 3), min_size=9, max_size=9), min_size=2, max_size=6)


def test_an_even_split_does_not_collapse_the_ceiling():
    row = Agreement(study_of(*[NOTHING] * 9, *[ONE] * 9)).table().iloc[0]
    assert row.best_ce == row.best_ari == 0.5
    assert 0.5 < row.ceiling_ce < 0.65


@given(crowds)
def test_a_panel_scores_as_the_measures_do(crowd):
    *people, candidate = np.array(crowd, dtype=np.int32)
    _, sizes, votes = common_refinement(crowd)
    panel = Panel(votes[:-1], sizes, np.ones(len(people)))
    errors = [clustering_error(person, candidate) for person in people]
    assert 1 - panel.by_matching(votes[-1]).scores == pytest.approx(errors)
    rands = [adjusted_rand(person, candidate) for person in people]
    assert panel.by_pairs(votes[-1]).scores == pytest.approx(rands)


@given(crowds)
def test_no_ones_own_answer_beats_the_far_edge(crowd):
    far = find_ceiling([answer(str(at), labels) for at, labels in enumerate(crowd)]).far
    for own in crowd:
        assert far.ce.mean() <= np.mean([clustering_error(each, own) for each in crowd]) + 1e-9
        assert far.ari.mean() >= np.mean([adjusted_rand(each, own) for each in crowd]) - 1e-9


@pytest.mark.parametrize("name", POPULATIONS)
def test_the_far_edge_is_the_best_of_all_labelings(name):
    readings = [tuple(x) for x in np.random.default_rng(0).choice(list(POPULATIONS[name]), 9)]
    far = find_ceiling([answer(str(at), points_of(x)) for at, x in enumerate(readings)]).far
    shares = {reading: people / 9 for reading, people in Counter(readings).items()}
    assert (far.ce.mean(), far.ari.mean()) == pytest.approx(best_possible(shares))


@pytest.mark.parametrize("name", POPULATIONS)
@pytest.mark.parametrize("people", [5, 60])
def test_the_band_holds_a_populations_best_possible_score(name, people):
    ce, ari = best_possible(POPULATIONS[name])
    edges = simulated_edges(POPULATIONS[name], people, sets=16)
    # How far each edge lies outside the truth, beside the chance error of that mean.
    margins = (edges - [ce, ari, ce, ari]) * [1, -1, -1, 1]
    assert (margins.mean(axis=0) > -3 * margins.std(axis=0) / 4).all()
    assert margins.mean(axis=0).max() < (0.3 if people == 5 else 0.09)


def test_a_person_is_never_predicted_by_their_own_repeat():
    found = find_ceiling([answer("a", FOUR), answer("a", FOUR, showing=2), answer("b", HALVES)])
    assert found.cautious.ce.tolist() == [0.5, 0.5, 0.5]
    assert found.far.ce @ [0.25, 0.25, 0.5] == 0.25


def test_the_ceiling_does_not_depend_on_peoples_codes_or_order():
    rng = np.random.default_rng(0)
    people = [with_slips((FOUR, HALVES)[at % 2], rng) for at in range(14)]
    tables = [Agreement(study_of(*crowd)).table() for crowd in (people, people[::-1])]
    assert tables[0].at[0, "ceiling_ce"] == pytest.approx(tables[1].at[0, "ceiling_ce"])


def test_the_ceilings_k_is_the_peoples():
    ranking = rank(score(study_of(FOUR, FOUR, HALVES, NOTHING), ["one"])).set_index("method")
    assert ranking.at["other people", "k_found"] == 2.5


def crowd_of(readings, sets="uvwxyz"):
    """``readings(person, set)`` gives each of eight people's answer."""
    answers = (answer(str(i), readings(i, name), name) for i in range(8) for name in sets)
    return study(answers, sets)


def verdict_on(data, specs):
    scores = score(data, specs)
    return verdict(scores, rank(scores))


def test_gap_closed_is_taken_against_the_far_edge_and_has_an_interval():
    # Floor (halves) 6/8 × 1/2, far edge (four) 2/8 × 1/2, and three clusters miss 1/4.
    data = crowd_of(lambda i, name: HALVES if (i + ord(name)) % 4 == 0 else FOUR)
    three = {"three": dict.fromkeys(data.sets, np.minimum(FOUR, 2))}
    row = rank(score(data, ["kmeans:k=4"], three)).set_index("method")
    assert row.loc[["kmeans:k=4", "three"], "ce_gap_closed"].tolist() == pytest.approx([1, 0.5])
    assert 0 < row.at["three", "ce_gap_closed_low"] <= 0.5 <= row.at["three", "ce_gap_closed_high"]
    assert row.at["other people", "ce_gap_closed"] < 1


def test_no_winner_is_claimed_if_the_interval_against_the_floor_includes_zero():
    found = verdict_on(crowd_of(lambda i, name: HALVES if name in "uv" else FOUR), ["kmeans:k=4"])
    assert found == ("No winner: these data do not tell kmeans:k=4 from a trivial answer.", None, 0)


def test_a_winner_needs_enough_people_and_a_lead_over_every_method():
    data = crowd_of(lambda i, name: FOUR)
    assert verdict_on(data, ["kmeans:k=4", "kmeans:k=3"]).winner == "kmeans:k=4"
    assert verdict_on(data, ["kmeans:k=4", "average:k=4"]).sentence == (
        "No single winner: these data do not tell kmeans:k=4 from average:k=4."
    )
    assert "2 people are too few" in verdict_on(study_of(FOUR, FOUR), ["kmeans:k=4"]).sentence
