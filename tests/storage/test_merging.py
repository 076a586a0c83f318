import itertools

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from lassolab.core import Exclusion, InputError, PointSet
from lassolab.storage import ConflictError, merging
from lassolab.study.file import StudyFile
from lassolab.study.participation.station import Station
from tests.storage.simulated import (
    answer,
    answers,
    bare_labelings,
    copy_of,
    enrol,
    files,
    new_study,
    record,
    record_note,
    rows,
    sql,
    stroke,
)

STEPS = ["enrol", "answer", "answer", "stroke", "exclude", "include", "rename", "withdraw", "sync"]


def act(step, study, other, number, pick):
    people = study.participant_progress()
    code = people[pick % len(people)].participant if people else None
    if step == "sync":
        study.merge(other.path, keep_first=True)
    elif step == "enrol" or code is None:
        answer(enrol(study, f"P{number}"), 1, number)
    elif step == "answer":
        answer(Station(study).find(code), 1, number)
    elif step == "stroke":
        session = Station(study).find(code)
        if session.current and not session.current.actions:
            record_note(session)
            record(session, stroke(seed=number))
    elif step == "exclude":
        study.exclude(code, f"reason {number}", set="set0" if pick % 2 else None)
    elif step == "include":
        study.include(code, set="set0" if pick % 2 else None)
    elif step == "rename":
        study.rename_participant(code, f"R{number}")
        study.rename_set(study.sets()[2].name, f"S{number}")
    else:
        study.withdraw(code)


@settings(max_examples=8, phases=[Phase.generate])
@given(
    st.lists(
        st.tuples(st.sampled_from(STEPS), st.integers(0, 2), st.integers(0, 5)),
        min_size=8,
        max_size=20,
    )
)
def test_stations_merge_to_one_result_in_any_order(tmp_path_factory, steps):
    folder = tmp_path_factory.mktemp("merge")
    master = new_study(folder / "master.db")
    answer(enrol(master, "shared"), 1)
    stations = [copy_of(master, folder / f"{i}.db") for i in range(3)]
    for number, (step, at, pick) in enumerate(steps):
        act(step, stations[at], stations[at - 1], number, pick)

    master.merge(*(station.path for station in stations), keep_first=True)
    for first, *others in itertools.permutations(stations):
        merged = copy_of(first, folder / "merged.db")
        for other in (*others, others[0]):
            merged.merge(other.path, keep_first=True)
        assert rows(merged) == rows(master)
    everyone = {row[0] for each in stations for row in rows(each)["participants"]}
    gone = {row[0] for each in stations for row in rows(each)["withdrawn"]}
    assert {row[0] for row in rows(master)["participants"]} == everyone - gone
    assert sql(master.path, "SELECT total(n_actions) FROM trials") == [
        (len(rows(master)["actions"]),)
    ]


def test_a_repeat_adds_nothing_a_later_state_adds_the_rest_and_a_clash_is_named(
    study, tmp_path, lassolab
):
    north, south = (copy_of(study, tmp_path / name) for name in ("north.db", "south.db"))
    session = answer(enrol(north, "P01"), 1)
    assert "1 participant, 1 labeling." in lassolab("merge", study.path, north.path).output
    before = study.path.read_bytes()
    assert "Nothing new" in lassolab("merge", study.path, north.path, study.path).output
    assert study.path.read_bytes() == before
    answer(session)
    assert "Added 2 labelings." in lassolab("merge", study.path, north.path).output
    assert rows(study) == rows(north)

    answer(enrol(south, "P01"))  # even with the very same answers
    answer(enrol(south, "P02"))
    before = study.path.read_bytes()
    message = lassolab("merge", study.path, south.path, ok=False).stderr
    assert "'P01'" in message
    assert "south.db" in message
    assert "rename STUDY --participant" in message
    assert "--keep-first" not in message
    assert study.path.read_bytes() == before
    lassolab("rename", south.path, "--participant", "P01", "P01-south")
    lassolab("merge", study.path, south.path)
    assert len(answers(study)) == 9


def test_two_sets_with_one_name_are_never_fused(study, tmp_path, lassolab):
    other = new_study(tmp_path / "other.db", [PointSet("set0", [[0, 0], [1, 1]])])
    answer(enrol(other, "A"))
    older = copy_of(other, tmp_path / "older.db")
    with pytest.raises(ConflictError, match="different sets have the name 'set0'"):
        study.merge(other.path)
    lassolab("rename", other.path, "--set", "set0", "pair")
    study.merge(older.path, other.path)
    assert list(answers(study)) == [("pair", "A", 1)]


def test_the_protocol_follows_a_set_that_was_renamed_elsewhere(tmp_path):
    study = new_study(tmp_path / "s.db", groups={"kids": {"sets": ["set1"]}})
    other = copy_of(study, tmp_path / "other.db")
    other.rename_set("set1", "easy")
    study.merge(other.path)
    answer(enrol(study, "A", "kids"))
    assert list(answers(study)) == [("easy", "A", 1)]


def test_two_answers_to_one_trial_wait_for_a_decision(study, tmp_path, lassolab):
    enrol(study, "A")
    early = copy_of(study, tmp_path / "early.db")
    answer(Station(early).find("A"), 1, seed=1)
    answer(Station(study).find("A"), 1, seed=2)
    with pytest.raises(ConflictError, match="two different answers to the set 'set0'"):
        study.merge(early.path)
    assert "--keep-first" in lassolab("merge", study.path, early.path, ok=False).stderr
    study.merge(early.path, keep_first=True)
    for table in ("trials", "actions"):
        assert rows(study)[table] == rows(early)[table]


def test_bare_labelings_from_any_moment_bring_no_withdrawn_person_back(study, tmp_path):
    session = enrol(study, "A")
    folders = []
    for seed in range(3):
        answer(session, 1, seed)
        folders.append(bare_labelings(study, tmp_path / str(seed)))
    study.exclude("A", "phone", set="set1")
    folders.append(bare_labelings(study, tmp_path / "excluded"))
    study.withdraw("A")
    assert [study.import_folder(folder).blocked for folder in folders] == [1] * 4
    assert not study.participant_progress()


def test_someone_withdrawn_as_bare_labelings_does_not_return_from_their_station(study, tmp_path):
    for seed, code in enumerate("AB"):
        answer(enrol(study, code), seed=seed)
    StudyFile.import_into(tmp_path / "other.db", bare_labelings(study, tmp_path / "bare"))
    other = StudyFile(tmp_path / "other.db")
    other.withdraw("A")
    before = copy_of(other, tmp_path / "before.db")
    assert other.merge(study.path).blocked == 1
    assert study.merge(before.path).erased == 1
    for each in (study, other):
        assert [person.participant for person in each.participant_progress()] == ["B"]


def test_a_withdrawn_code_may_go_to_someone_who_answers_alike(study, tmp_path):
    answer(enrol(study, "A"))
    study.withdraw("A")
    station = copy_of(study, tmp_path / "station.db")
    answer(enrol(station, "A"))
    assert study.merge(station.path).labelings == 3


def test_withdrawal_keeps_nothing_that_comes_from_the_code_alone(study, tmp_path):
    other = copy_of(study, tmp_path / "other.db")
    for each in (study, other):
        enrol(each, "P01")
        each.withdraw("P01")
    assert not set(rows(study)["withdrawn"]) & set(rows(other)["withdrawn"])


def test_a_copy_from_before_a_set_took_our_name_counts_no_answer_twice(tmp_path):
    points = [[0, 0], [1, 1]]
    study = new_study(tmp_path / "s.db", [PointSet("pair", points)])
    station = new_study(tmp_path / "station.db", [PointSet("Pair (1)", points)])
    answer(enrol(station, "A"))
    older = copy_of(station, tmp_path / "older.db")
    station.rename_set("Pair (1)", "pair")
    study.merge(station.path)
    assert not any(study.merge(older.path))
    assert list(answers(study)) == [("pair", "A", 1)]


def test_one_set_under_two_names_stays_two_sets(tmp_path):
    study = new_study(tmp_path / "s.db", [PointSet("first", [[0, 0], [1, 1]])])
    station = copy_of(study, tmp_path / "station.db")
    station.add_sets([PointSet("again", [[0, 0], [1, 1]])])
    answer(enrol(station, "A"))
    study.merge(station.path)
    assert rows(study) == rows(station)


def test_bare_labelings_and_their_station_are_one_person_in_either_order(study, tmp_path):
    answer(enrol(study, "A"))
    bare = bare_labelings(study, tmp_path / "bare")
    assert not any(study.import_folder(bare))
    StudyFile.import_into(tmp_path / "other.db", bare)
    other = StudyFile(tmp_path / "other.db")
    other.merge(study.path)
    for table in ("participants", "trials", "actions"):
        assert rows(other)[table] == rows(study)[table]
    study.withdraw("A")
    assert study.import_folder(bare).blocked == 1
    assert not answers(study)


def test_a_damaged_station_is_refused(study, tmp_path):
    other = copy_of(study, tmp_path / "other.db")
    answer(enrol(other, "A"))
    sql(other.path, "UPDATE trials SET labels = x'00'")
    with pytest.raises(InputError, match=r"other\.db.*damaged"):
        study.merge(other.path)


def test_a_withdrawn_child_is_gone_from_the_bytes_and_stays_out(tmp_path, lassolab):
    study = new_study(tmp_path / "s.db", questions=[{"name": "note", "text": "?"}])
    answer(enrol(study, "ADULT", note="fine"))
    child = answer(enrol(study, "CHILD-FIRST", note="Elm Street " * 900), 2, seed=7)
    record(child, stroke(seed=7))
    study.rename_participant("CHILD-FIRST", "CHILD-17")
    older = copy_of(study, tmp_path / "older.db")
    for format in ("tidy", "clustbench"):
        study.export(tmp_path / format, format)
    traces = b"CHILD", b"Elm Street", stroke(seed=7).vertices.tobytes()
    assert all(trace in study.path.read_bytes() for trace in traces)

    assert "--yes" in lassolab("withdraw", study.path, "CHILD-17", ok=False).stderr
    assert "Older copies" in lassolab("withdraw", study.path, "CHILD-17", "--yes").output
    assert "left out: 1" in lassolab("merge", study.path, older.path).output
    for format in ("tidy", "clustbench"):
        assert study.import_folder(tmp_path / format).blocked == 1
    assert older.merge(study.path).erased == 1
    for each in (study, older):
        assert not any(trace in each.path.read_bytes() for trace in traces)
        assert {code for _, code, _ in answers(each)} == {"ADULT"}
        assert Station(each).interrupted() is None
    assert not list(tmp_path.glob("*-journal"))

    study.export(tmp_path / "new")
    StudyFile.import_into(tmp_path / "third.db", tmp_path / "new")
    assert StudyFile(tmp_path / "third.db").import_folder(tmp_path / "tidy").blocked == 1
    for format in ("tidy", "clustbench"):
        study.export(tmp_path / format, format)
        assert not any(b"CHILD" in data for data in files(tmp_path / format).values())
    assert not list(tmp_path.glob("clustbench/*.labels1.gz"))


def test_a_withdrawal_reports_progress_and_can_be_called_off(study):
    def cancel(task, done, total):
        if task == "Rebuilding the file":
            raise KeyboardInterrupt

    answer(enrol(study, "A"))
    before = rows(study)
    with pytest.raises(KeyboardInterrupt):
        study.withdraw("A", progress=cancel)
    assert rows(study) == before


def test_exclusions_are_honoured_reversible_and_merged(tmp_path, lassolab):
    study = new_study(tmp_path / "s.db", showings=2)
    for code in "AB":
        answer(enrol(study, code))
    everything = answers(study)
    lassolab("exclude", study.path, "A", "--reason", "asleep")
    lassolab("exclude", study.path, "B", "--set", "set1", "--showing", 2, "--reason", "phone")
    assert study.load().exclusions == (Exclusion("A", "asleep"), Exclusion("B", "phone", "set1", 2))
    assert len(answers(study)) == 5
    assert [why for _, why in study.answers_to("set1")] == ["asleep", "asleep", "", "phone"]
    assert len(study.trial_log("B", "set1", 2).actions) == 2
    study.export(tmp_path / "out")
    assert len((tmp_path / "out/labelings.csv").read_text().splitlines()) == 1 + 5 * 6

    older = copy_of(study, tmp_path / "older.db")
    lassolab("include", study.path, "A")
    lassolab("include", study.path, "B", "--set", "set1")
    study.merge(older.path)
    older.merge(study.path)
    assert answers(study) == answers(older) == everything
    assert "no participant 'C'" in lassolab("include", study.path, "C", ok=False).stderr
    assert "needs a reason" in lassolab("exclude", study.path, "A", "--reason", "", ok=False).stderr


def test_a_large_merge_does_not_keep_all_its_pages_in_memory(study):
    with study.database.writing(merging._SPILL_LATE) as db:
        assert db.exec_driver_sql("PRAGMA cache_spill").scalar() > 0
