"""Simple facts about people's answers, and ways to narrow a study before it is analysed."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lassolab.core import UNASSIGNED, Answer, InputError, Labels, Mask, StudyData, count_clusters
from lassolab.core.parameters import check_parameter, whole

TINY_SHARE = 0.03


def most_common_k(answers: Iterable[Answer]) -> int | None:
    """The most common number of clusters among those who drew any; the smaller on a tie.

    Each person has one vote, which their first showing casts.
    """
    votes = Counter(count_clusters(answer.labels) for answer in first_answers(answers))
    del votes[0]
    return min(votes, key=lambda k: (-votes[k], k), default=None)


def first_answers(answers: Iterable[Answer]) -> list[Answer]:
    """Each person's earliest showing of each set, ordered by code. Repeats are not more people."""
    first: dict[tuple[str, str], Answer] = {}
    for answer in sorted(answers, key=lambda answer: (answer.participant, answer.showing)):
        first.setdefault((answer.participant, answer.set), answer)
    return list(first.values())


def tiny_clusters(labels: Labels) -> Mask:
    """Flag each cluster number that holds one point, or under 3% of the set's points."""
    sizes = np.bincount(labels + 1, minlength=1)[1:]
    tiny: Mask = (sizes > 0) & (sizes < max(2, TINY_SHARE * len(labels)))
    return tiny


def narrow(
    data: StudyData,
    *,
    group: str | None = None,
    first_showing: bool = False,
    tiny_as_outliers: bool = False,
    max_points: int | None = None,
    random_state: int = 0,
) -> StudyData:
    """Choose what is analysed.

    Parameters
    ----------
    group
        Keep only this group's people.
    first_showing
        Keep only each person's first showing of a set.
    tiny_as_outliers
        Treat the points of people's tiny clusters as unassigned.
    max_points
        Keep a seeded sample of this many points from any larger set.
    """
    answers = first_answers(data.answers) if first_showing else list(data.answers)
    if group is not None:
        groups = sorted({answer.group for answer in answers})
        if group not in groups:
            known = ", ".join(map(repr, filter(None, groups))) or "none"
            raise InputError(f"{data.name} has no answers from group {group!r}. Groups: {known}.")
        answers = [answer for answer in answers if answer.group == group]
    if tiny_as_outliers:
        answers = [replace(answer, labels=_without_tiny(answer.labels)) for answer in answers]
    narrowed = replace(data, answers=tuple(answers))
    return narrowed if max_points is None else _sample(narrowed, max_points, random_state)


def _without_tiny(labels: Labels) -> Labels:
    return np.where(np.append(tiny_clusters(labels), False)[labels], np.int32(UNASSIGNED), labels)


def _sample(data: StudyData, max_points: int, random_state: int) -> StudyData:
    check_parameter("max_points", max_points, whole(1))
    kept, sets = {}, {}
    for name, full in data.sets.items():
        order = np.random.default_rng(random_state).permutation(len(full.points))
        kept[name] = rows = np.sort(order[:max_points])
        labels = None if full.labels is None else full.labels[rows]
        sets[name] = replace(full, points=full.points[rows], labels=labels)
    answers = (replace(answer, labels=answer.labels[kept[answer.set]]) for answer in data.answers)
    return replace(data, sets=sets, answers=tuple(answers))
