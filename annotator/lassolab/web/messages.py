"""What the page may send. Anything else is malformed, and is refused before the rules see it.

Places are measured from the middle of the set as it is shown, in lengths of its longer side.
"""

from typing import Annotated, Literal, Self, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from lassolab.annotator.view import BRUSH_SHARE, FILLED, MAX_ZOOM
from lassolab.study.participation.events import NoteKind
from lassolab.study.participation.steps import Agreement
from lassolab.study.participation.trial import MAX_SECONDS
from lassolab.study.protocol_tables import MAX_ANSWER_LENGTH
from lassolab.web.limits import MAX_EVENTS, MAX_STROKE_LENGTH, MAX_STROKE_WORK, MAX_VERTICES

_WIDEST_BRUSH = 1.01 * BRUSH_SHARE / FILLED  # with room for rounding

_Count = Annotated[int, Field(ge=0, lt=2**31)]
_Seconds = Annotated[float, Field(ge=0, le=MAX_SECONDS)]
_Pixels = Annotated[float, Field(ge=0, le=100_000)]
_Size = tuple[Annotated[int, Field(ge=1, le=100_000)], Annotated[int, Field(ge=1, le=100_000)]]
_Coordinate = Annotated[float, Field(ge=-10_000, le=10_000)]
_Word = Annotated[str, Field(max_length=1_000)]
_Answers = dict[_Word, Annotated[str, Field(max_length=MAX_ANSWER_LENGTH)]]


class Message(BaseModel):
    """A part of a request."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Room(Message):
    """The screen, and the side of the largest plot that the page could show."""

    width: _Pixels
    height: _Pixels
    plot_room: _Pixels


class AdmitRequest(Message):
    """All that a newcomer has said. It names a ``protocol`` once they have pressed a button."""

    query: Annotated[str, Field(max_length=8_000)] = ""
    room: Room
    protocol: _Word | None = None
    group: _Word | None = None
    agreed: Annotated[list[Agreement], Field(max_length=2)] = []
    declined: bool = False
    answers: _Answers | None = None


class Hand(Message):
    """The tool in hand, and the cluster that was chosen when there were ``since`` actions."""

    tool: Literal["lasso", "brush", "add", "remove", "move"] = "lasso"
    instrument: Literal["lasso", "brush"] = "lasso"
    chosen: _Count | None = None
    since: _Count = 0


class PagePath(Message):
    """A stroke, with the seconds from its start to each vertex."""

    x: Annotated[list[_Coordinate], Field(min_length=1, max_length=MAX_VERTICES)]
    y: list[_Coordinate]
    times: list[_Seconds]
    radius: Annotated[float, Field(gt=0, le=_WIDEST_BRUSH)] | None = None
    erases: bool = False

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if not len(self.x) == len(self.y) == len(self.times):
            raise ValueError("a stroke needs an x, a y and a time for each vertex")
        return self

    def is_too_long(self, n_points: int) -> bool:
        """Whether applying it to a set of this size would hold everyone else up."""
        longest = min(MAX_STROKE_LENGTH, MAX_STROKE_WORK / n_points)
        if len(self.x) < longest / 2:
            return False
        steps = np.hypot(np.diff(self.x), np.diff(self.y))
        return bool(np.minimum(steps, 2).sum() > longest)


class Gesture(Message):
    """A stroke, or the press of a button that edits."""

    hand: Hand
    device: Literal["mouse", "touch", "pen", "key", ""]
    stroke: PagePath | None = None
    edit: Literal["undo", "redo", "clear", "delete", "join"] | None = None

    @model_validator(mode="after")
    def _check_either(self) -> Self:
        if (self.stroke is None) == (self.edit is None):
            raise ValueError("a gesture is either a stroke or an edit")
        return self


class Place(Message):
    """A place in the set."""

    x: _Coordinate
    y: _Coordinate


class Zoom(Message):
    """How far the picture is magnified, and what is in its middle."""

    zoom: Annotated[float, Field(ge=1, le=MAX_ZOOM)]
    focus: Place


class Shown(Message):
    """The fields of a `Display`."""

    dot_size: _Pixels
    opacity: float
    plot_size: _Pixels
    canvas: _Size
    screen: _Size
    scaling: float


class Continued(Message):
    type: Literal["continue"]
    page: Literal["time_up", "break", "instructions", "debrief"]
    trial: _Count
    seconds: _Seconds | None = None


class Showed(Message):
    type: Literal["show"]
    trial: _Count
    display: Shown


class Acted(Message):
    type: Literal["act"]
    trial: _Count
    number: _Count
    elapsed: _Seconds
    canvas: _Size
    gesture: Gesture


class Noted(Message):
    type: Literal["note"]
    trial: _Count
    kind: NoteKind
    elapsed: _Seconds
    view: Zoom | None = None


class Finished(Message):
    type: Literal["finish"]
    trial: _Count
    number: _Count
    elapsed: _Seconds


class Rated(Message):
    type: Literal["rating"]
    trial: _Count
    confidence: _Count


class Answered(Message):
    type: Literal["answers"]
    answers: _Answers


PageEvent: TypeAlias = Annotated[
    Continued | Showed | Acted | Noted | Finished | Rated | Answered, Field(discriminator="type")
]


class EventsRequest(Message):
    """What has happened, in order, and what the page need not be sent again."""

    events: Annotated[list[PageEvent], Field(max_length=MAX_EVENTS)]
    has_trial: int = -1
    has_wording: bool = False


class PreviewRequest(Message):
    """A stroke that is still being drawn."""

    hand: Hand
    stroke: PagePath
