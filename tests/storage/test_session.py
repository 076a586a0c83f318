import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import numpy as np
import pytest

from lassolab.core import Action, ActionKind, InputError
from lassolab.storage import collecting, database
from lassolab.study.file import StudyFile
from lassolab.study.participation.session import (
    ConflictError,
    Enrolment,
    Pause,
    SaveError,
    Station,
    Trial,
)
from lassolab.study.protocol import Protocol
from tests.storage.simulated import answer, answers, enrol, new_study, rows, sql, stroke


def test_a_returning_code_resumes_with_its_strokes_and_time(tmp_path):
    study = new_study(tmp_path / "s.db", order="shuffled")
    session = answer(enrol(study, "A"), 2)
    trial = session.current_trial()
    for number in range(3):
        session.record(trial, number, stroke(number))
    session.record_pause(trial, Pause("stop", elapsed=9.0))

    again = Station(StudyFile(study.path)).interrupted()
    resumed = again.current_trial()
    assert (again.code, again.begun) == ("A", True)
    assert (resumed.key, resumed.number, resumed.total, resumed.elapsed) == (trial.key, 3, 3, 9.0)
    for number, action in enumerate(resumed.actions):
        assert np.array_equal(action.vertices, stroke(number).vertices)
        assert np.array_equal(action.times, stroke(number).times)
        assert (action.cluster, action.device, action.canvas) == (number, "mouse", (800, 600))
    assert len(resumed.actions) == 3
    assert len(answers(study)) == 2
    assert sorted(cell.state for cell in study.grid()) == ["finished", "finished", "started"]


def test_only_the_last_person_counts_as_interrupted(study):
    station = Station(study)
    enrol(study, "A")
    answer(enrol(study, "B"))
    assert station.interrupted() is None
    answer(station.find(" A "), 1)
    station.interrupted().set_aside()
    assert station.interrupted() is None
    assert station.find("A").current_trial().number == 2


def test_every_call_may_be_repeated(study):
    station = Station(study)
    enrolment, pause = Enrolment("A", station.protocol()), Pause("resume")
    trial = station.enrol(enrolment).current_trial()
    states = []
    for _ in range(2):
        session = station.enrol(enrolment)
        session.record_pause(trial, pause)
        session.record(trial, 0, stroke(np.int64(0)))
        session.finish(trial, [5, 5, 2, -1, 9, 2], n_actions=1, seconds=3, confidence=np.int64(4))
        states.append(rows(study))
    assert states[0] == states[1]
    (stored,) = study.load().answers
    assert (stored.labels.tolist(), stored.confidence) == ([1, 1, 0, -1, 2, 0], 4)


def test_a_second_window_cannot_interleave(study):
    first, second = enrol(study, "A"), Station(study).find("A")
    trial = first.current_trial()
    first.record(trial, 0, stroke(seed=1))
    before = rows(study)
    with pytest.raises(ConflictError, match="another window"):
        second.record(trial, 0, stroke(seed=2))
    with pytest.raises(ConflictError):
        second.finish(trial, [-1] * 6, n_actions=0, seconds=1)
    assert rows(study) == before
    first.finish(trial, [0] * 6, n_actions=1, seconds=2)
    with pytest.raises(ConflictError):
        second.record(trial, 1, stroke(seed=2))


def test_an_open_window_cannot_write_for_someone_withdrawn(study):
    session = enrol(study, "A")
    trial = session.current_trial()
    study.withdraw("A")
    enrol(study, "A")
    with pytest.raises(ConflictError, match="no longer"):
        session.record(trial, 0, stroke())


@contextmanager
def broken(kind, study, monkeypatch):
    with monkeypatch.context() as patch, closing(sqlite3.connect(study.path)) as other:
        patch.setattr(collecting, "_SAVE_BUSY_TIMEOUT", "busy_timeout = 10")
        if kind == "locked":
            other.execute("BEGIN EXCLUSIVE")
        if kind == "being read":
            other.execute("BEGIN")
            other.execute("SELECT * FROM sets").fetchall()
        if kind == "full":
            patch.setattr(database, "_PRAGMAS", "PRAGMA max_page_count = 1")
        if kind == "read-only":  # a file's permissions do not bind root
            patch.setattr(database, "_PRAGMAS", "PRAGMA query_only = ON")
        if kind == "moved":
            other.close()
            study.path.rename(study.path.with_name("away"))
        yield
        if kind == "moved":
            assert not study.path.exists()
            study.path.with_name("away").rename(study.path)


@pytest.mark.parametrize("kind", ["locked", "being read", "full", "read-only", "moved"])
def test_a_failed_save_says_why_and_can_be_retried(kind, study, monkeypatch):
    session = enrol(study, "A")
    trial = session.current_trial()
    long = Action(ActionKind.LASSO, 0, np.zeros((5000, 2)), np.zeros(5000))
    cause = "locked" if kind == "being read" else kind
    with broken(kind, study, monkeypatch), pytest.raises(SaveError, match=f"study.db: .*{cause}"):
        session.record(trial, 0, long)
    assert session.current_trial().actions == ()
    session.record(trial, 0, long)
    assert len(session.current_trial().actions) == 1


def test_people_label_while_the_researcher_exports(study, tmp_path):
    def label(code):
        answer(enrol(StudyFile(study.path), code))

    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(label, code) for code in "ABC"]
        while not all(job.done() for job in jobs):
            study.export(tmp_path / "out")
    assert [job.exception() for job in jobs] == [None] * 3
    assert study.export(tmp_path / "out") == 9


def test_a_long_read_lets_saves_through(study, tmp_path, monkeypatch):
    monkeypatch.setattr(collecting, "_SAVE_BUSY_TIMEOUT", "busy_timeout = 0")
    session = enrol(study, "A")
    study.export(tmp_path / "out", progress=lambda *_: answer(session, 1))
    assert session.current_trial() is None


def test_nothing_is_stored_before_enrolment(tmp_path):
    question = {"name": "age", "text": "Age?", "choices": [6, 7]}
    study = new_study(tmp_path / "s.db", consent="May we?", questions=[question])
    before, station = study.path.read_bytes(), Station(study)
    assert station.find(station.suggest_code()) is None
    for code, given in (
        ("A", {}),
        ("A", {"age": "8"}),
        (" ", {"age": "6"}),
        ("a\nb", {"age": "6"}),
    ):
        with pytest.raises(InputError):
            enrol(study, code, **given)
    assert study.path.read_bytes() == before
    enrol(study, "A", age="6")
    assert sql(study.path, "SELECT consented, assented, answers FROM participants") == [
        (1, 0, '{"age": "6"}')
    ]
    with pytest.raises(InputError, match="already in use"):
        enrol(study, "A", age="7")


def test_each_person_keeps_the_protocol_that_they_saw(study):
    station = Station(study)
    enrol(study, "early")
    seen = station.protocol()
    study.set_protocol(Protocol(instructions="New", practice=True, time_limit=5))
    station.enrol(Enrolment("reading meanwhile", seen))
    late = enrol(study, "late")
    for code in ("early", "reading meanwhile"):
        assert (station.find(code).settings.instructions, station.find(code).n_trials) == ("", 3)
    practice = late.current_trial()
    assert (practice.practice, practice.total, practice.time_limit) == (True, 1, None)
    assert (late.next_trial(practice).number, late.next_trial(practice).time_limit) == (1, 5)
    answer(late)
    assert list(study.load().sets) == ["set0", "set1", "set2"]
    assert len(answers(study)) == 3


def test_a_break_is_offered_once(tmp_path):
    session = enrol(new_study(tmp_path / "s.db", break_every=2), "A")
    assert not answer(session, 1).current_trial().break_before
    trial = answer(session, 1).current_trial()
    assert trial.break_before
    session.record_pause(trial, Pause("break", seconds=30.0))
    assert not session.current_trial().break_before


@pytest.mark.parametrize(
    ("mirrored", "rotation", "seen"),
    [(False, 0, [2, 1]), (True, 0, [-2, 1]), (False, 90, [-1, 2]), (True, 270, [1, 2])],
)
def test_a_showing_is_mirrored_and_then_turned_anticlockwise(mirrored, rotation, seen):
    points = np.array([[2.0, 1.0], [1e9 + 0.1, -1e-10]])
    trial = Trial(None, 0, 1, 1, False, points, mirrored, rotation)
    assert trial.to_view(points)[0].tolist() == seen
    assert np.array_equal(trial.to_set(trial.to_view(points)), points)
