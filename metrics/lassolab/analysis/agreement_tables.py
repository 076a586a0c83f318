"""The tables of agreement by name, each with the note that explains it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pandas as pd

from lassolab.analysis.agreement import Agreement
from lassolab.analysis.group_measures import GROUP_MEASURES
from lassolab.analysis.groups import compare_groups, compare_levels
from lassolab.analysis.narrowing import for_each
from lassolab.analysis.participants import FLAGS, describe_people
from lassolab.core import Progress, StudyData, silent
from lassolab.core.parameters import check_parameter, one_of


class Table(NamedTuple):
    """How to make a table, and how to read it."""

    make: Callable[[Agreement], pd.DataFrame]
    note: str


def _glossary(terms: dict[str, str]) -> str:
    return "; ".join(f"{term}: {meaning}" for term, meaning in terms.items()) + "."


_LEVELS = "This needs a factor. Levels that vary within people are compared within each person."
_TESTS = (
    "p is from permuting people, and p_adjusted is corrected for all the table's tests (Holm). "
    "A finding needs p_adjusted under 0.05."
)
_SAME = "For same_clusters, value is the agreement within the sides and other_value between them."
_MEASURES = f"{_SAME} {_glossary({name: each.meaning for name, each in GROUP_MEASURES.items()})}"

TABLES = {
    "sets": Table(
        Agreement.table,
        "solutions counts the families of people who gave nearly the same answer, and top_share is "
        "the largest one's share. mean_ari is between pairs of people. The ceiling is a band: "
        "ceiling_ predicts each person from other people, and best_ is the best single answer for "
        "all of them. most_common_k is among those who drew a cluster, and tied_k are as common. "
        "contested is 0 if everyone agrees. "
        "Each person counts once, by their first showing.",
    ),
    "people": Table(
        describe_people,
        "others_ari is with what other people predict, and self_ari between repeats under the same "
        "levels. "
        f"A flag excludes no one. {_glossary(FLAGS)}",
    ),
    "groups": Table(compare_groups, f"This needs two named groups. {_TESTS} {_MEASURES}"),
    "group-sets": Table(
        partial(compare_groups, by_set=True), f"This needs two named groups. {_TESTS} {_SAME}"
    ),
    "levels": Table(compare_levels, f"{_LEVELS} {_TESTS} {_MEASURES}"),
    "level-sets": Table(partial(compare_levels, by_set=True), f"{_LEVELS} {_TESTS} {_SAME}"),
    "families": Table(
        Agreement.families,
        "A family is people who gave nearly the same answer. k is that of its typical member.",
    ),
    "k": Table(Agreement.k_distribution, "k = 0 is an answer with no cluster."),
    "pairs": Table(Agreement.pairs, "Each person counts once, by their first showing."),
    "points": Table(
        Agreement.points,
        "cluster is the consensus. contested is 0 where everyone agrees, and at most 1.",
    ),
}


def agreement_table(
    data: StudyData,
    name: str,
    by: str | None = None,
    random_state: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Make one of `TABLES`, for the whole study or for each part of `split`."""
    check_parameter("table", name, one_of(*TABLES))

    def make(part: StudyData) -> pd.DataFrame:
        return TABLES[name].make(Agreement(part, random_state=random_state, progress=progress))

    return for_each(data, by, make)
