"""Simulated adults and children on built-in sets. No person gave these answers."""

import itertools
from dataclasses import replace

import numpy as np

from lassolab.core import Answer, Procedure, StudyData, renumber
from lassolab.datasets import load


def experiment(names, people=10):
    """Both groups see every set at two sizes. With large dots, everyone joins more clusters.

    One person draws nothing, and so fails the check set.
    """
    rng = np.random.default_rng(0)
    sets = {
        name: replace(load(name), attributes={"source": ("drawn", "sampled")[at % 2]})
        for at, name in enumerate(names)
    }
    check, answers, checks = replace(load("birds"), name="check"), [], []
    for (group, tiny), person in itertools.product([("adult", 0), ("child", 4)], range(people)):
        code, idle = f"secret-{group}{person}", (group, person) == ("child", 0)
        checks.append(Answer("check", code, 1, np.where(idle, -1, check.labels), group))
        for name, (showing, size) in itertools.product(sets, [(1, "small"), (2, "large")]):
            labels = _reading(sets[name], rng, tiny) // showing
            trial = {"seconds": rng.uniform(10, 30), "device": "touch" if tiny else "mouse"}
            shown = {"dot_size": 4 * showing, "opacity": 1, "plot_size": 600}
            answer = Answer(
                name, code, showing, np.where(idle, -1, labels), group, **trial, **shown
            )
            answers.append(replace(answer, levels={"size": size}))
    told = "Circle the groups of dots **that you see**. ![an example](example.png)"
    procedures = tuple(
        Procedure(group, told, "balanced", ("lasso", "brush"), child_mode=group == "child")
        for group in ("adult", "child")
    )
    return StudyData(
        "simulated", sets, tuple(answers), seed=7, factors={"size": "within"},
        procedures=procedures, checks=tuple(checks), check_sets={"check": check},
    )  # fmt: skip


def _reading(point_set, rng, tiny):
    """People sometimes join two designed clusters. Children also cut tiny ones out of them."""
    points, labels = point_set.points, point_set.labels.copy()
    if rng.random() < 0.3 + tiny / 10:
        labels[labels == rng.integers(labels.max() + 1)] = rng.integers(labels.max() + 1)
    for centre in rng.choice(points, rng.integers(tiny + 1) + tiny // 2):
        nearest = np.linalg.norm(points - centre, axis=1).argsort()
        labels[nearest[: len(points) // 40]] = labels.max() + 1
    return renumber(labels)
