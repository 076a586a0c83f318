"""What strokes mean, with hands as sloppy as real ones."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lassolab.annotator import Labeling, Stroke, Tools, points_in_lasso
from lassolab.annotator.tools import EDITS, spared_by
from lassolab.core import Action, ActionKind, InputError, renumber
from tests.drawing.hand import BRUSH, LOOP, draw, drawn
from tests.window.heaps import BOTTOM, HEAPS, around, box, by_heap, circle


def disc(centre, radius, n):
    seeds = np.arange(n) + 0.5
    angles = 2.4 * seeds
    return centre + radius * np.sqrt(seeds / n)[:, None] * np.c_[np.cos(angles), np.sin(angles)]


def ring(radius, n):
    return circle((0, 0), radius, n=n + 1)[:-1]


def loop(radius):
    return circle((0, 0), radius, n=90)


def sizes(labeling):
    return sorted(labeling.sizes[labeling.clusters].tolist())


def offered(labeling):
    offer = LOOP.controls(labeling).offer
    return offer and offer.clusters


def joined(labeling):
    return labeling.after(LOOP.action_of_button("join", labeling))


BLOB = disc((0, 0), 10, 200)


@pytest.mark.parametrize("counts", [(50, 100, 10), (200, 12, 12), (5, 60, 300), (1000, 40, 400)])
def test_three_nested_loops_give_one_answer_in_any_order(counts):
    points = np.vstack([disc((0, 0), 10, counts[0]), ring(20, counts[1]), ring(30, counts[2])])
    for order in itertools.permutations([loop(15), loop(25), loop(35)]):
        assert (
            renumber(drawn(points, *order).labels).tolist() == np.repeat(range(3), counts).tolist()
        )


def test_an_outer_loop_that_clips_the_inner_group_leaves_it_whole():
    points = np.vstack([BLOB, disc((30, 0), 10, 100)])
    labeling = drawn(points, loop(11), box(-8.5, -12, 42, 12))
    assert (BLOB[:, 0] < -8.5).sum() > 3
    assert labeling.labels.tolist() == [0] * 200 + [1] * 100


@pytest.mark.parametrize("first", [9.93, 9.6, 9.2])
def test_a_wider_loop_enlarges_and_a_narrower_one_trims(first):
    for order in ([first, 11], [11, first]):
        labeling = drawn(BLOB, *map(loop, order))
        assert np.array_equal(labeling.labels + 1, points_in_lasso(BLOB, loop(order[-1])))
        assert not offered(labeling)


def test_looping_a_group_without_its_outliers_frees_them():
    points = np.vstack([BLOB, [(25, 0), (0, 30)]])
    assert drawn(points, loop(40), loop(11)).labels.tolist() == [0] * 200 + [-1] * 2


def test_trimming_an_outer_group_leaves_the_inner_one_and_offers_to_join():
    points = np.vstack([ring(20, 60), [(22, 0), (0, 22)], BLOB])
    labeling = drawn(points, loop(24), loop(15), loop(21))
    assert labeling.labels.tolist() == [0] * 60 + [-1] * 2 + [1] * 200
    assert joined(labeling).labels.tolist() == [0] * 60 + [-1] * 2 + [0] * 200


@pytest.mark.parametrize("tools", [LOOP, LOOP.with_tool("add")])
@pytest.mark.parametrize("beside", [[], [circle((30, 0), 11)]])
def test_a_loop_through_a_gap_in_a_group_leaves_the_small_piece_behind(tools, beside):
    points = np.vstack([disc((-20, 0), 2, 10), BLOB, disc((30, 0), 10, 100), [(0, 50)]])
    labeling = drawn(points, box(-25, -12, 12, 12), *beside, circle((0, 50), 2))
    labels = draw(labeling, box(-12, -12, 42, 12), tools).labels
    assert labels[:10].tolist() == [0] * 10
    assert set(labels[10:210]) == {labels[10]} != {0}
    assert (labels[210] == labels[10]) == (not beside)


def test_a_missed_dot_does_not_hide_the_gap_to_a_close_ring():
    points = np.vstack([BLOB, ring(13.5, 12)])
    for order in ([9.98, 15], [15, 9.98]):
        assert sizes(drawn(points, *map(loop, order))) == [13, 199]


def test_three_far_dots_are_caught_though_the_new_loop_clips_the_group():
    points = np.vstack([BLOB, [(19, 0), (20, 3), (18, -4)]])
    assert drawn(points, loop(11), box(-9, -12, 22, 12)).labels.tolist() == [0] * 203


def test_enlarging_an_outer_group_leaves_the_inner_one():
    points = np.vstack([BLOB, ring(20, 60), [(22, 0), (0, 22)]])
    assert sizes(drawn(points, loop(15), loop(21), loop(24))) == [62, 200]


@pytest.mark.parametrize("neighbour", [disc((14.5, 0), 0.5, 8), ring(14, 40), ring(30, 6)])
def test_a_small_group_of_its_own_is_kept_and_joining_is_offered(neighbour):
    points = np.vstack([BLOB, neighbour])
    assert sizes(drawn(points, loop(40), loop(11))) == [len(neighbour), 200]
    labeling = drawn(points, loop(11), loop(40))
    assert (sizes(labeling), offered(labeling)) == ([len(neighbour), 200], (0, 1))
    assert joined(labeling).labels.tolist() == [0] * len(points)
    assert not offered(joined(labeling))
    assert sizes(joined(labeling).after(Action(ActionKind.UNDO))) == sizes(labeling)


def test_a_loop_round_finished_groups_joins_them_even_if_it_clips_one():
    points = np.vstack([BLOB, disc((30, 0), 10, 200)])
    labeling = drawn(points, loop(11), circle((30, 0), 11), box(-9, -12, 42, 12))
    assert labeling.labels.tolist() == [0] * 400


def test_a_loop_through_a_group_splits_it_and_offers_nothing():
    labeling = drawn(HEAPS, BOTTOM, around(1))
    assert (labeling.labels.tolist(), offered(labeling)) == (by_heap(0, 1, -1, -1), None)


def test_overlapping_loops_are_offered_as_pieces_of_one_group():
    labeling = drawn(HEAPS, BOTTOM, box(9, -1, 11, 11))
    assert labeling.labels.tolist() == by_heap(0, 1, -1, 1)
    assert joined(labeling).labels.tolist() == by_heap(0, 0, -1, 0)


def test_adding_spares_a_nested_group_unless_it_is_all_that_the_loop_holds():
    labeling = drawn(HEAPS, around(0), around(2))
    add = LOOP.with_tool("add").with_chosen(1)
    assert draw(labeling, BOTTOM, add).labels.tolist() == by_heap(0, 1, 1, -1)
    assert draw(labeling, around(0), add).labels.tolist() == by_heap(1, -1, 1, -1)


def test_a_stored_lasso_still_takes_all_that_it_encloses():
    log = [Action(ActionKind.LASSO, vertices=each) for each in (around(0), BOTTOM)]
    assert Labeling.of(HEAPS, log).labels.tolist() == by_heap(1, 1, -1, -1)


ROW = np.column_stack([np.arange(20.0), np.zeros(20)])


def paint(labeling, start, end, tools=BRUSH):
    return draw(labeling, [(start, 0), (end, 0)], tools, radius=0.9)


def test_the_brush_goes_on_with_the_group_that_it_starts_on():
    labeling = paint(paint(paint(Labeling.of(ROW), 0, 5), 5, 10), 3, 7)
    assert labeling.labels.tolist() == [0] * 11 + [-1] * 9


def test_a_brush_stroke_that_ends_beside_a_group_is_offered_to_it():
    labeling = paint(Labeling.of(ROW), 0, 5)
    assert offered(paint(labeling, 12, 6)) == (0, 1)
    assert offered(paint(labeling, 12, 9)) is None


def test_the_brush_picks_a_group_out_of_a_looped_one_and_rubs_dots_out():
    labeling = paint(drawn(ROW, box(-1, -1, 20, 1)), 5, 9)
    labeling = paint(labeling, 0, 1, BRUSH.with_tool("remove"))
    assert labeling.labels.tolist() == [-1] * 2 + [0] * 3 + [1] * 5 + [0] * 10


@pytest.mark.parametrize(("n_vertices", "step"), [(1, 5), (2, 5), (60, 5), (5, 40), (300, 0.1)])
def test_the_brush_takes_the_dots_within_its_radius_at_any_scale(n_vertices, step):
    rng = np.random.default_rng(n_vertices)
    points = rng.uniform(0, 100, (30_000, 2))
    path = 50 + rng.normal(0, step, (n_vertices, 2)).cumsum(0)
    distance = np.hypot(*(points - path[0]).T)
    for start, end in itertools.pairwise(path):
        share = np.clip((points - start) @ (end - start) / np.sum((end - start) ** 2), 0, 1)
        distance = np.minimum(
            distance, np.hypot(*(points - start - np.outer(share, end - start)).T)
        )
    for scale, offset in [(1, 0), (1, 1e9), (1e-200, 0), (1e200, 0)]:
        blank = Labeling.of(points * scale + offset)
        labeling = draw(blank, path * scale + offset, BRUSH, 4 * scale)
        assert np.array_equal(labeling.labels == 0, distance <= 4), (scale, offset)


def test_impossible_tools_and_actions_are_refused():
    with pytest.raises(InputError, match="on offer"):
        Tools(("lasso",)).with_tool("brush")
    with pytest.raises(InputError, match="radius"):
        Labeling.of(ROW, [Action(ActionKind.BRUSH, vertices=ROW, radius=np.nan)])
    with pytest.raises(InputError, match="never drawn"):
        drawn(HEAPS, around(0)).after(Action(ActionKind.JOIN, 0, others=(1,)))


GRID = np.array(list(itertools.product(range(8), repeat=2)), dtype=float)
corner = st.integers(0, 8).map(lambda n: n - 0.5)
moves = st.tuples(st.sampled_from([*LOOP.buttons, *EDITS]), corner, corner, corner, corner)


@given(st.lists(moves, max_size=15))
def test_any_use_of_the_tools_spares_what_it_says_and_replays(script):
    labeling, tools, log = Labeling.of(GRID), LOOP, []
    for name, *corners in script:
        if not tools.controls(labeling).enabled[name]:
            continue
        if name in EDITS:
            action = tools.action_of_button(name, labeling)
        else:
            tools = tools.with_tool(name)
            action = tools.action_of(Stroke(box(*corners), radius=0.6), labeling)
        spared, before = np.isin(labeling.labels, spared_by(action)), labeling.labels
        labeling = labeling.after(action)
        assert np.array_equal(labeling.labels[spared], before[spared])
        tools = tools.following(labeling, action)
        assert tools.chosen in (labeling.clusters or [None])
        log.append(action)
    assert np.array_equal(Labeling.of(GRID, log).labels, labeling.labels)
