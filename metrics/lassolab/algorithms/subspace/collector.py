"""Gather the clusters of many subspaces into one result, within the limits."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lassolab.algorithms.subspace.budget import Budget
from lassolab.algorithms.subspace.search import Subspace
from lassolab.compute.bitsets import NONE, Bits, bit, list_members, word_count
from lassolab.compute.jit import kernel
from lassolab.core import Clustering, Labels


@dataclass
class _Buffers:
    """The clusters of one dimensionality. A bytearray grows in place; an array would be copied."""

    members: bytearray = field(default_factory=bytearray)
    sizes: bytearray = field(default_factory=bytearray)
    flags: bytearray = field(default_factory=bytearray)


class _Workspace(NamedTuple):
    """Room to sort one subspace's objects into clusters."""

    present: Bits  # all 0 between calls
    label_of: Labels  # by object
    cursor: Labels  # by label: where the cluster's next member goes
    rising: Labels  # the objects, sorted
    members: Labels  # of the clusters kept, one cluster after another
    sizes: Labels


class Collector:
    """Collects the clusters that have at least ``min_size`` members."""

    def __init__(self, n_objects: int, n_dims: int, budget: Budget, min_size: int = 1) -> None:
        self._n_objects = n_objects
        self._n_dims = n_dims
        self._budget = budget
        self._min_size = int(min_size)
        self._by_dimensionality: defaultdict[int, _Buffers] = defaultdict(_Buffers)
        self._n_clusters = self._n_members = 0
        present = np.zeros(word_count(n_objects), dtype=np.uint64)
        self._work = _Workspace(present, *np.empty((5, n_objects), dtype=np.int32))

    def add(self, subspace: Subspace, objects: Labels, labels: Labels) -> None:
        """Add a subspace's disjoint clusters. Each object's label is from 0 to n − 1."""
        n_clusters, n_members = _group(objects, labels, self._min_size, self._work)
        self._n_clusters += n_clusters
        self._n_members += n_members
        self._budget.check_result(self._n_clusters, self._n_members, self._n_dims)
        flags = bytearray(self._n_dims)
        for dim in subspace:
            flags[dim] = True
        buffers = self._by_dimensionality[len(subspace)]
        buffers.members += self._work.members.data[:n_members]
        buffers.sizes += self._work.sizes.data[:n_clusters]
        buffers.flags += flags * n_clusters

    def result(self) -> Clustering:
        """Hand over the clusters, those with the most dimensions first."""
        whole = _Buffers()
        for dimensionality in sorted(self._by_dimensionality, reverse=True):
            buffers = self._by_dimensionality.pop(dimensionality)
            whole.members += buffers.members
            whole.sizes += buffers.sizes
            whole.flags += buffers.flags
        return Clustering.from_arrays(
            np.append(0, np.cumsum(np.frombuffer(whole.sizes, dtype=np.int32))),
            np.frombuffer(whole.members, dtype=np.int32),
            np.frombuffer(whole.flags, dtype=np.bool_).reshape(-1, self._n_dims),
            self._n_objects,
        )


@kernel
def _group(objects: Labels, labels: Labels, min_size: int, work: _Workspace) -> tuple[int, int]:
    """Write each cluster's sorted members and its size; count the clusters and the members."""
    present, label_of, cursor, rising, members, sizes = work
    for label in labels:
        cursor[label] = 0
    for i in range(len(objects)):
        cursor[labels[i]] -= 1  # minus the size, until the cluster is given its place
        label_of[objects[i]] = labels[i]
        present[objects[i] >> 6] |= bit(objects[i])
    n_clusters = n_members = 0
    for i in range(list_members(present, rising)):
        member = rising[i]
        present[member >> 6] = NONE
        label = label_of[member]
        if cursor[label] <= -min_size:
            sizes[n_clusters] = -cursor[label]
            cursor[label] = n_members
            n_members += sizes[n_clusters]
            n_clusters += 1
        if cursor[label] >= 0:
            members[cursor[label]] = member
            cursor[label] += 1
    return n_clusters, n_members
