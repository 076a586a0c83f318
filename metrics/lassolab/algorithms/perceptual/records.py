"""Tables with named columns, which kernels fill by name and networks read as matrices."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lassolab.compute.jit import inner_kernel, lean_kernel
from lassolab.core import Floats, Indices

Record: TypeAlias = Any  # one row, inside a kernel
Records: TypeAlias = NDArray[np.void]
Rows: TypeAlias = NDArray[np.float32]


def columns(*scalars: str, **vectors: int) -> np.dtype[np.void]:
    """A record of single-precision numbers: one for each name, and several for each keyword."""
    fields = [(name, "f4", (length,)) for name, length in vectors.items()]
    return np.dtype([*((name, "f4") for name in scalars), *fields])


def column_names(record: np.dtype[np.void], prefix: str = "") -> list[str]:
    """The name of each column of `as_rows`."""
    names = []
    for name in record.names or ():
        shape = record[name].shape
        names += [f"{name}_{at}" for at in range(shape[0])] if shape else [name]
    return [prefix + name for name in names]


def as_rows(records: Records) -> Rows:
    """The same memory as a matrix."""
    return records.view(np.float32).reshape(len(records), records.itemsize // 4)


def sort_by_owner(owner: Indices, owners: int) -> tuple[Indices, Indices]:
    """Order items by owner. Those of owner i are ``order[starts[i] : starts[i + 1]]``."""
    starts = np.zeros(owners + 1, np.int64)
    np.bincount(owner, minlength=owners).cumsum(out=starts[1:])
    # numpy sorts numbers of one or two bytes by radix, in linear time.
    return owner.astype(np.min_scalar_type(owners)).argsort(kind="stable"), starts


def connect(pairs: Indices, mass: Floats) -> tuple[Indices, Floats]:
    """Join pairs of items in turn. Return each item's root, and each join's product of masses."""
    roots, products = np.arange(len(mass)), np.zeros(len(pairs))
    _connect(pairs, mass.astype(np.float64), roots, products)
    return roots, products


@lean_kernel
def _connect(pairs: Indices, total: Floats, parent: Indices, products: Floats) -> None:
    for at in range(len(pairs)):
        one, other = find_root(parent, pairs[at, 0]), find_root(parent, pairs[at, 1])
        if one != other:
            products[at] = total[one] * total[other]
            parent[one] = other
            total[other] += total[one]
    for item in range(len(parent)):
        parent[item] = find_root(parent, item)


@inner_kernel
def find_root(parent: Indices, item: int) -> int:
    """Follow the parents to an item that is its own, shortening the path on the way."""
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item
