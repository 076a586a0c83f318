"""The figure of one set, for a paper: its gallery, the numbers of clusters and its curves."""

import math
from collections.abc import Iterator

from lassolab.analysis.agreement import SetAgreement
from lassolab.analysis.people import most_common_ks
from lassolab.analysis.ranking_text import FITTED, TOLD_K
from lassolab.core.words import listed
from lassolab.report import curves
from lassolab.report.findings import Findings
from lassolab.report.gallery import COLUMNS, METHODS, PEOPLE, Gallery, Tile
from lassolab.report.pictures import CONTESTED_COLOURS
from lassolab.report.scene import (
    ACCENT,
    INK,
    MUTED,
    RULE,
    WIDTH,
    Bitmap,
    Box,
    Line,
    Mark,
    Placed,
    Scene,
    Text,
    shortened,
)

INDICES = "What validity indices chose"
HISTOGRAM = Tile("Clusters drawn", "Clusters drawn", "people for each k", "")

_SIDE = 136
_STEP = (WIDTH - _SIDE - 2) / (COLUMNS - 1)
_HEAD = 34  # the two lines above a picture
_ROW = _HEAD + _SIDE + 30
_MOST_K = 12  # in the histogram; larger numbers share its last bar
_BAR = "#a3adbb"
_MARKS = {FITTED: "fitted to this set, which flatters it", TOLD_K: "told the number of clusters"}


def draw_strip(
    findings: Findings, name: str, gallery: Gallery, charts: curves.SetCharts | None
) -> Scene:
    """Lay a set's gallery out under its name."""
    scene = Scene(f"{name}: people's and methods' clusters, and validity indices by k", WIDTH, 30)
    scene.add(Text(1, 17, shortened(name, WIDTH - 2, 17), 17, bold=True))
    for heading, tiles in gallery.rows.items():
        if heading == METHODS:
            scene.add(Text(WIDTH - 1, scene.height + 13, key_to_marks(tiles), 11.5, MUTED, "end"))
        _add_heading(scene, heading)
        for at, tile in enumerate(tiles):
            row, column = divmod(at, COLUMNS)
            scene.add(*_tile(tile, 1 + column * _STEP, scene.height + row * _ROW))
        if heading == PEOPLE and len(tiles) > 1:
            found, x = findings.agreement.sets[name], 1 + len(tiles) * _STEP
            scene.add(*_words(HISTOGRAM, x, scene.height, most_common(found)))
            scene.add(*_histogram(found, x, scene.height + _HEAD))
        scene.height += math.ceil(len(tiles) / COLUMNS) * _ROW
    if charts is not None:
        _add_heading(scene, INDICES)
        charts.add_to(scene)
    return scene


def draw_histogram(found: SetAgreement) -> Scene:
    """Draw how many people drew each number of clusters."""
    description = ", ".join(f"{people} drew {k}" for k, people in found.k_counts.items())
    return Scene(f"Clusters drawn: {description}", _SIDE, _SIDE, list(_histogram(found, 0, 0)))


def most_common(found: SetAgreement) -> str:
    """Name the histogram's coloured bars."""
    ks = list(map(str, most_common_ks(found.answers)))
    if not ks:
        return "no one drew any"
    if len(ks) > 1:
        return f"tie: {listed(ks, 3)}"
    outnumbered = found.k_counts.get(0, 0) >= found.k_counts[int(ks[0])]
    return f"of those who drew: {ks[0]}" if outnumbered else f"most common: {ks[0]}"


def key_to_marks(tiles: list[Tile]) -> str:
    """Explain the marks that these methods carry."""
    used = "".join(tile.title[-2:] for tile in tiles)
    return " · ".join(f"{mark} {meaning}" for mark, meaning in _MARKS.items() if mark in used)


def _add_heading(scene: Scene, heading: str) -> None:
    scene.add(
        Text(1, scene.height + 13, shortened(heading.upper(), 500, 10.5), 10.5, MUTED, bold=True)
    )
    scene.height += 22


def _tile(tile: Tile, x: float, y: float) -> Iterator[Mark]:
    if isinstance(tile.picture, Bitmap):  # still over 400 dots to the inch
        yield Placed(x, y + _HEAD, _SIDE, tile.picture.halved)
    elif tile.picture is not None:
        yield Placed(x, y + _HEAD, _SIDE, tile.picture)
    yield Box(x, y + _HEAD, _SIDE, _SIDE, edge=ACCENT if tile.best else RULE)
    yield from _words(tile, x, y, "0" if tile.contested else tile.caption)
    if tile.contested:
        below, step = y + _HEAD + _SIDE + 15, (_SIDE - 24) / len(CONTESTED_COLOURS)
        for at, colour in enumerate(CONTESTED_COLOURS):
            yield Box(x + 12 + at * step, below - 8, step, 8, colour)
        yield Text(x + _SIDE, below, "1", 11.5, anchor="end")


def _words(tile: Tile, x: float, y: float, caption: str) -> Iterator[Mark]:
    yield Text(x, y + 12, shortened(tile.title, _SIDE, 12.5), 12.5, bold=True)
    yield Text(x, y + 27, shortened(tile.subtitle, _SIDE, 11.5), 11.5, MUTED)
    below, colour = y + _HEAD + _SIDE + 15, ACCENT if tile.best else INK
    yield Text(x, below, shortened(caption, _SIDE + 16, 11.5), 11.5, colour, bold=tile.best)


def _histogram(found: SetAgreement, x: float, y: float) -> Iterator[Mark]:
    """The most common numbers are coloured. A last bar that pools several is hollow."""
    counts, common = found.k_counts, most_common_ks(found.answers)
    last = min(max(*counts, 5), max(_MOST_K, max(common, default=0) + 1))
    bars = [counts.get(k, 0) for k in range(last)]
    bars.append(sum(counts.values()) - sum(bars))
    pooled = last < max(counts)
    step, base = (_SIDE - 8) / len(bars), y + _SIDE - 16
    every = 1 if last < 9 else math.ceil(last / 4)
    for k, people in enumerate(bars):
        middle, height = x + 1 + (k + 0.5) * step, (_SIDE - 30) * people / max(bars)
        hollow, fill = pooled and k == last, ACCENT if k in common else _BAR
        if people:
            colours = ("none", _BAR) if hollow else (fill, "none")
            yield Box(middle - 0.42 * step, base - height, 0.84 * step, height, *colours)
        if people and (k == bars.index(max(bars)) or len(str(people)) * 6 < step):
            yield Text(middle, base - height - 4, str(people), 10, MUTED, "middle")
        if k == last or (k % every == 0 and last - k >= every * 0.7):
            yield Text(middle, base + 13, f"{k}+" if hollow else str(k), 10.5, anchor="middle")
    yield Line([(x, base), (x + _SIDE, base)], MUTED)
