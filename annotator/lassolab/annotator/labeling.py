"""A labeling in progress: what a log of actions leads to, with undo and redo."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lassolab.annotator.lasso import SortedPoints
from lassolab.core import (
    UNASSIGNED,
    Action,
    ActionKind,
    Indices,
    InputError,
    Labels,
    Points,
    read_only,
)


class _Edit(NamedTuple):
    """Only what changed, so a long history of a large set stays small."""

    members: Indices
    before: Labels
    after: int


@dataclass(frozen=True, eq=False)
class Labeling:
    """A partition and its history. It is a value: `after` returns a new one.

    Attributes
    ----------
    labels
        For each point its cluster, or −1. Read-only.
    next_cluster
        The number that the next new cluster gets. None is used twice, even after an undo.
    """

    labels: Labels
    _points: SortedPoints = field(repr=False)
    next_cluster: int = 0
    _done: tuple[_Edit, ...] = field(default=(), repr=False)
    _undone: tuple[_Edit, ...] = field(default=(), repr=False)

    @classmethod
    def of(cls, points: Points, actions: Iterable[Action] = ()) -> Self:
        """Start with every point unassigned, and apply the actions."""
        blank = np.full(len(points), UNASSIGNED, dtype=np.int32)
        labeling = cls(read_only(blank), SortedPoints(points))
        for action in actions:
            labeling = labeling.after(action)
        return labeling

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    @cached_property
    def clusters(self) -> list[int]:
        """The clusters that have points, in the order drawn."""
        used = np.zeros(self.next_cluster + 1, dtype=bool)
        used[self.labels] = True  # unassigned points land in the spare last place
        return [int(cluster) for cluster in np.flatnonzero(used[:-1])]

    @property
    def n_unassigned(self) -> int:
        return int(np.count_nonzero(self.labels == UNASSIGNED))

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
                return self._assign(np.flatnonzero(self.labels == self._target(action)), UNASSIGNED)
            case ActionKind.CLEAR:
                return self._assign(np.arange(len(self.labels)), UNASSIGNED)
            case ActionKind.UNDO:
                return self._undo() if self._done else self
            case ActionKind.REDO:
                return self._redo() if self._undone else self

    def _target(self, action: Action) -> int:
        if action.cluster is None or not 0 <= action.cluster < self.next_cluster:
            raise InputError(f"The log has '{action.kind}' for a cluster that was never drawn.")
        return action.cluster

    def _assign(self, members: Indices, cluster: int) -> Self:
        before = self.labels[members]
        if (before == cluster).all():
            return self
        return replace(
            self,
            labels=self._labels_with(members, cluster),
            next_cluster=max(self.next_cluster, cluster + 1),
            _done=(*self._done, _Edit(members, before, cluster)),
            _undone=(),
        )

    def _undo(self) -> Self:
        edit = self._done[-1]
        labels = self._labels_with(edit.members, edit.before)
        return replace(self, labels=labels, _done=self._done[:-1], _undone=(*self._undone, edit))

    def _redo(self) -> Self:
        edit = self._undone[-1]
        labels = self._labels_with(edit.members, edit.after)
        return replace(self, labels=labels, _done=(*self._done, edit), _undone=self._undone[:-1])

    def _labels_with(self, members: Indices, values: Labels | int) -> Labels:
        labels = self.labels.copy()
        labels[members] = values
        return read_only(labels)


def replay(points: Points, actions: Iterable[Action]) -> Iterator[Labeling]:
    """Yield the blank labeling, and then the labeling after each action."""
    labeling = Labeling.of(points)
    yield labeling
    for action in actions:
        labeling = labeling.after(action)
        yield labeling
