"""The designed clusters of all thirty sets can be drawn, and the order makes no difference."""

import numpy as np
import pytest

from lassolab.annotator import Labeling
from lassolab.annotator.film import film
from lassolab.annotator.view import Scatter, View
from lassolab.core import renumber
from lassolab.datasets.builtin import NAMES, load, practice_set
from tests.drawing.hand import BRUSH, LOOP, draw, loops_round
from tests.window.heaps import spiral_arm


def brush_radius(points):
    return View(Scatter(points), 800, 600).brush_radius


@pytest.mark.parametrize("name", [*NAMES, "practice"])
def test_any_order_gives_the_designed_clusters(name):
    shown = practice_set() if name == "practice" else load(name)
    clusters = [loops_round(shown.points, shown.labels, k) for k in np.unique(shown.labels)]
    # Orders that reach the same picture by the same stroke go on alike, which spares most of
    # swarm's 720.
    reached = [(frozenset(), Labeling.of(shown.points))]
    for _ in clusters:
        distinct = {}
        for done, begun in reached:
            for cluster in set(range(len(clusters))) - done:
                first, *pieces = clusters[cluster]
                labeling = draw(begun, first)
                for piece in pieces:
                    labeling = draw(labeling, piece, LOOP.with_tool("add"))
                picture = renumber(labeling.labels).tobytes()
                distinct[done, cluster, picture] = done | {cluster}, labeling
        reached = distinct.values()
    for _, labeling in reached:
        assert np.array_equal(renumber(labeling.labels), renumber(shown.labels))


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("tool", ["lasso", "brush"])
def test_crossing_strokes_differ_only_where_they_cross(order, tool):
    cross = load("cross")
    spines = np.array([[(6, 10), (94, 90)], [(10, 94), (90, 6)]], dtype=float)
    labeling = Labeling.of(cross.points)
    for start, end in spines[list(order)]:
        aside = (end - start)[::-1] * [1, -1] / np.hypot(*(end - start))
        if tool == "lasso":
            labeling = draw(
                labeling, [start, end, end, start] + 6 * np.outer([1, 1, -1, -1], aside)
            )
        else:
            there_and_back = [start, end, end, start] + 2 * np.outer([1, 1, -1, -1], aside)
            labeling = draw(labeling, there_and_back, BRUSH, brush_radius(cross.points))
    apart = np.hypot(*(cross.points - 50).T) > 10
    assert np.array_equal(renumber(labeling.labels[apart]), renumber(cross.labels[apart]))


@pytest.mark.parametrize("pieces", [1, 4])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_shaky_brush_follows_the_spiral(order, pieces):
    spiral, rng = load("spiral"), np.random.default_rng(0)
    labeling = Labeling.of(spiral.points)
    for arm in order:
        for piece in np.array_split(spiral_arm(arm), pieces):
            shaky = piece + rng.uniform(-1, 1, piece.shape)
            labeling = draw(labeling, shaky, BRUSH, brush_radius(spiral.points))
    assert np.array_equal(renumber(labeling.labels), renumber(spiral.labels))


@pytest.mark.parametrize("tools", [("lasso", "brush"), ("lasso",), ("brush",)])
def test_the_film_makes_three_groups_with_the_tools_on_offer(tools):
    script = film(tools)
    dots = [dot for stroke in script.strokes for dot in stroke.dots]
    assert sorted(dots) == list(range(len(script.dots)))
    assert [stroke.cluster for stroke in script.strokes] == [0, 1, 2]
    assert {"brush" if stroke.brushes else "lasso" for stroke in script.strokes} == set(tools)
