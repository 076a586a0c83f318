"""Small designed studies whose right answers are known."""

import numpy as np

from lassolab.core import Answer, PointSet, StudyData

# Four tight blobs of 25 points in a row, and three ways to read them.
FOUR = np.repeat(np.arange(4, dtype=np.int32), 25)
HALVES = FOUR // 2
ONE = FOUR * 0
NOTHING = ONE - 1
SPECKS = np.where(np.arange(100) < 4, 10 + np.arange(100) // 2, FOUR)  # two clusters of two points
BLOBS = np.c_[np.array([0, 3, 20, 23])[FOUR], ONE] + np.random.default_rng(0).normal(
    0, 0.2, (100, 2)
)


def answer(participant, labels, set="blobs", showing=1, **more):
    return Answer(set, participant, showing, np.asarray(labels, dtype=np.int32), **more)


def study(answers, sets=("blobs",)):
    point_sets = {name: PointSet(name, BLOBS, FOUR, tags=("well separated",)) for name in sets}
    return StudyData("study", point_sets, tuple(answers))


def study_of(*labelings):
    return study(answer(f"p{at:02}", labels) for at, labels in enumerate(labelings))


def with_slips(labels, rng, slips=3):
    """A simulated person who puts a few points in the wrong cluster, or in none."""
    sloppy = labels.copy()
    sloppy[rng.choice(len(labels), slips, replace=False)] = rng.integers(
        -1, labels.max() + 1, slips
    )
    return sloppy


def grouped(adults, children, sets=("blobs",)):
    answers = (
        answer(f"{group[0]}{at}", labels, name, group=group)
        for group, people in [("adult", adults), ("child", children)]
        for at, labels in enumerate(people)
        for name in sets
    )
    return study(answers, sets)
