"""The figure of one set: what people saw, what each method found, and the index curves."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TypeAlias

from lassolab.analysis.agreement import Family, SetAgreement
from lassolab.analysis.outcomes import FLOORS
from lassolab.analysis.people import tiny_clusters
from lassolab.core import Labels, count_clusters
from lassolab.core.words import counted
from lassolab.report import curves, numbers
from lassolab.report.findings import FITTED, Findings
from lassolab.report.pictures import CONTESTED_COLOURS, Painter
from lassolab.report.scene import (
    ACCENT,
    INK,
    MUTED,
    RULE,
    WIDTH,
    Box,
    Line,
    Mark,
    Picture,
    Placed,
    Scene,
    Text,
    fit,
)

MAIN_FAMILIES = 4

_COLUMNS = 7
_SIDE = 136
_STEP = (WIDTH - _SIDE - 2) / (_COLUMNS - 1)
_HEAD = 34  # the two lines above a picture
_ROW = _HEAD + _SIDE + 30
_MOST_K = 12  # in the histogram; larger numbers share its last bar

# Gives a panel's marks, from its top left corner.
_Panel: TypeAlias = Callable[[float, float], list[Mark]]


def draw_strip(findings: Findings, name: str) -> Scene:
    """Draw a set. Every picture takes its colours from those before it."""
    scene = Scene(f"{name}: people's and methods' clusters, and validity indices by k", WIDTH)
    point_set = findings.data.sets[name]
    painter = Painter(point_set.points)
    if name in findings.agreement.sets:
        _add_panels(scene, "What people saw", list(_people(findings.agreement.sets[name], painter)))
    if name in findings.scores.outcomes:
        panels = []
        if point_set.labels is not None:
            panels.append(_labeling(painter, point_set.labels, "Designed", "not a method"))
        panels += _methods(findings, name, painter, len(panels))
        if any(outcome.fitted for outcome in findings.scores.outcomes[name].values()):
            note = f"{FITTED} fitted to this set, which flatters it"
            scene.add(Text(WIDTH - 1, scene.height + 13, note, 11.5, MUTED, "end"))
        _add_panels(scene, "What methods found", panels)
        _add_heading(scene, "What validity indices chose")
        curves.add_curves(scene, findings.indices, name)
    return scene


def _add_heading(scene: Scene, heading: str) -> None:
    scene.add(Text(1, scene.height + 13, heading.upper(), 10.5, MUTED, bold=True))
    scene.height += 22


def _add_panels(scene: Scene, heading: str, panels: list[_Panel]) -> None:
    _add_heading(scene, heading)
    for at, panel in enumerate(panels):
        row, column = divmod(at, _COLUMNS)
        scene.add(*panel(1 + column * _STEP, scene.height + row * _ROW))
    scene.height += math.ceil(len(panels) / _COLUMNS) * _ROW


def _people(found: SetAgreement, painter: Painter) -> Iterator[_Panel]:
    people = len(found.answers)
    if people == 1:
        yield _labeling(painter, found.answers[0].labels, "One person", "so no consensus")
        return
    yield _labeling(painter, found.consensus.labels, "Consensus", f"of {people:,} people")
    yield partial(_contested, painter.contested(found.consensus.contested))
    for number, family in enumerate(found.families[:MAIN_FAMILIES], start=1):
        title = f"Family {number}: {numbers.percent(family.share)}"
        yield _labeling(painter, family.typical.labels, title, _members(family, found))
    yield partial(_histogram, found.k_counts)


def _members(family: Family, found: SetAgreement) -> str:
    """Count a family's people, by group if there are two, such as adults and children."""
    group_of = {answer.participant: answer.group for answer in found.answers}
    groups, sizes = sorted(set(group_of.values())), Counter(map(group_of.get, family.members))
    if len(groups) == 2 and all(groups):
        return " · ".join(f"{fit(group, _SIDE / 3.2, 11.5)} {sizes[group]:,}" for group in groups)
    return f"{len(family.members):,} of {len(group_of):,} people"


def _methods(findings: Findings, name: str, painter: Painter, before: int) -> Iterator[_Panel]:
    """The methods in the order of the ranking. The floor with a picture fills a spare place."""
    ranking = findings.ranking
    methods = list(ranking["method"][ranking["role"] == "method"])
    if not methods or (before + len(methods)) % _COLUMNS:
        methods.append(FLOORS[-1])
    errors = findings.errors_on(name)
    for method in methods:
        outcome = findings.scores.outcomes[name][method]
        title, _, settings = method.partition(":")
        if outcome.clustering is None:
            yield partial(_panel, title, settings, None, "no result", False)
            continue
        picture = painter.clusters(outcome.clustering.to_labels())
        overlap = " (overlap)" if outcome.clustering.overlaps else ""
        caption = f"k = {len(outcome.clustering):,}{overlap} · CE {errors[method]:.2f}"
        best = errors[method] == errors[methods].min()
        yield partial(_panel, title + FITTED * outcome.fitted, settings, picture, caption, best)


def _labeling(painter: Painter, labels: Labels, title: str, subtitle: str) -> _Panel:
    k, tiny = count_clusters(labels), int(tiny_clusters(labels).sum())
    caption = counted(k, "cluster") + f", {tiny:,} tiny" * bool(tiny) if k else "no cluster"
    return partial(_panel, title, subtitle, painter.clusters(labels), caption, False)


def _panel(
    title: str, subtitle: str, picture: Picture | None, caption: str, best: bool, x: float, y: float
) -> list[Mark]:
    marks: list[Mark] = [] if picture is None else [Placed(x, y + _HEAD, _SIDE, picture)]
    below = y + _HEAD + _SIDE + 15
    return [
        *marks,
        Box(x, y + _HEAD, _SIDE, _SIDE, edge=ACCENT if best else RULE),
        Text(x, y + 12, fit(title, _SIDE, 12.5), 12.5, bold=True),
        Text(x, y + 27, fit(subtitle, _SIDE, 11.5), 11.5, MUTED),
        Text(x, below, fit(caption, _SIDE + 8, 11.5), 11.5, ACCENT if best else INK, bold=best),
    ]


def _contested(picture: Picture, x: float, y: float) -> list[Mark]:
    below, step = y + _HEAD + _SIDE + 15, (_SIDE - 24) / len(CONTESTED_COLOURS)
    key = [
        Box(x + 12 + at * step, below - 8, step, 8, colour)
        for at, colour in enumerate(CONTESTED_COLOURS)
    ]
    return [
        *_panel("Contested points", "0 if everyone agrees", picture, "0", False, x, y),
        *key,
        Text(x + _SIDE, below, "1", 11.5, anchor="end"),
    ]


def _histogram(k_counts: Mapping[int, int], x: float, y: float) -> list[Mark]:
    last = min(max(*k_counts, 5), _MOST_K)
    bars = [k_counts.get(k, 0) for k in range(last)]
    bars.append(sum(k_counts.values()) - sum(bars))
    step, base = _SIDE / len(bars), y + _HEAD + _SIDE
    marks: list[Mark] = [
        Text(x, y + 12, "Clusters drawn", 12.5, bold=True),
        Text(x, y + 27, "people for each k", 11.5, MUTED),
    ]
    for k, people in enumerate(bars):
        middle, height = x + (k + 0.5) * step, (_SIDE - 16) * people / max(bars)
        if people:
            marks.append(Box(middle - 0.42 * step, base - height, 0.84 * step, height, "#7d8ba0"))
        if people and (k == bars.index(max(bars)) or len(str(people)) * 6 < step):
            marks.append(Text(middle, base - height - 4, str(people), 10, MUTED, "middle"))
        if last < 9 or k % 3 == 0:
            more = "+" * (k == last < max(k_counts))
            marks.append(Text(middle, base + 15, f"{k}{more}", 11.5, anchor="middle"))
    return [*marks, Line([(x, base), (x + _SIDE, base)], MUTED)]
