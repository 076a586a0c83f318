"""The figures of a whole study: the ranking, and the comparison of groups."""

import pandas as pd

from lassolab.report import numbers
from lassolab.report.findings import Findings
from lassolab.report.scene import (
    ACCENT,
    CEILING_COLOUR,
    INK,
    MUTED,
    WARM,
    Box,
    Disc,
    Line,
    Scene,
    Text,
    fit,
    scale,
)

GROUP_TITLES = {
    "consistency": "Consistency (ARI)",
    "solutions": "Solutions for a set",
    "clusters": "Clusters in an answer",
    "cluster_size": "Cluster size",
    "tiny_share": "Tiny clusters",
}

_ROLE_COLOURS = {"method": ACCENT, "floor": MUTED, "ceiling": CEILING_COLOUR}
_ROW = 22
_PLOT = (270, 650)


def draw_ranking(findings: Findings) -> Scene:
    """Draw each method's mean CE and its interval, between the ceiling and the best floor."""
    ranking = findings.ranking.dropna(subset="ce")
    top, bottom = 26, 26 + _ROW * len(ranking) + 6
    scene = Scene("Methods ranked by clustering error, with 95% intervals", 720, bottom + 44)

    def place(ce: float) -> float:
        return float(scale(ce, (0, 1), _PLOT))

    for tick in range(0, 11, 2):
        x = place(tick / 10)
        scene.add(
            Line([(x, top), (x, bottom)]), Text(x, bottom + 16, f"{tick / 10:g}", anchor="middle")
        )
    axis = "Clustering error (CE) with its 95% interval; 0 is best"
    scene.add(Text(place(0.5), bottom + 36, axis, anchor="middle"))
    for role, ce in findings.bounds.items():
        x, colour = place(ce), _ROLE_COLOURS[role]
        # The labels point away from each other, as the two lines may be close.
        leftmost = role == min(findings.bounds, key=findings.bounds.__getitem__)
        scene.add(
            Line([(x, top - 4), (x, bottom)], colour, dashed=True),
            Text(x, top - 9, role, 12, colour, "end" if leftmost else "start"),
        )
    scene.add(Text(712, top - 9, "CE", 12, MUTED, "end"))
    for at, row in enumerate(ranking.itertuples()):
        y, colour = top + (at + 0.6) * _ROW, _ROLE_COLOURS[row.role]
        rank = numbers.fixed(row.rank, 0) if row.role == "method" else row.role
        name = fit(row.method, 190, 12) + " *" * bool(row.fitted_sets)
        ink = INK if row.role == "method" else colour
        scene.add(
            Text(48, y + 4, rank, 12, MUTED, "end"),
            Text(58, y + 4, name, 12, ink),
            Text(712, y + 4, numbers.fixed(row.ce), 12, ink, "end"),
            Disc(place(row.ce), y, 4, colour),
        )
        if numbers.is_known(row.ce_low):
            scene.add(Line([(place(row.ce_low), y), (place(row.ce_high), y)], colour, 2))
    return scene


def draw_groups(groups: pd.DataFrame) -> Scene:
    """Draw a row for every two groups, with a pair of bars for each measure."""
    scene = Scene("Groups of people compared, with the p of a permutation test", 1008)
    colours = ACCENT, WARM
    longest = groups.groupby("measure")[["value", "other_value"]].max().max(axis=1)
    for names, rows in groups.groupby(["group", "other"], sort=False):
        top = scene.height
        for side, name in enumerate(names):
            scene.add(
                Text(1, top + 42 + 26 * side, fit(name, 120, 13), 13, colours[side], bold=True)
            )
        for at, row in enumerate(rows.itertuples()):
            x = 133 + 175 * at
            p = f"p {'= ' * bool(row.p >= 0.001)}{numbers.p_value(row.p)}"
            scene.add(
                Text(x, top + 14, GROUP_TITLES[row.measure], 12.5, bold=True),
                Text(x, top + 94, p if row.sets else "too few answers", 12, MUTED),
                Line([(x, top + 24), (x, top + 78)], MUTED),
            )
            for side, value in enumerate([row.value, row.other_value] if row.sets else []):
                length = 110 * max(value, 0) / (abs(longest[row.measure]) or 1)
                scene.add(
                    Box(x, top + 28 + 26 * side, length, 19, colours[side]),
                    Text(x + length + 6, top + 42 + 26 * side, group_value(value, row.measure)),
                )
        scene.height += 112
    return scene


def group_value(value: float, measure: str) -> str:
    """Write a group's value, as a percentage if it is a share."""
    if measure in ("cluster_size", "tiny_share"):
        return numbers.percent(value)
    return numbers.fixed(value, 2)
