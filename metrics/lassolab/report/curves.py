"""A validity index against k. The report and matplotlib's axes get the same marks."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from lassolab.algorithms.index_table import how_it_chooses
from lassolab.analysis import IndexExperiment
from lassolab.analysis.indices import ALGORITHM_TITLES
from lassolab.analysis.people import most_common_ks
from lassolab.report.numbers import DASH, fixed
from lassolab.report.scene import (
    ACCENT,
    MUTED,
    RULE,
    WARM,
    Box,
    Disc,
    Line,
    Mark,
    Scene,
    Text,
    scale,
)

# From a k and a value to a place in the figure.
Placer: TypeAlias = Callable[[float, float], tuple[float, float]]

COLOURS = {"kmeans": ACCENT, "average": WARM}

_HEIGHT = 76
_ROW = _HEIGHT + 44
_LABELS = 38  # room for the values, left of a chart
_NARROW = 600  # a narrower scene has two charts to a row


@dataclass(frozen=True, eq=False)
class Chart:
    """One index on one set. ``infinity`` is the height at which that value stands, if any does."""

    rows: pd.DataFrame
    last_k: int
    low: float
    high: float
    infinity: float | None

    @classmethod
    def of(cls, curves: pd.DataFrame) -> Self:
        """Take rows of `index_sweep`. Those without a value are left out."""
        rows = curves[curves["value"] > -np.inf]
        values = rows["value"].to_numpy()
        finite = values[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
        infinity = high + ((high - low) or 1) / 4 if len(finite) < len(values) else None
        if infinity is not None:
            rows = rows.assign(value=np.minimum(values, infinity))
        return cls(rows, max([2, *curves["k"]]), float(low), float(high), infinity)

    @cached_property
    def span(self) -> tuple[float, float]:
        """The lowest and the highest value drawn, the gap statistic's error bars included."""
        if self.rows.empty:
            return 0.0, 1.0
        values, errors = self.rows["value"], self.rows["error"].replace(np.inf, 0).fillna(0)
        return float((values - errors).min()), float((values + errors).max())

    @cached_property
    def _records(self) -> list[Any]:
        return list(self.rows.itertuples())

    def marks(self, place: Placer, target: int | None, room: tuple[float, float]) -> Iterator[Mark]:
        """The band of the k to hit, over the values in ``room``; each curve; and each choice."""
        if target is not None and target <= self.last_k:
            (left, y), (right, other_y) = place(target - 0.3, room[0]), place(target + 0.3, room[1])
            yield Box(left, min(y, other_y), right - left, abs(other_y - y), RULE)
        rows = self._records
        for algorithm, colour in COLOURS.items():
            own = [row for row in rows if row.algorithm == algorithm]
            if own:
                yield curve_line(algorithm, [place(row.k, row.value) for row in own])
            for row in own:
                if math.isfinite(row.error):
                    ends = row.value - row.error, row.value + row.error
                    yield Line([place(row.k, end) for end in ends], colour, 0.6)
        for row in rows:
            if row.chosen:
                yield choice_mark(row.algorithm, *place(row.k, row.value))


def curve_line(algorithm: str, places: list[tuple[float, float]]) -> Line:
    """Average linkage is dashed, so that the curves differ in grey too."""
    return Line(places, COLOURS[algorithm], 1.5, algorithm == "average")


def choice_mark(algorithm: str, x: float, y: float) -> Disc:
    """A dot and a ring, so that both show where the algorithms agree."""
    colour = COLOURS[algorithm]
    return Disc(x, y, 3.2, colour) if algorithm == "kmeans" else Disc(x, y, 5, "none", colour)


def describe_target(found: IndexExperiment, name: str) -> str:
    """Say what the band on a set's charts is."""
    k = found.target(name)[1]
    if found.against == "designed":
        return f"designed k: {DASH if k is None else k}"
    tied = [str(each) for each in most_common_ks(found.data.answers_by_set.get(name, []))[1:]]
    words = f"most common k of those who drew any: {DASH if k is None else k}"
    return f"{words} (tied with {', '.join(tied)})" if tied else words


class SetCharts:
    """One set's curves, with the k to hit marked. A report draws them at several widths."""

    def __init__(self, found: IndexExperiment, name: str) -> None:
        curves = found.curves[found.curves["set"] == name]
        self.name, self._algorithms = name, found.algorithms
        self._target, self._reference = found.target(name)[1], describe_target(found, name)
        self._charts = [
            (index, Chart.of(curves[curves["index"] == index.name]))
            for index in found.indices.values()
        ]

    def add_to(self, scene: Scene) -> None:
        """Draw them below what is there."""
        in_a_row = min(len(self._charts), 2 if scene.width < _NARROW else 4)
        step = (scene.width + 14) / in_a_row
        for at, (index, chart) in enumerate(self._charts):
            row, column = divmod(at, in_a_row)
            x, top = 1 + column * step, scene.height + 20 + row * _ROW
            across = x + _LABELS, x + step - 22
            scene.add(
                Text(x, top - 8, index.title, 12.5, bold=True),
                Text(across[1], top - 8, how_it_chooses(index), 11.5, MUTED, "end"),
                *_framed(chart, self._target, across, top),
            )
        scene.height += math.ceil(len(self._charts) / in_a_row) * _ROW + 16
        _add_key(scene, self._algorithms, self._reference)


def _framed(
    chart: Chart, target: int | None, across: tuple[float, float], top: float
) -> Iterator[Mark]:
    """The chart with its axes and their labels."""
    left, right, bottom = across[0] - 5, across[1] + 5, top + _HEIGHT
    low, high = chart.span
    margin = 0.1 * (high - low) or 1
    room = low - margin, high + margin

    def place(k: float, value: float) -> tuple[float, float]:
        return scale(k, (1, chart.last_k), across), scale(value, room, (bottom, top))

    yield from chart.marks(place, target, room)
    yield Line([(left, top), (left, bottom), (right, bottom)], MUTED, 0.75)
    for k in range(1, chart.last_k + 1):
        yield Text(place(k, low)[0], bottom + 13, str(k), 10, MUTED, "middle")
    if chart.rows.empty:
        yield Text(left + 13, top + _HEIGHT / 2, "undefined for these points", 11.5, MUTED)
        return
    ticks = {value: _label(value) for value in (chart.low, chart.high) if value >= low}
    if chart.infinity is not None:
        ticks[chart.infinity] = "∞"
    for value, label in ticks.items():
        yield Text(left - 3, place(1, value)[1] + 3.5, label, 10, MUTED, "end")


def _label(value: float) -> str:
    return fixed(value, 3 if abs(value) < 0.1 else 2 if abs(value) < 10 else 0)


def _add_key(scene: Scene, algorithms: list[str], reference: str) -> None:
    """In one line, or in a line for each entry if the scene is narrow."""
    x, y = 1, scene.height - 9
    for algorithm in algorithms:
        scene.add(
            curve_line(algorithm, [(x, y), (x + 28, y)]),
            choice_mark(algorithm, x + 14, y),
            Text(x + 34, y + 4, f"{ALGORITHM_TITLES[algorithm]}, and its chosen k", 11.5, MUTED),
        )
        x, y = (x, y + 18) if scene.width < _NARROW else (x + 255, y)
    scene.add(Box(x, y - 7, 10, 14, RULE), Text(x + 16, y + 4, reference, 11.5, MUTED))
    scene.height = y + 9
