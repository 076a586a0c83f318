"""The ceiling: a band round the best score that any one answer to a set can reach.

Both edges come from one search for the answer that suits some people best. The cautious edge scores
it on other people, and so falls short on average. The far edge scores it on the same people, and so
overshoots.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lassolab.analysis.consensus import CLIMBS, content_order, linked_answers, starting_answers
from lassolab.analysis.panel import Panel
from lassolab.core import Answer, Clustering, Floats, Labels, Mask, Progress, silent, track
from lassolab.metrics.refinement import common_refinement

CEILING = "other people"
BEST = "best single answer"
FINDING = "Finding the ceiling"

_FEWEST_SPLITS, _MOST_SPLITS = 2, 12
_PREDICTIONS = 240  # people times splits, as more people need fewer splits for the same precision


class Edge(NamedTuple):
    """One edge of the ceiling, with a value for each answer."""

    ce: Floats
    ari: Floats


class Ceiling(NamedTuple):
    """A set's ceiling.

    Attributes
    ----------
    cautious
        Each answer against what suits a random half of the people, its own person not among them.
    far
        Each answer against what suits everyone.
    predictions
        For each answer, one of the clusterings that the cautious edge's CE rests on.
    """

    cautious: Edge
    far: Edge
    predictions: list[Clustering]


def find_ceiling(
    answers: Sequence[Answer], random_state: int = 0, progress: Progress = silent
) -> Ceiling | None:
    """Find both edges for one set's answers, or None if one person gave them all.

    A person's showings share one vote. Halves are left out rather than single people because, when
    people split evenly, the others always outvote the one who is left out.
    """
    if len({answer.participant for answer in answers}) < 2:
        return None
    cell_of, sizes, votes = common_refinement([answer.labels for answer in answers])
    order = content_order(votes)
    numbers: dict[str, int] = {}
    person = np.array([numbers.setdefault(answers[at].participant, len(numbers)) for at in order])
    panel = Panel(votes[order], sizes, 1 / np.bincount(person)[person])

    splits = _splits(len(numbers), random_state)
    matched, ari = np.zeros(len(answers)), np.zeros(len(answers))
    predictions: dict[int, Clustering] = {}
    tried: list[Labels] = []
    for split in track(splits, FINDING, progress):
        sides = np.flatnonzero(split[person]), np.flatnonzero(~split[person])
        halves = [panel.of(side) for side in sides]
        for known, unknown, places in zip(halves, halves[::-1], sides[::-1], strict=True):
            for_ce = known.search(known.by_matching, [*linked_answers(known), known.votes[0]])
            for_ari = known.search(known.by_pairs, [for_ce])
            matched[places] += unknown.by_matching(for_ce).scores
            ari[places] += unknown.by_pairs(for_ari).scores
            tried += [for_ce, for_ari]
            if len(predictions) < len(answers):
                predictions |= dict.fromkeys(
                    places.tolist(), Clustering.from_labels(for_ce[cell_of])
                )

    as_given = np.argsort(order)
    cautious = Edge(1 - matched[as_given] / len(splits), ari[as_given] / len(splits))
    far = Edge(*(values[as_given] for values in _far_edge(panel, tried)))
    return Ceiling(cautious, far, [predictions[at] for at in as_given.tolist()])


def _far_edge(panel: Panel, tried: list[Labels]) -> Edge:
    starts = [*starting_answers(panel), *tried]
    for_ce = panel.search(panel.by_matching, starts, CLIMBS)
    for_ari = panel.search(panel.by_pairs, [for_ce, *starts], CLIMBS)
    return Edge(1 - panel.by_matching(for_ce).scores, panel.by_pairs(for_ari).scores)


def _splits(people: int, random_state: int) -> list[Mask]:
    """Ways to halve the people: all of them if there are few, or else random ones."""
    wanted = min(max(math.ceil(_PREDICTIONS / people), _FEWEST_SPLITS), _MOST_SPLITS)
    half = people // 2
    # Equal halves mirror each other, so the last person can always stay in the second.
    free = people if people % 2 else people - 1
    if math.comb(free, half) <= wanted:
        chosen = itertools.combinations(range(free), half)
        return [np.isin(np.arange(people), each) for each in chosen]
    rng = np.random.default_rng(random_state)
    return [rng.permutation(people) < half for _ in range(wanted)]
