"""One trial: what is shown, and the rules for what can happen in it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple, Self, get_args

import numpy as np

from lassolab.annotator.appearance import Appearance
from lassolab.annotator.labeling import Labeling
from lassolab.core import Action, InputError, Points
from lassolab.storage import ConflictError
from lassolab.storage.packing import main_device, pack_action, pack_labels
from lassolab.storage.records import ActionRow, EventRow, TrialKey, TrialRow, stamp
from lassolab.study.participation.events import (
    Act,
    Finish,
    Note,
    NoteKind,
    Rating,
    Show,
    TrialEvent,
    Zoom,
)
from lassolab.study.participation.refusal import Refusal
from lassolab.study.protocol import Settings

MAX_ACTIONS = 10_000  # in one trial
MAX_EVENTS = 10_000  # in one trial; later ones only store the time
MAX_SECONDS = 1e7  # on one trial or break

_MAX_PIXELS = 1e6
_DEVICES = "", "mouse", "touch", "pen", "key"


@dataclass(frozen=True, eq=False)
class Trial:
    """One showing of a set to one person.

    Parameters
    ----------
    key
        The ids of the person and the set, and the showing.
    index
        Its place among all the person's trials, from 0.
    number, total
        For "4 of 30". Practice trials are counted apart from the others.
    practice
        Whether to say that it is for practice. A check looks like any other set.
    points
        In the set's own coordinates. Draw ``to_view(points)``, and record ``to_set(vertices)``.
    mirrored, rotation
        Left and right are swapped, and then the set is turned anticlockwise by these degrees.
    settings, levels
        What applies to this trial, and the level of each factor that made it so.
    dot_scale
        Multiplies the default size of dots.
    """

    key: TrialKey
    index: int
    number: int
    total: int
    practice: bool
    points: Points = field(repr=False)
    mirrored: bool = False
    rotation: int = 0
    settings: Settings = field(default_factory=Settings, repr=False)
    levels: Mapping[str, str] = field(default_factory=dict)
    dot_scale: float = 1.0

    @property
    def appearance(self) -> Appearance:
        """How the dots are to look."""
        settings = self.settings
        return Appearance(settings.dot_size, settings.opacity, settings.plot_size, self.dot_scale)

    @property
    def time_limit(self) -> float | None:
        """Seconds, or None. Practice has no limit."""
        return None if self.practice else self.settings.time_limit

    def to_view(self, points: Points) -> Points:
        """Mirror and turn coordinates as this showing does. No digit is lost."""
        return points @ self._matrix() if self.mirrored or self.rotation else points

    def to_set(self, points: Points) -> Points:
        """Undo `to_view`."""
        return points @ self._matrix().T if self.mirrored or self.rotation else points

    def _matrix(self) -> Points:
        cos, sin = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}[self.rotation]
        flip = -1 if self.mirrored else 1
        return np.array([[flip * cos, flip * sin], [-sin, cos]], dtype=np.float64)


class BlankSet:
    """A set's points with nothing drawn. Everyone who is on that set shares one."""

    def __init__(self, points: Points) -> None:
        self.points, self.labeling = points, Labeling.of(points)


class TrialChange(NamedTuple):
    """The next state, whose ``row`` is to be stored, and any row that goes with it."""

    state: "TrialState"
    action: ActionRow | None = None
    event: EventRow | None = None


@dataclass(frozen=True, eq=False)
class TrialState:
    """A trial as far as it has got. It is a value: `apply` gives the next.

    Parameters
    ----------
    trial
        What is shown.
    row
        As it is stored.
    blank
        Where the log starts. Holding it lets others who are on this set share it.
    labeling
        What the ``actions`` led to.
    actions, events
        The log so far.
    """

    trial: Trial
    row: TrialRow
    blank: BlankSet
    labeling: Labeling
    actions: tuple[Action, ...] = ()
    events: tuple[EventRow, ...] = ()

    @property
    def elapsed(self) -> float:
        """The seconds used so far, from which a front end's clock goes on."""
        return min(self.row.seconds or 0.0, self.trial.time_limit or math.inf)

    @property
    def can_finish(self) -> bool:
        """Whether the person may finish now. When time runs out, the trial ends regardless."""
        return not (self.trial.settings.assign_all and self.labeling.n_unassigned)

    @property
    def view(self) -> Zoom | None:
        """The latest view, if it was ever changed."""
        return next(filter(None, map(_view_of, reversed(self.events))), None)

    def apply(self, event: TrialEvent, at: str) -> TrialChange | None:
        """What an event leads to at a clock time, or None if it has been applied before.

        Raises `Refusal` if it is impossible, and `ConflictError` if another window came first.
        """
        match event:
            case Show():
                return self._show(event)
            case Act():
                return self._act(event)
            case Note():
                return self._note(event, at)
            case Finish():
                return self._finish(event, at)
            case Rating():
                return self._rate(event, at)

    def _show(self, event: Show) -> TrialChange | None:
        shown = event.display
        sizes = shown.dot_size, shown.plot_size, *shown.canvas, *shown.screen, shown.scaling
        if not (all(0 < size < _MAX_PIXELS for size in sizes) and 0 < shown.opacity <= 1):
            raise Refusal(f"No screen shows {shown}.")
        canvas_width, canvas_height = map(int, shown.canvas)
        screen_width, screen_height = map(int, shown.screen)
        state = self._with_row(
            dot_size=float(shown.dot_size),
            opacity=float(shown.opacity),
            plot_size=float(shown.plot_size),
            canvas_width=canvas_width,
            canvas_height=canvas_height,
            screen_width=screen_width,
            screen_height=screen_height,
            screen_scaling=float(shown.scaling),
        )
        # Once the drawing is over, the record is of what it was drawn on.
        return None if state.row == self.row or self._rating else TrialChange(state)

    def _act(self, event: Act) -> TrialChange | None:
        if 0 <= event.number < len(self.actions) and _same(
            self.actions[event.number], event.action
        ):
            return None
        self._check_turn(event.number)
        if event.number >= MAX_ACTIONS:
            raise Refusal(f"A trial can have at most {MAX_ACTIONS:,} actions.")
        action = replace(event.action, elapsed=self._time(event.action.elapsed))
        _check_action(action, self.trial.settings)
        try:
            row, labeling = pack_action(self.row.key, event.number, action), self._after(action)
        except InputError as error:
            raise Refusal(str(error)) from error
        state = self._with_row(
            n_actions=event.number + 1,
            seconds=action.elapsed,
            canvas_width=row.canvas_width or self.row.canvas_width,
            canvas_height=row.canvas_height or self.row.canvas_height,
        )
        return TrialChange(replace(state, labeling=labeling, actions=(*self.actions, action)), row)

    def _after(self, action: Action) -> Labeling:
        if action.cluster is not None and not 0 <= action.cluster <= self.labeling.next_cluster:
            raise InputError(f"The cluster {action.cluster} was never drawn.")
        return self.labeling.after(action)

    def _note(self, note: Note, at: str) -> TrialChange | None:
        _check_note(note, self.trial.settings)
        elapsed = self._time(note.elapsed)
        state = self if self._rating else self._with_row(seconds=elapsed)
        is_known = any(
            (event.kind, event.elapsed, _view_of(event)) == (note.kind, note.elapsed, note.view)
            for event in self.events
        )
        if note.kind == "tick" or is_known or len(self.events) >= MAX_EVENTS:
            return None if state.elapsed == self.elapsed else TrialChange(state)
        zoom, x, y = note.view or (None, None, None)
        if self.events and at <= self.events[-1].at:  # the clock time is part of the key
            at = stamp(datetime.fromisoformat(self.events[-1].at) + timedelta(milliseconds=1))
        row = EventRow(*self.row.key, at, note.kind, note.elapsed, zoom=zoom, focus_x=x, focus_y=y)
        return TrialChange(replace(state, events=(*self.events, row)), event=row)

    def _finish(self, event: Finish, at: str) -> TrialChange | None:
        if self._rating and event.n_actions == len(self.actions):
            return None
        self._check_turn(event.n_actions)
        seconds = self._time(event.elapsed)
        timed_out = seconds == self.trial.time_limit
        if not (timed_out or self.can_finish):
            raise Refusal.worded(
                self.trial.settings, "assign_all", count=self.labeling.n_unassigned
            )
        state = self._with_row(seconds=seconds, timed_out=timed_out, stage="rating")
        return TrialChange(state if self.trial.settings.confidence else state._finished(at))

    def _rate(self, event: Rating, at: str) -> TrialChange:
        if not self._rating:
            raise Refusal("No rating is being asked for.")
        steps = self.trial.settings.confidence or 0
        if event.confidence not in range(1, steps + 1):
            raise Refusal(f"A rating is from 1 to {steps}, not {event.confidence!r}.")
        return TrialChange(self._with_row(confidence=int(event.confidence))._finished(at))

    @property
    def _rating(self) -> bool:
        return self.row.stage == "rating"

    def _finished(self, at: str) -> Self:
        return self._with_row(
            stage="finished",
            finished_at=at,
            labels=pack_labels(self.labeling.labels),
            device=main_device(action.device for action in self.actions if len(action.vertices)),
        )

    def _with_row(self, **changes: Any) -> Self:
        return replace(self, row=self.row._replace(**changes))

    def _check_turn(self, n_actions: int) -> None:
        if not 0 <= n_actions <= len(self.actions):
            raise Refusal(f"The trial has had {len(self.actions)} actions, not {n_actions}.")
        if self._rating or n_actions < len(self.actions):
            raise ConflictError(self.trial.settings.say("continued_elsewhere"))

    def _time(self, elapsed: float) -> float:
        """The time used after an event. It never runs backwards."""
        limit = self.trial.time_limit or MAX_SECONDS
        if not 0 <= elapsed <= limit:
            raise Refusal(f"The time used must be from 0 to {limit:g} s, not {elapsed:g}.")
        return max(float(elapsed), self.elapsed)


def _check_action(action: Action, settings: Settings) -> None:
    vertices, times = action.vertices, action.times
    if vertices.ndim != 2 or vertices.shape[1] != 2 or times.shape not in ((len(vertices),), (0,)):
        raise Refusal("A stroke needs an x and a y for each vertex, and a time for all or none.")
    if not (np.isfinite(vertices).all() and np.isfinite(times).all()):
        raise Refusal("A stroke's coordinates and times must be finite.")
    if action.radius is not None and not 0 < action.radius < math.inf:
        raise Refusal(f"A brush cannot have the radius {action.radius}.")
    if action.device not in _DEVICES:
        raise Refusal(f"There is no device {action.device!r}.")
    if action.canvas is not None and not all(0 < side < _MAX_PIXELS for side in action.canvas):
        raise Refusal(f"No canvas has the size {action.canvas}.")
    tool = "brush" if action.kind.is_brushed else "lasso"
    if (len(vertices) or action.kind.is_brushed) and tool not in settings.tools:
        raise Refusal(f"The protocol does not offer the {tool}.")


def _check_note(note: Note, settings: Settings) -> None:
    if note.kind not in get_args(NoteKind):
        raise Refusal(f"There is no event {note.kind!r}.")
    if (note.kind == "view") != (note.view is not None):
        raise Refusal("A change of view, and no other event, has a zoom and a middle.")
    if note.view is None:
        return
    if not settings.zoom:
        raise Refusal("The protocol does not allow zooming.")
    factor, x, y = note.view
    if not (0 < factor < math.inf and math.isfinite(x) and math.isfinite(y)):
        raise Refusal(f"There is no view {note.view}.")


def _same(one: Action, other: Action) -> bool:
    return (
        (one.kind, one.cluster, one.others) == (other.kind, other.cluster, other.others)
        and one.radius == other.radius
        and np.array_equal(one.vertices, other.vertices)
        and np.array_equal(one.times, other.times)
    )


def _view_of(event: EventRow) -> Zoom | None:
    if event.zoom is None or event.focus_x is None or event.focus_y is None:
        return None
    return Zoom(event.zoom, event.focus_x, event.focus_y)
