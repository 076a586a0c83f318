import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest

from lassolab.core import Action, ActionKind, InputError
from lassolab.storage import ConflictError, SaveError, database
from lassolab.study.file import StudyFile
from lassolab.study.participation import station as station_module
from lassolab.study.participation import steps
from lassolab.study.participation.admission import Enrolment
from lassolab.study.participation.events import (
    Act,
    Answers,
    Continue,
    Display,
    Finish,
    Note,
    Rating,
    Show,
)
from lassolab.study.participation.refusal import Refusal
from lassolab.study.participation.station import Station
from lassolab.study.participation.trial import Trial
from lassolab.study.protocol import Protocol
from tests.storage.simulated import (
    answer,
    answers,
    draw,
    enrol,
    finish,
    new_study,
    on_set,
    record,
    record_note,
    rows,
    sql,
    stroke,
)

DISPLAY = Display(6.5, 0.5, 600, canvas=(800, 640), screen=(1920, 1080), scaling=1.5)
EFFORT = {"name": "effort", "text": "How hard?", "min": 1, "max": 9}


def reopened(study, code="A"):
    return Station(StudyFile(study.path)).find(code)


def test_a_returning_code_resumes_with_its_strokes_and_time(tmp_path):
    study = new_study(tmp_path / "s.db", order="shuffled")
    session = answer(enrol(study, "A"), 2)
    for number in range(3):
        draw(session, [number])
    record_note(session, "stop", 9.0)

    resumed = Station(StudyFile(study.path)).interrupted().current
    assert (resumed.trial.key, resumed.elapsed) == (session.current.trial.key, 9.0)
    assert (resumed.trial.number, resumed.trial.total) == (3, 3)
    assert resumed.labeling.labels.tolist() == [0, 1, 2, -1, -1, -1]
    for stored, drawn in zip(resumed.actions, session.current.actions, strict=True):
        assert np.array_equal(stored.vertices, drawn.vertices)
        assert np.array_equal(stored.times, drawn.times)
        assert (stored.device, stored.canvas) == ("mouse", (800, 600))
    assert sorted(cell.state for cell in study.grid()) == ["finished", "finished", "started"]


def test_each_step_of_a_whole_protocol_survives_a_restart(tmp_path):
    study = new_study(
        tmp_path / "s.db",
        instructions="Loop.",
        sets_per_person=2,
        break_every=1,
        time_limit=5,
        confidence=3,
        questions_after=[EFFORT],
        debrief="Why.",
    )
    enrol(study, "A")
    for step, event in [
        (steps.Instructions(0, "Loop."), Continue("instructions")),
        (steps.Draw(0), Finish(0, 0, 5)),
        (steps.Rate(0, 3), Rating(0, 2)),
        (steps.TimeUp(1), Continue("time_up", 1)),
        (steps.Break(1), Continue("break", 1, 30.0)),
        (steps.Draw(1), Finish(1, 0, 2)),
        (steps.Rate(1, 3), Rating(1, 3)),
        (steps.Questions(study.protocol().questions_after), Answers({"effort": "2,5"})),
        (steps.Debrief("Why."), Continue("debrief")),
    ]:
        session = Station(study).interrupted()
        assert session.step == step
        session.send(event)
    assert (reopened(study).step, Station(study).interrupted()) == (steps.Thanks(), None)
    query = "SELECT seconds, timed_out, confidence FROM trials ORDER BY position"
    assert sql(study.path, query) == [(5, 1, 2), (2, 0, 3)]
    assert sql(study.path, "SELECT kind, seconds FROM events") == [("break", 30)]
    assert sql(study.path, "SELECT answers FROM participants") == [('{"effort": "2.5"}',)]


BRUSH = Action(ActionKind.BRUSH, 0, np.zeros((1, 2)), np.zeros(1), radius=1.0)


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        (Finish(0, 0, 9999), "from 0 to 5 s"),
        (Act(0, 0, replace(stroke(), elapsed=9999)), "from 0 to 5 s"),
        (Note(0, "stop", float("nan")), "from 0 to 5 s"),
        (Note(0, "stop", -1), "from 0 to 5 s"),
        (Finish(0, 0, 1), "put every dot in a group"),
        (Finish(0, 3, 5), "has had 0 actions"),
        (Rating(0, 3), "No rating"),
        (Act(0, 0, Action(ActionKind.DELETE, 0)), "never drawn"),
        (Act(0, 0, Action(ActionKind.UNDO, 2**70)), "never drawn"),
        (Act(0, 1, stroke()), "has had 0 actions"),
        (Act(1, 0, stroke()), "not on trial 1"),
        (Act(-1, 0, stroke()), "not on trial -1"),
        (Act(0, 0, BRUSH), "does not offer the brush"),
        (Act(0, 0, replace(stroke(), vertices=np.full((4, 2), np.inf))), "finite"),
        (Act(0, 0, replace(stroke(), times=np.zeros(3))), "each vertex"),
        (Act(0, 0, replace(stroke(), device="=1+1")), "no device"),
        (Note(0, "view", 1, (2.0, 0.0, 0.0)), "does not allow zooming"),
        (Note(0, "break", 1), "no event"),
        (Show(0, replace(DISPLAY, opacity=7)), "No screen"),
        (Continue("break", 1), "on the page 'draw'"),
        (Continue("debrief"), "not being debriefed"),
        (Answers({}), "not being asked"),
    ],
)
def test_an_impossible_event_is_refused_and_changes_nothing(event, cause, tmp_path):
    settings = {"time_limit": 5, "assign_all": True, "confidence": 5, "zoom": False}
    study = new_study(tmp_path / "s.db", tools=["lasso"], **settings)
    session = enrol(study, "A")
    before = study.path.read_bytes(), session.state
    with pytest.raises(Refusal, match=cause):
        session.send(event)
    assert (study.path.read_bytes(), session.state) == before


def test_a_rating_is_on_the_scale_and_ends_the_drawing(tmp_path):
    study = new_study(tmp_path / "s.db", confidence=5)
    session = enrol(study, "A")
    session.send(Finish(0, 0, 3))
    for confidence in (99, 0, 2.5):
        with pytest.raises(Refusal, match="from 1 to 5"):
            session.send(Rating(0, confidence))
    with pytest.raises(ConflictError):
        session.send(Act(0, 0, stroke()))
    session.send(Note(0, "stop", 60))
    session.send(Rating(0, np.int64(4)))
    assert [(a.confidence, a.seconds) for a in study.load().answers] == [(4, 3)]


def test_no_set_is_drawn_before_its_instructions(tmp_path):
    session = enrol(new_study(tmp_path / "s.db", instructions="Read me."), "A")
    with pytest.raises(Refusal, match="'instructions'"):
        session.send(Act(0, 0, stroke()))


def test_the_labels_are_what_the_log_leads_to(study):
    session = enrol(study, "A")
    for members in ([0, 1], [2], [3, 4], [5]):
        draw(session, members)
    record(session, Action(ActionKind.UNDO))
    record(session, Action(ActionKind.DELETE, 1))
    finish(session)
    assert answers(study) == {("set0", "A", 1): [0, 0, -1, 1, 1, -1]}


def test_what_was_shown_is_recorded(study):
    session = enrol(study, "A")
    view = Note(0, "view", 2, (2.0, 0.5, -1.0))
    for event in (Show(0, DISPLAY), Note(0, "blur", 1), Note(0, "focus", 1), view):
        session.send(event)
    session.send(Note(0, "tick", 7))
    assert (reopened(study).current.view, reopened(study).current.elapsed) == ((2, 0.5, -1), 7)
    log = study.trial_log("A", "set0")
    assert [event.kind for event in log.events] == ["blur", "focus", "view"]
    row = log.trial
    assert (row.dot_size, row.opacity, row.plot_size) == (6.5, 0.5, 600)
    assert (row.screen_width, row.screen_height, row.screen_scaling) == (1920, 1080, 1.5)
    assert row.station == session.state.person.station != ""


def test_only_the_last_person_counts_as_interrupted(study):
    station = Station(study)
    enrol(study, "A")
    answer(enrol(study, "B"))
    assert station.interrupted() is None
    answer(station.find(" A "), 1)
    station.set_aside(station.interrupted())
    assert station.interrupted() is None
    assert station.find("A").current.trial.number == 2


def test_a_save_whose_outcome_was_lost_may_be_repeated(tmp_path):
    study = new_study(tmp_path / "s.db", confidence=5)
    station = Station(study)
    enrolment = Enrolment("A", station.protocol())
    session = station.enrol(enrolment)
    events = Note(0, "resume", 0), Act(0, 0, stroke(np.int64(0))), Finish(0, 1, 3), Rating(0, 4)
    saves = [session.send_later(event) for event in events]
    for done in range(1, len(saves) + 1):
        saves[done - 1]()
        before = rows(study)
        station.enrol(enrolment)
        for save in saves[:done]:
            save()
        assert rows(study) == before
    assert len(answers(study)) == 1


def test_a_second_window_cannot_interleave(study):
    first, second = enrol(study, "A"), reopened(study)
    record(first, stroke(seed=1))
    before = rows(study)
    with pytest.raises(ConflictError, match="another window"):
        record(second, stroke(seed=2))
    with pytest.raises(ConflictError):
        finish(second)
    with pytest.raises(ConflictError):
        first.send(Act(0, 0, stroke(seed=2)))
    record_note(second, "stop", 1)
    assert rows(study) == before
    finish(first)
    with pytest.raises(ConflictError):
        first.send(Act(0, 1, stroke(seed=2)))


def test_the_researchers_decisions_outlast_the_next_stroke(study):
    session = enrol(study, "A")
    study.exclude("A", "sneezed", set="set0")
    study.rename_participant("A", "B")
    answer(session)
    assert set(answers(study)) == {("set1", "B", 1), ("set2", "B", 1)}


def test_an_open_window_cannot_write_for_someone_withdrawn(tmp_path):
    study = new_study(tmp_path / "s.db", wording={"withdrawn": "Já não está."})
    session = enrol(study, "A")
    study.withdraw("A")
    enrol(study, "A")
    with pytest.raises(ConflictError, match="Já não"):
        record(session, stroke())
    assert sql(study.path, "SELECT count(*) FROM participants") == [(1,)]


@pytest.mark.parametrize("copied_after", range(4))
@pytest.mark.parametrize("noticed_by", ["a save", "restore"])
def test_work_is_saved_again_over_an_older_copy(copied_after, noticed_by, study, tmp_path):
    station, sessions = Station(study), []
    work = [
        lambda: sessions.append(answer(station.enrol(Enrolment("A", station.protocol())))),
        lambda: sessions.append(station.enrol(Enrolment("B", station.protocol()))),
        lambda: draw(sessions[1], [0, 1]),
        lambda: answer(sessions[1], 1),
    ]
    for done, step in enumerate(work):
        if done == copied_after:
            shutil.copy(study.path, tmp_path / "older.db")
        step()
    before = answers(study), rows(study)["actions"]
    shutil.copy(tmp_path / "older.db", study.path)
    station.restore() if noticed_by == "restore" else record_note(sessions[1], "stop", 1)
    assert (answers(study), rows(study)["actions"]) == before
    answer(sessions[1])
    assert len(answers(study)) == 6


@contextmanager
def broken(kind, study, monkeypatch):
    with monkeypatch.context() as patch, closing(sqlite3.connect(study.path)) as other:
        patch.setattr("lassolab.storage.recovery.SAVE_BUSY_TIMEOUT", "busy_timeout = 10")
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
    on_set(session)
    long = Action(ActionKind.LASSO, 0, np.zeros((5000, 2)), np.zeros(5000))
    cause = "locked" if kind == "being read" else kind
    with broken(kind, study, monkeypatch), pytest.raises(SaveError, match=f"study.db: .*{cause}"):
        record(session, long)
    assert session.current.actions == reopened(study).current.actions == ()
    record(session, long)
    assert len(reopened(study).current.actions) == 1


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
    monkeypatch.setattr("lassolab.storage.recovery.SAVE_BUSY_TIMEOUT", "busy_timeout = 0")
    session = enrol(study, "A")
    study.export(tmp_path / "out", progress=lambda *_: answer(session, 1))
    assert session.current is None


def test_a_stroke_rereads_no_log_and_people_share_a_set(study, monkeypatch):
    station = Station(study)
    one, other = (station.enrol(Enrolment(code, station.protocol())) for code in "AB")
    assert one.current.trial.points is other.current.trial.points
    monkeypatch.setattr(station_module.collecting, "work_of", None)
    study.path.rename(study.path.with_name("away"))
    state, save = one.state.apply(Act(0, 0, stroke()), "2020-01-01T00:00:00.000+00:00")
    assert (len(state.current.actions), len(one.current.actions), save.action.number) == (1, 0, 0)


def test_nothing_is_stored_before_enrolment(tmp_path):
    question = {"name": "age", "text": "Age?", "choices": [6, 7]}
    study = new_study(tmp_path / "s.db", consent="May we?", questions=[question])
    before, station = study.path.read_bytes(), Station(study)
    assert station.find(station.suggest_code()) is None
    six = {"age": "6"}
    for code, given in (("A", {}), ("A", {"age": "8"}), (" ", six), ("a\nb", six)):
        with pytest.raises(InputError):
            enrol(study, code, **given)
    assert study.path.read_bytes() == before
    enrol(study, "A", age="6")
    assert sql(study.path, "SELECT consented, assented, answers FROM participants") == [
        (1, 0, '{"age": "6"}')
    ]
    with pytest.raises(InputError, match="already in use"):
        enrol(study, "A", age="7")


def test_a_preview_goes_to_the_end_stores_nothing_and_opens_no_ones_work(tmp_path):
    study = new_study(tmp_path / "s.db", practice=True, debrief="Why.")
    answer(enrol(study, "A"), 1)
    before, station = study.path.read_bytes(), Station(study, preview=True)
    assert station.interrupted() is station.find("A") is station.find_alike("a") is None
    session = answer(station.enrol(Enrolment("A", station.protocol())))
    assert session.send(Continue("debrief")) == steps.Thanks()
    station.set_aside(session)
    assert study.path.read_bytes() == before


def test_each_person_keeps_the_protocol_that_they_saw(study):
    station = Station(study)
    enrol(study, "early")
    seen = station.protocol()
    study.set_protocol(Protocol(instructions="New", practice=True, time_limit=5, dot_size=3))
    station.enrol(Enrolment("reading meanwhile", seen))
    late = enrol(study, "late")
    for code in ("early", "reading meanwhile"):
        state = station.find(code).state
        assert (state.settings.instructions, state.settings.dot_size, state.n_trials) == (
            "",
            None,
            3,
        )
    practice = late.current.trial
    assert (practice.practice, practice.total, practice.time_limit) == (True, 1, None)
    first = answer(late, 1).current.trial
    assert (first.number, first.time_limit, first.settings.dot_size) == (1, 5, 3)
    answer(late)
    assert list(study.load().sets) == ["set0", "set1", "set2"]
    assert len(answers(study)) == 3


def test_a_person_of_the_first_format_keeps_their_dots_and_tools(tmp_path, request):
    fixture = request.config.rootpath / "tests/storage/fixtures/format-0001.db"
    study = StudyFile(shutil.copy(fixture, tmp_path))
    child = Station(study).interrupted()
    assert child.step == steps.Draw(child.current.trial.index)  # not the instructions again
    assert (child.current.trial.dot_scale, child.current.trial.settings.tools) == (1.4, ("lasso",))
    assert (child.settings.say("lasso"), child.state.protocol.markdown) == ("New group", False)
    new = enrol(study, "new", "children", age="6")
    assert (new.current.trial.dot_scale, new.settings.tools) == (1, ("lasso", "brush"))


@pytest.mark.parametrize(
    ("mirrored", "rotation", "seen"),
    [(False, 0, [2, 1]), (True, 0, [-2, 1]), (False, 90, [-1, 2]), (True, 270, [1, 2])],
)
def test_a_showing_is_mirrored_and_then_turned_anticlockwise(mirrored, rotation, seen):
    points = np.array([[2.0, 1.0], [1e9 + 0.1, -1e-10]])
    trial = Trial(None, 0, 1, 1, False, points, mirrored, rotation)
    assert trial.to_view(points)[0].tolist() == seen
    assert np.array_equal(trial.to_set(trial.to_view(points)), points)
