"""Gather the clusters of many subspaces into one result, within the limits."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from lassolab.algorithms.subspace.budget import Budget
from lassolab.algorithms.subspace.search import Subspace
from lassolab.compute.bitsets import NONE, Bits, bit, list_members, word_count
from lassolab.compute.jit import kernel
from lassolab.core import Clustering, Labels


@dataclass
class _Shelf:
    """The clusters of one dimensionality. A bytearray grows in place; an array would be copied."""

    members: bytearray = field(default_factory=bytearray)
    sizes: bytearray = field(default_factory=bytearray)
    flags: bytearray = field(default_factory=bytearray)


class Collector:
    """Collects the clusters that have at least ``min_size`` members."""

    def __init__(self, n_objects: int, n_dims: int, budget: Budget, min_size: int = 1) -> None:
        self._n_objects = n_objects
        self._n_dims = n_dims
        self._budget = budget
        self._min_size = int(min_size)
        self._shelves: defaultdict[int, _Shelf] = defaultdict(_Shelf)
        self._n_clusters = self._n_members = 0
        self._present = np.zeros(word_count(n_objects), dtype=np.uint64)
        self._members = np.empty(n_objects, dtype=np.int32)
        self._sizes = np.empty(n_objects, dtype=np.int32)
        self._scratch = np.empty((3, n_objects), dtype=np.int32)

    def add(self, subspace: Subspace, objects: Labels, labels: Labels) -> None:
        """Add a subspace's disjoint clusters. Each object's label is from 0 to n − 1."""
        n_clusters, n_members = _group(
            objects,
            labels,
            self._min_size,
            self._present,
            self._scratch,
            self._members,
            self._sizes,
        )
        self._n_clusters += n_clusters
        self._n_members += n_members
        self._budget.check_result(self._n_clusters, self._n_members, self._n_dims)
        flags = bytearray(self._n_dims)
        for dim in subspace:
            flags[dim] = True
        shelf = self._shelves[len(subspace)]
        shelf.members += self._members.data[:n_members]
        shelf.sizes += self._sizes.data[:n_clusters]
        shelf.flags += flags * n_clusters

    def result(self) -> Clustering:
        """Hand over the clusters, those with the most dimensions first."""
        whole = _Shelf()
        for dimensionality in sorted(self._shelves, reverse=True):
            shelf = self._shelves.pop(dimensionality)
            whole.members += shelf.members
            whole.sizes += shelf.sizes
            whole.flags += shelf.flags
        return Clustering.from_arrays(
            np.append(0, np.cumsum(np.frombuffer(whole.sizes, dtype=np.int32))),
            np.frombuffer(whole.members, dtype=np.int32),
            np.frombuffer(whole.flags, dtype=np.bool_).reshape(-1, self._n_dims),
            self._n_objects,
        )


@kernel
def _group(
    objects: Labels,
    labels: Labels,
    min_size: int,
    present: Bits,
    scratch: Labels,
    members: Labels,
    sizes: Labels,
) -> tuple[int, int]:
    """Write each cluster's sorted members and its size; count the clusters and the members."""
    label_of, cursor, rising = scratch[0], scratch[1], scratch[2]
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
