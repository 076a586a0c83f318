"""Simple facts about people's answers."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from lassolab.core import Answer, Labels, Mask, count_clusters

TINY_SHARE = 0.03


def most_common_k(answers: Iterable[Answer]) -> int | None:
    """The most common number of clusters among those who drew any; the smaller on a tie.

    Each person has one vote, which their first showing casts.
    """
    return next(iter(most_common_ks(answers)), None)


def most_common_ks(answers: Iterable[Answer]) -> list[int]:
    """Every number of clusters that ties for `most_common_k`, the smallest first."""
    votes = Counter(count_clusters(answer.labels) for answer in first_answers(answers))
    del votes[0]
    return sorted(k for k, people in votes.items() if people == max(votes.values()))


def condition(answer: Answer) -> tuple[tuple[str, str], ...]:
    """The levels of all factors that an answer was given under, as a key."""
    return tuple(sorted(answer.levels.items()))


def first_answers(answers: Iterable[Answer], *, per_condition: bool = False) -> list[Answer]:
    """Each person's earliest showing of each set, ordered by code. Repeats are not more people.

    With ``per_condition``, a showing under other levels is no repeat.
    """
    first: dict[object, Answer] = {}
    for answer in sorted(answers, key=lambda answer: (answer.participant, answer.showing)):
        levels = condition(answer) if per_condition else ()
        first.setdefault((answer.participant, answer.set, levels), answer)
    return list(first.values())


def tiny_clusters(labels: Labels) -> Mask:
    """Flag each cluster number that holds one point, or under 3% of the set's points."""
    sizes = np.bincount(labels + 1, minlength=1)[1:]
    tiny: Mask = (sizes > 0) & (sizes < max(2, TINY_SHARE * len(labels)))
    return tiny
