"""From the chances that a person joins each two dots to partitions, their scores and ambiguity."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lassolab.algorithms.perceptual.features import Rows
from lassolab.algorithms.perceptual.scene import Scene
from lassolab.core import UNASSIGNED, Floats, Indices, Labels, renumber

_SWEEPS = 3
_SLIVER = 0.02  # a cluster with a smaller share of the points must stand clear of the others
_OTHER_BARS = (0.1, 0.18, 0.26, 0.34, 0.42, 0.5, 0.58, 0.66, 0.74, 0.82)
_LEAST_CHANGE = 0.04  # CE between two readings, on the points that both assign
_CLUSTERS_AT_ONCE = 2000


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
        self._mean = self._over_pairs(self._together)
        self._bar = float(np.clip(self._mean + lean * (0.5 - self._mean), 0.01, 0.99))

    @cached_property
    def labels(self) -> Labels:
        """The best partition that was found."""
        return self._cut(self._bar)

    @cached_property
    def ambiguity(self) -> float:
        """One less the ARI that is expected between two people."""
        both = self._over_pairs(self._together**2)
        by_chance = self._mean * (1 - self._mean)
        return float(np.clip((self._mean - both) / by_chance, 0, 1)) if by_chance > 1e-6 else 0.0

    def score(self, labels: Labels) -> float:
        """The share of pairs on the right side of the bar, weighted by their distance from it."""
        circled = labels != UNASSIGNED
        names = renumber(labels)[circled]
        shape = (int(names.max(initial=0)) + 1, len(self._share))
        table = csr_array((np.ones(len(names)), (names, self._scene.dot_of[circled])), shape)
        table = table[np.flatnonzero(table.sum(axis=1) > 1)]
        gains, at_stake, most = self._stakes
        gain = -gains.diagonal() @ table.sum(axis=0)  # a point makes no pair with itself
        for start in range(0, table.shape[0], _CLUSTERS_AT_ONCE):
            some = table[start : start + _CLUSTERS_AT_ONCE]
            gain += some.multiply(some @ gains).sum()
        missed = most - gain / max(self._scene.n * (self._scene.n - 1), 1)
        return float(np.clip(1 - missed / max(at_stake, 1e-12), 0, 1))

    def readings(self) -> list[Reading]:
        """The best partition, then clearly different ones from other bars, by falling score."""
        cuts = {labels.tobytes(): labels for labels in map(self._cut, _OTHER_BARS)}
        others = [Reading(labels, self.score(labels)) for labels in cuts.values()]
        readings = [Reading(self.labels.copy(), self.score(self.labels))]
        for other in sorted(others, key=lambda reading: -reading.score):
            if all(_differ(other.labels, reading.labels) for reading in readings):
                readings.append(other)
        return readings

    @cached_property
    def _stakes(self) -> tuple[Floats, float, float]:
        """Each pair's gain from being joined, the mean of its size, and the most mean gain."""
        gains = self._together.astype(np.float64) - self._bar
        return gains, self._over_pairs(np.abs(gains)), self._over_pairs(np.maximum(gains, 0))

    def _over_pairs(self, values: Rows | Floats) -> float:
        """The mean over pairs of different points."""
        n, share = self._scene.n, self._share
        return float(share @ values @ share * n - share @ values.diagonal()) / max(n - 1, 1)

    def _cut(self, bar: float) -> Labels:
        """Merge groups by average linkage, then move each dot to where it gains most."""
        scene = self._scene
        labels = _merge(self._joined, scene.mass * scene.group_mean(self._kept), bar)
        labels = labels[scene.group_of]
        for _ in range(_SWEEPS):
            if (labels == UNASSIGNED).all():
                break
            member = (labels[:, None] == np.unique(labels[labels >= 0])) * self._share[:, None]
            sizes = member.sum(axis=0)
            chances = self._together @ member / sizes
            # A small cluster that half belongs to a large one is a doubtful edge, not a cluster.
            leaning = member.T @ chances[:, sizes >= _SLIVER] / sizes[:, None]
            is_edge = (leaning.max(axis=1, initial=0) > bar / 2) | (sizes * scene.n < 1.5)
            gain = np.where(is_edge & (sizes < _SLIVER), -1, (chances - bar) * sizes)
            labels = np.where(gain.max(axis=1) > 0, gain.argmax(axis=1), UNASSIGNED)
        return renumber(labels.astype(np.int32)[scene.dot_of])


def _differ(first: Labels, second: Labels) -> bool:
    """Whether clusters are split or joined. A wider or narrower fringe is the same reading."""
    from lassolab.metrics import clustering_error  # only `readings` needs the compiled kernels

    both = (first >= 0) & (second >= 0)
    return bool(both.any()) and clustering_error(first[both], second[both]) >= _LEAST_CHANGE


def _merge(chances: Floats, mass: Floats, bar: float) -> Indices:
    """Average linkage down to the bar, with weights, which scipy's does not take."""
    chances, mass = chances.copy(), mass + 1e-9
    np.fill_diagonal(chances, -np.inf)
    labels = np.arange(len(mass))
    while True:
        i, j = divmod(int(chances.argmax()), len(mass))
        if chances[i, j] <= bar:
            return labels
        merged = (mass[i] * chances[i] + mass[j] * chances[j]) / (mass[i] + mass[j])
        chances[i] = chances[:, i] = merged
        chances[j] = chances[:, j] = -np.inf
        mass[i] += mass[j]
        labels[labels == j] = i
