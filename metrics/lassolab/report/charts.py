"""The figures of a whole study: the ranking, and the comparison of groups."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from lassolab.core.words import counted
from lassolab.report import numbers
from lassolab.report.findings import MARKS, Findings
from lassolab.report.scene import (
    ACCENT,
    CEILING_COLOUR,
    INK,
    MUTED,
    WARM,
    WIDTH,
    Box,
    Disc,
    Line,
    Mark,
    Scene,
    Text,
    fit,
    scale,
)

GROUP_TITLES = {
    "same_clusters": "Same clusters",
    "consistency": "Consistency",
    "solutions": "Solutions per set",
    "clusters": "Clusters per answer",
    "cluster_size": "Cluster size",
    "tiny_share": "Tiny clusters",
}

_ROLE_COLOURS = {
    "method": ACCENT,
    "floor": MUTED,
    "ceiling": CEILING_COLOUR,
    "best": CEILING_COLOUR,
}
_BETWEEN = "#e9f1fa"
_ROW = 24
_PLOT = (310, 740)
_CE, _INTERVAL, _WAY = 815, 940, WIDTH - 2  # where the columns of numbers end


def draw_ranking(findings: Findings) -> Scene:
    """Draw each method's mean CE and its interval, between the ceiling and the best floor."""
    ranking = findings.ranking.dropna(subset="ce")
    top, bottom = 26, 26 + _ROW * len(ranking) + 4
    scene = Scene("Methods ranked by clustering error, with 95% intervals", WIDTH, bottom + 46)
    values = ranking[["ce", "ce_low", "ce_high"]].to_numpy()
    first, last = math.floor(10 * np.nanmin(values)), math.ceil(10 * np.nanmax(values))

    def place(ce: float) -> float:
        return float(scale(ce, (first / 10, last / 10), _PLOT))

    bounds = {role: place(ce) for role, ce in findings.bounds.items()}
    if (span := bounds["floor"] - bounds.get("ceiling", math.inf)) > 0:
        scene.add(Box(bounds["ceiling"], top, span, bottom - top, _BETWEEN))
    for tick in range(first, last + 1):
        x = place(tick / 10)
        scene.add(
            Line([(x, top), (x, bottom)], width=0.6),
            Text(x, bottom + 18, f"{tick / 10:g}", 13, MUTED, "middle"),
        )
    # The labels point away from each other, as the two lines may be close.
    for at, role in enumerate(sorted(bounds, key=bounds.__getitem__)):
        x, colour = bounds[role], _ROLE_COLOURS[role]
        scene.add(
            Line([(x, top - 18), (x, bottom)], colour, dashed=True),
            Text(x + (5 if at else -5), top - 8, role, 13, colour, "start" if at else "end"),
        )
    axis = "Clustering error (CE); lower is better"
    scene.add(
        Line([(0, top), (WIDTH, top)], INK),
        Line([(0, bottom), (WIDTH, bottom)], INK),
        Text(sum(_PLOT) / 2, bottom + 39, axis, 13, anchor="middle"),
    )
    for x, title in [(_CE, "CE"), (_INTERVAL, "95% interval"), (_WAY, "Closed")]:
        scene.add(Text(x, top - 8, title, 13, MUTED, "end"))
    for at, row in enumerate(ranking.itertuples()):
        part = f" ({counted(row.sets, 'set')})" * (row.sets < len(findings.scores.outcomes))
        name = f"{fit(row.method, 215 - 7 * len(part), 14)} {row.marks}{part}"
        scene.add(*_ranking_row(row, name, top + (at + 0.6) * _ROW, place))
    for at, mark in enumerate(sorted(set("".join(ranking["marks"])))):
        scene.add(Text(2, bottom + 20 + 18 * at, f"{mark} {MARKS[mark]}", 12, MUTED))
    return scene


def _ranking_row(row: Any, name: str, y: float, place: Callable[[float], float]) -> Iterator[Mark]:
    colour, is_method = _ROLE_COLOURS[row.role], row.role == "method"
    ink, first = INK if is_method else colour, numbers.is_known(row.rank) and row.rank == 1
    base = y + 4.5
    yield Text(48, base, numbers.fixed(row.rank, 0) if is_method else row.role, 13, MUTED, "end")
    yield Text(60, base, name, 14, ink, bold=first)
    if numbers.is_known(row.ce_low):
        yield Line([(place(row.ce_low), y), (place(row.ce_high), y)], colour, 2)
    yield Disc(place(row.ce), y, 4.5, colour)
    yield Text(_CE, base, numbers.fixed(row.ce), 14, ink, "end", first)
    yield Text(_INTERVAL, base, numbers.interval(row.ce_low, row.ce_high), 13, MUTED, "end")
    yield Text(_WAY, base, numbers.percent(row.ce_gap_closed), 14, ink, "end", first)


def draw_groups(groups: pd.DataFrame) -> Scene:
    """Draw a row for every two groups, with a pair of bars for each measure."""
    scene = Scene("Groups of people compared, with the p of a permutation test", WIDTH)
    colours = ACCENT, WARM
    longest = groups.groupby("measure")[["value", "other_value"]].max().max(axis=1)
    for names, rows in groups.groupby(["group", "other"], sort=False):
        top = scene.height
        for side, name in enumerate(names):
            scene.add(
                Text(1, top + 42 + 26 * side, fit(name, 120, 13), 13, colours[side], bold=True)
            )
        for at, row in enumerate(rows.itertuples()):
            x = 133 + 146 * at
            p = f"p {'= ' * bool(row.p >= 0.001)}{numbers.p_value(row.p)}"
            scene.add(
                Text(x, top + 14, GROUP_TITLES[row.measure], 12.5, bold=True),
                Text(x, top + 94, p if row.sets else "too few answers", 12, MUTED),
                Line([(x, top + 24), (x, top + 78)], MUTED),
            )
            for side, value in enumerate([row.value, row.other_value] if row.sets else []):
                length = 90 * max(value, 0) / (abs(longest[row.measure]) or 1)
                scene.add(
                    Box(x, top + 28 + 26 * side, length, 19, colours[side]),
                    Text(
                        x + length + 6,
                        top + 42 + 26 * side,
                        numbers.group_value(value, row.measure),
                    ),
                )
        scene.height += 112
    return scene
