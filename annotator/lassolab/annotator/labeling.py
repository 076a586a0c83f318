"""A labeling in progress: what a log of actions leads to, with undo and redo."""

import math
from collections.abc import Iterable, Iterator, Sequence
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
    Indices,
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
_FEW_CLUSTERS = 32  # so few are quicker to look for one by one than to count together,
_FEW_POINTS = 3_000  # unless the points are fewer than this


class _Step(NamedTuple):
    state: _State | None
    selected: NDArray[np.uint8]  # a bit for each point that this step gave to the cluster
    cluster: int = UNASSIGNED
    action: Action | None = None

    def applied_to(self, state: _State) -> _State:
        selected = np.unpackbits(self.selected, count=len(state)).view(np.bool_)
        return _assigned(state, selected, self.cluster)


def _assigned(state: _State, selected: Mask, cluster: int) -> _State:
    """As ``np.where(selected, cluster, state)``, but many times faster."""
    wide = np.promote_types(state.dtype, np.min_scalar_type(-cluster - 2))
    changed: _State = np.subtract(cluster, state, dtype=wide)
    changed *= selected
    changed += state
    return changed


@dataclass(frozen=True, eq=False, repr=False)
class Labeling:
    """A partition and its history. It is a value: start with `of`, and `after` gives the next.

    Attributes
    ----------
    next_cluster
        The number that the next new cluster gets. None is used twice, even after an undo.
    _points, _steps, _step
        The set, the history, and the present place in it.

    Examples
    --------
    >>> from lassolab.core import Action, ActionKind
    >>> points = np.array([(0.0, 0.0), (1.0, 0.0), (9.0, 0.0)])
    >>> stroke = Action(ActionKind.BRUSH, vertices=points[:2], radius=0.5)
    >>> Labeling.of(points).after(stroke).labels.tolist()
    [0, 0, -1]
    """

    _points: SortedPoints
    _steps: tuple[_Step, ...]
    _step: int = 0
    next_cluster: int = 0

    @classmethod
    def of(
        cls, points: Points, actions: Iterable[Action] = (), start: Labels | None = None
    ) -> Self:
        """Apply a log of actions to a set.

        Parameters
        ----------
        points : ndarray of shape (n, 2)
            The set.
        actions : iterable of Action
            The log.
        start : ndarray of shape (n,), optional
            The labels before the first action. By default every point is unassigned.
        """
        if start is None:
            start = np.full(len(points), UNASSIGNED, dtype=np.int8)
        n_clusters = int(start.max(initial=UNASSIGNED)) + 1
        first = _Step(start.astype(np.min_scalar_type(-n_clusters - 1)), np.empty(0, np.uint8))
        labeling = cls(SortedPoints(points), (first,), next_cluster=n_clusters)
        for action in actions:
            labeling = labeling.after(action)
        return labeling

    @property
    def points(self) -> Points:
        """The set."""
        return self._points.points

    @cached_property
    def labels(self) -> Labels:
        """For each point its cluster, or −1. Read-only."""
        return read_only(self._state.astype(np.int32))

    @cached_property
    def clusters(self) -> list[int]:
        """The clusters that have points, in the order drawn."""
        present: list[int] = self.sizes.nonzero()[0].tolist()
        return present

    @cached_property
    def sizes(self) -> Indices:
        """How many points each cluster has, by its number."""
        return self._count(self._state)

    def sizes_within(self, some: Mask) -> Indices:
        """Count how many of some points each cluster has, by its number.

        Parameters
        ----------
        some : ndarray of bool, of shape (n,)
            Which points to count.
        """
        return self._count((self._state + 1) * some - 1)

    @cached_property
    def n_unassigned(self) -> int:
        """How many points are in no cluster."""
        return int(np.count_nonzero(self._state == UNASSIGNED))

    @property
    def can_undo(self) -> bool:
        """Whether there is a step to take back."""
        return self._step > 0

    @property
    def can_redo(self) -> bool:
        """Whether a step was taken back, and nothing drawn since."""
        return self._step + 1 < len(self._steps)

    @property
    def edits(self) -> list[Action]:
        """The actions that led here, less those that changed nothing or were undone."""
        return [step.action for step in self._steps[1 : self._step + 1] if step.action]

    def after(self, action: Action) -> Self:
        """Apply an action. One that changes nothing returns this labeling, and is no undo step.

        Parameters
        ----------
        action : Action
            What was done.

        Raises
        ------
        InputError
            If it names a cluster that was never drawn, or is a brush with no radius.
        """
        if action.kind == ActionKind.UNDO:
            return self._at(self._step - 1) if self.can_undo else self
        if action.kind == ActionKind.REDO:
            return self._at(self._step + 1) if self.can_redo else self
        self._check(action)
        return self._edit(action)

    def selected_by(self, action: Action) -> Mask:
        """Find the points that an action gives to a cluster, or takes out of theirs.

        Parameters
        ----------
        action : Action
            Any but an undo or a redo.
        """
        match action.kind:
            case ActionKind.CLEAR:
                return np.not_equal(self._state, UNASSIGNED)
            case ActionKind.DELETE:
                return np.equal(self._state, action.cluster or 0)
            case ActionKind.TRIM:
                return self.members([action.cluster or 0]) & ~self._points.enclosed(action.vertices)
            case ActionKind.JOIN:
                return self.members(action.others)
            case ActionKind.LOOP | ActionKind.ADD_LOOP if action.others:
                return self._points.enclosed(action.vertices) & ~self.members(action.others)
        if action.kind.is_brushed:
            return self._points.brushed(action.vertices, action.radius or 0.0)
        return self._points.enclosed(action.vertices)

    def members(self, clusters: Sequence[int]) -> Mask:
        """Find the points of some clusters.

        Parameters
        ----------
        clusters : sequence of int
            Their numbers.
        """
        if len(clusters) > _FEW_CLUSTERS:
            return np.isin(self._state, clusters)
        found = np.zeros(len(self._state), dtype=bool)
        for cluster in clusters:
            found |= self._state == cluster
        return found

    @property
    def _state(self) -> _State:
        state = self._steps[self._step].state
        assert state is not None
        return state

    def _count(self, state: _State) -> Indices:
        if self.next_cluster > _FEW_CLUSTERS or len(state) < _FEW_POINTS:
            return np.bincount(state + 1, minlength=self.next_cluster + 1)[1:]
        counts = [np.count_nonzero(state == cluster) for cluster in range(self.next_cluster)]
        return np.array(counts, dtype=np.int64)

    def _check(self, action: Action) -> None:
        named: list[int | None] = list(action.others)
        if action.kind.adds_to_cluster or action.kind in (ActionKind.DELETE, ActionKind.TRIM):
            named.append(action.cluster)
        if any(cluster is None or not 0 <= cluster < self.next_cluster for cluster in named):
            raise InputError(f"The log has '{action.kind}' for a cluster that was never drawn.")
        if action.kind.is_brushed and not 0 < (action.radius or 0) < math.inf:
            raise InputError(f"The log has '{action.kind}' without a radius above 0.")

    def _edit(self, action: Action) -> Self:
        cluster = UNASSIGNED
        if action.kind.makes_cluster:
            cluster = self.next_cluster
            if action.cluster != cluster:
                action = replace(action, cluster=cluster)
        elif action.kind.adds_to_cluster and action.cluster is not None:
            cluster = action.cluster
        selected = self.selected_by(action)
        if not (selected & (self._state != cluster)).any():
            return self
        state = _assigned(self._state, selected, cluster)
        steps = [
            *self._steps[: self._step + 1],
            _Step(state, np.packbits(selected), cluster, action),
        ]
        if (old := self._step + 1 - _KEPT) > 0 and old % _KEPT:
            steps[old] = steps[old]._replace(state=None)
        next_cluster = max(self.next_cluster, cluster + 1)
        return type(self)(self._points, tuple(steps), self._step + 1, next_cluster)

    def _at(self, step: int) -> Self:
        if self._steps[step].state is not None:
            return type(self)(self._points, self._steps, step, self.next_cluster)
        steps = list(self._steps)
        for place in range(step - step % _KEPT, step):
            before, following = steps[place].state, steps[place + 1]
            if following.state is None and before is not None:
                steps[place + 1] = following._replace(state=following.applied_to(before))
        return replace(self, _steps=tuple(steps), _step=step)


def replay(points: Points, actions: Iterable[Action]) -> Iterator[Labeling]:
    """Yield the blank labeling, and then the labeling after each action.

    Parameters
    ----------
    points : ndarray of shape (n, 2)
        The set.
    actions : iterable of Action
        A trial's log.

    Examples
    --------
    >>> from lassolab.core import Action, ActionKind
    >>> points = np.array([(0.0, 0.0), (9.0, 0.0)])
    >>> log = [Action(ActionKind.BRUSH, vertices=points[:1], radius=1.0), Action(ActionKind.UNDO)]
    >>> [labeling.labels.tolist() for labeling in replay(points, log)]
    [[-1, -1], [0, -1], [-1, -1]]
    """
    labeling = Labeling.of(points)
    yield labeling
    for action in actions:
        labeling = labeling.after(action)
        yield labeling
