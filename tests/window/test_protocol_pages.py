import re
import threading
import time
from collections import Counter

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QTextDocumentFragment
from PySide6.QtTest import QTest

from lassolab.core import InputError
from lassolab.desktop.buttons import HoldButton
from lassolab.desktop.participant.demonstration import Demonstration
from lassolab.desktop.participant.sitting import Sitting
from lassolab.desktop.participant.trial_run import TrialRun
from lassolab.study.participation.station import Station
from lassolab.study.wording import WORDING
from tests.window.driver import LEFT, PLAIN, pixels_of, wait_until
from tests.window.heaps import BLANK, EVERYTHING, HEAPS, NAMES, answers, around, by_heap

AGE = {"name": "age", "text": "How old are you?", "choices": ["young", "old"]}
NOTE = {"name": "note", "text": "Anything else?", "required": False}
WHOLE = by_heap(0, 0, 0, 0)


def test_an_empty_protocol_goes_straight_to_a_set_that_is_not_named(sit, new_study):
    person = sit(new_study())
    assert "lassolab" in person.window.windowTitle()
    assert "1 of 4" in person.text()
    assert "first" not in person.text() + person.window.windowTitle()


def test_a_whole_protocol(sit, new_study, tmp_path):
    study = new_study(
        {"a": HEAPS, "b": HEAPS},
        consent="May we?",
        assent="Will you?",
        questions=[AGE, NOTE],
        instructions="Circle them.",
        practice=True,
        confidence=5,
        break_every=1,
    )
    person = sit(study, code=None)
    QTest.keyClicks(person.window.focusWidget(), "007")
    for text in ("May we?", "Will you?"):
        person.key("Return")  # which must agree to nothing
        assert text in person.text()
        person.key("Return")
        person.click("I agree")
    person.key("Return")
    assert study.participant_progress() == []
    person.click("old")
    person.click("Continue")
    assert "Circle them." in person.text()
    person.key("Return")
    assert "Practice" in person.text()
    person.finish()
    person.key("1")

    person.lasso(around(0))
    person.finish()
    person.lasso(around(1))  # too late: the answer is being rated
    person.click("4")
    assert "break" in person.text()
    person.click("Continue")
    assert "2 of 2" in person.text()
    person.finish()
    person.key("2")
    assert "Thank you" in person.text()
    person.key("Return")
    assert not person.window.isVisible()

    assert answers(study) == {("007", "a"): by_heap(0, -1, -1, -1), ("007", "b"): BLANK}
    assert [answer.confidence for answer in study.load().answers] == [4, 2]
    assert [pause.kind for pause in study.trial_log("007", "b").pauses] == ["break"]
    study.export(tmp_path / "out")
    assert ",old" in (tmp_path / "out" / "participants.csv").read_text()


@pytest.mark.parametrize("agreed", [0, 1])
def test_declining_stores_nothing(sit, new_study, agreed):
    study = new_study(consent="May we?", assent="Will you?")
    before = study.path.read_bytes()
    person = sit(study)
    for _ in range(agreed):
        person.click("I agree")
    person.click("I do not agree")
    assert "Nothing has been stored" in person.text()
    assert study.path.read_bytes() == before


def test_unassigned_points_need_a_confirmation(sit, new_study):
    study = new_study()
    person = sit(study)
    person.lasso(around(0))
    for way_back in (lambda: person.key("Esc"), lambda: person.lasso(around(1))):
        person.click("Finish")
        assert "no group: 15" in person.text()
        way_back()
        assert "no group" not in person.text()
    assert answers(study) == {}
    person.click("Finish")
    person.click("Yes, finish")
    assert answers(study) == {("P1", "first"): by_heap(0, 1, -1, -1)}


def test_every_point_can_be_required(sit, new_study):
    study = new_study(assign_all=True)
    person = sit(study)
    person.finish()
    assert "put every dot in a group" in person.text()
    assert answers(study) == {}
    person.lasso(EVERYTHING)
    person.finish()
    assert answers(study) == {("P1", "first"): WHOLE}


@pytest.mark.parametrize("assigned", [True, False])
@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_a_double_click_finishes_one_set(sit, new_study, device, assigned):
    study = new_study()
    person = sit(study)
    person.lasso(EVERYTHING if assigned else around(0))
    if not assigned:
        person.key("Return")
    at = person.centre(person.button("Finish" if assigned else "Yes, finish"))
    for _ in range(2):
        if device == "mouse":
            QTest.mouseClick(person.handle, LEFT, PLAIN, at, 10)
        else:
            person.touch(press={0: at})
            person.touch(release={0: at})
        person.settle()
    assert "2 of 4" in person.text()
    assert person.labels == BLANK
    assert list(answers(study)) == [("P1", "first")]


def test_holding_enter_skips_no_set(sit, new_study, app):
    person = sit(new_study())
    person.key("Return")
    for _ in range(6):
        held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_Return, PLAIN, "\r", autorep=True)
        app.sendEvent(person.page, held)
        person.settle()
    assert "1 of 4" in person.text()


def test_the_time_limit_ends_a_set_and_keeps_its_work(sit, new_study, monkeypatch):
    study = new_study(time_limit=600, assign_all=True)
    person = sit(study)
    clock, skipped = time.monotonic, []
    fake = type("Time", (), {"monotonic": lambda: clock() + sum(skipped)})
    monkeypatch.setattr("lassolab.desktop.participant.trial_run.time", fake)
    person.lasso(around(0))
    person.click("Pause")
    skipped.append(5000)  # a pause does not count
    person.click("Continue")
    assert answers(study) == {}
    person.drag(person.path(around(1)), release=False)
    skipped.append(600)
    wait_until(lambda: "time for that picture is up" in person.text())
    person.release(person.centre(person.window))
    (answer,) = study.load().answers
    assert answer.labels.tolist() == by_heap(0, -1, -1, -1)
    assert answer.seconds == 600
    person.click("Continue")
    assert "2 of 4" in person.text()
    person.key("Esc")  # while the clock is still the test's


def test_a_kiosk_stays_open_and_goes_on_to_the_next_person(sit, new_study, monkeypatch):
    monkeypatch.setattr(HoldButton, "SECONDS", 0.05)
    study = new_study({"a": HEAPS}, kiosk=True)
    person = sit(study)
    for key in ("Esc", "Ctrl+Q", "Ctrl+W", "P"):
        person.key(key)
    person.window.close()
    person.window.showNormal()
    person.click("Pause")
    assert person.in_trial
    assert person.window.isVisible()
    assert person.window.isFullScreen()

    person.lasso(EVERYTHING)
    person.finish()
    person.click("Next person")
    code = person.page.code.text()
    person.click("Start")
    assert person.labels == BLANK
    person.key("Ctrl+Z")
    person.finish()
    assert answers(study) == {("P1", "a"): WHOLE, (code, "a"): BLANK}

    person.click("Next person")
    person.click("Start")
    pause = person.centre(person.button("Pause"))
    person.touch(press={0: pause})
    wait_until(lambda: "Paused" in person.text())
    person.touch(release={0: pause})
    person.key("Ctrl+Shift+K")
    assert not person.window.isVisible()


def test_the_code_page(sit, new_study):
    study = new_study({"a": HEAPS}, groups={"adults": {}, "children": {"assent": "Will you?"}})
    sit(study, "done", "adults").finish()
    sit(study, "half", "adults").lasso(around(0))
    person = sit(study, code=None)
    for code, complaint in [(" ", "code"), ("done", "already finished"), ("new", "Choose a group")]:
        person.page.code.setText(code)
        person.key("Return")
        assert complaint in person.page._error.text()
    assert "No group" not in person.text()  # it would skip a child's assent
    person.click("children")
    person.click("Start")
    assert "Will you?" in person.text()

    person = sit(study, code=None)
    person.click("Continue as half")
    assert person.labels == by_heap(0, -1, -1, -1)
    with pytest.raises(InputError, match="half is in the group 'adults'"):
        sit(study, "half", "children")


def test_two_quick_choices_on_the_code_page_seat_one_person(sit, new_study, monkeypatch):
    study = new_study()
    sit(study, "half").lasso(around(0))
    person = sit(study, code=None)
    person.page.code.setText("new")
    answered = threading.Event()
    monkeypatch.setattr(Station, "find", lambda *_: answered.wait(30) and None)  # a locked file
    person.key("Return", wait=False)
    person.click("Continue as half", wait=False)
    answered.set()
    person.settle()
    assert len(person.window.findChildren(Sitting)) == 1
    assert person.labels == by_heap(-1, -1, -1, -1)


def test_a_set_that_arrives_as_the_window_closes_uses_no_time(sit, new_study):
    person = sit(new_study({"a": HEAPS, "b": HEAPS}, time_limit=600))
    person.key("Return")
    person.key("Return", wait=False)
    person.window.leave()
    person.settle()
    assert person.window.findChildren(TrialRun)[-1].trial.number == 2
    assert person.window.findChildren(TrialRun)[-1].elapsed == 0


def test_the_last_page_shows_the_code_that_a_withdrawal_needs(sit, new_study):
    person = sit(new_study({"a": HEAPS}), "KT482")
    person.finish()
    assert "Thank you" in person.text()
    assert "KT482" in person.text()


def test_a_used_code_opens_nobody_elses_work_unasked(sit, new_study):
    study = new_study(groups={"adults": {}, "children": {}})
    sit(study, "P1", "adults").lasso(around(0))
    person = sit(study, code=None)
    person.page.code.setText("P1")
    person.click("children")
    person.key("Return")
    assert "someone in another group" in person.text()
    person.click("adults")
    for _ in range(2):
        person.key("Return")
    assert "already begun as P1" in person.text()
    person.click("Use another code")
    assert study.trial_log("P1", "first").pauses == []
    person.page.code.setText("P1")
    person.key("Return")
    person.click("Continue as P1")
    assert person.labels == by_heap(0, -1, -1, -1)


def test_a_new_code_without_a_group_cannot_skip_a_childs_assent(sit, new_study):
    study = new_study(groups={"children": {"assent": "Will you?"}})
    person = sit(study, "C1")
    person.key("Return")
    assert "Choose a group" in person.text()
    assert study.participant_progress() == []
    for caption in ("children", "Start", "I agree"):
        person.click(caption)
    assert [each[:2] for each in study.participant_progress()] == [("C1", "children")]


def test_a_child_has_nothing_to_read(sit, new_study):
    study = new_study({"a": HEAPS}, groups={"children": {"child_mode": True, "confidence": 3}})
    child = sit(study, "C1", "children")
    film = child.page.findChild(Demonstration)
    frames = set()
    for moment in range(0, film.film.duration(), 700):
        film.film.setCurrentTime(moment)
        frames.add(pixels_of(film).tobytes())
    assert len(frames) > 10
    assert child.text().strip() == ""
    child.tap("Continue")
    child.lasso(around(0), "touch")
    for caption in ("Show me how", "Continue", "Finish", "Yes, finish", "3"):
        assert child.text().strip() == ""
        assert child.button(caption).height() >= 76
        child.tap(caption)
    assert answers(study) == {("C1", "a"): by_heap(0, -1, -1, -1)}


def test_wording_is_replaced_and_shown_as_typed(sit, new_study):
    wording = {key: f"«{key}»" for key in WORDING} | {"progress": "«{number}/{total}»"}
    markup = "«<b>R&D</b> <img src=x>»"
    person = sit(new_study({"a": HEAPS}, wording=wording, instructions=markup), code=None)
    seen = []
    for _ in range(5):  # code, instructions, set, confirmation, thanks
        seen.append(person.text())
        labels = person.window.findChildren(type(person.window.banner))
        assert Qt.TextFormat.AutoText not in {label.textFormat() for label in labels}
        for label in labels:
            if label.textFormat() == Qt.TextFormat.RichText:
                as_read = QTextDocumentFragment.fromHtml(label.text()).toPlainText()
                seen[-1] = seen[-1].replace(label.text(), as_read)
        if len(seen) < 5:
            person.key("Return")
    assert {markup, "«1/1»", "«unassigned»", "«thanks»"} <= set("\n".join(seen).split("\n"))
    assert re.sub("«.*?»", "", "".join(seen)).strip() == ""


def test_twelve_people_in_balanced_order_with_a_restart(sit, new_study):
    sizes = dict(zip((20, 19, 18, 17), NAMES, strict=True))
    study = new_study({name: HEAPS[:n] for n, name in sizes.items()}, order="balanced")
    places = Counter()
    for code in map(str, range(12)):
        person = sit(study, code)
        for place in range(4):
            shown = sizes[len(person.labels)]
            if (code, place) == ("5", 2):
                person.key("Esc")
                person = sit(study, code)
                assert sizes[len(person.labels)] == shown
            places[shown, place] += 1
            person.finish()
        person.click("Close")
    assert list(places.values()) == [3] * 16


def test_right_to_left_wording_mirrors_the_buttons_and_not_the_dots(sit, new_study):
    usual, hebrew = sit(new_study()), sit(new_study(wording={"finish": "סיום"}))
    assert hebrew.centre(hebrew.button("סיום")).x() < hebrew.centre(hebrew.canvas).x()
    for person in (usual, hebrew):
        person.lasso(around(0))
        assert person.labels == by_heap(0, -1, -1, -1)
    assert (pixels_of(usual.canvas) == pixels_of(hebrew.canvas)).all()


@pytest.mark.parametrize("child_mode", [False, True])
def test_every_button_can_be_reached_in_the_smallest_window(sit, new_study, child_mode):
    person = sit(new_study(child_mode=child_mode, zoom=True, time_limit=600, confidence=10))
    person.window.resize(1, 1)
    if child_mode:
        person.key("Return")
    for _ in range(3):  # drawing, confirming and rating
        person.settle()
        asked = [each for each in person.buttons() if each.parent().property("role") == "ask"]
        for button in asked or person.buttons():
            assert person.window.childAt(person.centre(button)) is button
            assert button.visibleRegion().boundingRect() == button.rect()
            assert min(button.width(), button.height()) >= 36
        person.key("Return")
