"""A small neural network that predicts a share of people, and its training.

scikit-learn's classifiers take no shares as targets, and cannot be saved without a pickle.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit

from lassolab.algorithms.perceptual.features import Rows
from lassolab.core import Floats, Indices

_BATCH = 256


@dataclass(frozen=True, eq=False)
class Network:
    """Layers of rectified units with one logistic output. A layer's last row is its bias."""

    layers: tuple[Rows, ...]

    def logits(self, rows: Rows) -> Floats:
        """The log odds for each row."""
        return _forward(self.layers, rows)[-1][:, 0].astype(np.float64)


def mean_chance(networks: tuple[Network, ...], rows: Rows) -> Floats:
    """The networks' mean prediction for each row."""
    chances: Floats = np.mean([expit(network.logits(rows)) for network in networks], axis=0)
    return chances


def train_network(
    rows: Rows,
    shares: Floats,
    weights: Floats,
    rng: np.random.Generator,
    *,
    hidden: tuple[int, ...],
    steps: int,
    noise: float = 0.2,
    decay: float = 0.1,
) -> Network:
    """Minimise the cross-entropy with AdamW, drawing rows in proportion to their weights."""
    drawn = rng.permutation(np.repeat(*_draws(weights, steps * _BATCH, rng))).reshape(steps, _BATCH)
    sample = rows[drawn[:100].ravel()]
    centre, scale = sample.mean(axis=0), sample.std(axis=0) + np.float32(0.01)
    layers = [
        np.vstack([rng.normal(0, inputs**-0.5, (inputs, units)), np.zeros(units)], dtype=np.float32)
        for inputs, units in pairwise([rows.shape[1], *hidden, 1])
    ]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    # Blurred inputs keep the network from telling the few training sets apart by their details.
    blur = noise * rng.standard_normal((64 * _BATCH, rows.shape[1]), dtype=np.float32)
    targets = shares.astype(np.float32)
    for step, batch in enumerate(drawn, 1):
        inputs = (rows[batch] - centre) / scale + blur[rng.integers(63 * _BATCH) :][:_BATCH]
        rate = 0.006 * min(step / 100, 1 - (step - 1) / steps)
        slopes = _slopes(layers, inputs, targets[batch])
        for layer, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 + 1e-16 - square)
            layer[:-1] *= 1 - rate * decay
            layer -= rate * mean / np.sqrt(square / (1 - 0.99**step))
    layers[0][:-1] /= scale[:, None]
    layers[0][-1] -= centre @ layers[0][:-1]
    return Network(tuple(layers))


def _draws(weights: Floats, size: int, rng: np.random.Generator) -> tuple[Indices, Indices]:
    return np.arange(len(weights)), rng.multinomial(size, weights / weights.sum())


def _forward(layers: tuple[Rows, ...] | list[Rows], rows: Rows) -> list[Rows]:
    """The input of each layer, and then the output."""
    values = [rows]
    for layer in layers[:-1]:
        values.append(np.maximum(values[-1] @ layer[:-1] + layer[-1], 0))
    return [*values, values[-1] @ layers[-1][:-1] + layers[-1][-1]]


def _slopes(layers: list[Rows], rows: Rows, targets: Rows) -> list[Rows]:
    *inputs, logits = _forward(layers, rows)
    error = (expit(logits) - targets[:, None]) / len(rows)
    slopes = []
    for layer, given in zip(layers[::-1], inputs[::-1], strict=True):
        slopes.append(np.vstack([given.T @ error, error.sum(axis=0)]))
        if given is not rows:
            error = (error @ layer[:-1].T) * (given > 0)
    return slopes[::-1]
