"""The figures of a whole study: the ranking, and the comparisons of groups or levels."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from lassolab.analysis.group_measures import GROUP_MEASURES
from lassolab.analysis.ranking_text import FITTED, ROLE_TITLES, TOLD_K, marks_of
from lassolab.core.words import counted
from lassolab.report import numbers
from lassolab.report.scene import (
    ACCENT,
    CEILING_COLOUR,
    INK,
    MUTED,
    NARROW,
    WARM,
    WIDTH,
    Box,
    Disc,
    Line,
    Mark,
    Scene,
    Text,
    scale,
    shortened,
)

RANKING_AXIS = "Clustering error (CE); lower is better"
MARKS = {FITTED: "fitted to sets of this study", TOLD_K: "told the number of clusters"}

_Scale: TypeAlias = Callable[[float], float]
_COLOURS = {"method": ACCENT, "floor": MUTED, "ceiling": CEILING_COLOUR, "best": CEILING_COLOUR}
_BAND = "#d5ecdf"
_GAP = "#eef4fb"
_TOP = 26


class _Layout(NamedTuple):
    """Where a ranking's parts stand. Columns of numbers are given by where they end."""

    width: float
    row: float
    plot: tuple[float, float]
    drop: float  # of a row's interval below its words
    name: float
    name_width: float
    ce: float
    closed: float


_WIDE = _Layout(WIDTH, row=24, plot=(290, 660), drop=0, name=60, name_width=215, ce=715, closed=902)
_NARROW = _Layout(
    NARROW, row=36, plot=(14, NARROW - 14), drop=14, name=50, name_width=195, ce=NARROW - 50,
    closed=NARROW - 2,
)  # fmt: skip


class Band(NamedTuple):
    """The CE at the ceiling's two edges."""

    far: float
    cautious: float


class Bounds(NamedTuple):
    """The CE of the best floor, and the ceiling's two edges if they rest on the same sets."""

    floor: float
    ceiling: Band | None


def bounds_of(ranking: pd.DataFrame) -> Bounds:
    """Read the floor and the ceiling off a ranking."""
    complete = ranking[ranking["sets"] == ranking["sets"].max()]
    lowest = complete.groupby("role")["ce"].min()
    edges = lowest.reindex(["best", "ceiling"]).dropna()
    band = Band(edges.min(), edges.max()) if len(edges) else None
    return Bounds(lowest.get("floor", math.nan), band)


def ranking_marks(ranking: pd.DataFrame, x: _Scale, y: _Scale) -> Iterator[Mark]:
    """The ceiling's band, the floor, and each row's CE with its interval.

    ``x`` places a CE, and ``y`` a row by its number, from −0.5 to the last and a half.
    """
    (floor, ceiling), top, bottom = bounds_of(ranking), y(-0.5), y(len(ranking) - 0.5)
    if ceiling is not None:
        far, cautious = map(x, ceiling)
        if floor > ceiling.far:
            yield Box(far, top, x(floor) - far, bottom - top, _GAP)
        yield Box(far, top, cautious - far, bottom - top, _BAND)
        yield Line([(far, top), (far, bottom)], CEILING_COLOUR, dashed=True)
    if numbers.is_known(floor):
        yield Line([(x(floor), top), (x(floor), bottom)], MUTED, dashed=True)
    for at, row in enumerate(ranking.itertuples()):
        if numbers.is_known(row.ce_low):
            yield Line([(x(row.ce_low), y(at)), (x(row.ce_high), y(at))], _COLOURS[row.role], 2)
        yield Disc(x(row.ce), y(at), 4.5, _COLOURS[row.role])


def ranking_suffix(row: Any, ranking: pd.DataFrame) -> str:
    """What follows a method's name: its marks, and its sets if it lacks some."""
    sets = f" ({counted(row.sets, 'set')})" if row.sets < ranking["sets"].max() else ""
    return f" {marks_of(row)}".rstrip() + sets


def draw_ranking(ranking: pd.DataFrame, *, narrow: bool = False) -> Scene:
    """Draw each method's mean CE and its interval. ``narrow`` suits a phone."""
    ranking, layout = ranking.dropna(subset="ce"), _NARROW if narrow else _WIDE
    bottom = _TOP + layout.row * len(ranking) + 4
    scene = Scene("Methods ranked by clustering error, with 95% intervals", layout.width)
    values = ranking[["ce", "ce_low", "ce_high"]].to_numpy()
    first, last = math.floor(10 * np.nanmin(values)), math.ceil(10 * np.nanmax(values))

    def x(ce: float) -> float:
        return scale(ce, (first / 10, last / 10), layout.plot)

    def y(row: float) -> float:
        centred = _TOP + 2 + (row + 0.5) * layout.row + layout.drop * 0.7
        return float(np.clip(centred, _TOP, bottom))

    scene.add(*ranking_marks(ranking, x, y))
    for tick in range(first, last + 1):
        place = x(tick / 10)
        scene.add(
            Line([(place, bottom), (place, bottom + 4)], INK),
            Text(place, bottom + 18, f"{tick / 10:g}", 12, MUTED, "middle"),
        )
    scene.add(
        Line([(0, _TOP), (layout.width, _TOP)], INK),
        Line([(0, bottom), (layout.width, bottom)], INK),
        Text(sum(layout.plot) / 2, bottom + 38, RANKING_AXIS, 13, anchor="middle"),
        *_ranking_heads(bounds_of(ranking), layout, x),
    )
    for at, row in enumerate(ranking.itertuples()):
        scene.add(*_ranking_words(row, ranking_suffix(row, ranking), layout, y(at) - layout.drop))
    marks = sorted(set("".join(map(marks_of, ranking.itertuples()))))
    key = bottom + (60 if narrow else 20)
    for at, mark in enumerate(marks):
        scene.add(Text(2, key + 18 * at, f"{mark} {MARKS[mark]}", 12, MUTED))
    scene.height = max(bottom + 46, key + 18 * len(marks) - 10)
    return scene


def _ranking_heads(bounds: Bounds, layout: _Layout, x: _Scale) -> Iterator[Mark]:
    heads = [(layout.ce, "CE"), (layout.closed, "Closed" if layout is _NARROW else "Gap closed")]
    if layout is _WIDE:
        heads += [(layout.ce + 102, "95% interval"), (layout.closed + 104, "95% interval")]
        # The labels point away from each other, as the two lines may be close.
        yield Text(x(bounds.floor) + 2, _TOP - 8, "floor", 13, MUTED)
        if bounds.ceiling is not None:
            place = min(x(bounds.ceiling.cautious), x(bounds.floor) - 4)
            yield Text(place, _TOP - 8, "ceiling", 13, CEILING_COLOUR, "end")
    for end, title in heads:
        yield Text(end, _TOP - 8, title, 12, MUTED, "end")


def _ranking_words(row: Any, suffix: str, layout: _Layout, y: float) -> Iterator[Mark]:
    ink, base = INK if row.role == "method" else _COLOURS[row.role], y + 4.5
    first, size = numbers.is_known(row.rank) and row.rank == 1, 14 if layout is _WIDE else 13
    rank = ROLE_TITLES.get(row.role) or numbers.fixed(row.rank, 0)
    name = shortened(row.method, layout.name_width - 7 * len(suffix), size) + suffix
    yield Text(layout.name - 10, base, rank, size - 1, MUTED, "end")
    yield Text(layout.name, base, name, size, ink, bold=first)
    yield Text(layout.ce, base, numbers.fixed(row.ce), size, ink, "end", first)
    yield Text(layout.closed, base, numbers.percent(row.ce_gap_closed), size, ink, "end", first)
    if layout is _WIDE:
        yield Text(
            layout.ce + 102, base, numbers.interval(row.ce_low, row.ce_high), 12, MUTED, "end"
        )
        if row.role == "method":
            ends = numbers.percent_interval(row.ce_gap_closed_low, row.ce_gap_closed_high)
            yield Text(layout.closed + 104, base, ends, 12, MUTED, "end")


def draw_tests(tests: pd.DataFrame, sides: list[str]) -> Scene:
    """Draw a row for every two groups or levels, with a pair of bars for each measure.

    ``sides`` are the columns that tell the comparisons apart. The last two name the sides.
    """
    scene = Scene("Two sides compared, with the corrected p of a permutation test", WIDTH)
    longest = tests.groupby("measure")[["value", "other_value"]].max().max(axis=1)
    for names, rows in tests.groupby(sides, sort=False):
        top = scene.height
        if len(names) > 2:
            scene.add(Text(1, top + 14, shortened(names[0], 120, 12.5), 12.5, MUTED))
        for side, (name, colour) in enumerate(zip(names[-2:], (ACCENT, WARM), strict=True)):
            scene.add(
                Text(1, top + 42 + 26 * side, shortened(name, 120, 13), 13, colour, bold=True)
            )
        for at, row in enumerate(rows.itertuples()):
            scene.add(*_bars(row, abs(longest[row.measure]) or 1, 133 + 146 * at, top))
        scene.height += 112
    return scene


def _bars(row: Any, longest: float, x: float, top: float) -> Iterator[Mark]:
    measure = GROUP_MEASURES[row.measure]
    p = f"corrected {numbers.p_equals(row.p_adjusted)}" if row.sets else "too few answers"
    yield Text(x, top + 14, measure.title, 12.5, bold=True)
    yield Text(x, top + 94, p, 12, MUTED)
    yield Line([(x, top + 24), (x, top + 78)], MUTED)
    bars = (
        [(" within", MUTED), (" across", MUTED)]
        if measure.one_sided
        else [("", ACCENT), ("", WARM)]
    )
    for side, value in enumerate([row.value, row.other_value] if row.sets else []):
        (words, colour), y = bars[side], top + 28 + 26 * side
        length = (55 if words else 90) * max(value, 0) / longest
        yield Box(x, y, length, 19, colour)
        yield Text(x + length + 6, y + 14, numbers.group_value(value, row.measure) + words)
