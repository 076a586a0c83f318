"""What a participant does in a trial. A trial is stored as the log of these actions."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from lassolab.core.arrays import Floats, Points


class ActionKind(StrEnum):
    """What an action does. Studies and exports store the values, so no meaning ever changes.

    Examples
    --------
    >>> ActionKind("brush").is_brushed, ActionKind.UNDO.is_brushed
    (True, False)
    """

    LOOP = "loop"  # the enclosed points, less the clusters in `others`, become a new cluster
    ADD_LOOP = "add_loop"  # the same points join `cluster`
    TRIM = "trim"  # the points of `cluster` that are not enclosed become unassigned
    REMOVE = "remove"  # the enclosed points become unassigned
    BRUSH = "brush"  # the points within `radius` of the path become a new cluster
    ADD_BRUSH = "add_brush"  # the same points join `cluster`
    REMOVE_BRUSH = "remove_brush"  # the same points become unassigned
    JOIN = "join"  # the clusters in `others` join `cluster`
    DELETE = "delete"  # all of `cluster` becomes unassigned
    CLEAR = "clear"
    UNDO = "undo"
    REDO = "redo"
    # The loops of studies in format 1, which spare no cluster:
    LASSO = "lasso"  # the enclosed points become a new cluster
    ADD = "add"  # the enclosed points join `cluster`

    @property
    def is_brushed(self) -> bool:
        """Whether the stroke is a path with a radius, and not a loop."""
        return self in (ActionKind.BRUSH, ActionKind.ADD_BRUSH, ActionKind.REMOVE_BRUSH)

    @property
    def makes_cluster(self) -> bool:
        """Whether the points that it selects become a new cluster."""
        return self in (ActionKind.LOOP, ActionKind.BRUSH, ActionKind.LASSO)

    @property
    def adds_to_cluster(self) -> bool:
        """Whether the points that it selects join a cluster that was drawn before."""
        return self in (ActionKind.ADD_LOOP, ActionKind.ADD_BRUSH, ActionKind.JOIN, ActionKind.ADD)


@dataclass(frozen=True, eq=False)
class Action:
    """One stroke or button press.

    Attributes
    ----------
    kind
        What it does.
    cluster
        The cluster acted on. Numbers count from 0 in the order drawn, and are not reused.
    vertices
        The stroke in the set's own coordinates, however the set was mirrored, turned or zoomed.
    times
        For each vertex, seconds since the stroke began.
    elapsed
        Seconds that the trial had been on screen when the action ended. NaN if an imported
        file did not say.
    device
        "mouse", "touch", "pen" or "key".
    canvas
        Width and height in logical pixels.
    radius
        Of a brush, in the set's own units.
    others
        The clusters that keep their points inside a loop, or that a join takes in.

    Examples
    --------
    >>> Action(ActionKind.JOIN, cluster=0, others=(2,)).others
    (2,)
    """

    kind: ActionKind
    cluster: int | None = None
    vertices: Points = field(default_factory=lambda: np.empty((0, 2)), repr=False)
    times: Floats = field(default_factory=lambda: np.empty(0), repr=False)
    elapsed: float = 0.0
    device: str = ""
    canvas: tuple[int, int] | None = None
    radius: float | None = None
    others: tuple[int, ...] = ()
