"""Train a model from nothing, or adapt one to other people."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.network import Examples, Network, Schedule
from lassolab.algorithms.perceptual.training_data import TrainingData, combine

ADAPTATIONS = {"gentle": Schedule(5, 0.025, batch=128), "strong": Schedule(14, 0.06, batch=128)}

_MERGE_UNITS, _CUT_UNITS, _MEMBER_UNITS = (96, 48, 32), (48, 24), (32, 16)
_CUT_NETWORKS = 4
_CUT_SCHEDULE = Schedule(1500, 0.03, decay=0.5, noise=0.2, batch=512)
_MEMBER_SCHEDULE = Schedule(1000, 0.03, decay=0.08, batch=512)


class _Mixing(NamedTuple):
    """How a network goes on learning, and what people weigh beside 1 for the generated scenes."""

    schedule: Schedule
    peoples_weight: float


_CUT_MIXING = _Mixing(Schedule(300, 0.02, decay=0.5, noise=0.35, batch=512), 1.5)
_MEMBER_MIXING = _Mixing(Schedule(200, 0.01, decay=0.5, noise=0.2, batch=512), 0.5)
_SPARSE_MIXING = _Mixing(Schedule(300, 0.003, noise=0.08), 0.3)


def train_merge(examples: Examples, steps: int) -> Network:
    """Train the network that builds the tree."""
    return _train(examples, _MERGE_UNITS, Schedule(steps, 0.03, decay=0.08, noise=0.08))


def train(merge: Network, data: TrainingData) -> Model:
    """Train the other networks, on data from the trees of ``merge``."""
    return Model(
        merge,
        merge,  # until people teach it otherwise
        tuple(_train(data.cut, _CUT_UNITS, _CUT_SCHEDULE, seed) for seed in range(_CUT_NETWORKS)),
        _train(data.assign, _MEMBER_UNITS, _MEMBER_SCHEDULE),
        _train(data.keep, _MEMBER_UNITS, _MEMBER_SCHEDULE),
    )


def add_people(model: Model, generated: TrainingData, people: Sequence[TrainingData]) -> Model:
    """Go on learning from people's sets, mixed with generated scenes so that those are not lost."""
    own = combine(people)
    [assign] = _mix([model.assign], generated.assign, own.assign, _MEMBER_MIXING)
    [keep] = _mix([model.keep], generated.keep, own.keep, _MEMBER_MIXING)
    cut = _mix(model.cut, generated.cut, own.cut, _CUT_MIXING)
    return replace(model, cut=cut, assign=assign, keep=keep)


def add_sparse_people(model: Model, generated: Examples, people: Sequence[Examples]) -> Model:
    """Learn how people merge a few dozen points, from their merge examples and generated ones."""
    if not people:
        return model
    [sparse_merge] = _mix([model.merge], generated, Examples.joined(people), _SPARSE_MIXING)
    return replace(model, sparse_merge=sparse_merge)


def adapt(model: Model, data: TrainingData, schedule: Schedule, seed: int) -> Model:
    """Go on learning what people join and what they leave out."""
    rng = np.random.default_rng(seed)
    return replace(
        model,
        cut=tuple(network.trained(data.cut, schedule, rng) for network in model.cut),
        keep=model.keep.trained(data.keep, schedule, rng),
    )


def _mix(
    networks: Sequence[Network], generated: Examples, people: Examples, mixing: _Mixing
) -> tuple[Network, ...]:
    parts = Examples.joined([generated], 1), Examples.joined([people], mixing.peoples_weight)
    mixed, rng = Examples.joined(parts), np.random.default_rng(0)
    return tuple(network.trained(mixed, mixing.schedule, rng) for network in networks)


def _train(examples: Examples, units: Sequence[int], schedule: Schedule, seed: int = 0) -> Network:
    rng = np.random.default_rng(seed)
    return Network.untrained(examples, units, rng).trained(examples, schedule, rng)
