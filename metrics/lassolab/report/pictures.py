"""Many small pictures of one set: of labelings in matched colours, and of contested points."""

import math
from collections.abc import Sequence

import numpy as np
from PIL.ImageColor import getrgb
from scipy.optimize import linear_sum_assignment

from lassolab.core import UNASSIGNED, Floats, Indices, Labels, Points, renumber
from lassolab.core.box import bounding_box
from lassolab.core.palette import BACKGROUND, COLOURS, DISTINCT_IN_GREY, look, look_numbers
from lassolab.report.scene import Bitmap, Markers, Pen, Picture

# In so small a picture, the window's dark dots would pass for a dark cluster.
UNASSIGNED_COLOUR = "#b4b8be"
# For 0 to 0.1, 0.1 to 0.2 and so on. Each is darker than the last, so the order holds in grey.
CONTESTED_COLOURS = (
    *("#ccd6e0", "#e3c48f", "#f3a43a", "#ee7b26", "#dc4f2b"),
    *("#b82c41", "#8a1a52", "#5c1158", "#340b45", "#12061f"),
)

_MOST_MARKERS = 600  # more points than this are too small to show a shape, and become a bitmap
_PIXELS = 400
_SLIVER = 0.005  # of a set's points
_FILL = 0.91  # of a picture's side


class Colouring:
    """Gives the clusters of one labeling after another the looks of the most similar so far.

    A look stands for the points of the first cluster that took it. Slivers, which a consensus has
    along its borders, keep no look, or they would use up the distinct colours.
    """

    def __init__(self) -> None:
        self._members: list[Indices] = []

    def match(self, labels: Labels) -> Labels:
        """Give each point its cluster's look number. No two clusters share one."""
        labels = renumber(labels)
        sizes = np.bincount(labels + 1)[1:]
        shared = np.array(
            [np.bincount(labels[held] + 1, minlength=len(sizes) + 1)[1:] for held in self._members]
        ).reshape(len(self._members), len(sizes))
        known_sizes = np.array([len(held) for held in self._members]).reshape(-1, 1)
        jaccard = shared / (known_sizes + sizes - shared)
        known, matched = linear_sum_assignment(jaccard, maximize=True)
        alike = jaccard[known, matched] > 0

        numbers = np.full(len(sizes) + 1, UNASSIGNED, dtype=np.int32)  # the last is for −1
        numbers[matched[alike]] = known[alike]
        by_size = np.argsort(-sizes, kind="stable")
        new = by_size[numbers[by_size] == UNASSIGNED]
        numbers[new] = len(self._members) + np.arange(len(new))
        room = DISTINCT_IN_GREY - len(self._members)
        lasting = new[sizes[new] >= _SLIVER * len(labels)][:room]
        self._members += [np.flatnonzero(labels == cluster) for cluster in lasting]
        return numbers[labels]


class Painter:
    """Draws one set again and again. Equal labelings share one picture."""

    def __init__(self, points: Points) -> None:
        low, high = bounding_box(points)
        centred = (points - (low + high) / 2) / ((high - low).max() or 1)
        self._places = 0.5 + centred * (_FILL, -_FILL)
        self._radius = float(np.clip(0.21 / math.sqrt(len(points)), 0.003, 0.021))
        self._owners = _owners(self._places, self._radius) if len(points) > _MOST_MARKERS else None
        self._colouring = Colouring()
        self._drawn: dict[bytes, Picture] = {}

    def clusters(self, labels: Labels) -> Picture:
        """Draw a labeling, in the colours of those drawn before it."""
        key = renumber(labels).tobytes()
        if key not in self._drawn:
            numbers = self._colouring.match(labels)
            used, kinds = np.unique(look_numbers(numbers), return_inverse=True)
            self._drawn[key] = self._paint(kinds, [self._pen(number) for number in used.tolist()])
        return self._drawn[key]

    def contested(self, values: Floats) -> Picture:
        """Draw values from 0 up to 1 in `CONTESTED_COLOURS`."""
        pens = [Pen(colour, UNASSIGNED) for colour in CONTESTED_COLOURS]
        return self._paint((values * len(pens)).astype(np.intp), pens)

    def _pen(self, number: int) -> Pen:
        if number == UNASSIGNED:
            return Pen(UNASSIGNED_COLOUR, UNASSIGNED)
        usual = Pen(look(number).colour, number)
        if self._owners is None or number // len(COLOURS) % 2 == 0:
            return usual
        # A bitmap has no shapes to tell the second round of colours from the first.
        paler = bytes((channel + 255) // 2 for channel in getrgb(usual.colour))
        return usual._replace(colour=f"#{paler.hex()}")

    def _paint(self, kinds: Indices, pens: Sequence[Pen]) -> Picture:
        if self._owners is None:
            groups = [(pens[kind], self._places[kinds == kind]) for kind in np.unique(kinds)]
            return Markers(groups, self._radius)
        palette = np.array([getrgb(BACKGROUND), *(getrgb(pen.colour) for pen in pens)], np.uint8)
        return Bitmap(np.append(kinds + 1, 0).astype(np.uint8)[self._owners], palette)


def _owners(places: Points, radius: float) -> Indices:
    """The point on top at each pixel, or −1. A shuffle keeps one cluster from hiding another."""
    order = np.random.default_rng(0).permutation(len(places))
    columns, rows = (places[order] * _PIXELS).astype(np.intp).T
    reach = radius * _PIXELS + 0.3
    steps = range(-int(reach), int(reach) + 1)
    disc = [(down, right) for down in steps for right in steps if math.hypot(down, right) <= reach]
    owners = np.full((_PIXELS, _PIXELS), -1, dtype=np.intp)
    for down, right in sorted(disc, key=lambda step: -math.hypot(*step)):  # centres come last
        owners[rows + down, columns + right] = order
    return owners
