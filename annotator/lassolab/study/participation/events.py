"""What a front end reports. Each event names its place, so one that is repeated counts once.

An event's ``trial`` is the trial's place from 0, and ``elapsed`` the seconds that it has been on
screen, as the front end measures them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from lassolab.core import Action

NoteKind: TypeAlias = Literal["stop", "resume", "blur", "focus", "view", "tick"]


@dataclass(frozen=True)
class Continue:
    """The person left a page that only tells them something.

    Parameters
    ----------
    page
        The step's name: "time_up", "break", "instructions" or "debrief".
    trial
        That the page came before.
    seconds
        How long a break was.
    """

    page: str
    trial: int = 0
    seconds: float | None = None


@dataclass(frozen=True)
class Display:
    """What is really on the screen. Sizes are in device-independent pixels.

    Parameters
    ----------
    dot_size, opacity, plot_size
        As drawn, before any zoom.
    canvas, screen
        Width and height.
    scaling
        Device pixels to a device-independent one.
    """

    dot_size: float
    opacity: float
    plot_size: float
    canvas: tuple[int, int]
    screen: tuple[int, int]
    scaling: float = 1.0


@dataclass(frozen=True)
class Show:
    """A set came on screen, or its size changed."""

    trial: int
    display: Display


@dataclass(frozen=True)
class Act:
    """A stroke or a button press. ``number`` is how many actions came before it in the trial."""

    trial: int
    number: int
    action: Action


class Zoom(NamedTuple):
    """How far the plot is magnified, and the place in its middle, in the set's own coordinates."""

    factor: float
    x: float
    y: float


@dataclass(frozen=True)
class Note:
    """Something that happened beside the drawing.

    Parameters
    ----------
    trial, elapsed
        When it happened.
    kind
        "stop" and "resume" of the work, "blur" and "focus" of the window, a new "view", or a
        "tick", which only stores the time used.
    view
        What a "view" changed to.
    """

    trial: int
    kind: NoteKind
    elapsed: float
    view: Zoom | None = None


@dataclass(frozen=True)
class Finish:
    """The drawing ended after ``n_actions``. It timed out if ``elapsed`` is the time limit."""

    trial: int
    n_actions: int
    elapsed: float


@dataclass(frozen=True)
class Rating:
    """How sure the person is of their groups, from 1."""

    trial: int
    confidence: int


@dataclass(frozen=True)
class Answers:
    """The answers to the questions after the sets, by each question's name."""

    answers: Mapping[str, str]


TrialEvent: TypeAlias = Show | Act | Note | Finish | Rating
Event: TypeAlias = TrialEvent | Continue | Answers
