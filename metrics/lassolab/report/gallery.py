"""The pictures of one set, with their words. The page and the set's figure both lay these out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from lassolab.algorithms.catalogue import FLOORS
from lassolab.analysis import Consensus
from lassolab.analysis.agreement import Family, SetAgreement
from lassolab.analysis.people import first_answers, tiny_clusters
from lassolab.analysis.ranking_text import FITTED, TOLD_K
from lassolab.analysis.variables import Variable, values_of
from lassolab.core import Answer, Labels, count_clusters
from lassolab.core.words import counted
from lassolab.report import numbers
from lassolab.report.findings import Findings
from lassolab.report.pictures import Painter
from lassolab.report.scene import Picture

MAIN_FAMILIES = 4
PEOPLE, METHODS = "What people saw", "What methods found"
COLUMNS = 7


@dataclass(eq=False)
class Tile:
    """A picture, with two lines above it and one below.

    Attributes
    ----------
    name
        Tells it from the set's other pictures in one line.
    labels
        What the ``picture`` shows, unless it is of contested points or there is no result.
    best
        Marks the method with the set's lowest CE.
    """

    name: str
    title: str
    subtitle: str
    caption: str
    labels: Labels | None = None
    picture: Picture | None = None
    best: bool = False
    contested: bool = False


@dataclass
class Gallery:
    """A set's ``rows`` of tiles by heading, and the answers of ``flagged`` people by name."""

    rows: dict[str, list[Tile]] = field(default_factory=dict)
    flagged: dict[str, list[Tile]] = field(default_factory=dict)

    @property
    def tiles(self) -> list[Tile]:
        """All of them."""
        return [tile for row in [*self.rows.values(), *self.flagged.values()] for tile in row]


def heading_of(variable: Variable) -> str:
    """The heading of the row that has a consensus for each group, or each level of a factor."""
    return (
        "What each group saw" if variable.kind == "group" else f"At each level of {variable.name}"
    )


def draw_gallery(findings: Findings, name: str) -> Gallery:
    """Draw a set. Like clusters have like colours in all of its pictures."""
    point_set, answers = findings.data.sets[name], findings.data.answers_by_set.get(name, [])
    painter, gallery = Painter(point_set.points), Gallery()
    if answers:
        gallery.rows[PEOPLE] = list(_people(findings.agreement.sets[name], painter))
        for variable in findings.varying:
            if variable.kind == "set":
                continue
            if len(tiles := list(_consensuses(findings, variable, answers))) > 1:
                gallery.rows[heading_of(variable)] = tiles
    if name in findings.scores.outcomes:
        tiles = []
        if point_set.labels is not None:
            tiles.append(_labeling(point_set.labels, "Designed", "not a method"))
        gallery.rows[METHODS] = [*tiles, *_methods(findings, name, len(tiles))]
    gallery.flagged = _flagged(findings, answers)
    return _painted(gallery, painter)


def draw_check(findings: Findings, name: str) -> Gallery:
    """Draw a check set's obvious answer, and what flagged people made of it."""
    check = findings.data.check_sets[name]
    gallery = Gallery(
        flagged=_flagged(findings, [a for a in findings.data.checks if a.set == name])
    )
    if check.labels is not None and gallery.flagged:
        gallery.rows[PEOPLE] = [_labeling(check.labels, "Obvious answer", "to a check set")]
    return _painted(gallery, Painter(check.points))


def _painted(gallery: Gallery, painter: Painter) -> Gallery:
    labelings = {tile: tile.labels for tile in gallery.tiles if tile.labels is not None}
    if labelings:
        for tile, picture in zip(labelings, painter.matched([*labelings.values()]), strict=True):
            tile.picture = picture
    return gallery


def _people(found: SetAgreement, painter: Painter) -> Iterator[Tile]:
    people = len(found.answers)
    if people == 1:
        yield _labeling(found.answers[0].labels, "One person", "so no consensus")
        return
    yield _labeling(found.consensus.labels, "Consensus", f"of {people:,} people")
    title, picture = "Contested", painter.contested(found.consensus.contested)
    yield Tile(title, title, "0 if all agree", "", picture=picture, contested=True)
    for number, family in enumerate(found.families[:MAIN_FAMILIES], start=1):
        title = f"Family {number}: {numbers.percent(family.share)}"
        yield _labeling(family.typical.labels, title, _members(family, found))


def _members(family: Family, found: SetAgreement) -> str:
    """Count a family's people, by group if there are two, such as adults and children."""
    group_of = {answer.participant: answer.group for answer in found.answers}
    groups, sizes = sorted(set(group_of.values())), Counter(map(group_of.get, family.members))
    if len(groups) == 2 and all(groups):
        return " · ".join(f"{group} {sizes[group]:,}" for group in groups)
    return f"{len(family.members):,} of {len(group_of):,} people"


def _consensuses(findings: Findings, variable: Variable, answers: list[Answer]) -> Iterator[Tile]:
    for value in values_of(variable, findings.data):
        if own := first_answers(each for each in answers if variable.value_of(each) == value):
            people = "one person" if len(own) == 1 else f"consensus of {len(own):,}"
            tile = _labeling(Consensus([each.labels for each in own]).labels, value, people)
            tile.name = f"{variable.name}: {value}"
            yield tile


def _methods(findings: Findings, name: str, before: int) -> Iterator[Tile]:
    """The methods in the order of the ranking. The floor with a picture fills a spare place."""
    ranking = findings.ranking
    methods = list(ranking["method"][ranking["role"] == "method"])
    if not methods or (before + len(methods)) % COLUMNS:
        methods.append(FLOORS[-1])
    errors = findings.errors_on(name)
    lowest = errors[methods].min()
    for method in methods:
        outcome = findings.scores.outcomes[name][method]
        marks = FITTED if outcome.fitted else ""
        marks += TOLD_K if method in findings.scores.told_k else ""
        title, _, settings = method.partition(":")
        tile = Tile(method + marks, title + marks, settings, "no result")
        if (found := outcome.clustering) is not None:
            overlap = " (overlap)" if found.overlaps else ""
            tile.caption = f"k = {len(found):,}{overlap} · CE {errors[method]:.2f}"
            tile.labels, tile.best = found.to_labels(), errors[method] == lowest
        yield tile


def _flagged(findings: Findings, answers: list[Answer]) -> dict[str, list[Tile]]:
    flagged = {}
    for code, person in findings.pictured.items():
        own = sorted((a for a in answers if a.participant == code), key=lambda a: a.showing)
        tiles = []
        for answer in own:
            about = [f"showing {answer.showing}"] if len(own) > 1 else []
            about += answer.levels.values()
            tiles.append(_labeling(answer.labels, answer.set, ", ".join(about)))
            tiles[-1].name = ", ".join([person, *about])
        if tiles:
            flagged[person] = tiles
    return flagged


def _labeling(labels: Labels, title: str, subtitle: str) -> Tile:
    k, tiny = count_clusters(labels), int(tiny_clusters(labels).sum())
    caption = counted(k, "cluster") if k else "no cluster"
    return Tile(title, title, subtitle, f"{caption}, {tiny:,} tiny" if tiny else caption, labels)
