"""The wordless film that shows a child the task, as data that any front end can play.

A hand loops a frame of dots, and the heap inside it, and then gathers a zigzag. None of these is
like a real set. Coordinates are the film's own pixels, with y down.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from lassolab.annotator.labeling import Labeling
from lassolab.annotator.tools import INSTRUMENTS, Stroke, Tools, spared_by
from lassolab.core import Points

Place: TypeAlias = list[float]

_BRUSH_RADIUS = 22.0
_PAUSE = 0.9  # seconds in which the hand glides to its next stroke
_HOLD = 2.0  # seconds that the finished picture stays
_SPEED = 330.0  # of the hand, in pixels a second
_STEP = 6.0  # between two vertices of a stroke

_MIDDLE = np.array([175.0, 165.0])
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
_ZIGZAG = np.array([(400, 60), (555, 60), (400, 270), (555, 270)], dtype=float)
_ROUND_ZIGZAG = np.array(
    [
        (368, 30),
        (606, 30),
        (465, 240),
        (588, 240),
        (588, 300),
        (349, 300),
        (490, 90),
        (368, 90),
        (368, 36),
    ]
)


@dataclass(frozen=True)
class FilmStroke:
    """The hand moves evenly along ``path``, and at the end ``dots`` take the cluster's look.

    The dots in ``spared`` lie inside the loop, and stay unshaded.
    """

    begin: float
    end: float
    brushes: bool
    cluster: int
    path: list[Place]
    dots: list[int]
    spared: list[int]


@dataclass(frozen=True)
class Film:
    """Between two strokes, the hand glides from one to the other."""

    width: int
    height: int
    seconds: float
    dot_radius: float
    brush_radius: float
    dots: list[Place]
    strokes: list[FilmStroke]


class _Move(NamedTuple):
    tool: str
    path: Points


def film(tools: tuple[str, ...] = INSTRUMENTS) -> Film:
    """Make the film for some tools. What each stroke selects comes from the real rules."""
    frame = _along(_MIDDLE + 100 * _SQUARE, 25)[:-1]
    heap = _MIDDLE + np.vstack([(0, 0), _round(24, 7)[:-1]])
    dots = np.vstack([frame, heap, _along(_ZIGZAG, 23)])
    dots += 2.5 * np.sin(np.arange(dots.size) ** 2).reshape(-1, 2)  # as if placed by hand

    labeling, now, strokes = Labeling.of(dots), 0.0, []
    for tool, corners in _moves(tools):
        path = _along(corners, _STEP)
        in_hand = Tools(tools, tool, tool)
        action = in_hand.action_of(Stroke(path, radius=_BRUSH_RADIUS), labeling)
        begin, now = now + _PAUSE, now + _PAUSE + len(path) * _STEP / _SPEED
        stroke = FilmStroke(
            begin=round(begin, 2),
            end=round(now, 2),
            brushes=action.kind.is_brushed,
            cluster=labeling.next_cluster,
            path=path.round(1).tolist(),
            dots=np.flatnonzero(labeling.selected_by(action)).tolist(),
            spared=np.flatnonzero(labeling.members(spared_by(action))).tolist(),
        )
        strokes.append(stroke)
        labeling = labeling.after(action)
    return Film(
        width=620,
        height=340,
        seconds=round(now + _HOLD, 2),
        dot_radius=7.0,
        brush_radius=_BRUSH_RADIUS,
        dots=dots.round(1).tolist(),
        strokes=strokes,
    )


def _moves(tools: tuple[str, ...]) -> list[_Move]:
    long = _Move("brush", _ZIGZAG) if "brush" in tools else _Move("lasso", _ROUND_ZIGZAG)
    if "lasso" not in tools:
        inner, outer = _MIDDLE + _round(14, 24), _MIDDLE + 100 * _SQUARE
        return [_Move("brush", inner), _Move("brush", outer), long]
    turn = _round(1, 60)
    rounded_square = turn / ((turn**6).sum(axis=1, keepdims=True)) ** (1 / 6)
    inner, outer = _MIDDLE + _round(55, 40), _MIDDLE + 134 * rounded_square
    return [_Move("lasso", inner), _Move("lasso", outer), long]


def _round(radius: float, n: int) -> Points:
    angles = np.linspace(0, 2 * np.pi, n) - 2
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def _along(corners: Points, spacing: float) -> Points:
    """Evenly spaced places on the lines between some corners, both ends included."""
    lengths = np.append(0, np.hypot(*np.diff(corners, axis=0).T).cumsum())
    stops = np.linspace(0, lengths[-1], round(lengths[-1] / spacing) + 1)
    return np.column_stack([np.interp(stops, lengths, column) for column in corners.T])
