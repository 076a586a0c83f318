"""Screenshots show the dots that the protocol asks for."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from lassolab.annotator import Appearance
from lassolab.annotator.view import Scatter, View
from lassolab.datasets import practice_set
from lassolab.desktop.dots import Dots
from lassolab.desktop.researcher.models.overview import TrialName, name_of
from lassolab.desktop.researcher.models.playback import Playback
from lassolab.desktop.researcher.replay import Replay
from lassolab.study import Protocol, StudyFile
from lassolab.study.protocol import PRACTICE_SET
from tests.storage.test_old_formats import FIXTURES
from tests.window.driver import pixels_of, wait_until
from tests.window.heaps import HEAPS

INK = 255 - 0x30  # how much darker than the paper a solid unassigned dot is
POINTS = [(0, 0), (10, 10), (10, 10)]  # one dot alone, and two in one place


def measure(ink):
    """The opacity, diameter and middle of the one dot in a picture."""
    rows, columns = np.indices(ink.shape)
    middle = [np.average(each, weights=ink) for each in (columns, rows)]
    return ink.max() / INK, 2 * np.sqrt(ink.sum() / ink.max() / np.pi), np.array(middle)


@pytest.mark.parametrize("scaling", [1, 2])
def test_size_and_opacity_on_screen(desktop, sit, new_study, tmp_path, scaling):
    study = new_study({"dots": POINTS}, dot_size=12, opacity=0.4, plot_size=300)
    if scaling == 1:
        picture = pixels_of(sit(study).canvas)
    else:  # Qt reads the scaling as it starts
        shot = tmp_path / "shot.npy"
        desktop.run("tests.window.screenshot", study.path, shot, QT_SCALE_FACTOR="2")
        picture = np.load(shot)
    ink = 255.0 - picture[..., 0]
    is_left = np.arange(ink.shape[1]) < ink.shape[1] / 2
    opacity, diameter, here = measure(ink * is_left)
    piled, _, there = measure(ink * ~is_left)
    assert diameter == pytest.approx(12 * scaling, rel=0.02)
    assert (opacity, piled) == pytest.approx((0.4, 1 - 0.6**2), abs=0.015)
    assert np.abs(there - here) == pytest.approx([0.88 * 300 * scaling] * 2, abs=0.5)


@pytest.mark.parametrize("scaling", [1, 2])
@pytest.mark.parametrize("opacity", [0.4, 1])
def test_size_and_opacity_in_a_crowd(app, scaling, opacity):
    points = np.vstack([POINTS, np.full((20_000, 2), (0, 10))])
    dots = Dots(View(Scatter(points), 400, 400), scaling, Appearance(12, opacity))
    image = dots.paint(np.full(len(points), -1, dtype=np.int32))
    ink = 255.0 - np.frombuffer(image.constBits(), np.uint8).reshape(400 * scaling, -1, 4)[..., 0]
    top, bottom = np.split(ink, 2)
    alone, diameter, _ = measure(bottom)
    assert diameter == pytest.approx(12 * scaling, rel=0.02)
    assert alone == pytest.approx(opacity, abs=0.01)
    assert np.hsplit(top, 2)[1].max() / INK == pytest.approx(1 - (1 - opacity) ** 2, abs=0.01)


def test_a_child_sees_the_picture_that_an_adult_sees(sit, new_study):
    adult, child = (sit(new_study({"first": HEAPS}, child_mode=mode)) for mode in (False, True))
    child.key("Return")
    assert np.array_equal(pixels_of(adult.canvas), pixels_of(child.canvas))


@pytest.mark.parametrize("size", [(1100, 760), (900, 1000)])
def test_the_room_for_a_plot_is_known_beforehand(sit, new_study, size):
    person = sit(new_study())
    person.window.resize(*size)
    person.settle()
    assert person.page.plot_room(person.window.size()) == person.canvas.shown.plot_size


@pytest.mark.parametrize("stimulus", [{}, {"dot_size": 9, "opacity": 0.5}])
def test_replay_shows_the_picture_that_was_seen(sit, new_study, stimulus):
    points = np.random.default_rng(0).uniform(0, 10, (200, 2))
    turns = {"showings": 2, "mirror": True, "rotate": True}
    study = new_study({"first": points}, plot_size=300, **turns, **stimulus)
    person = sit(study)
    person.finish()
    person.canvas.zoom_by(2, about=(300, 250))
    wait_until(lambda: any(event.zoom for event in study.trial_log("P1", "first", 2).events))
    person.click("Paint a group")
    middle = person.centre(person.canvas)
    person.drag([middle, middle + QPoint(60, 20), middle + QPoint(100, -50)])
    person.settle()
    seen = pixels_of(person.canvas)

    replay = Replay(person.window, "", Playback.of(study, TrialName("P1", "first", 2)))
    replay.canvas.setFixedSize(person.canvas.size())
    person.settle()
    with_stroke = pixels_of(replay.canvas)
    replay.canvas.set_strokes([])
    assert np.array_equal(pixels_of(replay.canvas), seen)
    x, y = person.canvas.width() // 2, person.canvas.height() // 2
    assert (with_stroke[y - 9 : y + 9, x : x + 5] < 255).all()  # as wide as the brush was


def test_a_study_in_the_first_format_keeps_its_dots_and_its_practice(sit, new_study, tmp_path):
    old = StudyFile(shutil.copy(FIXTURES / "format-0001.db", tmp_path))
    before = old.protocol()
    old.set_protocol(Protocol(practice=True, child_mode=True))
    earlier, later = sit(old, "simulated-child"), sit(old, "new child")
    later.key("Return")
    assert earlier.canvas.shown.dot_size == pytest.approx(1.4 * later.canvas.shown.dot_size)
    assert len(later.labels) == len(practice_set().points)
    old.set_protocol(before)
    new_study(practice=True).merge(old.path)
    following = StudyFile.create(tmp_path / "next.db", old.load().sets.values(), before)
    assert before.practice == ("(practice)",)
    assert following.protocol().practice == (PRACTICE_SET,)


def test_a_replay_has_the_larger_dots_that_a_child_saw_in_the_first_format(tmp_path):
    old = StudyFile(shutil.copy(FIXTURES / "format-0001.db", tmp_path))
    replays = {
        cell.participant: Playback.of(old, name_of(cell))
        for cell in old.grid()
        if cell.state == "finished"
    }
    sizes = {code: each.appearance.diameter(1_000, 10) for code, each in replays.items()}
    assert sizes.pop("simulated-child") == pytest.approx(1.4 * 12.4)
    assert min(sizes.values()) == pytest.approx(12.4)
