"""The overlap table of two clusterings, from which every measure is computed."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lassolab.compute.jit import lean_kernel
from lassolab.core import Clustering, Indices, InputError, Labels
from lassolab.core.limits import MAX_OVERLAPS

_FOUND, _HIDDEN, _SHARED = range(3)  # the rows of the cells while they are counted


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
    found = _holders.get(clustering)
    if found is None:
        found = Holders(
            np.zeros(clustering.n_objects + 1, np.int64), np.empty_like(clustering.members)
        )
        _invert(clustering.offsets, clustering.members, clustering.depth, *found)
        _holders[clustering] = found
    return found


def overlap(hidden: Clustering, found: Clustering) -> Overlap:
    """Count the objects that each found cluster shares with each hidden one."""
    n_hidden, n_found = len(hidden), len(found)
    memberships = int(hidden.depth @ found.depth) if hidden.overlaps else len(found.members)
    most = min(n_hidden * n_found, memberships)
    if most > MAX_OVERLAPS:
        raise InputError(
            f"{n_hidden:,} hidden and {n_found:,} found clusters may overlap in {most:,} "
            f"pairs. The limit is {MAX_OVERLAPS:,}."
        )
    cells = np.empty((3, most), np.int64)
    outside, tally = np.zeros(n_found, np.int64), np.zeros(n_hidden, np.int64)
    used = _count(*holders(hidden), found.offsets, found.members, cells, outside, tally)
    return Overlap(cells[_FOUND, :used], cells[_HIDDEN, :used], cells[_SHARED, :used], outside)


@lean_kernel
def _invert(
    offsets: Indices, members: Labels, depth: Indices, starts: Indices, clusters: Labels
) -> None:
    total = 0
    for o in range(len(depth)):
        starts[o + 1] = total  # advances to the end of the object's list as that is filled
        total += depth[o]
    for c in range(len(offsets) - 1):
        for at in range(offsets[c], offsets[c + 1]):
            after = members[at] + 1
            clusters[starts[after]] = c
            starts[after] += 1


@lean_kernel
def _count(
    starts: Indices,
    clusters: Labels,
    offsets: Indices,
    members: Labels,
    cells: Indices,
    outside: Indices,
    tally: Indices,
) -> int:
    """Fill in ``cells`` and ``outside``, and give the number of cells that were used."""
    used = 0
    for c in range(len(outside)):
        first = used
        for member in range(offsets[c], offsets[c + 1]):
            start, stop = starts[members[member]], starts[members[member] + 1]
            outside[c] += start == stop
            for at in range(start, stop):
                h = clusters[at]
                if tally[h] == 0:
                    cells[_FOUND, used], cells[_HIDDEN, used] = c, h
                    used += 1
                tally[h] += 1
        for cell in range(first, used):
            h = cells[_HIDDEN, cell]
            cells[_SHARED, cell], tally[h] = tally[h], 0
    return used
