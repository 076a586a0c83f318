"""From the chances that a person joins each two dots to partitions, their scores and ambiguity."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lassolab.algorithms.perceptual.features import Rows
from lassolab.algorithms.perceptual.scene import Scene
from lassolab.core import UNASSIGNED, Floats, Indices, Labels, renumber

_SWEEPS = 3
_SHIFTS = (-0.45, -0.35, -0.25, -0.15, -0.08, 0.08, 0.15, 0.25, 0.35, 0.45)  # of the bar
_LEAST_CHANGE = 0.1  # between two readings, as a share of the pairs that either joins


class Reading(NamedTuple):
    """One way to see a set, with its value by `Perceptual.score_partition`."""

    labels: Labels
    score: float


class Belief:
    """What a model expects people to do with one scene.

    Two dots are together if a person circles both, and in one cluster. A partition gains for each
    pair that it joins whose chance of being together is above a bar, and loses for each below.

    Parameters
    ----------
    joined
        For each two groups, the chance that a person who circles both joins them.
    kept
        For each dot, the chance that a person circles it.
    lean
        Where the bar lies, from the mean chance (0) to one half (1). The partition with the best
        expected ARI has its bar at a lean equal to that ARI.
    """

    def __init__(self, scene: Scene, joined: Floats, kept: Floats, lean: float) -> None:
        self._scene, self._joined, self._kept = scene, joined, kept
        group, circled = scene.group_of, kept.astype(np.float32)
        self._together = joined.astype(np.float32)[group].take(group, axis=1)
        self._together *= np.minimum.outer(circled, circled)
        self._share = (scene.dot_mass / scene.n).astype(np.float32)
        mean = self._over_pairs(self._together, self._together.diagonal())
        self._bar = mean + lean * (0.5 - mean)

    @cached_property
    def labels(self) -> Labels:
        """The best partition that was found."""
        return self._of_points(self._cut(self._bar))

    @cached_property
    def ambiguity(self) -> float:
        """One less the ARI that is expected between two people."""
        mean = self._over_pairs(self._together, self._together.diagonal())
        square = self._over_pairs(self._together**2, self._together.diagonal() ** 2)
        return float(np.clip((mean - square) / max(mean * (1 - mean), 1e-9), 0, 1))

    def score(self, labels: Labels) -> float:
        """The partition's gain, as a share of the gain of joining just the pairs above the bar."""
        circled = labels != UNASSIGNED
        names = renumber(labels)[circled]
        shape = (int(names.max(initial=0)) + 1, len(self._share))
        table = csr_array((np.ones(len(names)), (names, self._scene.dot_of[circled])), shape)
        pairs = (table.T @ table).tocoo()
        gain = (self._together[pairs.coords] - self._bar) @ pairs.data
        gain -= (self._together.diagonal() - self._bar) @ table.sum(axis=0)
        return float(gain / max(self._scene.n * (self._scene.n - 1), 1) / self._most_gain)

    def readings(self) -> list[Reading]:
        """The best partition, then clearly different ones from other bars, by falling score."""
        cuts = (self._of_points(self._cut(self._bar + shift)) for shift in _SHIFTS)
        others = [Reading(labels, self.score(labels)) for labels in cuts]
        readings = [Reading(self.labels, self.score(self.labels))]
        for other in sorted(others, key=lambda reading: -reading.score):
            if all(_differ(other.labels, reading.labels) for reading in readings):
                readings.append(other)
        return readings

    @cached_property
    def _most_gain(self) -> float:
        gains = np.maximum(self._together - np.float32(self._bar), 0)
        return max(self._over_pairs(gains, gains.diagonal()), 1e-9)

    def _over_pairs(self, values: Rows, own: Rows) -> float:
        """The mean over pairs of different points."""
        n = self._scene.n
        return float(self._share @ values @ self._share * n - self._share @ own) / max(n - 1, 1)

    def _cut(self, bar: float) -> Labels:
        """Merge groups by average linkage, then move each dot to where it gains most."""
        scene = self._scene
        mass = scene.mass * scene.group_mean(self._kept)
        labels = _merge(self._joined, mass, bar)[scene.group_of]
        for _ in range(_SWEEPS):
            names = np.unique(labels[labels >= 0])
            if len(names) == 0:
                break
            member = (labels[:, None] == names) * self._share[:, None]
            gain = self._together @ member - np.float32(bar) * member.sum(axis=0)
            labels = np.where(gain.max(axis=1) > 0, gain.argmax(axis=1), UNASSIGNED)
        return labels.astype(np.int32)

    def _of_points(self, of_dots: Labels) -> Labels:
        return renumber(of_dots[self._scene.dot_of])


def _differ(first: Labels, second: Labels) -> bool:
    return not np.array_equal(first, second)


def _merge(chances: Floats, mass: Floats, bar: float) -> Indices:
    chances, mass = chances.copy(), mass + 1e-9
    np.fill_diagonal(chances, -np.inf)
    labels = np.arange(len(mass))
    while True:
        i, j = divmod(int(chances.argmax()), len(mass))
        if chances[i, j] <= bar:
            return labels
        chances[i] = chances[:, i] = (mass[i] * chances[i] + mass[j] * chances[j]) / (
            mass[i] + mass[j]
        )
        chances[j] = chances[:, j] = -np.inf
        mass[i] += mass[j]
        labels[labels == j] = i
