"""Clusters as sets of objects in sets of dimensions. They may overlap."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from lassolab.core.arrays import (
    UNASSIGNED,
    Indices,
    Labels,
    Mask,
    check_labels,
    read_only,
    renumber,
)
from lassolab.core.errors import InputError


@dataclass(frozen=True, eq=False, init=False)
class Cluster:
    """A set of objects (row numbers) in a set of dimensions; ``dims=None`` is the whole space.

    Parameters
    ----------
    objects
        Row numbers, from 0, in any order.
    dims
        Column numbers, from 0.

    Examples
    --------
    >>> cluster = Cluster([4, 1, 2], dims=[0, 3])
    >>> cluster.objects.tolist(), cluster.dims
    ([1, 2, 4], (0, 3))
    """

    objects: Indices
    dims: tuple[int, ...] | None

    def __init__(self, objects: Iterable[int], dims: Iterable[int] | None = None) -> None:
        subspace = None if dims is None else tuple(_index_set(dims, "dimensions").tolist())
        object.__setattr__(self, "objects", read_only(_index_set(objects, "objects")))
        object.__setattr__(self, "dims", subspace)

    def __len__(self) -> int:
        return len(self.objects)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Cluster):
            return NotImplemented
        return self.dims == other.dims and np.array_equal(self.objects, other.objects)

    def __hash__(self) -> int:
        return hash((self.objects.tobytes(), self.dims))


class Clustering:
    """An ordered list of clusters over ``n_objects`` objects and ``n_dims`` dimensions.

    Parameters
    ----------
    clusters
        They may overlap, and keep their order.
    n_objects
        The number of rows in the data, clustered or not.
    n_dims
        The number of columns. It is needed only if some clusters name their dimensions and others
        do not.

    Attributes
    ----------
    offsets, members
        Cluster ``i`` holds the sorted objects ``members[offsets[i]:offsets[i + 1]]``.
    subspaces
        One row of dimension flags for each cluster, or None if all are in the whole space.

    Examples
    --------
    >>> found = Clustering([Cluster([0, 1]), Cluster([1, 2])], n_objects=4)
    >>> found.overlaps, found.to_labels().tolist()
    (True, [0, 0, 1, -1])
    """

    offsets: Indices
    members: Labels
    subspaces: Mask | None
    n_objects: int
    n_dims: int | None

    def __init__(
        self, clusters: Iterable[Cluster], n_objects: int, n_dims: int | None = None
    ) -> None:
        listed = list(clusters)
        members = np.concatenate([np.empty(0, np.int64), *(c.objects for c in listed)])
        if members.max(initial=-1) >= n_objects:
            raise InputError(
                f"A cluster holds object {members.max()}, but there are only {n_objects} objects, "
                "counted from 0."
            )
        offsets = np.cumsum([0, *map(len, listed)])
        self._fill(offsets, members, _flag_subspaces(listed, n_dims), n_objects, n_dims)

    @classmethod
    def from_arrays(
        cls,
        offsets: ArrayLike,
        members: ArrayLike,
        subspaces: Mask | None,
        n_objects: int,
        n_dims: int | None = None,
    ) -> Self:
        """Adopt arrays laid out as the attributes are, unchecked: for results of our kernels."""
        clustering = cls.__new__(cls)
        n_dims = n_dims if subspaces is None else subspaces.shape[1]
        clustering._fill(offsets, members, subspaces, n_objects, n_dims)
        return clustering

    @classmethod
    def from_labels(cls, labels: ArrayLike) -> Self:
        """Turn a label array (−1 unassigned) into clusters, ordered by their first points."""
        numbered = renumber(check_labels(labels))
        ends = np.cumsum(np.bincount(numbered + 1, minlength=1))
        narrow = numbered.astype(np.int16) if len(ends) < 2**15 else numbered  # a radix sort
        members = np.argsort(narrow, kind="stable")[ends[0] :]
        return cls.from_arrays(ends - ends[0], members, None, len(numbered))

    def _fill(
        self,
        offsets: ArrayLike,
        members: ArrayLike,
        subspaces: Mask | None,
        n_objects: int,
        n_dims: int | None,
    ) -> None:
        self.offsets = read_only(np.ascontiguousarray(offsets, dtype=np.int64))
        self.members = read_only(np.ascontiguousarray(members, dtype=np.int32))
        self.subspaces = None if subspaces is None else read_only(np.ascontiguousarray(subspaces))
        self.n_objects = int(n_objects)
        self.n_dims = n_dims

    @cached_property
    def sizes(self) -> Indices:
        """The number of objects in each cluster."""
        return read_only(np.diff(self.offsets))

    @cached_property
    def depth(self) -> Indices:
        """The number of clusters that hold each object."""
        return read_only(np.bincount(self.members, minlength=self.n_objects))

    @cached_property
    def n_covered(self) -> int:
        """The number of objects that are in some cluster."""
        return int(np.count_nonzero(self.depth))

    @cached_property
    def overlaps(self) -> bool:
        """Whether some object is in more than one cluster."""
        return len(self.members) > self.n_covered

    def to_labels(self) -> Labels:
        """Give each object the number of the first cluster that holds it, or −1."""
        labels = np.full(self.n_objects, len(self), dtype=np.int32)
        owners = np.repeat(np.arange(len(self), dtype=np.int32), self.sizes)
        np.minimum.at(labels, self.members, owners)
        labels[labels == len(self)] = UNASSIGNED
        return labels

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> Cluster:
        index = range(len(self))[index]
        dims = None if self.subspaces is None else np.flatnonzero(self.subspaces[index])
        return Cluster(self.members[self.offsets[index] : self.offsets[index + 1]], dims)

    def __iter__(self) -> Iterator[Cluster]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        space = "" if self.n_dims is None else f" in {self.n_dims} dimensions"
        return f"<Clustering: {len(self)} clusters of {self.n_objects} objects{space}>"


def _index_set(values: Iterable[int], what: str) -> Indices:
    array = np.asarray(values if isinstance(values, np.ndarray) else list(values))
    if array.ndim != 1 or (len(array) and (array.dtype.kind not in "iu" or array.min() < 0)):
        raise InputError(f"A cluster's {what} must be a list of whole numbers, counted from 0.")
    indices = array.astype(np.int64)
    return indices if (indices[1:] > indices[:-1]).all() else np.unique(indices)


def _flag_subspaces(clusters: list[Cluster], n_dims: int | None) -> Mask | None:
    named = [cluster.dims for cluster in clusters if cluster.dims is not None]
    if not named:
        return None
    needed = max((dims[-1] + 1 for dims in named if dims), default=0)
    if n_dims is None and len(named) < len(clusters):
        raise InputError("Give n_dims when some clusters name their dimensions and others do not.")
    if n_dims is not None and needed > n_dims:
        raise InputError(
            f"A cluster uses dimension {needed - 1}, but there are only {n_dims} dimensions, "
            "counted from 0."
        )
    flags = np.zeros((len(clusters), n_dims or needed), dtype=np.bool_)
    for row, cluster in zip(flags, clusters, strict=True):
        row[slice(None) if cluster.dims is None else list(cluster.dims)] = True
    return flags
