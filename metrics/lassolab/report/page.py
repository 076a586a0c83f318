"""The report's one page."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from lassolab.analysis import ranking
from lassolab.analysis.group_measures import GROUP_MEASURES
from lassolab.analysis.groups import NO_EVIDENCE, SIGNIFICANCE, TOO_FEW
from lassolab.analysis.indices import ALGORITHM_TITLES, INDEX_TITLES
from lassolab.analysis.participants import FLAGS
from lassolab.analysis.people import TINY_SHARE
from lassolab.analysis.ranking_text import ROLE_TITLES
from lassolab.analysis.variables import GROUP, Variable, find_variable
from lassolab.core.words import counted
from lassolab.datasets.builtin import FEATURES, GROUPS
from lassolab.report import gallery, methods_text, strips, wording
from lassolab.report.findings import Findings
from lassolab.report.pictures import CONTESTED_COLOURS
from lassolab.report.rendering import render
from lassolab.report.saving import Saved, SavedTile

_MOST_PEOPLE_SHOWN = 60
_MOST_SETS_PICTURED = 3  # in a comparison; the others have theirs under "Set by set"


class SidesCompared(NamedTuple):
    """Two groups or levels: the tests, and each side's consensus where they differ most."""

    sides: tuple[str, str]
    summary: str
    tests: pd.DataFrame
    by_set: pd.DataFrame
    pictures: dict[str, list[SavedTile]]


class Column(NamedTuple):
    """Each method's mean CE on one kind of set, or in one group or level."""

    title: str
    size: str
    errors: pd.Series


def render_page(findings: Findings, saved: Saved) -> str:
    """Write the HTML. It loads nothing but the figures beside it, and reads without its script."""
    flagged_first = findings.people.sort_values(
        "flags", key=lambda flags: flags == "", kind="stable"
    )
    paragraphs = methods_text.methods_section(findings)
    everything = [*saved.checks, *saved.sets.values()]
    return render(
        "page.html",
        findings=findings,
        saved=saved,
        charts=saved.charts,
        tables=saved.tables,
        scope=ranking.describe(findings.scores),
        summary=wording.summary(findings),
        terms=wording.glossary(findings),
        notes=ranking.caveats(findings.scores, findings.ranking),
        on_indices=wording.on_indices(findings),
        on_people=wording.on_people(findings),
        groups=list(_compare_groups(findings, saved)),
        levels=list(_compare_levels(findings, saved)),
        by_tag=_tag_columns(findings),
        breakdowns=_breakdown_columns(findings),
        paragraphs=paragraphs,
        references=methods_text.references(" ".join(paragraphs.values())),
        sets={row.set: row for row in findings.sets.itertuples()},
        people=flagged_first.head(_MOST_PEOPLE_SHOWN),
        answers_of={
            person: [tile for each in everything for tile in each.flagged.get(person, [])]
            for person in findings.pictured.values()
        },
        algorithm_titles=ALGORITHM_TITLES,
        index_titles=INDEX_TITLES,
        role_titles=ROLE_TITLES,
        group_measures=GROUP_MEASURES,
        no_finding=(NO_EVIDENCE, TOO_FEW),
        headings={"people": gallery.PEOPLE, "methods": gallery.METHODS, "indices": strips.INDICES},
        histogram=strips.HISTOGRAM,
        contested_colours=CONTESTED_COLOURS,
        flags=FLAGS,
        tiny_share=TINY_SHARE,
    )


def _compare_groups(findings: Findings, saved: Saved) -> Iterator[SidesCompared]:
    overall, by_set, _ = findings.groups
    for sides, tests in overall.groupby(["group", "other"], sort=False):
        own = _rows_of(by_set, ["group", "other"], sides)
        yield _comparison(f"The groups {wording.listed(sides)}", GROUP, sides, tests, own, saved)


def _compare_levels(findings: Findings, saved: Saved) -> Iterator[SidesCompared]:
    overall, by_set, _ = findings.levels
    keys = ["factor", "level", "other"]
    for (name, first, second), tests in overall.groupby(keys, sort=False):
        own = _rows_of(by_set, keys, (name, first, second))
        vary = "within" if tests["paired"].all() else "between"
        levels = wording.listed([first, second])
        subject = f"People at the levels {levels} of {wording.isolated(name)} ({vary} people)"
        factor = find_variable(findings.data, f"factor_{name}")
        yield _comparison(subject, factor, (first, second), tests, own, saved)


def _rows_of(table: pd.DataFrame, keys: list[str], values: tuple[str, ...]) -> pd.DataFrame:
    return table[table[keys].eq(list(values)).all(axis=1)]


def _comparison(
    subject: str,
    variable: Variable,
    sides: tuple[str, str],
    tests: pd.DataFrame,
    by_set: pd.DataFrame,
    saved: Saved,
) -> SidesCompared:
    by_set = by_set.sort_values("difference", ascending=False, kind="stable")
    pictures: dict[str, list[SavedTile]] = {}
    for name in by_set["set"][by_set["p_adjusted"] < SIGNIFICANCE]:
        row = saved.sets[name].rows.get(gallery.heading_of(variable), [])
        pair = [tile for tile in row if tile.title in sides]
        if len({tile.file for tile in pair}) == 2 and len(pictures) < _MOST_SETS_PICTURED:
            pictures[name] = pair
    return SidesCompared(sides, wording.on_comparison(subject, tests), tests, by_set, pictures)


def _tag_columns(findings: Findings) -> dict[str, list[Column]]:
    by_tag = dict(list(findings.by_tag.groupby("tag")))
    others = sorted(by_tag.keys() - {*GROUPS, *FEATURES})
    columns = {
        heading: [_column(tag.capitalize(), by_tag[tag], "sets") for tag in tags if tag in by_tag]
        for heading, tags in [("Group", GROUPS), ("Feature", FEATURES), ("Other", others)]
    }
    return {heading: each for heading, each in columns.items() if each}


def _breakdown_columns(findings: Findings) -> dict[str, list[Column]]:
    """Columns for the group, for each factor, and for each column about the sets."""
    if findings.breakdown.empty:
        return {}
    headed = {}
    for variable in findings.varying:
        rows = findings.breakdown[findings.breakdown["by"] == variable.column]
        unit = "sets" if variable.kind == "set" else "people"
        if columns := [_column(v, own, unit) for v, own in rows.groupby("value", sort=False)]:
            headed[variable.column if variable.name in headed else variable.name] = columns
    return headed


def _column(title: str, rows: pd.DataFrame, unit: str) -> Column:
    size = counted(rows[unit].max(), "set" if unit == "sets" else "person", unit)
    return Column(title, size, rows.set_index("method")["ce"])
