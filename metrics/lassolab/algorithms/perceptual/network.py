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

_BATCH = 256
_NOISE_BATCHES = 16
_SURE_LOGIT = 2.5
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
    """How long and how fast a network learns, and how hard its weights are pulled to 0.

    ``noise`` is added to the inputs, so that few sets cannot be told apart by their details.
    """

    steps: int
    rate: float
    decay: float = 0
    noise: float = 0.1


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

    def logits(self, rows: Rows) -> Rows:
        """The predicted log odds for each row."""
        return _forward(self._layers_for_raw_inputs, rows)[-1][:, 0]

    def predict_proba(self, rows: Rows) -> Floats:
        """The predicted share for each row."""
        return np.asarray(expit(self.logits(rows)), np.float64)

    def trained(self, examples: Examples, schedule: Schedule, rng: Generator) -> Self:
        """A copy that has learned from the examples, by AdamW on the cross-entropy."""
        if len(examples.rows) == 0:
            return self
        layers = [layer.copy() for layer in self.layers]
        means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
        noise = rng.standard_normal((_NOISE_BATCHES * _BATCH, len(self.centre)), dtype=np.float32)
        offsets = schedule.noise * noise - self.centre / self.scale
        targets, steps = examples.shares.astype(np.float32), schedule.steps
        for step, batch in enumerate(examples.draw(steps * _BATCH, rng).reshape(steps, -1), 1):
            inputs = examples.rows.take(batch, axis=0)
            inputs /= self.scale
            inputs += offsets[rng.integers(len(offsets) - _BATCH) :][:_BATCH]
            rate = schedule.rate * min(30 * step / steps, 1 - (step - 1) / steps)
            gradients = _gradients(layers, inputs, targets[batch])
            for layer, gradient, mean, square in zip(
                layers, gradients, means, squares, strict=True
            ):
                mean += 0.1 * (gradient + 1e-20 - mean)  # the small terms keep off slow subnormals
                square += 0.01 * (gradient**2 + 1e-16 - square)
                layer[:-1] *= 1 - rate * schedule.decay
                layer -= rate * (1 - 0.99**step) ** 0.5 * mean / np.sqrt(square)
        return replace(self, layers=tuple(layer.round(_DECIMALS) for layer in layers))

    @cached_property
    def _layers_for_raw_inputs(self) -> tuple[Rows, ...]:
        first, *others = self.layers
        weights = first[:-1] / self.scale[:, None]
        return np.vstack([weights, first[-1] - self.centre @ weights]), *others


def mean_logits(networks: Sequence[Network], rows: Rows) -> Rows:
    """The networks' mean log odds. Where the first is sure, the others are not asked."""
    logits = networks[0].logits(rows)
    unsure = np.flatnonzero(np.abs(logits) < _SURE_LOGIT)
    asked = rows.take(unsure, axis=0)
    others = sum(network.logits(asked) for network in networks[1:])
    logits[unsure] = (logits[unsure] + others) / len(networks)
    return logits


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
