"""Pictures of one set: of its labelings, and of its contested points."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PIL.ImageColor import getrgb

from lassolab.core import UNASSIGNED, Floats, Indices, Labels, Points
from lassolab.core.box import bounding_box
from lassolab.core.owner_map import OwnerMap, owner_map
from lassolab.core.palette import BACKGROUND, COLOURS, look, look_numbers
from lassolab.report.colouring import match_looks
from lassolab.report.scene import Bitmap, Markers, Pen, Picture

# In a small picture, the window's dark dots would pass for a dark cluster.
UNASSIGNED_COLOUR = "#b4b8be"
# For 0 to 0.1, 0.1 to 0.2 and so on. Each is darker than the last, so the order holds in grey.
CONTESTED_COLOURS = (
    *("#ccd6e0", "#e3c48f", "#f3a43a", "#ee7b26", "#dc4f2b"),
    *("#b82c41", "#8a1a52", "#5c1158", "#340b45", "#12061f"),
)
PIXELS = 800

_FILL = 0.91  # of a picture's side


class Painter:
    """Draws one set again and again.

    Parameters
    ----------
    points
        The set.
    radius
        A dot's, as a share of the picture's side. By default it suits the number of points.
    most_markers
        More points than this become a bitmap, whose dots have no shapes.
    unassigned
        The colour of points in no cluster.
    """

    def __init__(
        self,
        points: Points,
        *,
        radius: float | None = None,
        most_markers: int = 600,
        unassigned: str = UNASSIGNED_COLOUR,
    ) -> None:
        low, high = bounding_box(points)
        self.centre, self.side = (low + high) / 2, float((high - low).max() or 1) / _FILL
        self._places = 0.5 + (points - self.centre) / (self.side, -self.side)
        self._is_bitmap, self._unassigned = len(points) > most_markers, unassigned
        spread = 0.26 if self._is_bitmap else 0.19  # a bitmap's dots fade when it is shown small
        self._radius = radius or float(np.clip(spread / math.sqrt(len(points)), 0.002, 0.021))

    def matched(self, labelings: Sequence[Labels]) -> list[Picture]:
        """Draw labelings with like clusters in like looks. Equal ones share one picture."""
        drawn: dict[bytes, Picture] = {}
        pictures = []
        for looks in match_looks(labelings):
            if (key := looks.tobytes()) not in drawn:
                drawn[key] = self.clusters(looks)
            pictures.append(drawn[key])
        return pictures

    def clusters(self, labels: Labels) -> Picture:
        """Draw a labeling, each cluster in the look of its number."""
        used, kinds = np.unique(look_numbers(labels), return_inverse=True)
        return self._paint(kinds, [self._pen(number) for number in used.tolist()])

    def contested(self, values: Floats) -> Picture:
        """Draw values from 0 up to 1 in `CONTESTED_COLOURS`."""
        pens = [Pen(colour, UNASSIGNED) for colour in CONTESTED_COLOURS]
        return self._paint((values * len(pens)).astype(np.intp), pens)

    def _pen(self, number: int) -> Pen:
        if number == UNASSIGNED:
            return Pen(self._unassigned, UNASSIGNED)
        usual = Pen(look(number).colour, number)
        if not self._is_bitmap or number // len(COLOURS) % 2 == 0:
            return usual
        # A bitmap has no shapes to tell the second round of colours from the first.
        paler = bytes((channel + 255) // 2 for channel in getrgb(usual.colour))
        return usual._replace(colour=f"#{paler.hex()}")

    def _paint(self, kinds: Indices, pens: Sequence[Pen]) -> Picture:
        if not self._is_bitmap:
            groups = [(pens[kind], self._places[kinds == kind]) for kind in np.unique(kinds)]
            return Markers(groups, self._radius)
        palette = np.array([getrgb(BACKGROUND), *(getrgb(pen.colour) for pen in pens)], np.uint8)
        pixels = np.zeros(PIXELS**2, np.uint8)
        pixels[self._on_top.pixels] = (kinds + 1).astype(np.uint8)[self._on_top.owners]
        return Bitmap(pixels.reshape(PIXELS, PIXELS), palette)

    @cached_property
    def _on_top(self) -> OwnerMap:
        """The point on top at each pixel. A shuffle keeps one cluster from hiding another."""
        order = np.random.default_rng(0).permutation(len(self._places))
        x, y = (self._places[order] * PIXELS).T
        found = owner_map(x, y, max(self._radius * PIXELS, 1), PIXELS, PIXELS)
        return found._replace(owners=order[found.owners])
