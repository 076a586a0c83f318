"""The report's one page."""

from collections.abc import Mapping
from typing import NamedTuple

from lassolab.analysis import ranking
from lassolab.analysis.group_measures import GROUP_MEASURES
from lassolab.analysis.indices import ALGORITHM_TITLES, INDEX_TITLES
from lassolab.analysis.participants import FLAGS
from lassolab.analysis.people import TINY_SHARE
from lassolab.datasets.builtin import FEATURES, GROUPS
from lassolab.report import wording
from lassolab.report.findings import Findings
from lassolab.report.rendering import render

_MOST_PEOPLE_SHOWN = 60


class SavedFigure(NamedTuple):
    """A figure beside the page. ``files`` are relative paths, of which the page shows the first."""

    files: list[str]
    description: str
    width: float
    height: float


class SavedTable(NamedTuple):
    """A CSV file beside the page."""

    file: str
    description: str


def render_page(
    findings: Findings,
    charts: Mapping[str, SavedFigure],
    strips: Mapping[str, SavedFigure],
    tables: Mapping[str, SavedTable],
) -> str:
    """Write the HTML. It has no script, and loads nothing but the figures beside it."""
    flagged_first = findings.people.sort_values(
        "flags", key=lambda flags: flags == "", kind="stable"
    )
    by_tag = findings.by_tag
    others = sorted(set(by_tag["tag"]) - {*GROUPS, *FEATURES})
    return render(
        "page.html",
        findings=findings,
        charts=charts,
        strips=strips,
        tables=tables,
        anchors={name: f"set-{number}" for number, name in enumerate(strips, start=1)},
        scope=ranking.describe(findings.scores),
        headline=wording.headline(findings),
        standfirst=wording.standfirst(findings),
        notes=ranking.notes(findings.scores, findings.ranking),
        on_indices=wording.on_indices(findings),
        on_groups=wording.on_groups(findings),
        on_people=wording.on_people(findings),
        methods_paragraph=wording.methods_paragraph(findings),
        kinds=by_tag.pivot(index="method", columns="tag", values="ce"),
        kind_columns={
            heading: [tag for tag in tags if tag in by_tag["tag"].array]
            for heading, tags in [("Group", GROUPS), ("Feature", FEATURES), ("Other", others)]
        },
        kind_sizes=by_tag.groupby("tag")["sets"].max(),
        sets={row.set: row for row in findings.sets.itertuples()},
        people=flagged_first.head(_MOST_PEOPLE_SHOWN),
        algorithm_titles=ALGORITHM_TITLES,
        index_titles=INDEX_TITLES,
        group_measures={name: each.meaning for name, each in GROUP_MEASURES.items()},
        flags=FLAGS,
        tiny_share=TINY_SHARE,
    )
