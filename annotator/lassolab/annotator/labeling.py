"""A labeling in progress: what a log of actions leads to, with undo and redo."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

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


@dataclass(frozen=True, eq=False, repr=False)
class Labeling:
    """A partition and its history. It is a value: start with `of`, and `after` gives the next.

    Attributes
    ----------
    next_cluster
        The number that the next new cluster gets. None is used twice, even after an undo.
    """

    _points: SortedPoints
    _states: tuple[_State, ...]
    _step: int = 0
    next_cluster: int = 0

    @classmethod
    def of(cls, points: Points, actions: Iterable[Action] = ()) -> Self:
        """Start with every point unassigned, and apply the actions."""
        labeling = cls(SortedPoints(points), (np.full(len(points), UNASSIGNED, dtype=np.int8),))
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
        return [cluster for cluster in range(self.next_cluster) if cluster in self._state]

    @property
    def n_unassigned(self) -> int:
        return int(np.count_nonzero(self._state == UNASSIGNED))

    @property
    def can_undo(self) -> bool:
        return self._step > 0

    @property
    def can_redo(self) -> bool:
        return self._step + 1 < len(self._states)

    def after(self, action: Action) -> Self:
        """Apply an action. One that changes nothing returns this labeling, and is no undo step."""
        match action.kind:
            case ActionKind.LASSO:
                return self._assign(self._points.enclosed(action.vertices), self.next_cluster)
            case ActionKind.ADD:
                return self._assign(self._points.enclosed(action.vertices), self._target(action))
            case ActionKind.REMOVE:
                return self._assign(self._points.enclosed(action.vertices), UNASSIGNED)
            case ActionKind.DELETE:
                return self._assign(self._state == self._target(action), UNASSIGNED)
            case ActionKind.CLEAR:
                return self._assign(self._state != UNASSIGNED, UNASSIGNED)
            case ActionKind.UNDO:
                return replace(self, _step=self._step - 1) if self.can_undo else self
            case ActionKind.REDO:
                return replace(self, _step=self._step + 1) if self.can_redo else self

    @property
    def _state(self) -> _State:
        return self._states[self._step]

    def _target(self, action: Action) -> int:
        if action.cluster is None or not 0 <= action.cluster < self.next_cluster:
            raise InputError(f"The log has '{action.kind}' for a cluster that was never drawn.")
        return action.cluster

    def _assign(self, selected: Mask, cluster: int) -> Self:
        next_cluster = max(self.next_cluster, cluster + 1)
        before = self._state.astype(np.min_scalar_type(-next_cluster - 1), copy=False)
        change = (cluster - before) * selected  # many times faster than np.where
        if not change.any():
            return self
        states = (*self._states[: self._step + 1], before + change)
        return replace(self, _states=states, _step=self._step + 1, next_cluster=next_cluster)


def replay(points: Points, actions: Iterable[Action]) -> Iterator[Labeling]:
    """Yield the blank labeling, and then the labeling after each action."""
    labeling = Labeling.of(points)
    yield labeling
    for action in actions:
        labeling = labeling.after(action)
        yield labeling
