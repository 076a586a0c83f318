"""A small neural network that predicts a share of people, and its training.

scikit-learn's networks can neither start from given weights nor be saved without a pickle.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from lassolab.algorithms.perceptual.features import Rows
from lassolab.core import Floats, Indices

_BATCH = 256
_CACHED_ROWS = 512  # so many stay in the processor's cache from layer to layer
_NOISE = 0.2  # on the inputs, so that the few training sets cannot be told apart by their details
_DECIMALS = 4  # of a weight; more would only fill the file


class Examples(NamedTuple):
    """Rows of features, the share of people who said yes to each, and weights."""

    rows: Rows
    shares: Floats
    weights: Floats

    def draw(self, size: int, rng: Generator) -> Indices:
        """Row numbers in proportion to the weights, shuffled."""
        counts = rng.multinomial(size, self.weights / self.weights.sum())
        return rng.permutation(np.repeat(np.arange(len(counts)), counts))


class Schedule(NamedTuple):
    """How long and how fast a network learns, and how hard its weights are pulled to 0."""

    steps: int
    rate: float
    decay: float = 0


@dataclass(frozen=True, eq=False)
class Network:
    """Standardised inputs, layers of rectified units and one logistic output.

    A layer's last row is its bias.
    """

    centre: Rows
    scale: Rows
    layers: tuple[Rows, ...]

    @classmethod
    def untrained(cls, examples: Examples, hidden: Sequence[int], rng: Generator) -> Self:
        """Random weights, with inputs scaled to suit the examples."""
        sample = examples.rows[examples.draw(100 * _BATCH, rng)]
        layers = (
            np.vstack([rng.normal(0, width**-0.5, (width, units)), np.zeros(units)], dtype="f")
            for width, units in pairwise([sample.shape[1], *hidden, 1])
        )
        return cls(sample.mean(axis=0), sample.std(axis=0) + np.float32(0.01), tuple(layers))

    def chances(self, rows: Rows) -> Rows:
        """The predicted share for each row."""
        return _forward(self.layers, (rows - self.centre) / self.scale)[-1][:, 0]

    def trained(self, examples: Examples, schedule: Schedule, rng: Generator) -> Self:
        """A copy that has learned from the examples, by AdamW on the squared error."""
        layers = [layer.copy() for layer in self.layers]
        means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
        noise = _NOISE * rng.standard_normal((64 * _BATCH, len(self.centre)), dtype=np.float32)
        targets, steps = examples.shares.astype(np.float32), schedule.steps
        for step, batch in enumerate(examples.draw(steps * _BATCH, rng).reshape(steps, -1), 1):
            inputs = (examples.rows[batch] - self.centre) / self.scale
            inputs += noise[rng.integers(63 * _BATCH) :][:_BATCH]
            rate = schedule.rate * min(30 * step / steps, 1 - (step - 1) / steps)
            slopes = _slopes(layers, inputs, targets[batch])
            for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
                mean += 0.1 * (slope + 1e-20 - mean)  # the small terms keep off slow subnormals
                square += 0.01 * (slope**2 + 1e-16 - square)
                layer[:-1] *= 1 - rate * schedule.decay
                layer -= rate * mean / np.sqrt(square / (1 - 0.99**step))
        return replace(self, layers=tuple(layer.round(_DECIMALS) for layer in layers))


def mean_chance(networks: Sequence[Network], rows: Rows) -> Floats:
    """The networks' mean prediction for each row."""
    parts = map(np.asfortranarray, np.split(rows, range(_CACHED_ROWS, len(rows), _CACHED_ROWS)))
    chances = np.hstack([[each.chances(part) for each in networks] for part in parts])
    means: Floats = chances.mean(axis=0, dtype=np.float64)
    return means


def _forward(layers: Sequence[Rows], rows: Rows) -> list[Rows]:
    """The input of each layer, and then the output."""
    values = [rows]
    for layer in layers[:-1]:
        sums = values[-1] @ layer[:-1]
        sums += layer[-1]
        values.append(np.maximum(sums, 0, out=sums))
    return [*values, expit(values[-1] @ layers[-1][:-1] + layers[-1][-1])]


def _slopes(layers: Sequence[Rows], rows: Rows, targets: Rows) -> list[Rows]:
    *inputs, chances = _forward(layers, rows)
    # A trace of cross-entropy lets a confident mistake still be unlearned.
    error = (chances - targets[:, None]) * (4 * chances * (1 - chances) + 0.02) / len(rows)
    slopes = []
    for layer, given in zip(layers[::-1], inputs[::-1], strict=True):
        slopes.append(np.vstack([given.T @ error, error.sum(axis=0)]))
        if given is not rows:
            error = (error @ layer[:-1].T) * (given > 0)
    return slopes[::-1]
