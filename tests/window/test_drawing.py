import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent

from tests.window.driver import NO_BUTTON, PLAIN, pixels_of
from tests.window.heaps import (
    BLANK,
    BOTTOM,
    CORNERS,
    HEAPS,
    TOP,
    answers,
    around,
    box,
    by_heap,
    circle,
)


@pytest.fixture
def study(new_study):
    return new_study()


@pytest.fixture
def person(sit, study):
    return sit(study)


def log(study):
    return study.trial_log("P1", "first").actions


KEYS = {"Add to group": "A", "Take out": "R", "Loop a group": "N", "Delete group": "Del"}
KEYS |= {"Undo": "Ctrl+Z", "Redo": "Ctrl+Shift+Z", "Start over": "Ctrl+Backspace"}


@pytest.mark.parametrize("device", ["mouse", "touch", "key"])
def test_every_action(person, study, device):
    by_key = {"key": lambda caption: person.key(KEYS[caption])}
    press = ({"mouse": person.click, "touch": person.tap} | by_key)[device]
    person.lasso(around(0))
    person.lasso(around(1))
    person.key("PgUp") if device == "key" else press("1")
    press("Add to group")
    person.lasso(TOP)
    assert person.labels == by_heap(0, 1, 0, 0)
    press("Take out")
    person.lasso(around(3))
    assert person.labels == by_heap(0, 1, 0, -1)
    press("Delete group")
    assert person.labels == by_heap(-1, 1, -1, -1)
    press("Loop a group")
    person.lasso(around(2))
    press("Start over")
    assert person.labels == BLANK
    press("Undo")
    press("Undo")
    press("Redo")
    assert person.labels == by_heap(-1, 1, 2, -1)
    assert [action.device for action in log(study) if not len(action.vertices)] == [device] * 5


def test_tapping_a_dot_chooses_its_group(person):
    person.lasso(around(0))
    person.lasso(around(1))
    person.drag(person.path([CORNERS[0]]))
    person.click("Delete group")
    assert person.labels == by_heap(-1, 1, -1, -1)


def test_undo_takes_one_action_a_step_and_stays_in_its_set(person, study):
    states = [BLANK, by_heap(0, 0, -1, -1), by_heap(0, 1, -1, -1), by_heap(0, 1, 2, 2)]
    for loop in (BOTTOM, around(1), circle((5, 5), 1), TOP):  # the third is empty
        person.lasso(loop)
    for key, expected in [("Ctrl+Z", states[2::-1]), ("Ctrl+Y", states[1:])]:
        for state in expected:
            person.key(key)
            assert person.labels == state
    person.finish()
    person.key("Ctrl+Z")
    assert person.labels == BLANK
    assert answers(study) == {("P1", "first"): states[3]}


def test_resizing_zooming_and_panning_move_no_point(person, app):
    person.lasso(around(0))
    person.window.resize(900, 1000)
    person.settle()
    at = QPointF(*person.canvas.view.to_pixels(CORNERS)[3])
    turn = QPoint(0, 480)
    wheel = QWheelEvent(at, at, QPoint(), turn, NO_BUTTON, PLAIN, Qt.ScrollPhase(0), False)
    app.sendEvent(person.canvas.viewport(), wheel)
    person.click("Zoom in")
    person.click("Move")
    start, before = person.centre(person.canvas), person.canvas.view.to_pixels(HEAPS)
    person.drag([start, start + QPoint(-40, 10), start + QPoint(-180, 30)])
    person.drag([start, start + QPoint(-60, 0)], button=Qt.MouseButton.MiddleButton)
    assert person.canvas.view.zoom == pytest.approx(1.5**3)
    assert np.allclose(person.canvas.view.to_pixels(HEAPS) - before, (-240, 30))
    person.click("Loop a group")
    person.lasso(around(3))
    assert person.labels == by_heap(0, -1, -1, 1)

    person.click("Show all")
    rows, columns = np.nonzero(pixels_of(person.canvas).min(axis=2) < 200)
    assert np.ptp(rows) == pytest.approx(np.ptp(columns), abs=1)  # the square is still square


def test_zoom_can_be_forbidden(sit, new_study):
    person = sit(new_study(zoom=False))
    person.key("+")
    person.canvas.zoom_by(2)
    assert person.canvas.view.zoom == 1
    assert "Zoom in" not in [button.caption for button in person.buttons()]


@pytest.mark.parametrize(
    "loop",
    [
        [(0, 2), (10, 8), (10, 2), (0, 8)],
        circle((5, 5), 4, turns=2),
        np.vstack([circle((5, 5), 4, turns=1.3), circle((5, 5), 2)]),
    ],
    ids=["eight", "twice round", "overshoot"],
)
def test_what_is_shaded_is_selected(sit, new_study, loop):
    points = np.random.default_rng(1).uniform(0, 10, (400, 2))
    person = sit(new_study({"first": points}))
    before, path = pixels_of(person.canvas), person.path(loop)
    person.drag(path, release=False)
    shaded = (pixels_of(person.canvas) != before).any(axis=2)
    person.release(path[-1])
    person.settle()
    clear_cases = []
    for (x, y), label in zip(person.canvas.view.to_pixels(points), person.labels, strict=True):
        patch = shaded[int(y) - 3 : int(y) + 4, int(x) - 3 : int(x) + 4]
        if patch.all() or not patch.any():
            assert patch.all() == (label == 0)
            clear_cases.append(label)
    assert min(clear_cases.count(0), clear_cases.count(-1)) > 80


def test_a_stroke_may_leave_the_canvas_and_end_outside(person, study):
    person.lasso([(0, 2), (-5, 2), (-5, -2), (2, -2), (2, 1.5), (-5, 1.9)])
    assert person.labels == by_heap(0, -1, -1, -1)
    assert len(log(study)) == 1


@pytest.mark.parametrize("cause", ["focus", "escape", "resize"])
def test_an_interrupted_stroke_leaves_nothing(person, study, app, cause):
    before, path = pixels_of(person.canvas), person.path(around(0))
    person.drag(path[:-3], release=False)
    assert (pixels_of(person.canvas) != before).any()
    if cause == "focus":
        app.sendEvent(person.window, QEvent(QEvent.Type.WindowDeactivate))
    elif cause == "escape":
        person.key("Esc")
    else:
        size = person.window.size()
        person.window.resize(900, 700)
        person.window.resize(size)
    person.release(path[-1])
    person.settle()
    assert np.array_equal(pixels_of(person.canvas), before)
    assert log(study) == ()
    person.lasso(around(1))
    assert person.labels == by_heap(-1, 0, -1, -1)


@pytest.mark.parametrize("device", ["mouse", "touch", "pen"])
def test_every_device_draws_alike_and_a_tap_draws_nothing(person, study, device):
    person.lasso([CORNERS[1]] * 3, device)
    person.lasso(around(2), device)
    assert person.labels == by_heap(-1, -1, 0, -1)
    (stroke,) = log(study)
    assert (stroke.device, stroke.cluster) == (device, 0)
    assert stroke.canvas == (person.canvas.width(), person.canvas.height())
    assert np.allclose(stroke.vertices, around(2), atol=0.02)
    assert len(stroke.times) == len(stroke.vertices)
    assert (np.diff(stroke.times) >= 0).all()


def test_a_pen_turned_over_takes_points_out(person, study):
    person.lasso(BOTTOM, "pen")
    person.lasso(around(1), "eraser")
    person.lasso(around(2), "pen")
    assert person.labels == by_heap(0, -1, 1, -1)
    assert (log(study)[1].kind.value, log(study)[1].device) == ("remove", "pen")


@pytest.mark.parametrize("where", ["canvas", "panel", "Finish"])
def test_a_resting_hand_spoils_nothing(person, study, where):
    path, wobble = person.path(around(2)), QPoint(20, 20)
    palm = {
        "canvas": person.path([CORNERS[1]])[0],
        "panel": QPoint(60, 450),
        "Finish": person.centre(person.button("Finish")) - wobble / 2,
    }[where]
    person.touch(press={1: palm})
    person.touch(move={1: palm + wobble})
    person.touch(press={2: path[0]}, rest=[1])
    for step, at in enumerate(path[1:]):
        person.touch(move={2: at}, rest=[1])
        if step == 12:  # a second finger swipes across the canvas
            swipe = person.path(BOTTOM)
            person.touch(press={3: swipe[0]}, rest=[1, 2])
            for corner in swipe[1:]:
                person.touch(move={3: corner}, rest=[1, 2])
            person.touch(release={3: swipe[-1]}, rest=[1, 2])
    person.touch(release={2: path[-1]}, rest=[1])
    person.touch(release={1: palm + wobble})
    person.settle()
    assert person.labels == by_heap(-1, -1, 0, -1)
    assert len(log(study)) == 1
    assert "Finish anyway" not in person.text()


def test_a_button_works_while_a_hand_rests_on_the_canvas(person):
    person.lasso(around(0), "touch")
    undo = person.centre(person.button("Undo"))
    person.touch(press={1: person.centre(person.canvas)})
    person.touch(press={2: undo}, rest=[1])
    person.touch(release={2: undo}, rest=[1])
    person.touch(release={1: person.centre(person.canvas)})
    person.settle()
    assert person.labels == BLANK


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e9), (1e-10, 0)])
def test_far_and_tiny_sets(sit, new_study, scale, offset):
    points = np.array([(0, 0), (0, 2), (10, 0), (10, 2)]) * scale + offset
    study = new_study({"q": points})
    person = sit(study)
    picture = pixels_of(person.canvas).min(axis=2)
    places = person.canvas.view.to_pixels(points).astype(int)
    assert len(np.unique(places, axis=0)) == 4
    assert (picture[places[:, 1], places[:, 0]] < 100).all()
    for x in (0, 10):
        person.lasso(box(x - 0.5, -1, x + 0.5, 3) * scale + offset)
    person.finish()
    assert answers(study) == {("P1", "q"): [0, 0, 1, 1]}


def test_turned_and_mirrored_showings_are_stored_in_the_sets_own_coordinates(sit, new_study):
    study = new_study({"first": HEAPS}, showings=2, mirror=True, rotate=True)
    person = sit(study)
    person.finish()
    scatter = person.canvas.view.scatter
    shown = np.column_stack([scatter.x, scatter.y]) * scatter.span + scatter.middle
    shown = shown[np.argsort(scatter.order)]
    assert not np.allclose(shown, HEAPS)
    person.lasso(circle(shown[5], 1.1))
    person.finish()
    assert study.load().answers[1].labels.tolist() == by_heap(-1, 0, -1, -1)
    (stroke,) = study.trial_log("P1", "first", 2).actions
    assert np.allclose(np.hypot(*(stroke.vertices - CORNERS[1]).T), 1.1, atol=0.03)
