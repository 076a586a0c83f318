import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lassolab.annotator import Labeling, replay
from lassolab.annotator.lasso import SortedPoints
from lassolab.core import Action, ActionKind, InputError
from tests.window.heaps import box

ROW = np.column_stack([np.arange(8.0), np.zeros(8)])
FORMAT_1 = [ActionKind(k) for k in ("lasso", "add", "remove", "delete", "clear", "undo", "redo")]
steps = st.tuples(st.sampled_from(FORMAT_1), *[st.integers(0, 8)] * 3)


def over(first, last):
    return box(first - 0.4, -1, last + 0.4, 1)


@given(st.lists(steps, min_size=10, max_size=40))
def test_follows_a_model_of_two_stacks(script):
    now, past, future, drawn = [-1] * 8, [], [], 0
    actions, expected = [], [now]
    for kind, first, length, pick in script:
        if kind in ("add", "delete") and not drawn:
            continue
        cluster = pick % drawn if kind in ("add", "delete") else None
        actions.append(Action(kind, cluster, over(first, first + length)))
        if kind == "undo" and past:
            future.append(now)
            now = past.pop()
        elif kind == "redo" and future:
            past.append(now)
            now = future.pop()
        elif kind not in ("undo", "redo"):
            hit = {"clear": range(8), "delete": [i for i in range(8) if now[i] == cluster]}
            value = {"lasso": drawn, "add": cluster}.get(kind, -1)
            members = hit.get(kind, range(first, first + length + 1))
            new = [value if i in members else label for i, label in enumerate(now)]
            if new != now:
                past, future, now, drawn = [*past, now], [], new, drawn + (kind == "lasso")
        expected.append(now)

    states = list(replay(ROW, actions))
    assert [state.labels.tolist() for state in states] == expected
    last = states[-1]
    assert (last.can_undo, last.can_redo) == (bool(past), bool(future))
    assert (last.clusters, last.n_unassigned) == (sorted(set(now) - {-1}), now.count(-1))


def test_hundreds_of_clusters():
    points = np.column_stack([np.arange(300.0), np.zeros(300)])
    loops = [Action(ActionKind.LASSO, vertices=over(i, i)) for i in range(300)]
    assert Labeling.of(points, loops).labels.tolist() == list(range(300))
    undone = [*loops, *[Action(ActionKind.UNDO)] * 299, loops[1]]
    assert Labeling.of(points, undone).labels[:3].tolist() == [0, 300, -1]


def test_a_log_that_names_an_unknown_cluster_is_refused():
    with pytest.raises(InputError, match="never drawn"):
        Labeling.of(ROW, [Action(ActionKind.ADD, 3, over(0, 1))])


def test_a_deep_undo_tests_no_loop_again(monkeypatch):
    loops = [Action(ActionKind.LASSO, vertices=over(i % 8, i % 8)) for i in range(100)]
    labeling = Labeling.of(ROW, loops)
    monkeypatch.delattr(SortedPoints, "enclosed")
    for _ in range(92):
        labeling = labeling.after(Action(ActionKind.UNDO))
    assert labeling.labels.tolist() == list(range(8))


def test_a_long_history_stays_small_and_undoes_to_its_start():
    rng = np.random.default_rng(0)
    points = rng.random((20_000, 2))
    corners = rng.uniform(0, 0.6, (300, 2))
    actions = [Action(ActionKind.LASSO, vertices=box(x, y, x + 0.4, y + 0.4)) for x, y in corners]
    tracemalloc.start()
    labeling = Labeling.of(points, actions)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < len(actions) * len(points) / 2  # every state would take three times that

    expected = [np.full(len(points), -1, dtype=np.int16)]
    for cluster, corner in enumerate(corners):
        inside = ((points >= corner) & (points <= corner + 0.4)).all(axis=1)
        expected.append(np.where(inside, np.int16(cluster), expected[-1]))
    assert labeling.clusters == sorted(set(expected[-1].tolist()) - {-1})
    for kind, states in [(ActionKind.UNDO, expected[-2::-1]), (ActionKind.REDO, expected[1:])]:
        for state in states:
            labeling = labeling.after(Action(kind))
            assert np.array_equal(labeling.labels, state)
