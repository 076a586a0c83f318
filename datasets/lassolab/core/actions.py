"""What a participant does in a trial. A trial is stored as the log of these actions."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from lassolab.core.arrays import Floats, Points


class ActionKind(StrEnum):
    """The values are stored in studies and exports, so they never change."""

    LASSO = "lasso"  # the enclosed points become a new cluster
    ADD = "add"  # the enclosed points join `cluster`
    REMOVE = "remove"  # the enclosed points become unassigned
    DELETE = "delete"  # all of `cluster` becomes unassigned
    CLEAR = "clear"
    UNDO = "undo"
    REDO = "redo"


@dataclass(frozen=True, eq=False)
class Action:
    """One stroke or button press.

    Attributes
    ----------
    cluster
        The cluster acted on. Numbers count from 0 in the order drawn, and are not reused.
    vertices
        The stroke in the set's own coordinates, however the set was mirrored, turned or zoomed.
    times
        For each vertex, seconds since the stroke began.
    radius
        Of a brush, in the set's own units.
    elapsed
        Seconds that the trial had been on screen when the action ended.
    device
        "mouse", "touch", "pen" or "key".
    canvas
        Width and height in logical pixels.
    """

    kind: ActionKind
    cluster: int | None = None
    vertices: Points = field(default_factory=lambda: np.empty((0, 2)), repr=False)
    times: Floats = field(default_factory=lambda: np.empty(0), repr=False)
    elapsed: float = 0.0
    device: str = ""
    canvas: tuple[int, int] | None = None
    radius: float | None = None
