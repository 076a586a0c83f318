"""Nested loops, the brush and the offer to join, drawn with real events."""

import numpy as np
import pytest
from PySide6.QtGui import QColor

from lassolab.core import renumber
from lassolab.core.palette import look
from lassolab.datasets.builtin import load
from tests.window.driver import pixels_of, wait_until
from tests.window.heaps import (
    BOTTOM,
    EVERYTHING,
    HEAPS,
    answers,
    around,
    box,
    by_heap,
    circle,
    spiral_arm,
)

JOIN = "Join these groups"


def captions(person):
    return [button.caption for button in person.buttons()]


def assert_designed(person, study, name):
    person.finish()
    assert np.array_equal(
        renumber(np.array(answers(study)["P1", name])), renumber(load(name).labels)
    )


@pytest.mark.parametrize("radii", [(30, 50), (50, 30)])
def test_rings_are_two_in_either_order(sit, new_study, radii):
    study = new_study({"rings": load("rings").points})
    person = sit(study)
    for radius in radii:
        person.lasso(circle((50, 50), radius, n=40))
    assert_designed(person, study, "rings")


def test_looping_the_cloud_leaves_the_five_dense_groups_even_after_a_restart(sit, new_study):
    swarm = load("swarm")
    study = new_study({"swarm": swarm.points})
    person = sit(study)
    for cluster in range(1, 6):
        own = swarm.points[swarm.labels == cluster]
        person.lasso(circle(own.mean(axis=0), np.ptp(own[:, 0]) / 2 + 1.5))
    person.lasso(box(-3, -3, 105, 105))
    person.window.close()
    person.settle()
    assert_designed(sit(study), study, "swarm")


def test_a_wider_loop_catches_three_missed_dots_and_a_narrower_one_frees_them(sit, new_study):
    points = np.vstack(
        [np.random.default_rng(0).uniform(-1, 1, (40, 2)), circle((0, 0), 2, n=4)[:3]]
    )
    study = new_study({"blob": points})
    person = sit(study)
    person.lasso(circle((0, 0), 1.6))
    assert person.labels.count(-1) == 3
    person.lasso(circle((0, 0), 2.2))
    assert person.labels == [0] * 43
    assert JOIN not in captions(person)
    person.lasso(circle((0, 0), 1.6))
    person.window.close()
    person.settle()
    assert sit(study).labels == [0] * 40 + [-1] * 3


def test_a_loop_round_two_finished_groups_joins_them(sit, new_study):
    person = sit(new_study())
    for loop in (around(0), around(1), BOTTOM):
        person.lasso(loop)
    assert person.labels == by_heap(0, 0, -1, -1)


@pytest.mark.parametrize("child_mode", [False, True])
def test_the_offer_to_join_is_one_wordless_tap_that_blocks_nothing(sit, new_study, child_mode):
    person = sit(new_study(child_mode=child_mode))
    if child_mode:
        person.key("Return")
    person.lasso(around(0))
    size = person.canvas.size()
    person.lasso(BOTTOM)
    assert person.canvas.size() == size
    assert person.labels == by_heap(0, 1, -1, -1)
    assert JOIN not in person.text()
    assert person.centre(person.button(JOIN)).y() > person.canvas.height()
    person.lasso(around(2))
    assert JOIN not in captions(person)
    person.lasso(box(-1, 9, 11, 11))
    person.tap(JOIN)
    assert person.labels == by_heap(0, 1, 2, 2)
    assert JOIN not in captions(person)


def test_a_child_paints_the_spiral_in_pieces(sit, new_study):
    study = new_study({"spiral": load("spiral").points}, child_mode=True)
    child = sit(study)
    child.key("Return")
    child.tap("Paint a group")
    for arm in (0, 1):
        for piece in np.array_split(spiral_arm(arm)[::2], 2):
            child.lasso(piece, "touch")
    assert_designed(child, study, "spiral")


def test_a_child_adds_a_far_piece_by_tapping_its_colour(sit, new_study):
    child = sit(new_study(child_mode=True))
    child.key("Return")
    child.lasso(around(0), "touch")
    child.lasso(around(1), "touch")
    child.tap("1")
    child.lasso(around(3), "touch")
    assert child.labels == by_heap(0, 1, -1, 0)


@pytest.mark.parametrize(("tool", "other"), [("lasso", "Paint a group"), ("brush", "Loop a group")])
def test_the_protocol_says_which_tools_there_are(sit, new_study, tool, other):
    study = new_study(tools=[tool])
    person = sit(study)
    assert other not in captions(person)
    person.key("B" if tool == "lasso" else "N")
    person.lasso(circle((0, 0), 0.7 if tool == "lasso" else 0.3))
    assert person.labels == by_heap(0, -1, -1, -1)
    assert study.trial_log("P1", "first").actions[0].kind.is_brushed == (tool == "brush")


def shading_beside(person, points, before):
    """For each dot, whether the pixels round it are all tinted (1), none (0) or some (-1)."""
    tinted = (pixels_of(person.canvas) != before).any(axis=2)
    places = person.canvas.view.to_pixels(points).astype(int)
    patches = [tinted[y - 2 : y + 3, x - 2 : x + 3] for x, y in places]
    return np.array([1 if patch.all() else -patch.any().astype(int) for patch in patches])


def test_a_group_that_the_loop_spares_is_not_shaded(sit, new_study):
    person = sit(new_study())
    person.lasso(around(0))
    before, path = pixels_of(person.canvas), person.path(EVERYTHING * 1.05)
    person.drag(path, release=False)
    wait_until(lambda: shading_beside(person, HEAPS, before).tolist() == by_heap(0, 1, 1, 1))
    person.release(path[-1])
    person.settle()
    assert person.labels == by_heap(0, 1, 1, 1)


def test_a_loop_that_enlarges_takes_its_groups_colour(sit, new_study):
    person = sit(new_study())
    person.lasso(box(-1, -1, 0.3, 1))
    path = person.path(box(-1, -1, 2, 2))
    person.drag(path, release=False)
    x, y = person.canvas.view.to_pixels(np.array([(2, 0.5)]))[0].round().astype(int)
    wait_until(lambda: QColor(*pixels_of(person.canvas)[y, x].tolist()).name() == look(0).colour)


@pytest.mark.parametrize("zoom", [1, 2])
def test_what_the_brush_shades_is_selected(sit, new_study, zoom):
    points = np.random.default_rng(1).uniform(0, 10, (1000, 2))
    person = sit(new_study({"first": points}, tools=["brush"]))
    person.canvas.zoom_by(zoom)
    before, path = pixels_of(person.canvas), person.path(circle((5, 5), 4 / zoom, turns=0.8))
    person.drag(path, release=False)
    seen = np.abs(points - 5).max(axis=1) < 5 / zoom
    shading = shading_beside(person, points[seen], before)
    person.release(path[-1])
    person.settle()
    painted = np.array(person.labels)[seen] == 0
    assert painted[shading == 1].all()
    assert not painted[shading == 0].any()
    assert min((shading == 1).sum(), (shading == 0).sum()) > 20
