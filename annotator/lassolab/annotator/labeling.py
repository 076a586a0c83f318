"""A labeling in progress: what a log of actions leads to, with undo and redo."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lassolab.annotator.lasso import SortedPoints
from lassolab.core import (
    UNASSIGNED,
    Action,
    ActionKind,
    InputError,
    Labels,
    Mask,
    Points,
    read_only,
)

# Labels as the narrowest integers that hold them, which keeps a large set's history small.
_State: TypeAlias = NDArray[np.signedinteger[Any]]

# The history keeps the states of this many latest steps, and before them one state in this many.
# An undo that reaches a missing one works it out again, from the points that each step selected.
_KEPT = 32
_FEW = 32  # clusters that are quicker to look for one by one than to count


class _Step(NamedTuple):
    state: _State | None
    selected: NDArray[np.uint8]  # a bit for each point that this step gave to the cluster
    cluster: int = UNASSIGNED

    def applied_to(self, state: _State) -> _State:
        wide = np.promote_types(state.dtype, np.min_scalar_type(-self.cluster - 2))
        changed = np.subtract(self.cluster, state, dtype=wide)
        changed *= np.unpackbits(self.selected, count=len(state)).view(np.bool_)
        changed += state  # many times faster than np.where
        return changed


@dataclass(frozen=True, eq=False, repr=False)
class Labeling:
    """A partition and its history. It is a value: start with `of`, and `after` gives the next.

    Attributes
    ----------
    next_cluster
        The number that the next new cluster gets. None is used twice, even after an undo.
    """

    _points: SortedPoints
    _steps: tuple[_Step, ...]
    _step: int = 0
    next_cluster: int = 0

    @classmethod
    def of(cls, points: Points, actions: Iterable[Action] = ()) -> Self:
        """Start with every point unassigned, and apply the actions."""
        blank = _Step(np.full(len(points), UNASSIGNED, dtype=np.int8), np.empty(0, np.uint8))
        labeling = cls(SortedPoints(points), (blank,))
        for action in actions:
            labeling = labeling.after(action)
        return labeling

    @cached_property
    def labels(self) -> Labels:
        """For each point its cluster, or −1. Read-only."""
        return read_only(self._state.astype(np.int32))

    @cached_property
    def clusters(self) -> list[int]:
        """The clusters that have points, in the order drawn."""
        if self.next_cluster <= _FEW:
            return [cluster for cluster in range(self.next_cluster) if cluster in self._state]
        present: list[int] = np.flatnonzero(np.bincount(self._state + 1)[1:]).tolist()
        return present

    @property
    def n_unassigned(self) -> int:
        return int(np.count_nonzero(self._state == UNASSIGNED))

    @property
    def can_undo(self) -> bool:
        return self._step > 0

    @property
    def can_redo(self) -> bool:
        return self._step + 1 < len(self._steps)

    def after(self, action: Action) -> Self:
        """Apply an action. One that changes nothing returns this labeling, and is no undo step."""
        match action.kind:
            case ActionKind.UNDO:
                return self._at(self._step - 1) if self.can_undo else self
            case ActionKind.REDO:
                return self._at(self._step + 1) if self.can_redo else self
            case ActionKind.LASSO:
                return self._edit(replace(action, cluster=self.next_cluster))
            case ActionKind.ADD | ActionKind.DELETE:
                if action.cluster is None or not 0 <= action.cluster < self.next_cluster:
                    raise InputError(
                        f"The log has '{action.kind}' for a cluster that was never drawn."
                    )
        return self._edit(action)

    @property
    def _state(self) -> _State:
        state = self._steps[self._step].state
        assert state is not None
        return state

    def _edit(self, action: Action) -> Self:
        joins = action.kind in (ActionKind.LASSO, ActionKind.ADD)
        cluster = action.cluster if joins and action.cluster is not None else UNASSIGNED
        step = _Step(None, np.packbits(self._selected(action)), cluster)
        state = step.applied_to(self._state)
        if np.array_equal(state, self._state):
            return self
        steps = [*self._steps[: self._step + 1], step._replace(state=state)]
        if (old := self._step + 1 - _KEPT) > 0 and old % _KEPT:
            steps[old] = steps[old]._replace(state=None)
        next_cluster = self.next_cluster + (action.kind == ActionKind.LASSO)
        return replace(self, _steps=tuple(steps), _step=self._step + 1, next_cluster=next_cluster)

    def _at(self, step: int) -> Self:
        if self._steps[step].state is not None:
            return replace(self, _step=step)
        steps = list(self._steps)
        for place in range(step - step % _KEPT, step):
            before, following = steps[place].state, steps[place + 1]
            if following.state is None and before is not None:
                steps[place + 1] = following._replace(state=following.applied_to(before))
        return replace(self, _steps=tuple(steps), _step=step)

    def _selected(self, action: Action) -> Mask:
        if action.kind == ActionKind.DELETE:
            return np.equal(self._state, action.cluster or 0)
        if action.kind == ActionKind.CLEAR:
            return np.not_equal(self._state, UNASSIGNED)
        return self._points.enclosed(action.vertices)


def replay(points: Points, actions: Iterable[Action]) -> Iterator[Labeling]:
    """Yield the blank labeling, and then the labeling after each action."""
    labeling = Labeling.of(points)
    yield labeling
    for action in actions:
        labeling = labeling.after(action)
        yield labeling
