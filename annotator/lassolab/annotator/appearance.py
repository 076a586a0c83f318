"""How the dots look, in every front end and in a replay."""

import math
from dataclasses import dataclass, replace
from typing import Self

DOT_SHARE = 0.0124  # a dot's diameter, as a share of the plot's side
ROOMY_POINTS = 1_200  # in a larger set the dots shrink, and zooming in grows them again
SMALLEST_DOT = 2.0
MAX_MARKERS = 12_000  # in view. More are too small to show a shape.
FADED_OPACITY = 0.22  # of clusters, while unassigned dots are to stand out

# In a crowd of more than that:
LEAST_RADIUS = 0.71  # a smaller dot would cover the middle of no pixel
LONE_DOT_INK = 0.42  # piles are darker, unless the dots' size or opacity is set
BADGE_SHARE = 0.01  # the radius of each cluster's one large marker, as a share of the plot's side
BADGE_SAMPLE = 4_000  # dots among which those markers are placed


@dataclass(frozen=True)
class Appearance:
    """The stimulus, apart from where its points are. Sizes are in device-independent pixels.

    Attributes
    ----------
    dot_size
        A dot's diameter. By default it is a share of the plot, and smaller in a large set.
    opacity
        Of each dot, from 0 to 1. Dots that overlap add up.
    plot_size
        The side of the square that the set is fitted to. By default, as large as fits.
    dot_scale
        Multiplies the default size of dots. A thumbnail wants about 2.

    Examples
    --------
    >>> Appearance(dot_size=4).diameter(side=500, n_points=300)
    4
    >>> round(Appearance().diameter(side=500, n_points=300), 1)
    6.2
    """

    dot_size: float | None = None
    opacity: float = 1.0
    plot_size: float | None = None
    dot_scale: float = 1.0

    def diameter(self, side: float, n_points: int, zoom: float = 1.0) -> float:
        """Give the size of a dot as it is really shown.

        Parameters
        ----------
        side : float
            Of the plot.
        n_points : int
            In the whole set.
        zoom : float
            How far the picture is magnified.
        """
        if self.dot_size is not None:
            return self.dot_size
        thinning = min(1.0, zoom * math.sqrt(ROOMY_POINTS / n_points))
        return max(SMALLEST_DOT, side * DOT_SHARE * thinning * self.dot_scale)

    def as_recorded(
        self, dot_size: float | None, opacity: float | None, plot_size: float | None, n_points: int
    ) -> Self:
        """Change this appearance to give the picture that a trial recorded.

        Parameters
        ----------
        dot_size, opacity, plot_size : float or None
            What was really shown, or None where that is not known.
        n_points : int
            In the set.
        """
        default = replace(self, dot_size=None, opacity=opacity or 1.0, plot_size=plot_size)
        if dot_size and plot_size and math.isclose(dot_size, default.diameter(plot_size, n_points)):
            return default  # whose dots grow under zoom, as the person's did
        return replace(default, dot_size=dot_size)

    def within(self, room: float) -> Self:
        """Shrink the plot and its dots alike, if the plot is larger than the room for it.

        Parameters
        ----------
        room : float
            The side of the largest plot that fits.
        """
        if self.plot_size is None or self.plot_size <= room:
            return self
        dot_size = None if self.dot_size is None else self.dot_size * room / self.plot_size
        return replace(self, dot_size=dot_size, plot_size=room)
