import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from lassolab.desktop.buttons import HoldButton
from lassolab.desktop.keys import key_name
from lassolab.desktop.participant.window import ParticipantWindow
from lassolab.study import Protocol
from tests.storage.simulated import enrol, sql
from tests.window.driver import PLAIN, Driver, pixels_of, wait_until
from tests.window.heaps import BLANK, HEAPS, answers, around, by_heap

AGE = {"name": "age", "text": "How old are you?", "min": 3, "max": 120}
ONE_HEAP = by_heap(0, -1, -1, -1)


def type_in(person, text):
    QTest.keyClicks(person.window.focusWidget(), text)


def press_letter(person, letter, modifiers=PLAIN):
    event = QKeyEvent(QEvent.Type.KeyPress, ord(letter.upper()), modifiers, letter)
    QApplication.sendEvent(person.window.focusWidget(), event)
    person.settle()


def test_consent_added_while_the_window_waits_is_asked_for(sit, new_study):
    study = new_study()
    person = sit(study, code=None)
    study.set_protocol(Protocol(consent="May we?"))
    person.click("Start")
    assert "May we?" in person.text()
    assert study.participant_progress() == []


def test_groups_added_while_the_window_waits_are_asked_for(sit, new_study):
    study = new_study()
    person = sit(study, code=None)
    type_in(person, "C1")
    study.set_protocol(Protocol(groups={"adults": {}, "children": {"assent": "Will you?"}}))
    person.click("Start")
    assert person.page.code.text() == "C1"
    person.click("children")
    person.click("Start")
    assert "Will you?" in person.text()


@pytest.mark.parametrize(("y", "z"), ["ня", "υζ", "טז", "غئ"])
def test_keys_work_on_other_layouts(sit, new_study, y, z):
    person = sit(new_study(consent="May we?"))
    press_letter(person, y)
    person.lasso(around(0))
    press_letter(person, z)
    assert person.labels == BLANK
    press_letter(person, y)
    assert person.labels == ONE_HEAP
    press_letter(person, z, Qt.KeyboardModifier.ControlModifier)
    assert person.labels == BLANK


@pytest.mark.parametrize(
    ("platform", "letter", "scan_code", "virtual_key", "name"),
    [
        ("linux", "щ", 29, 0, "Y"),  # Bulgarian
        ("linux", "н", 45, 0, "K"),  # Bulgarian again, though a Russian has it on Y
        ("win32", "ผ", 44, 0, "Z"),  # Thai
        ("win32", "د", 49, 0, "N"),  # Persian
        ("darwin", "ტ", 0, 17, "T"),  # Georgian
        ("darwin", "я", 0, 0, "Z"),  # no place is told
        ("linux", "z", 29, 0, "Z"),  # German: a Latin letter is itself, wherever it lies
    ],
)
def test_another_scripts_key_is_known_by_its_place(
    app, monkeypatch, platform, letter, scan_code, virtual_key, name
):
    key = ord(letter.upper())
    event = QKeyEvent(QEvent.Type.KeyPress, key, PLAIN, scan_code, virtual_key, 0, letter)
    monkeypatch.setattr("sys.platform", platform)
    assert key_name(event) == name


def test_a_kiosk_goes_on_without_answering_for_someone_who_left(sit, new_study, monkeypatch):
    monkeypatch.setattr(HoldButton, "SECONDS", 0.01)
    after = [AGE | {"name": "again"}]
    study = new_study({"a": HEAPS}, kiosk=True, questions=[AGE], questions_after=after)
    person = sit(study)
    person.click("Next person")
    assert study.participant_progress() == []
    person.click("Start")
    type_in(person, "9")
    person.key("Return")
    person.finish()
    pause = person.centre(person.button("Pause"))
    person.touch(press={0: pause})
    wait_until(lambda: "Your code is" in person.text())
    person.touch(release={0: pause})
    person.click("Next person")
    assert "Participant code" in person.text()
    assert sql(study.path, "SELECT stage, answers FROM participants") == [("drawn", '{"age": "9"}')]


def test_a_question_has_the_focus_and_keeps_a_number_in_its_range(sit, new_study):
    study = new_study(questions=[AGE])
    person = sit(study)
    assert "A number from 3 to 120" in person.text()
    type_in(person, "420")
    person.key("Return")
    assert study.participant_progress() == []
    person.key("Backspace")
    person.key("Return")
    assert sql(study.path, "SELECT answers FROM participants") == [('{"age": "42"}',)]


def test_a_kiosk_is_left_by_keys_that_no_system_takes(sit, new_study):
    person = sit(new_study(kiosk=True))
    person.key("Ctrl+Shift+Q")
    assert person.window.isVisible()
    person.key("Ctrl+Shift+K")
    assert not person.window.isVisible()


@pytest.mark.parametrize(
    ("choice", "codes", "labels"),
    [("Continue as P01", ["P01"], ONE_HEAP), ("No, start as p01", ["P01", "p01"], BLANK)],
)
def test_a_code_in_another_letter_case_is_a_question(sit, new_study, choice, codes, labels):
    study = new_study()
    sit(study, "P01").lasso(around(0))
    person = sit(study, "p01")
    assert "P01 has already begun, and you typed p01" in person.text()
    person.click(choice)
    assert person.labels == labels
    assert [each.participant for each in study.participant_progress()] == codes


def test_a_screen_too_small_is_told_before_consent_and_before_resuming(sit, new_study):
    study = new_study(consent="May we?", plot_size=5000)
    enrol(study, "from a larger screen")
    for code in ("new", "from a larger screen"):
        person = sit(study, code)
        person.click("Try again")
        assert "too small" in person.text()
    assert len(study.participant_progress()) == 1


def test_the_window_cannot_be_made_too_small_for_the_plot(sit, new_study):
    person = sit(new_study(plot_size=350))
    person.window.resize(100, 100)
    person.settle()
    assert person.canvas.view.side == 350


def test_each_trial_records_what_its_level_showed(sit, new_study):
    levels = {"small": {"dot_size": 4}, "large": {"dot_size": 12, "tools": ["brush"]}}
    factors = {"size": {"vary": "within", "levels": levels}}
    study = new_study({"a": HEAPS}, opacity=0.8, plot_size=300, factors=factors)
    person, ink = sit(study), []
    for _ in levels:
        ink.append((pixels_of(person.canvas)[..., 0] < 160).sum())
        person.finish()
    query = "SELECT dot_size, opacity, plot_size, screen_width, screen_scaling FROM trials"
    stored = sql(study.path, f"{query} ORDER BY position")
    width = person.window.screen().size().width()
    assert sorted(stored) == [(4, 0.8, 300, width, 1), (12, 0.8, 300, width, 1)]
    assert (ink[0] < ink[1]) == (stored[0] < stored[1])
    assert max(ink) > 4 * min(ink)


def test_zooming_panning_and_losing_the_focus_are_recorded(sit, new_study):
    study = new_study({"a": HEAPS}, showings=2, mirror=True)
    person = sit(study)
    person.finish()
    for _ in range(3):
        person.key("+", wait=False)
    person.key("Right", wait=False)
    zoom, (shown_x, shown_y) = person.canvas.view.zoom, np.ravel(person.canvas.view.centre)
    wait_until(lambda: any(e.focus_x == -shown_x for e in study.trial_log("P1", "a", 2).events))
    for change in (QEvent.Type.WindowDeactivate, QEvent.Type.WindowActivate):
        QApplication.sendEvent(person.window, QEvent(change))
    person.finish()
    *_, view, blur, focus = study.trial_log("P1", "a", 2).events
    assert (view.kind, blur.kind, focus.kind) == ("view", "blur", "focus")
    assert (view.zoom, view.focus_y) == (zoom, shown_y)
    assert 0 < view.focus_x < 5  # the right of a mirrored picture is the left of the set
    assert study.trial_log("P1", "a", 1).events == []


def test_a_rating_questions_and_a_debrief_each_outlast_a_restart(sit, new_study):
    study = new_study({"a": HEAPS}, confidence=3, questions_after=[AGE], debrief="**Why**")
    person = sit(study)
    person.lasso(around(0))
    person.finish()
    person.key("Esc")
    person = sit(study)
    assert ("How sure" in person.text(), person.labels) == (True, ONE_HEAP)
    person.key("2")
    person = sit(study)
    type_in(person, "9")
    person.key("Return")
    person = sit(study)
    assert "<strong>Why</strong>" in person.text()
    person.key("Return", wait=False)
    person.key("Return")
    assert "Thank you" in person.text()
    assert answers(study) == {("P1", "a"): ONE_HEAP}


def test_a_wide_picture_is_shown_whole(sit, new_study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (3000, 600), "red").save("wide.png")
    person = sit(new_study(instructions="Like this:\n\n![](wide.png)"))
    rows, columns = np.nonzero((pixels_of(person.window) == (255, 0, 0)).all(axis=2))
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(5, rel=0.03)


def test_a_preview_stores_nothing(app, new_study):
    study = new_study({"a": HEAPS}, kiosk=True)
    before = study.path.read_bytes()
    person = Driver(ParticipantWindow(study, "P1", preview=True))
    assert "nothing is stored" in person.window.windowTitle()
    person.lasso(around(0))
    assert person.labels == ONE_HEAP
    person.finish()
    assert "Thank you" in person.text()
    person.key("Esc")
    assert (person.window.isVisible(), study.path.read_bytes()) == (False, before)
    person.window.deleteLater()


@pytest.mark.parametrize("replaced", ["while drawing", "after the thanks"])
def test_a_window_saves_its_work_again_over_an_older_copy(sit, new_study, tmp_path, replaced):
    study = new_study({"a": HEAPS, "b": HEAPS})
    older = shutil.copy(study.path, tmp_path / "older.db")
    person = sit(study)
    person.lasso(around(0))
    person.finish()
    person.lasso(around(0))
    if replaced == "while drawing":
        shutil.copy(older, study.path)
    person.finish()
    if replaced == "after the thanks":
        shutil.copy(older, study.path)
    person.click("Close")
    assert answers(study) == {("P1", "a"): ONE_HEAP, ("P1", "b"): ONE_HEAP}
