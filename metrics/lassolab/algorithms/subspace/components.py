"""Connected components by union-find, for use inside kernels."""

from lassolab.compute.jit import kernel
from lassolab.core import Labels


@kernel
def find_root(parents: Labels, item: int) -> int:
    """Follow ``parents`` to the item that is its own parent, shortening the path."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@kernel
def join(parents: Labels, first: int, second: int) -> None:
    """Put two items in one component."""
    parents[find_root(parents, first)] = find_root(parents, second)
