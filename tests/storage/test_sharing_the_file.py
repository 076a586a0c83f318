"""A study's file under a batch writer, a sync tool, a kill, and other people's SQL."""

import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from lassolab.core import InputError
from lassolab.storage import ConflictError, SaveError
from lassolab.storage.records import CreditRow
from lassolab.storage.rows import driver, put
from lassolab.study.file import StudyFile
from lassolab.study.participation.admission import Enrolment
from lassolab.study.participation.station import Station
from tests.storage.simulated import answer, answers, copy_of, draw, enrol, finish, rows, sql


def credit(database, text):
    with database.writing() as db:
        put(db, CreditRow(text))
        if text == "bad":
            raise ConflictError


def test_a_commit_waits_for_the_disk(study, monkeypatch):
    monkeypatch.undo()  # every other test skips the syncs
    extra = 3
    for transaction in (study.database.writing, study.database.batch):
        with transaction() as db:
            assert driver(db).execute("PRAGMA synchronous").fetchall() == [(extra,)]


def test_a_failed_save_in_a_batch_is_undone_alone(study):
    with study.database.batch():
        credit(study.database, "first")
        with pytest.raises(ConflictError):
            credit(study.database, "bad")
        credit(study.database, "last")
        assert sql(study.path, "SELECT text FROM credits") == []
    assert study.load().credits == ("first", "last")


def test_a_batch_that_sqlite_has_undone_stores_nothing_more(study):
    def batch():
        with study.database.batch() as db:
            credit(study.database, "first")
            driver(db).execute("ROLLBACK")  # as on a full disk
            with pytest.raises(SaveError):
                credit(study.database, "last")

    with pytest.raises(SaveError):
        batch()
    assert study.load().credits == ()


def test_jobs_get_their_turn_beside_a_writer_that_never_rests(study, tmp_path):
    answer(enrol(study, "leaving"))
    other = copy_of(study, tmp_path / "other.db")
    answer(enrol(other, "arriving"), seed=1)
    stop, saved = threading.Event(), []

    def serve():
        database = StudyFile(study.path).database
        while not stop.is_set():
            try:
                with database.batch():
                    credit(database, str(len(saved)))
                    stop.wait(0.005)
            except SaveError:
                continue
            saved.append(str(len(saved)))

    server = threading.Thread(target=serve)
    server.start()
    try:
        study.merge(other.path)
        study.withdraw("leaving")
        study.backup(tmp_path / "backup.db")
        assert study.export(tmp_path / "out") == 3
    finally:
        stop.set()
        server.join()
    assert set(study.load().credits) == set(saved)
    assert answers(StudyFile(tmp_path / "backup.db")) == answers(study)


@pytest.mark.parametrize("then", ["draws on", "has finished"])
def test_work_is_saved_again_when_the_file_is_replaced(then, study, tmp_path, caplog):
    station = Station(study)
    older = copy_of(study, tmp_path / "older.db")
    enrol(older, "B")  # the other copy has given this code to someone else
    answer(station.enrol(Enrolment("A", station.protocol())))
    session = answer(
        station.enrol(Enrolment("B", station.protocol())), 1 if then == "draws on" else 3, 1
    )
    before = rows(study)["actions"]
    shutil.copy(older.path, study.path)
    if then == "draws on":
        draw(session, [0, 1])
    else:
        station.restore()
    assert set(before) <= set(rows(study)["actions"])
    finished = {row.participant: row.finished for row in study.participant_progress()}
    assert finished == {"A": 3, "B": 0, "B-2": 1 if then == "draws on" else 3}
    assert study.damage() == []
    assert caplog.text.count("has been replaced") == 1


@pytest.mark.parametrize("damaged", ["before this station began", "as the last saved"])
def test_a_damaged_stroke_stops_no_one_elses_batch(damaged, study):
    station = Station(study)
    first = Station(study) if damaged == "before this station began" else station
    draw(session := first.enrol(Enrolment("A", first.protocol())), [0, 1])
    finish(session)
    sql(study.path, "UPDATE actions SET device = 'moose'")
    with station.batch():
        draw(station.find("A"), [0, 1])
        answer(station.enrol(Enrolment("B", station.protocol())), seed=1)
    assert [row.finished for row in study.participant_progress()] == [1, 3]
    assert len(study.damage()) == 1


def test_saving_again_leaves_out_a_failed_save_and_parts_two_with_one_code(study, tmp_path):
    station, older = Station(study), copy_of(study, tmp_path / "older.db")
    answer(station.enrol(Enrolment("A", station.protocol())))
    study.rename_participant("A", "first")

    def fail(db, **changes):
        raise SaveError

    with station.batch():
        answer(station.enrol(Enrolment("A", station.protocol())), seed=1)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("lassolab.study.participation.station.update_study", fail)
            with pytest.raises(SaveError):
                station.enrol(Enrolment("never stored", station.protocol()))
    before = rows(study)["actions"]
    shutil.copy(older.path, study.path)
    station.restore()
    assert rows(study)["actions"] == before
    assert [row.participant for row in study.participant_progress()] == ["A", "A-2"]


def test_saving_again_does_not_undo_a_withdrawal(study):
    station = Station(study)
    answer(station.enrol(Enrolment("A", station.protocol())))
    study.withdraw("A")
    station.restore()
    assert study.participant_progress() == []


@pytest.mark.parametrize(
    "statements",
    [
        "CREATE TRIGGER t AFTER UPDATE ON trials BEGIN DELETE FROM actions; END;"
        "PRAGMA writable_schema = ON; UPDATE sqlite_master SET type = 'TRIGGER' WHERE name = 't'",
        "CREATE VIEW PAUSES AS SELECT 1",
        "DROP TABLE events; CREATE VIEW EVENTS AS SELECT 1",
    ],
)
def test_a_trigger_or_view_is_refused_however_it_is_spelt(statements, study):
    with closing(sqlite3.connect(study.path)) as db:
        db.executescript(statements)
    with pytest.raises(InputError, match="which lassolab won't run"):
        StudyFile(study.path)


@pytest.mark.parametrize("spilled", [False, True])
def test_status_clears_the_journal_of_a_killed_write(spilled, study, tmp_path, lassolab):
    answer(enrol(study, "A"))
    journal = Path(f"{tmp_path / 'killed.db'}-journal")
    with closing(sqlite3.connect(study.path)) as db:
        db.execute(f"PRAGMA cache_size = {1 if spilled else 2000}")
        db.execute("UPDATE trials SET labels = zeroblob(200000)")
        if not spilled:
            lassolab("status", study.path)
        shutil.copy(study.path, tmp_path / "killed.db")
        shutil.copy(f"{study.path}-journal", journal)  # a live writer's journal has stayed
    lassolab("status", tmp_path / "killed.db")
    assert not journal.exists()
    assert answers(StudyFile(tmp_path / "killed.db")) == answers(study)
