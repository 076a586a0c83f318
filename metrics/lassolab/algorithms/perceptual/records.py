"""Tables with named columns, which kernels fill by name and networks read as matrices."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lassolab.compute.jit import kernel, kernel_with
from lassolab.core import Floats, Indices

Records: TypeAlias = NDArray[np.void]
Rows: TypeAlias = NDArray[np.float32]

# For kernels that only other kernels call, which compile faster without an entry from Python.
inner_kernel = kernel_with(no_cpython_wrapper=True)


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


@kernel
def sort_by_owner(owner: Indices, owners: int) -> tuple[Indices, Indices]:
    """Order items by owner. Those of owner i are ``order[starts[i] : starts[i + 1]]``."""
    starts = np.zeros(owners + 2, np.int64)
    for each in owner:
        starts[each + 2] += 1
    for each in range(owners):
        starts[each + 2] += starts[each + 1]
    order = np.zeros(len(owner), np.int64)
    for item in range(len(owner)):
        order[starts[owner[item] + 1]] = item
        starts[owner[item] + 1] += 1
    return order, starts[:-1]


@kernel
def connect(pairs: Indices, mass: Floats) -> tuple[Indices, Floats]:
    """Join pairs of items in turn. Return each item's root, and each join's product of masses."""
    parent, total = np.zeros(len(mass), np.int64), np.zeros(len(mass), np.float64)
    products = np.zeros(len(pairs), np.float64)
    for item in range(len(mass)):
        parent[item], total[item] = item, mass[item]
    for at in range(len(pairs)):
        one, other = find_root(parent, pairs[at, 0]), find_root(parent, pairs[at, 1])
        if one != other:
            products[at] = total[one] * total[other]
            parent[one] = other
            total[other] += total[one]
    for item in range(len(mass)):
        parent[item] = find_root(parent, item)
    return parent, products


@inner_kernel
def find_root(parent: Indices, item: int) -> int:
    """Follow the parents to an item that is its own, shortening the path on the way."""
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item
