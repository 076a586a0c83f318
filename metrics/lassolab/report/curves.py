"""A row of small charts: each validity index against k, for both algorithms."""

import numpy as np
import pandas as pd

from lassolab.analysis import IndexExperiment
from lassolab.analysis.indices import ALGORITHM_TITLES, INDEX_TITLES
from lassolab.report.numbers import DASH, fixed
from lassolab.report.scene import ACCENT, MUTED, RULE, WARM, Box, Disc, Line, Scene, Text, scale

_RULES = {"davies_bouldin": "lowest", "gap": "first to level off"}
_COLOURS = {"kmeans": ACCENT, "average": WARM}
_HEIGHT = 76
_LABELS = 38  # room for the values, left of a chart


def add_curves(scene: Scene, found: IndexExperiment, name: str) -> None:
    """Draw one set's curves below what is there, with the k to hit marked."""
    curves = found.curves[found.curves["set"] == name]
    step = (scene.width + 14) / len(found.indices)
    last = max([2, *curves["k"]])
    whose, k = found.target(name)
    for at, index in enumerate(found.indices):
        x, top = 1 + at * step, scene.height + 20
        across = x + _LABELS, x + step - 22
        scene.add(
            Text(x, top - 8, INDEX_TITLES[index], 12.5, bold=True),
            Text(across[1], top - 8, _RULES.get(index, "highest"), 11.5, MUTED, "end"),
            Line(
                [
                    (across[0] - 5, top),
                    (across[0] - 5, top + _HEIGHT),
                    (across[1] + 5, top + _HEIGHT),
                ],
                MUTED,
                0.75,
            ),
        )
        places = scale(np.arange(last + 1), (1, last), across)
        if k is not None and k <= last:
            scene.add(Box(places[k] - 5, top, 10, _HEIGHT - 0.5, RULE))
        for tick in range(1, last + 1):
            scene.add(Text(places[tick], top + _HEIGHT + 13, str(tick), 10, MUTED, "middle"))
        rows = curves[curves["index"] == index]
        _add_chart(scene, rows[rows["value"] > -np.inf], places, top)
    scene.height += _HEIGHT + 60
    words = "people’s most common k" if whose == "people" else "designed k"
    _add_key(scene, f"{words}: {DASH if k is None else k}")


def _add_chart(scene: Scene, rows: pd.DataFrame, places: np.ndarray, top: float) -> None:
    if rows.empty:
        scene.add(Text(places[1] + 8, top + _HEIGHT / 2, "undefined for these points", 11.5, MUTED))
        return
    algorithms, ks, values, chosen = (
        rows[c].to_numpy() for c in ("algorithm", "k", "value", "chosen")
    )
    finite = values[np.isfinite(values)]
    ticks = {value: _label(value) for value in np.sort(finite)[[0, -1] if len(finite) else []]}
    if len(finite) < len(values):  # infinity stands a little above the rest
        above = finite.max() + (np.ptp(finite) or 1) / 4 if len(finite) else 0.0
        values, ticks[above] = np.minimum(values, above), "∞"
    span, up = (values.min(), values.max()), (top + _HEIGHT - 7, top + 6)
    xs, ys = places[ks], scale(values, span, up)
    for value, label in ticks.items():
        scene.add(Text(places[1] - 8, float(scale(value, span, up)) + 3.5, label, 10, MUTED, "end"))
    for algorithm, colour in _COLOURS.items():
        own = algorithms == algorithm
        if own.any():
            scene.add(
                Line(list(zip(xs[own], ys[own], strict=True)), colour, 1.5, algorithm == "average")
            )
    for at in np.flatnonzero(chosen):
        scene.add(_choice(algorithms[at], xs[at], ys[at]))


def _label(value: float) -> str:
    return fixed(value, 3 if abs(value) < 0.1 else 2 if abs(value) < 10 else 0)


def _choice(algorithm: str, x: float, y: float) -> Disc:
    """A dot and a ring, so that both show where the algorithms agree."""
    colour = _COLOURS[algorithm]
    return Disc(x, y, 3.2, colour) if algorithm == "kmeans" else Disc(x, y, 5, "none", colour)


def _add_key(scene: Scene, reference: str) -> None:
    x, y = 1, scene.height - 9
    for algorithm, title in ALGORITHM_TITLES.items():
        words = f"{title}, and its chosen k"
        scene.add(
            Line([(x, y), (x + 28, y)], _COLOURS[algorithm], 1.5, algorithm == "average"),
            _choice(algorithm, x + 14, y),
            Text(x + 34, y + 4, words, 11.5, MUTED),
        )
        x += 255
    scene.add(Box(x, y - 7, 10, 14, RULE), Text(x + 16, y + 4, reference, 11.5, MUTED))
