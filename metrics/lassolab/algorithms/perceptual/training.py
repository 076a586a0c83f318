"""Train a model from nothing, or adapt one to other people."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.network import Examples, Network, Schedule
from lassolab.algorithms.perceptual.training_data import TrainingData, combine
from lassolab.compute.threads import thread_map

ADAPTATIONS = {"gentle": Schedule(30, 0.001), "strong": Schedule(80, 0.003)}

_MERGE_NETWORKS = 4
_MERGE_UNITS, _MEMBER_UNITS = (64, 32), (32, 16)
_PEOPLES_WEIGHT = 0.5  # beside 1 for the generated scenes


def train(data: TrainingData, steps: int) -> Model:
    """Learn from random weights."""
    merge = thread_map(
        lambda seed: train_network(data.merge, _MERGE_UNITS, steps, seed), range(_MERGE_NETWORKS)
    )
    assign, keep = thread_map(
        lambda examples: train_network(examples, _MEMBER_UNITS, steps // 4),
        [data.assign, data.keep],
    )
    return Model(tuple(merge), assign, keep)


def train_network(examples: Examples, units: Sequence[int], steps: int, seed: int = 0) -> Network:
    """Train one network with hidden layers of so many units."""
    rng = np.random.default_rng(seed)
    start = Network.untrained(examples, units, rng)
    return start.trained(examples, Schedule(steps, 0.004, decay=0.1), rng)


def add_people(model: Model, generated: TrainingData, people: Sequence[TrainingData]) -> Model:
    """Go on learning from people's sets, mixed with generated scenes so that those are not lost."""
    mixed = combine([combine([generated], 1), combine(people, _PEOPLES_WEIGHT)])
    return adapt(model, mixed, Schedule(900, 0.001, decay=0.1, noise=0.15), seed=0)


def adapt(model: Model, data: TrainingData, schedule: Schedule, seed: int) -> Model:
    """Go on learning what people join and what they leave out."""
    rng = np.random.default_rng(seed)
    # The small network needs larger steps to change as much.
    faster = schedule._replace(rate=3 * schedule.rate)
    return replace(
        model,
        merge=tuple(network.trained(data.merge, schedule, rng) for network in model.merge),
        keep=model.keep.trained(data.keep, faster, rng),
    )
