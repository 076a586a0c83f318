"""Train a model from nothing, or adapt one to other people."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lassolab.algorithms.perceptual.lessons import Lesson, cloud_lesson, combine, shape_lesson
from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.network import Examples, Network, Schedule
from lassolab.core import Progress, silent
from lassolab.core.progress import track

MEMBERS = 4  # networks whose predictions are averaged
LEANS = (0.6, 0.4, 0.8)  # the default comes first
ADAPTATIONS = {"gentle": Schedule(100, 0.0005), "strong": Schedule(400, 0.002)}

# Each kind of generated scene: how many are made, and for how many of people's sets they count.
_GENERATED = ((shape_lesson, 1440, 22), (cloud_lesson, 720, 27))
_PAIRS = ((96, 32), Schedule(4000, 0.006, 0.4))
_DOTS = ((24,), Schedule(1500, 0.006, 0.4))


def generated_lesson(progress: Progress = silent) -> Lesson:
    """What is learned from generated scenes, weighted as so many sets of a study."""
    kinds = [
        combine([make(seed) for seed in track(range(count), "Generating scenes", progress)], sets)
        for make, count, sets in _GENERATED
    ]
    return combine(kinds)


def train(lesson: Lesson, members: int, seed: int) -> Model:
    """Learn from random weights."""
    rng = np.random.default_rng(seed)

    def networks(examples: Examples, hidden: Sequence[int], plan: Schedule) -> tuple[Network, ...]:
        start = partial(Network.untrained, examples, hidden, rng)
        return tuple(start().trained(examples, plan, rng) for _ in range(members))

    return Model(networks(lesson.pairs, *_PAIRS), networks(lesson.dots, *_DOTS), LEANS[0])


def adapt(model: Model, lesson: Lesson, schedule: Schedule, seed: int) -> Model:
    """Go on learning from where a model is."""
    rng = np.random.default_rng(seed)
    return replace(
        model,
        pairs=tuple(network.trained(lesson.pairs, schedule, rng) for network in model.pairs),
        dots=tuple(network.trained(lesson.dots, schedule, rng) for network in model.dots),
    )
