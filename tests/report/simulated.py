"""Simulated adults and children on built-in sets. No person gave these answers."""

import numpy as np

from lassolab.core import Answer, StudyData, renumber
from lassolab.datasets import load


def adults_and_children(names, people=6):
    """Adults sometimes join two designed clusters. Children also cut tiny ones out of them."""
    rng = np.random.default_rng(0)
    sets = {name: load(name) for name in names}
    answers = []
    for group, tiny in [("adult", 0), ("child", 4)]:
        for person in range(people):
            for name, each in sets.items():
                labels = _reading(each, rng, tiny)
                seconds = rng.uniform(10, 30) * (1 + tiny / 2)
                answers.append(Answer(name, f"{group}{person}", 1, labels, group, seconds))
    return StudyData("simulated", sets, tuple(answers), seed=7)


def _reading(point_set, rng, tiny):
    points, labels = point_set.points, point_set.labels.copy()
    if rng.random() < 0.3 + tiny / 10:
        labels[labels == rng.integers(labels.max() + 1)] = rng.integers(labels.max() + 1)
    for centre in rng.choice(points, rng.integers(tiny + 1) + tiny // 2):
        nearest = np.linalg.norm(points - centre, axis=1).argsort()
        labels[nearest[: len(points) // 40]] = labels.max() + 1
    return renumber(labels)
