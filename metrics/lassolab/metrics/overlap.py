"""The overlap table of two clusterings, from which every measure is computed."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lassolab.compute.jit import kernel
from lassolab.core import Clustering, Indices, InputError, Labels, read_only
from lassolab.core.limits import MAX_OVERLAPS


class Overlap(NamedTuple):
    """The non-zero cells, ordered by found cluster.

    Cell ``i`` says that ``found[i]`` and ``hidden[i]`` share ``shared[i]`` objects.
    ``outside[c]`` objects of found cluster ``c`` are in no hidden cluster.
    """

    found: Indices
    hidden: Indices
    shared: Indices
    outside: Indices


class Holders(NamedTuple):
    """Object ``o`` is in the clusters ``clusters[offsets[o]:offsets[o + 1]]``."""

    offsets: Indices
    clusters: Labels


# One person's labeling meets many methods, so it is inverted once.
_holders: WeakKeyDictionary[Clustering, Holders] = WeakKeyDictionary()


def holders(clustering: Clustering) -> Holders:
    """List the clusters that hold each object."""
    if clustering not in _holders:
        inverted = _invert(clustering.offsets, clustering.members, clustering.depth)
        _holders[clustering] = Holders(read_only(inverted[0]), read_only(inverted[1]))
    return _holders[clustering]


def overlap(hidden: Clustering, found: Clustering) -> Overlap:
    """Count the objects that each found cluster shares with each hidden one."""
    if hidden.overlaps:
        most = min(len(hidden) * len(found), int(hidden.depth @ found.depth))
    else:
        most = min(len(hidden) * len(found), len(found.members))
    if most > MAX_OVERLAPS:
        raise InputError(
            f"{len(hidden):,} hidden and {len(found):,} found clusters may overlap in {most:,} "
            f"pairs. The limit is {MAX_OVERLAPS:,}."
        )
    return Overlap(*_count(*holders(hidden), len(hidden), found.offsets, found.members, most))


@kernel
def _invert(offsets: Indices, members: Labels, depth: Indices) -> tuple[Indices, Labels]:
    starts = np.empty(len(depth) + 1, np.int64)
    starts[0] = total = 0
    for o in range(len(depth)):
        starts[o + 1] = total  # advances to the end of the object's list as that is filled
        total += depth[o]
    clusters = np.empty(len(members), np.int32)
    for c in range(len(offsets) - 1):
        for at in range(offsets[c], offsets[c + 1]):
            clusters[starts[members[at] + 1]] = c
            starts[members[at] + 1] += 1
    return starts, clusters


@kernel
def _count(
    starts: Indices, clusters: Labels, n_hidden: int, offsets: Indices, members: Labels, most: int
) -> tuple[Indices, Indices, Indices, Indices]:
    found = np.empty(most, np.int64)
    hidden = np.empty(most, np.int64)
    shared = np.empty(most, np.int64)
    outside = np.zeros(len(offsets) - 1, np.int64)
    tally = np.zeros(n_hidden, np.int64)
    cells = 0
    for c in range(len(offsets) - 1):
        first = cells
        for o in members[offsets[c] : offsets[c + 1]]:
            outside[c] += starts[o] == starts[o + 1]
            for at in range(starts[o], starts[o + 1]):
                h = clusters[at]
                if tally[h] == 0:
                    found[cells], hidden[cells] = c, h
                    cells += 1
                tally[h] += 1
        for cell in range(first, cells):
            shared[cell] = tally[hidden[cell]]
            tally[hidden[cell]] = 0
    return found[:cells], hidden[:cells], shared[:cells], outside
