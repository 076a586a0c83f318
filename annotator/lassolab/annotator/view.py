"""Where a set's points fall on a canvas."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lassolab.core import Floats, Points

MAX_ZOOM = 1024.0
ZOOM_STEP = 1.5
BRUSH_SHARE = 0.04  # the brush's radius, as a share of the plot's side
FILLED = 0.88  # of the plot; the rest is room to draw round the outermost points


class Scatter:
    """A set made ready to draw. Make a large one off the window's thread; canvases can share it.

    Attributes
    ----------
    order
        The points from the bottom of the picture to the top. It is a seeded shuffle, so that
        which dot hides which says nothing of the order in the file.
    x, y
        In that order, measured from ``middle`` in units of ``span``, the longer side of the set.
    """

    def __init__(self, points: Points, seed: int = 0) -> None:
        self.order = np.random.default_rng(seed).permutation(len(points))
        x, y = points.take(self.order, axis=0).T
        low, high = np.array([x.min(), y.min()]), np.array([x.max(), y.max()])
        self.middle: Floats = low / 2 + high / 2
        self.span = float((high - low).max()) or max(1.0, float(np.abs(high).max()))
        self.x: Floats = (x - self.middle[0]) / self.span
        self.y: Floats = (y - self.middle[1]) / self.span


@dataclass(frozen=True)
class View:
    """A scatter on a canvas of some logical pixels, with one scale for x and y, and y up.

    The plot is a square in the middle of the canvas: as large as fits, or of ``plot_size``. At
    first the set's longer side fits the plot, so a turned set keeps its size.
    Qt is only ever given pixels, as it loses the digits of coordinates such as 1e9 + 2.
    """

    scatter: Scatter
    width: int
    height: int
    zoom: float = 1.0
    focus: tuple[float, float] = (0.0, 0.0)  # what is at the centre, in the scatter's units
    plot_size: float | None = None

    @property
    def side(self) -> float:
        """Of the plot, in pixels."""
        room = max(1, min(self.width, self.height))
        return min(room, self.plot_size or room)

    @property
    def brush_pixels(self) -> float:
        """The brush's radius on screen. It stays as it is under zoom, which makes it finer."""
        return self.side * BRUSH_SHARE

    @property
    def brush_radius(self) -> float:
        """The brush's radius in the set's own units."""
        return self.to_length(self.brush_pixels)

    @property
    def centre(self) -> Points:
        """The place in the middle of the canvas, as one row of the set's coordinates."""
        return self.to_points(np.array([[self.width / 2, self.height / 2]]))

    def to_length(self, pixels: float) -> float:
        """Convert a distance on screen to the set's own units."""
        return pixels / self._scale * self.scatter.span

    def to_pixels(self, points: Points) -> Points:
        """Convert an array of shape (n, 2) from the set's coordinates."""
        units = (points - self.scatter.middle) / self.scatter.span
        return np.column_stack(self._project(units[:, 0], units[:, 1]))

    def to_points(self, pixels: Points) -> Points:
        """Undo `to_pixels`."""
        return self._unproject(pixels) * self.scatter.span + self.scatter.middle

    def dots(self) -> tuple[Floats, Floats]:
        """The pixel x and y of every point, in the scatter's order."""
        return self._project(self.scatter.x, self.scatter.y)

    def nearest(self, x: float, y: float, reach: float) -> int | None:
        """The number of the point nearest to a pixel, if there is one within reach."""
        scatter, reach = self.scatter, reach / self._scale
        x, y = self._unproject(np.array([x, y]))
        near = np.flatnonzero((scatter.x >= x - reach) & (scatter.x <= x + reach))
        squares = (scatter.x[near] - x) ** 2 + (scatter.y[near] - y) ** 2
        if not (squares <= reach**2).any():
            return None
        return int(scatter.order[near[squares.argmin()]])

    def zoomed(self, factor: float, about: tuple[float, float] | None = None) -> Self:
        """Magnify, keeping one pixel in place: by default the centre."""
        zoom = min(max(self.zoom * factor, 1.0), MAX_ZOOM)
        anchor = self.focus if about is None else self._unproject(np.array(about))
        focus = anchor + np.subtract(self.focus, anchor) * self.zoom / zoom
        return replace(self, zoom=zoom)._looking_at(focus)

    def centred(self, centre: Points, zoom: float) -> Self:
        """Go back to a view that was recorded as its `centre` and its zoom."""
        focus = (centre[0] - self.scatter.middle) / self.scatter.span
        return replace(self, zoom=min(max(zoom, 1.0), MAX_ZOOM))._looking_at(focus)

    def panned(self, right: float, down: float) -> Self:
        """Drag the picture by some pixels."""
        return self._looking_at(self.focus + np.array([-right, down]) / self._scale)

    @property
    def _scale(self) -> float:
        return self.side * FILLED * self.zoom

    def _looking_at(self, focus: Floats) -> Self:
        # The set's edge can come as far as the centre, and zooming out centres the whole.
        limit = min(0.5, 1 - 1 / self.zoom)
        x, y = np.clip(focus, -limit, limit).tolist()
        return replace(self, focus=(x, y))

    def _project(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        scale, (at_x, at_y) = self._scale, self.focus
        return (x - at_x) * scale + self.width / 2, (at_y - y) * scale + self.height / 2

    def _unproject(self, pixels: Points) -> Points:
        from_centre = (pixels - [self.width / 2, self.height / 2]) * [1, -1]
        units: Points = from_centre / self._scale + self.focus
        return units
