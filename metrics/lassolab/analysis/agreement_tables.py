"""The tables of agreement by name, each with the note that explains it."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from lassolab.analysis.agreement import Agreement
from lassolab.analysis.groups import GROUP_MEASURES, compare_groups
from lassolab.analysis.participants import FLAGS, describe_people


class Table(NamedTuple):
    """How to make a table, and how to read it."""

    make: Callable[[Agreement], pd.DataFrame]
    note: str


def _glossary(terms: dict[str, str]) -> str:
    return "; ".join(f"{term}: {meaning}" for term, meaning in terms.items()) + "."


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
        "others_ari is with what other people predict, and self_ari between repeated showings. "
        f"A flag excludes no one. {_glossary(FLAGS)}",
    ),
    "groups": Table(
        compare_groups,
        "This needs answers from two named groups. p is two-sided, from reassigning whole people, "
        f"and is not corrected for multiple tests. {_glossary(GROUP_MEASURES)}",
    ),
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
