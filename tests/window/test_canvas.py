import itertools
import tracemalloc

import numpy as np
import pytest
from PySide6.QtGui import QColor

from lassolab.annotator import Appearance
from lassolab.annotator.view import Scatter, View
from lassolab.core import Action, ActionKind
from lassolab.core.owner_map import owner_map
from lassolab.core.palette import look
from lassolab.desktop.canvas import Canvas
from lassolab.desktop.dots import Dots
from tests.window.driver import pixels_of
from tests.window.heaps import circle


def rgb(cluster):
    return list(QColor(look(cluster).colour).getRgb()[:3])


@pytest.fixture
def canvas(app):
    made = Canvas()
    made.resize(600, 400)
    return made


def test_the_owner_map_is_what_painting_dot_by_dot_gives():
    x, y = np.random.default_rng(0).uniform(-2, 32, (2, 150))
    expected, piles = np.full((30, 30), -1), np.zeros((30, 30))
    rows, columns = np.indices(expected.shape) + 0.5
    for place in range(len(x)):
        under = np.hypot(columns - round(x[place]), rows - round(y[place])) <= 2.2
        expected[under] = place
        piles += under
    found = np.full(900, -1)
    covered, owners, depths = owner_map(x, y, 2.2, 30, 30)
    found[covered] = owners
    assert np.array_equal(found, expected.ravel())
    assert np.array_equal(depths, piles[piles > 0])


def test_a_dense_heap_shows_within_a_crowd_that_covers_every_pixel(canvas):
    rng = np.random.default_rng(0)
    canvas.set_points(np.vstack([rng.random((300_000, 2)), rng.normal(0.5, 0.03, (50_000, 2))]))
    grey = pixels_of(canvas).mean(axis=2)
    assert grey[195:205, 295:305].mean() + 40 < grey[95:105, 195:205].mean() < 200


@pytest.mark.parametrize("n", [200, 50_000])
def test_each_half_has_its_colour_with_y_up(canvas, n):
    points = np.random.default_rng(0).random((n, 2))
    points = points[np.abs(points[:, 1] - 0.5) > 0.05]
    canvas.set_points(points, np.where(points[:, 1] > 0.5, 1, -1).astype(np.int32))
    top, bottom = np.split(pixels_of(canvas), 2)
    counts = [[(half == rgb(k)).all(axis=2).sum() for k in (1, -1)] for half in (top, bottom)]
    assert (np.array(counts) > 0).tolist() == [[True, False], [False, True]]


def test_a_crowd_of_singletons_is_coloured_in_little_memory(canvas):
    n = 100_000
    canvas.set_points(np.random.default_rng(0).random((n, 2)), np.arange(n, dtype=np.int32))
    tracemalloc.start()
    picture = pixels_of(canvas)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50e6
    assert all((picture == rgb(cluster)).all(axis=2).any() for cluster in range(9))


def test_the_order_in_the_file_does_not_decide_what_is_on_top(canvas):
    half = np.random.default_rng(0).random((30_000, 2))
    canvas.set_points(np.vstack([half, half]), np.repeat([0, 1], len(half)).astype(np.int32))
    first, second = ((pixels_of(canvas) == rgb(k)).all(axis=2).sum() for k in (0, 1))
    assert first == pytest.approx(second, rel=0.1)


@pytest.mark.parametrize("ratio", [1, 1.25, 2])
def test_a_dot_is_round_smooth_and_in_place_at_any_density(app, ratio):
    view = View(Scatter(np.array([(0, 0), (1, 1), (0.4137, 0.5291)])), 801, 700)
    image = Dots(view, ratio, Appearance()).paint(np.full(3, -1, dtype=np.int32))
    assert image.height() == 700 * ratio
    blue = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)[..., 0]
    x, y = view.to_pixels(np.array([(0.4137, 0.5291)]))[0] * ratio
    rows, columns = np.indices(blue.shape) + 0.5
    near = np.hypot(columns - x, rows - y) < 30
    ink, across, down = 255.0 - blue[near], columns[near] - x, rows[near] - y
    assert np.abs([np.average(v, weights=ink) for v in (across, down)]).max() < 0.2
    assert ink @ across**2 == pytest.approx(ink @ down**2, rel=0.05)
    assert len(np.unique(ink)) > 8


@pytest.mark.parametrize("points", [[(3, 3)], [(1e18, 1e18)] * 2, [(0, 0), (0, 5)]])
def test_a_set_with_no_width_is_shown(canvas, points):
    canvas.set_points(np.array(points, dtype=float))
    assert (pixels_of(canvas)[:, 300] == rgb(-1)).all(axis=1).any()


def test_a_replayed_loop_is_drawn_and_taken_away(canvas):
    canvas.set_points(np.array([(0.0, 0.0), (4.0, 4.0)]))
    canvas.set_strokes([Action(ActionKind.LOOP, vertices=circle((2, 2), 1))])
    assert pixels_of(canvas)[200, 300].max() < 255
    canvas.set_strokes([])
    assert pixels_of(canvas)[200, 300].min() == 255


def test_thirty_clusters_differ_in_grey_and_keep_their_looks(sit, new_study):
    points = np.array(list(itertools.product(range(6), repeat=2)), dtype=float)[:31]
    person = sit(new_study({"grid": points}))
    for point in points[:30]:
        person.lasso(circle(point, 0.3, n=6))
    assert person.labels == [*range(30), -1]

    def patches():
        luminance = (pixels_of(person.canvas) / 255) ** 2.2 @ [0.2126, 0.7152, 0.0722]
        grey = 255 * luminance ** (1 / 2.2)
        places = person.canvas.view.to_pixels(points).round().astype(int)
        return [grey[y - 9 : y + 9, x - 9 : x + 9] for x, y in places]

    before = patches()
    assert min(np.abs(a - b).max() for a, b in itertools.combinations(before, 2)) > 40
    person.click("3")
    person.click("Delete group")
    changed = [not np.array_equal(a, b) for a, b in zip(before, patches(), strict=True)]
    assert np.flatnonzero(changed).tolist() == [2]
