"""Screenshots show the dots that the protocol asks for."""

import os
import subprocess
import sys

import numpy as np
import pytest

from lassolab.annotator import Appearance
from lassolab.annotator.view import Scatter, View
from lassolab.desktop.dots import Dots
from tests.window.driver import pixels_of
from tests.window.heaps import HEAPS

INK = 255 - 0x30  # how much darker than the paper a solid unassigned dot is
POINTS = [(0, 0), (10, 10), (10, 10)]  # one dot alone, and two in one place

SCREENSHOT = """
import sys
import numpy as np
from lassolab.desktop.application import application
from lassolab.desktop.participant.window import ParticipantWindow
from lassolab.study import StudyFile
from tests.window.driver import Driver, pixels_of
application()
window = ParticipantWindow(StudyFile.open(sys.argv[1]), "P1")
window.resize(1100, 760)
np.save(sys.argv[2], pixels_of(Driver(window).canvas))
window.saver.stop()
"""


def measure(ink):
    """The opacity, diameter and middle of the one dot in a picture."""
    rows, columns = np.indices(ink.shape)
    middle = [np.average(each, weights=ink) for each in (columns, rows)]
    return ink.max() / INK, 2 * np.sqrt(ink.sum() / ink.max() / np.pi), np.array(middle)


@pytest.mark.parametrize("scaling", [1, 2])
def test_size_and_opacity_on_screen(sit, new_study, tmp_path, scaling):
    study = new_study({"dots": POINTS}, dot_size=12, opacity=0.4, plot_size=400)
    if scaling == 1:
        picture = pixels_of(sit(study).canvas)
    else:  # Qt reads the scaling as it starts
        command = [sys.executable, "-c", SCREENSHOT, study.path, tmp_path / "shot.npy"]
        subprocess.run(command, env=os.environ | {"QT_SCALE_FACTOR": "2"}, check=True)
        picture = np.load(tmp_path / "shot.npy")
    ink = 255.0 - picture[..., 0]
    is_left = np.arange(ink.shape[1]) < ink.shape[1] / 2
    opacity, diameter, here = measure(ink * is_left)
    piled, _, there = measure(ink * ~is_left)
    assert diameter == pytest.approx(12 * scaling, rel=0.02)
    assert (opacity, piled) == pytest.approx((0.4, 1 - 0.6**2), abs=0.015)
    assert np.abs(there - here) == pytest.approx([0.88 * 400 * scaling] * 2, abs=0.5)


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
