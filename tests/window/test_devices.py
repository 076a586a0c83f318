"""Keyboards with other layouts, and touch and pen input as Qt reports them on Windows."""

import sys

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QInputDevice, QKeyEvent, QMouseEvent
from PySide6.QtTest import QTest

from tests.window.driver import LEFT, NO_BUTTON, PLAIN
from tests.window.heaps import BLANK, around, by_heap

RIGHT = Qt.MouseButton.RightButton
CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def study(new_study):
    return new_study()


@pytest.fixture
def person(sit, study):
    return sit(study)


@pytest.fixture(scope="session")
def external_screen(app):
    return QTest.createTouchDevice(QInputDevice.DeviceType.TouchPad)


def send_as_windows_does(app, widget, path):
    """The mouse events that the system makes from a touch, at places in the window."""
    source = Qt.MouseEventSource.MouseEventSynthesizedBySystem
    steps = [(QEvent.Type.MouseButtonPress, path[0], LEFT, LEFT)]
    steps += [(QEvent.Type.MouseMove, at, NO_BUTTON, LEFT) for at in path[1:]]
    steps += [(QEvent.Type.MouseButtonRelease, path[-1], LEFT, NO_BUTTON)]
    for kind, at, button, held in steps:
        places = widget.mapFrom(widget.window(), at), at, widget.window().mapToGlobal(at)
        app.sendEvent(widget, QMouseEvent(kind, *map(QPointF, places), button, held, PLAIN, source))


@pytest.mark.parametrize("modifiers", [PLAIN, CONTROL])
def test_undo_and_redo_on_a_russian_layout(app, person, modifiers):
    person.lasso(around(0))
    for letter, expected in (
        ("Я", BLANK),
        ("\N{CYRILLIC CAPITAL LETTER EN}", by_heap(0, -1, -1, -1)),
    ):
        press = QKeyEvent(QEvent.Type.KeyPress, ord(letter), modifiers, letter.lower())
        app.sendEvent(person.page, press)
        person.settle()
        assert person.labels == expected


def test_a_touch_and_the_click_made_from_it_are_one_press(app, person):
    person.lasso(around(0))
    person.lasso(around(1))
    undo = person.button("Undo")
    person.tap("Undo")
    send_as_windows_does(app, undo, [person.centre(undo)])
    person.settle()
    assert person.labels == by_heap(0, -1, -1, -1)
    person.click("Undo")  # a real mouse still works at once
    assert person.labels == BLANK


def test_a_touched_choice_stays_chosen(app, sit, new_study):
    question = {"name": "hand", "text": "Hand?", "choices": ["left", "right"], "required": True}
    person = sit(new_study(questions=[question]))
    left = person.button("left")
    person.tap("left")
    send_as_windows_does(app, left, [person.centre(left)])
    assert left.isChecked()


@pytest.mark.skipif(sys.platform == "darwin", reason="there, a pad is a laptop's own")
def test_a_touch_screen_that_is_called_a_pad_is_a_touch_screen(app, person, study, external_screen):
    person.screen = external_screen
    path, palm = person.path(around(2)), person.path([(10, 0)])[0]
    person.touch(press={1: palm})
    person.touch(press={2: path[0]}, rest=[1])
    for at in path[1:]:
        person.touch(move={2: at}, rest=[1])
    person.touch(release={2: path[-1]}, rest=[1])
    person.touch(release={1: palm})
    send_as_windows_does(app, person.canvas.viewport(), person.path(around(1)))
    person.settle()
    assert person.labels == by_heap(-1, -1, 0, -1)
    assert [action.device for action in study.trial_log("P1", "first").actions] == ["touch"]


@pytest.mark.parametrize("with_presses", [False, True])
def test_a_stroke_goes_on_while_the_barrel_button_is_brushed(person, study, with_presses):
    path = person.path(around(2))
    person.pen(QEvent.Type.TabletPress, path[0])
    for step, at in enumerate(path[1:], start=1):
        if with_presses and step in (8, 14):
            old, new = (LEFT, RIGHT) if step == 8 else (RIGHT, LEFT)
            person.pen(QEvent.Type.TabletRelease, at, button=old, held=new)
            person.pen(QEvent.Type.TabletPress, at, button=new, held=new)
        person.pen(QEvent.Type.TabletMove, at, held=RIGHT if 8 <= step < 14 else LEFT)
    person.pen(QEvent.Type.TabletRelease, path[-1])
    person.settle()
    assert person.labels == by_heap(-1, -1, 0, -1)
    (stroke,) = study.trial_log("P1", "first").actions
    assert len(stroke.vertices) == len(path)
