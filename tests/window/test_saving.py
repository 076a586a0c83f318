import sqlite3
from contextlib import closing, contextmanager, suppress

import pytest

from lassolab.storage import collecting
from tests.window.driver import wait_until
from tests.window.heaps import BLANK, TOP, answers, around, by_heap

ONE_HEAP = by_heap(0, -1, -1, -1)


@pytest.fixture
def study(new_study):
    return new_study()


@contextmanager
def locked(study):
    with closing(sqlite3.connect(study.path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        yield


@contextmanager
def unplugged(study):
    def move_away():
        with suppress(PermissionError):  # on Windows, while a save has the file open
            return study.path.rename(study.path.with_suffix(".away"))

    away = wait_until(move_away)
    yield
    away.rename(study.path)


def kinds(entries):
    return [entry.kind for entry in entries]


@pytest.mark.parametrize("route", ["Esc", "Ctrl+Q", "close button", "pause", "next person"])
def test_stopping_keeps_the_strokes_and_scores_nothing(sit, study, route):
    person = sit(study)
    person.lasso(around(0), wait=False)
    if route == "close button":
        person.window.close()
    elif route in ("pause", "next person"):
        person.click("Pause")
        if route == "next person":
            person.click("Next person")
            person.click("Start")
            assert person.labels == BLANK
            person.click("Pause")
        person.click("Close")
    else:
        person.key(route)
    wait_until(lambda: not person.window.isVisible())
    assert answers(study) == {}
    assert sit(study).labels == ONE_HEAP
    assert kinds(study.trial_log("P1", "first").pauses) == ["stop", "resume"]


@pytest.mark.parametrize(("trouble", "cause"), [(locked, "locked"), (unplugged, "moved")])
def test_a_failed_save_is_shown_and_retried_in_order(sit, study, trouble, cause, no_wait_for_locks):
    person = sit(study)
    with trouble(study):
        person.lasso(around(0), wait=False)
        wait_until(lambda: "Not saved yet" in person.text() and cause in person.text())
        person.lasso(around(1), wait=False)
        person.key("Ctrl+Z", wait=False)
        person.lasso(TOP, wait=False)
        person.key("Return", wait=False)
        person.key("Return", wait=False)
        assert person.labels == BLANK  # nothing is shown as done
        assert "1 of 4" in person.text()
    person.settle()
    assert "Not saved" not in person.text()
    assert "2 of 4" in person.text()
    assert answers(study) == {("P1", "first"): by_heap(0, -1, 1, 1)}
    assert kinds(study.trial_log("P1", "first").actions) == ["loop", "loop", "undo", "loop"]


@pytest.mark.parametrize("choice", ["wait", "Keep open", "Close and lose it"])
def test_closing_with_unsaved_work_is_guarded(sit, study, choice):
    person = sit(study)
    with unplugged(study):
        person.lasso(around(0), wait=False)
        person.window.close()
        wait_until(lambda: "Some work is not saved yet" in person.text())
        person.window.close()
        assert person.window.isVisible()
        if choice != "wait":
            person.click(choice, wait=False)
    person.settle()
    assert person.window.isVisible() == (choice == "Keep open")
    if choice == "Keep open":
        person.lasso(around(1))
        assert person.labels == by_heap(0, 1, -1, -1)
    elif choice == "wait":
        assert sit(study).labels == ONE_HEAP


def test_a_second_window_on_one_person_overwrites_nothing(sit, study):
    stale, other = sit(study), sit(study)
    other.lasso(around(0))
    other.key("Esc")
    stale.lasso(TOP)
    assert "another window" in stale.text()
    stale.click("Close")
    assert sit(study).labels == ONE_HEAP


def test_a_person_withdrawn_in_mid_set_stays_withdrawn(sit, study):
    person = sit(study)
    study.withdraw("P1")
    person.lasso(TOP)
    assert "no longer in the study" in person.text()
    person.key("Esc")
    assert not person.window.isVisible()
    assert study.participant_progress() == []


def test_an_unforeseen_error_is_never_shown_as_a_save(sit, study, monkeypatch):
    person = sit(study)
    canvas = person.canvas
    monkeypatch.setattr(collecting, "store", lambda *_: 1 / 0)
    person.lasso(TOP)
    assert "division by zero" in person.text()
    assert canvas.labels.tolist() == BLANK
