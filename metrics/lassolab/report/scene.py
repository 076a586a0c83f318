"""A figure as a list of marks, from which `rendering` and `pdf` each write a file.

A report has hundreds of small panels, and matplotlib's axes would take minutes to lay them out.
Lengths are in units of about one pixel of the page, and y runs down.
"""

import io
import re
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lassolab.core import Points

INK = "#1f2733"
MUTED = "#5d6775"
RULE = "#d9dde3"
ACCENT = "#1467c0"
CEILING_COLOUR = "#22764a"
WARM = "#c24e12"

WIDTH = 1008
NARROW = 358  # on a phone
MILLIMETRES_PER_UNIT = 180 / WIDTH  # a figure fills a journal's page from side to side

_FORBIDDEN = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LETTER_WIDTH = 0.58  # in ems, and generous, as the reader's font is not known


class Text(NamedTuple):
    """One line of text, standing on ``y``."""

    x: float
    y: float
    text: str
    size: float = 12
    colour: str = INK
    anchor: Literal["start", "middle", "end"] = "start"
    bold: bool = False


class Line(NamedTuple):
    """Straight strokes through the points."""

    points: Sequence[tuple[float, float]]
    colour: str = RULE
    width: float = 1
    dashed: bool = False


class Box(NamedTuple):
    """A rectangle from its top left corner."""

    x: float
    y: float
    width: float
    height: float
    fill: str = "none"
    edge: str = "none"


class Disc(NamedTuple):
    """A circle round its centre."""

    x: float
    y: float
    radius: float
    fill: str
    edge: str = "none"


class Pen(NamedTuple):
    """A colour, with the marker of the cluster numbered ``shape``."""

    colour: str
    shape: int


@dataclass(frozen=True, eq=False)
class Markers:
    """Points in the unit square, by their pen. ``radius`` is a share of the square's side."""

    groups: Sequence[tuple[Pen, Points]]
    radius: float


@dataclass(frozen=True, eq=False)
class Bitmap:
    """A square of pixels, each the number of a row of ``palette`` (red, green and blue bytes)."""

    pixels: NDArray[np.uint8]
    palette: NDArray[np.uint8]

    @property  # not cached: before Python 3.12, all threads would wait for one lock
    def png(self) -> bytes:
        """The picture as a file."""
        image, file = Image.fromarray(self.pixels), io.BytesIO()
        image.putpalette(self.palette.tobytes())
        # Run lengths suit dots on white: the file is smaller, and made in half the time.
        image.save(file, "png", compress_type=zlib.Z_RLE)
        return file.getvalue()

    @cached_property
    def halved(self) -> "Bitmap":
        """The picture with every second row and column."""
        return Bitmap(self.pixels[::2, ::2], self.palette)


Picture: TypeAlias = Markers | Bitmap


class Placed(NamedTuple):
    """A square picture from its top left corner. One picture may be placed many times."""

    x: float
    y: float
    side: float
    picture: Picture


Mark: TypeAlias = Text | Line | Box | Disc | Placed


@dataclass
class Scene:
    """A figure. ``description`` stands in for it, for a reader who cannot see it."""

    description: str
    width: float
    height: float = 0
    marks: list[Mark] = field(default_factory=list)

    def add(self, *marks: Mark) -> None:
        """Draw these over what is there."""
        self.marks.extend(marks)


def scale(value: float, span: Sequence[float], onto: Sequence[float]) -> float:
    """Map a value from one range onto another. An empty range maps to the middle."""
    low, high = span
    share = (value - (low + high) / 2) / (high - low or 1) + 0.5
    return onto[0] + share * (onto[1] - onto[0])


def printable(text: str) -> str:
    """Replace control characters, which XML forbids, by spaces. Joiners stay: scripts need them."""
    return _FORBIDDEN.sub(" ", text)


def shortened(text: str, width: float, size: float) -> str:
    """Make a user's text one line that fits. The middle is cut, as names differ at the end."""
    text = printable(text)
    ems = sum(1 if unicodedata.east_asian_width(char) in "WF" else _LETTER_WIDTH for char in text)
    if ems * size <= width:
        return text
    kept = max(1, (int(len(text) * width / (ems * size)) - 1) // 2)
    return f"{text[:kept]}…{text[-kept:]}"
