"""The tools in a person's hand: which are there, which can be used, and what each one does."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from lassolab.annotator.colours import MUTED
from lassolab.annotator.intent import JoinOffer, join_offer, read_brush, read_loop
from lassolab.annotator.labeling import Labeling
from lassolab.core import UNASSIGNED, Action, ActionKind, Floats, InputError, Points
from lassolab.core.palette import look

INSTRUMENTS = ("lasso", "brush")
TOOLS = (*INSTRUMENTS, "add", "remove", "move")
EDITS = ("undo", "redo", "clear", "delete", "join")

# By the name of a button, which is also the key of its wording and of its icon.
KEYS = {
    "lasso": ("N",),
    "brush": ("B",),
    "add": ("A",),
    "remove": ("R",),
    "move": ("M",),
    "undo": ("Ctrl+Z", "Z"),
    "redo": ("Ctrl+Shift+Z", "Ctrl+Y", "Y"),
    "clear": ("Ctrl+Backspace",),
    "delete": ("Del", "Backspace"),
    "join": ("J",),
    "zoom_in": ("+", "="),
    "zoom_out": ("-",),
    "zoom_reset": ("0",),
    "demonstrate": ("F1",),
    "finish": ("Return",),
    "pause": ("P",),
}


class Stroke(NamedTuple):
    """The path of a pointer, from press to release.

    Attributes
    ----------
    vertices
        In the coordinates of the labeling's points.
    times
        For each vertex, seconds since the stroke began. By default all are 0.
    device
        "mouse", "touch" or "pen".
    erases
        Whether it was drawn with a pen's other end.
    radius
        Of the brush, in the same units as the vertices. A loop does not use it.

    Examples
    --------
    >>> Stroke(np.array([(0.0, 0.0), (4.0, 0.0)]), radius=0.5).device
    'mouse'
    """

    vertices: Points
    times: Floats | None = None
    device: str = "mouse"
    erases: bool = False
    radius: float | None = None


class Controls(NamedTuple):
    """What a front end shows of the tools.

    Attributes
    ----------
    enabled
        For each of `TOOLS` but "move", and each of `EDITS`, whether its button works.
    hint
        The key of the wording that explains the tool in hand.
    colour
        Of the next stroke, as it begins.
    brushes
        Whether the next stroke is a brush's path, and not a loop.
    offer
        The join that one tap would make.
    """

    enabled: dict[str, bool]
    hint: str
    colour: str
    brushes: bool
    offer: JoinOffer | None


@dataclass(frozen=True)
class Tools:
    """Which tool and which cluster are chosen. It is a value, and turns strokes into actions.

    Attributes
    ----------
    offered
        Those of "lasso" and "brush" that the protocol allows.
    tool
        One of `TOOLS`. "lasso" and "brush" make new clusters.
    instrument
        Whichever of those two was used last. "add" and "remove" draw with it.
    chosen
        The cluster that "add" and "delete" act on.

    Examples
    --------
    An outer loop leaves the cluster inside it alone:

    >>> from lassolab.annotator import Labeling
    >>> square = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])
    >>> labeling = Labeling.of(np.vstack([square, 5 * square]))
    >>> for loop in (2 * square, 6 * square):
    ...     labeling = labeling.after(Tools().action_of(Stroke(loop), labeling))
    >>> labeling.labels.tolist()
    [0, 0, 0, 0, 1, 1, 1, 1]
    """

    offered: tuple[str, ...] = INSTRUMENTS
    tool: str = "lasso"
    instrument: str = "lasso"
    chosen: int | None = None

    def __post_init__(self) -> None:
        if self.instrument not in self.offered or self.tool not in (*self.buttons, "move"):
            raise InputError(f"The tools on offer are {', '.join(self.buttons)}.")

    @classmethod
    def of(cls, offered: tuple[str, ...], labeling: Labeling) -> Self:
        """Start with the first of the offered tools in hand.

        Parameters
        ----------
        offered : tuple of str
            "lasso", "brush" or both.
        labeling : Labeling
            What has been drawn so far.
        """
        return cls(offered, offered[0], offered[0]).following(labeling)

    @property
    def buttons(self) -> tuple[str, ...]:
        """The tools that draw, in the order of their buttons."""
        return (*(name for name in INSTRUMENTS if name in self.offered), "add", "remove")

    def with_tool(self, tool: str) -> Self:
        """Take another tool in hand.

        Parameters
        ----------
        tool : str
            One of `TOOLS`.
        """
        return replace(self, tool=tool, instrument=tool if tool in INSTRUMENTS else self.instrument)

    def with_chosen(self, cluster: int) -> Self:
        """Choose a cluster, as a tap on one of its dots does.

        Parameters
        ----------
        cluster : int
            Its number. −1, for a tap on an unassigned dot, changes nothing.
        """
        return self if cluster == UNASSIGNED else replace(self, chosen=cluster)

    def following(self, labeling: Labeling, action: Action | None = None) -> Self:
        """Keep up with a labeling: choose the cluster just drawn, and never one that is gone.

        Parameters
        ----------
        labeling : Labeling
            As it is now.
        action : Action, optional
            What has just led to it.
        """
        clusters = labeling.clusters
        if not clusters:
            tool = self.instrument if self.tool in ("add", "remove") else self.tool
            return replace(self, tool=tool, chosen=None)
        wanted = (action.cluster if action else None, self.chosen, clusters[-1])
        return replace(self, chosen=next(each for each in wanted if each in clusters))

    def action_of(self, stroke: Stroke, labeling: Labeling) -> Action:
        """Tell what a stroke does with the tool in hand. It may be one that is still being drawn.

        Parameters
        ----------
        stroke : Stroke
            With at least one vertex.
        labeling : Labeling
            What has been drawn so far.
        """
        vertices, brushes = stroke.vertices, self.instrument == "brush"
        into = self.following(labeling).chosen if self.tool == "add" else None
        if not len(vertices):
            raise InputError("A stroke needs at least one vertex.")
        if brushes and not 0 < (stroke.radius or 0) < np.inf:
            raise InputError("A stroke of the brush needs a radius above 0.")
        if stroke.erases or self.tool == "remove":
            kind = ActionKind.REMOVE_BRUSH if brushes else ActionKind.REMOVE
            action = Action(kind, vertices=vertices, radius=stroke.radius if brushes else None)
        elif brushes and stroke.radius:
            action = read_brush(labeling, vertices, stroke.radius, into)
        else:
            action = read_loop(labeling, vertices, into)
        times = np.zeros(len(vertices)) if stroke.times is None else stroke.times
        return replace(action, times=times, device=stroke.device)

    def action_of_button(self, name: str, labeling: Labeling, device: str = "") -> Action | None:
        """Tell what a button does, or None if there is nothing for it to act on.

        Parameters
        ----------
        name : str
            One of `EDITS`.
        labeling : Labeling
            What has been drawn so far.
        device : str
            What pressed it.
        """
        if name == "join":
            if (offer := join_offer(labeling)) is None:
                return None
            first, *others = offer.clusters
            return Action(ActionKind.JOIN, first, device=device, others=tuple(others))
        if name == "delete":
            chosen = self.following(labeling).chosen
            return None if chosen is None else Action(ActionKind.DELETE, chosen, device=device)
        return Action(ActionKind(name), device=device)

    def controls(self, labeling: Labeling) -> Controls:
        """Say how the buttons and the next stroke should look.

        Parameters
        ----------
        labeling : Labeling
            What has been drawn so far.
        """
        offer, brushes = join_offer(labeling), self.instrument == "brush"
        enabled = {
            **dict.fromkeys(self.offered, True),
            **dict.fromkeys(("add", "remove", "delete", "clear"), bool(labeling.clusters)),
            "undo": labeling.can_undo,
            "redo": labeling.can_redo,
            "join": offer is not None,
        }
        by_brush = brushes and self.tool in ("add", "remove")
        hint = f"{self.tool}_brush_hint" if by_brush else f"{self.tool}_hint"
        target = {self.instrument: labeling.next_cluster, "add": self.chosen}.get(self.tool)
        return Controls(enabled, hint, stroke_colour(target), brushes, offer)


def stroke_colour(cluster: int | None) -> str:
    """The colour of a stroke that gives dots to a cluster, or to none."""
    return MUTED if cluster is None else look(cluster).colour


def spared_by(action: Action) -> tuple[int, ...]:
    """The clusters that a loop goes round and leaves alone. They must not be shaded."""
    return () if action.kind == ActionKind.JOIN else action.others
