import itertools
import json
from collections import Counter

import numpy as np
import pytest

from lassolab.core import InputError, PointSet
from lassolab.storage.reading import SetEntry
from lassolab.storage.records import ParticipantRow
from lassolab.study import Study
from lassolab.study.participation import steps
from lassolab.study.participation.assignment import StationNumber
from lassolab.study.participation.events import Continue
from lassolab.study.participation.order import plan_trials
from lassolab.study.participation.station import Station, deal_station
from lassolab.study.protocol import Protocol
from tests.storage.simulated import answer, copy_of, enrol, finish, new_study, on_set, sql

SIZE = {"vary": "within", "levels": {"small": {"dot_size": 4}, "large": {"dot_size": 12}}}
TASK = {
    "vary": "between",
    "levels": {
        "groups": {"instructions": "Loop groups."},
        "shapes": {"instructions": "Loop shapes."},
    },
}


def factor(vary, n):
    return {"vary": vary, "levels": {f"level{i}": {} for i in range(n)}}


def dealt(people, station=None, n_sets=4, **settings):
    sets = [SetEntry(f"s{i}", f"s{i}", 5, False) for i in range(n_sets)]
    protocol, taken, plans = Protocol(**settings), Counter(), []
    for number in range(people):
        person = ParticipantRow(f"{station}{number}", "")
        plans.append(plan_trials(protocol, 0, person, sets, taken, station))
        taken[plans[-1][0]] += 1
    return plans


def spread(values, n_kinds):
    counts = [*Counter(values).values()]
    return max(counts) - (min(counts) if len(counts) == n_kinds else 0)


def test_each_person_gets_each_set_at_every_crossing_within():
    factors = {"a": factor("within", 2), "b": factor("within", 3), "c": factor("between", 2)}
    for place, trials in dealt(3, factors=factors, order="shuffled", showings=2, mirror=True):
        seen = Counter((trial.set, trial.levels, trial.mirrored) for trial in trials)
        assert (len(seen), set(seen.values())) == (4 * 6 * 2, {1})
        assert len({(trial.set, trial.showing) for trial in trials}) == len(trials)
        assert {json.loads(t.levels)["c"] for t in trials} == {json.loads(place.levels)["c"]}


@pytest.mark.parametrize("n", [2, 3, 4])
def test_levels_take_each_place_and_follow_each_other_equally_in_each_condition(n):
    factors = {"a": factor("within", n), "b": factor("between", 2)}
    orders = [[t.levels for t in trials] for _, trials in dealt(4 * n, n_sets=1, factors=factors)]
    places = Counter(pair for order in orders for pair in enumerate(order))
    neighbours = Counter(pair for order in orders for pair in itertools.pairwise(order))
    assert (len(places), set(places.values())) == (2 * n * n, {2})
    assert (len(neighbours), set(neighbours.values())) == (2 * n * (n - 1), {2})


def test_no_condition_is_tied_to_an_order_of_sets():
    for station in (None, StationNumber(1, 2), StationNumber(2, 2)):
        plans = dealt(8, station, factors={"b": factor("between", 2)}, order="balanced")
        assert len({place for place, _ in plans}) == 8


def test_no_order_of_levels_is_tied_to_an_order_of_sets():
    for station in (None, StationNumber(1, 2), StationNumber(2, 2)):
        plans = dealt(8, station, factors={"a": factor("within", 2)}, order="balanced")
        assert len({place for place, _ in plans}) == 8


@pytest.mark.parametrize("station", [None, StationNumber(1, 2), StationNumber(2, 2)])
def test_conditions_do_not_all_begin_with_one_level(station):
    factors = {"a": factor("within", 2), "b": factor("between", 6)}
    firsts = [json.loads(trials[0].levels)["a"] for _, trials in dealt(6, station, factors=factors)]
    assert sorted(Counter(firsts).values()) == [3, 3]


def test_two_stations_share_out_all_six_orders_of_three_levels():
    factors = {"a": factor("within", 3), "b": factor("between", 2)}
    north, south = (
        [tuple(t.levels for t in trials) for _, trials in dealt(14, station, 1, factors=factors)]
        for station in (StationNumber(1, 2), StationNumber(2, 2))
    )
    for here, there in itertools.product(range(1, 15), repeat=2):
        assert spread(north[:here] + south[:there], 2 * 6) <= 1


def test_two_stations_are_balanced_together_wherever_they_stop():
    factors = {"a": factor("between", 2), "b": factor("between", 3), "c": factor("within", 2)}
    north, south = (
        [
            place
            for place, _ in dealt(
                14, StationNumber(number, 2), 30, factors=factors, order="balanced"
            )
        ]
        for number in (1, 2)
    )
    for here, there in itertools.product(range(1, 15), repeat=2):
        places = north[:here] + south[:there]
        assert spread((place.levels for place in places), 6) <= 1
        assert len({place.slot for place in places}) == here + there  # no row is repeated
    assert len({place.levels for place in north}) == 6  # a station is no condition


def test_five_stations_start_on_different_rows():
    first = [dealt(3, StationNumber(number, 5), 30, order="balanced") for number in range(1, 6)]
    assert len({place.slot for plans in first for place, _ in plans}) == 15


def test_stations_suggest_different_codes(study, tmp_path, lassolab):
    numbers = []
    for number in (1, 2):
        copy = copy_of(study, tmp_path / f"{number}.db")
        lassolab("station", copy.path, number, "--of", 2)
        numbers.append({Station(copy).suggest_code().split("-")[1] for _ in range(200)})
    assert len(numbers[0]) > 150
    assert not numbers[0] & numbers[1]
    assert "from 1 to 2" in lassolab("station", study.path, 3, "--of", 2, ok=False).stderr


def test_an_excluded_persons_condition_is_dealt_again(tmp_path):
    study = new_study(tmp_path / "s.db", factors={"a": factor("between", 9)})
    first = enrol(study, "A")
    for code in "BCDEFGHI":
        enrol(study, code)
    study.exclude("A", "asleep")
    assert enrol(study, "J").state.person.levels == first.state.person.levels


def test_instructions_come_again_only_when_a_level_changes_them(tmp_path):
    study = new_study(tmp_path / "s.db", practice=True, factors={"task": TASK | {"vary": "within"}})
    session, seen = enrol(study, "A"), []
    while session.current:
        if isinstance(step := session.step, steps.Instructions):
            seen.append((step.trial, step.text == f"Loop {session.current.trial.levels['task']}."))
            session.send(Continue(step.name, step.trial))
        answer(session, 1)
    assert seen == [(0, True), (4, True)]


def test_a_check_looks_like_any_set_and_is_never_scored(tmp_path):
    study = new_study(tmp_path / "s.db", checks=True, time_limit=9)
    session = answer(enrol(study, "A"), 2)
    check = session.current.trial
    assert (check.practice, check.number, check.total, check.time_limit) == (False, 3, 4, 9)
    assert len(check.points) == 120
    answer(session)
    data = study.load()
    assert [a.set for a in data.answers] == list(data.sets) == ["set0", "set1", "set2"]
    assert [a.set for a in data.checks] == list(data.check_sets) == ["(check)"]


def test_a_check_may_be_a_file_or_one_of_the_studys_sets(tmp_path):
    (tmp_path / "easy.csv").write_text("x,y,class\n1,2,a\n1,3,a\n9,5,b\n9,6,b\n")
    (tmp_path / "p.toml").write_text('checks = ["easy.csv", "rings"]')
    study = Study.create(tmp_path / "s.db", ["eye", "rings"], tmp_path / "p.toml")
    study.rename_set("easy", "plain")
    for code, labels in (("right", [0, 0, 1, 1]), ("wrong", [0, 1, 0, 1])):
        session = answer(enrol(study, code), 1)
        finish(session, labels)
        finish(session, study.point_set("rings").labels)
    data = study.load()
    assert (list(data.sets), set(data.check_sets)) == (["eye"], {"plain", "rings"})
    people = study.agreement("people").set_index("participant")
    assert people.checks_failed.to_dict() == {"right": 0, "wrong": 1}


def test_a_check_needs_its_obvious_answer(tmp_path):
    (tmp_path / "bare.csv").write_text("x,y\n1,2\n3,5\n")
    for name in ("set1", str(tmp_path / "bare.csv")):
        with pytest.raises(InputError, match=r"checks: .* has no labels"):
            new_study(tmp_path / "s.db", checks=[name])


def test_dot_size_by_instructions_on_two_stations(tmp_path):
    """Simulated people see four heaps among small dots, and join them in pairs among large ones.

    The instructions change nothing.
    """
    rng = np.random.default_rng(0)
    heaps = np.arange(4).repeat(4)
    middles = np.array([(0, 0), (3, 0), (0, 9), (3, 9)])[heaps]
    sets = [PointSet(f"set{i}", middles + rng.normal(0, 0.3, middles.shape)) for i in range(3)]
    protocol = Protocol(order="balanced", factors={"size": SIZE, "task": TASK})
    main = Study.create(tmp_path / "main.db", sets, protocol)
    stations = [copy_of(main, tmp_path / f"{number}.db") for number in (1, 2)]
    for number, (station, people) in enumerate(zip(stations, (7, 9), strict=True), start=1):
        deal_station(station, number, 2)
        with station.database.batch():
            for _ in range(people):
                session = enrol(station, Station(station).suggest_code())
                while current := on_set(session):
                    joins = rng.random() < {4: 0.1, 12: 0.9}[current.trial.settings.dot_size]
                    finish(session, heaps // 2 if joins else heaps)
    main.merge(*(station.path for station in stations))

    cells = Counter(tuple(sorted(a.levels.items())) for a in main.load().answers)
    assert (len(cells), set(cells.values())) == (4, {8 * 3})
    first = "SELECT count(*) FROM trials WHERE position = 1 GROUP BY levels"
    assert sql(main.path, first) == [(4,)] * 4
    assert sql(main.path, "SELECT count(DISTINCT station) FROM trials") == [(2,)]
    found = main.agreement("levels")
    effects = found[found.p_adjusted < 0.05]
    assert set(effects.factor) == {"size"}
    assert "clusters" in set(effects.measure)
    assert found[found.factor == "task"].p_adjusted.notna().any()
    assert found.groupby("factor").paired.all().to_dict() == {"size": True, "task": False}
