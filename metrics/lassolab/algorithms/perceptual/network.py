"""A small neural network that predicts a share of people, and its training.

scikit-learn's networks can neither start from given weights nor be saved without a pickle.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from lassolab.algorithms.perceptual.records import Rows
from lassolab.core import Floats, Indices

_NOISE_BATCHES = 8
_SCALING_ROWS = 25_000
_DECIMALS = 4  # of a weight; more would only fill the file


class Examples(NamedTuple):
    """Rows of features, the share of people who said yes to each, and weights."""

    rows: Rows
    shares: Floats
    weights: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self], weight: float | None = None) -> Self:
        """Put several together. With a weight, the weights are scaled to sum to it."""
        rows, shares, weights = map(np.concatenate, zip(*parts, strict=True))
        return cls(rows, shares, weights * (weight / (weights.sum() or 1) if weight else 1))

    def draw(self, size: int, rng: Generator) -> Indices:
        """Row numbers in proportion to the weights, shuffled."""
        counts = rng.multinomial(size, self.weights / self.weights.sum())
        return rng.permutation(np.repeat(np.arange(len(counts)), counts))


class Schedule(NamedTuple):
    """How long and how fast a network learns, and how hard its weights are pulled to 0.

    ``noise`` is added to the inputs, so that few sets cannot be told apart by their details.
    """

    steps: int
    rate: float
    decay: float = 0
    noise: float = 0.1
    batch: int = 1024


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
        sample = examples.rows[examples.draw(_SCALING_ROWS, rng)]
        layers = (
            np.vstack([rng.normal(0, width**-0.5, (width, units)), np.zeros(units)], dtype="f")
            for width, units in pairwise([sample.shape[1], *hidden, 1])
        )
        return cls(sample.mean(axis=0), sample.std(axis=0) + np.float32(0.01), tuple(layers))

    def logits(self, rows: Rows) -> Rows:
        """The predicted log odds for each row."""
        return _forward(self._layers_for_raw_inputs, rows)[-1][:, 0]

    def predict_proba(self, rows: Rows) -> Floats:
        """The predicted share for each row."""
        return np.asarray(expit(self.logits(rows)), np.float64)

    def trained(self, examples: Examples, schedule: Schedule, rng: Generator) -> Self:
        """A copy that has learned from the examples, by Muon on the cross-entropy."""
        if len(examples.rows) == 0:
            return self
        layers = [layer.copy() for layer in self.layers]
        momenta = [np.zeros_like(layer) for layer in layers]
        steps, size = schedule.steps, schedule.batch
        noise = rng.standard_normal((_NOISE_BATCHES * size, len(self.centre)), dtype=np.float32)
        offsets = schedule.noise * noise - self.centre / self.scale
        targets = examples.shares.astype(np.float32)
        for step, batch in enumerate(examples.draw(steps * size, rng).reshape(steps, size)):
            inputs = examples.rows.take(batch, axis=0)
            inputs /= self.scale
            inputs += offsets[rng.integers(len(offsets) - size) :][:size]
            rate = schedule.rate * (1 - step / steps)
            gradients = _gradients(layers, inputs, targets[batch])
            for layer, gradient, momentum in zip(layers, gradients, momenta, strict=True):
                momentum += 0.1 * (gradient + 1e-15 - momentum)  # keeps off slow subnormals
                layer *= 1 - rate * schedule.decay
                layer -= rate * _orthogonalised(momentum + 0.1 * gradient)
        return replace(self, layers=tuple(layer.round(_DECIMALS) for layer in layers))

    @cached_property
    def _layers_for_raw_inputs(self) -> tuple[Rows, ...]:
        first, *others = self.layers
        weights = first[:-1] / self.scale[:, None]
        return np.vstack([weights, first[-1] - self.centre @ weights]), *others


def mean_logits(networks: Sequence[Network], rows: Rows) -> Floats:
    """The networks' mean log odds."""
    return np.asarray(np.mean([network.logits(rows) for network in networks], axis=0), np.float64)


def _orthogonalised(matrix: Rows) -> Rows:
    """Bring the singular values near 1 by Newton-Schulz steps, so that rare features learn too."""
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(4):
        square = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (2.0315 * square @ square - 4.775 * square)
    return np.asarray(matrix)


def _forward(layers: Sequence[Rows], rows: Rows) -> list[Rows]:
    """The input of each layer, and then the logits."""
    values = [rows]
    for layer in layers[:-1]:
        sums = values[-1] @ layer[:-1]
        sums += layer[-1]
        values.append(np.maximum(sums, 0, out=sums))
    return [*values, values[-1] @ layers[-1][:-1] + layers[-1][-1]]


def _gradients(layers: Sequence[Rows], rows: Rows, targets: Rows) -> list[Rows]:
    *inputs, logits = _forward(layers, rows)
    error = (expit(logits.clip(-20, 20)) - targets[:, None]) / len(rows)
    gradients = []
    for layer, given in zip(layers[::-1], inputs[::-1], strict=True):
        gradients.append(np.vstack([given.T @ error, error.sum(axis=0)]))
        if given is not rows:
            error = error @ layer[:-1].T
            error *= given > 0
    return gradients[::-1]
