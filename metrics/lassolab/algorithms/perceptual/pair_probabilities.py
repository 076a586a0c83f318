"""From the probability that a person joins each two points to partitions, scores and ambiguity."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit

from lassolab.algorithms.perceptual.hierarchy import Hierarchy
from lassolab.algorithms.perceptual.members import Memberships
from lassolab.algorithms.perceptual.model import Model
from lassolab.algorithms.perceptual.network import mean_logits
from lassolab.core import UNASSIGNED, Indices, Labels, renumber

_THRESHOLD = 0.5  # regions are joined above this probability
# For keeping a dot, the threshold lies between a pair's mean probability (0) and one half (1).
_KEEP_THRESHOLD_MIX = 0.5
_LEAST_KEPT = 0.5  # a cluster of which less would be kept is background, and is left out whole
_SPECK = 0.002  # a cluster is left out if it is smaller than this share of the largest
_SWEEPS = 2
_OTHER_THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_LEAST_CHANGE = 0.04  # CE between two readings, on the points that both assign


class Reading(NamedTuple):
    """One way to see a set, with its value by `Perceptual.score_partition`."""

    labels: Labels
    score: float


class PairProbabilities:
    """What a model expects people to do with one scene.

    Two points are together if a person circles both, and joins the regions in which they meet.
    """

    def __init__(self, hierarchy: Hierarchy, model: Model) -> None:
        scene = self._scene = hierarchy.scene
        self._tree, self._model = hierarchy.tree, model
        self._logits = mean_logits(model.cut, hierarchy.rows)
        self._joined = self._tree.bottlenecks(expit(self._logits))
        self._pairs = max(len(scene.dot_of) * (len(scene.dot_of) - 1) / 2, 1)
        self._kept = np.ones(len(scene.dots))
        self._clusters = self._settle(self._tree.cut(self._joined, _THRESHOLD))
        if len(scene.dots) > 1:
            self._kept = model.keep.predict_proba(Memberships.present(scene, self._clusters).rows)
        self._mean = self._tree.pair_total(scene.mass, self._kept, self._joined) / self._pairs

    def labels(self, n_clusters: int | None = None, assign_all: bool = False) -> Labels:
        """The most likely partition, or the most likely with that many clusters."""
        if n_clusters is None:
            return self._leave_out(self._clusters, assign_all)
        clusters = self._tree.cut_into(n_clusters, self._logits, self._scene.mass * self._kept)
        return self._leave_out(self._settle(clusters, keep_count=True), assign_all, keep_count=True)

    @cached_property
    def ambiguity(self) -> float:
        """One less the ARI that is expected between two people."""
        both = self._tree.pair_total(self._scene.mass, self._kept**2, self._joined**2) / self._pairs
        by_chance = self._mean * (1 - self._mean)
        return float(np.clip((self._mean - both) / by_chance, 0, 1)) if by_chance > 1e-6 else 0.0

    def score(self, labels: Labels) -> float:
        """One less the expected share of pairs on which a person disagrees with the labels.

        A pair that is wrongly joined weighs as much as the threshold, and one that is wrongly
        parted weighs the rest, so it pays to join a pair whose probability is above the threshold.
        """
        circled = labels != UNASSIGNED
        names, dots = renumber(labels)[circled], self._scene.dot_of[circled]
        sizes = np.bincount(names).astype(np.float64)
        joined = sizes @ (sizes - 1) / 2 / self._pairs
        rightly = (
            self._tree.pair_total_within(dots, names, self._kept[dots], self._joined) / self._pairs
        )
        lost = _THRESHOLD * (joined - rightly) + (1 - _THRESHOLD) * (self._mean - rightly)
        at_stake = _THRESHOLD * (1 - self._mean) + (1 - _THRESHOLD) * self._mean
        return float(np.clip(1 - lost / at_stake, 0, 1))

    def readings(self, first: Labels, assign_all: bool = False) -> list[Reading]:
        """A partition, then clearly different ones from other thresholds, by falling score."""
        each_cut = (self._tree.cut(self._joined, threshold) for threshold in _OTHER_THRESHOLDS)
        cuts = {cut.tobytes(): cut for cut in each_cut}
        partitions = (self._leave_out(self._settle(cut), assign_all) for cut in cuts.values())
        others = [Reading(labels, self.score(labels)) for labels in partitions]
        readings = [Reading(first.copy(), self.score(first))]
        for other in sorted(others, key=lambda reading: -reading.score):
            if all(_differ(other.labels, reading.labels) for reading in readings):
                readings.append(other)
        return readings

    def _settle(self, clusters: Indices, keep_count: bool = False) -> Indices:
        """Move each dot on a border to the cluster that it most likely belongs to."""
        for _ in range(_SWEEPS if clusters.any() else 0):
            contested = Memberships.contested(self._scene, clusters)
            order = np.lexsort((-self._model.assign.logits(contested.rows), contested.dots))
            best = order[np.diff(contested.dots, prepend=-1) > 0]
            moved = clusters.copy()
            moved[contested.dots[best]] = contested.clusters[best]
            is_left = np.bincount(moved, minlength=clusters.max() + 1) > 0
            if (moved == clusters).all() or (keep_count and not is_left.all()):
                break
            clusters = (np.cumsum(is_left) - 1)[moved]
        return clusters

    def _leave_out(self, clusters: Indices, assign_all: bool, keep_count: bool = False) -> Labels:
        """Label the points, but for those that people would not circle."""
        scene = self._scene
        kept = self._kept > self._mean + _KEEP_THRESHOLD_MIX * (0.5 - self._mean)
        sizes = np.bincount(clusters, scene.mass * kept)
        is_background = sizes < _LEAST_KEPT * np.bincount(clusters, scene.mass)
        is_speck = (is_background | (sizes < max(2, _SPECK * sizes.max())))[clusters]
        kept = kept | is_speck if keep_count or is_speck.all() else kept & ~is_speck
        labels = np.where(kept, clusters, UNASSIGNED)
        if assign_all:
            # A fringe stays with its cluster, but a background is shared out among the clusters.
            seen = self._clusters
            placed = kept | (np.bincount(seen, kept) > np.bincount(seen) / 2)[seen]
            nearest = KDTree(scene.dots[placed]).query(scene.dots)[1]
            labels = clusters[placed][nearest]
        return renumber(labels.astype(np.int32)[scene.dot_of])


def _differ(first: Labels, second: Labels) -> bool:
    """Whether clusters are split or joined. A wider or narrower fringe is the same reading."""
    from lassolab.metrics import clustering_error  # only `readings` needs its kernels

    both = (first >= 0) & (second >= 0)
    return bool(both.any()) and clustering_error(first[both], second[both]) >= _LEAST_CHANGE
