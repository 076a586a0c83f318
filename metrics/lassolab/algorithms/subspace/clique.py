"""CLIQUE: connected dense grid cells, in every subspace."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from lassolab.algorithms.subspace.base import SubspaceClusterer
from lassolab.algorithms.subspace.budget import Budget
from lassolab.algorithms.subspace.collector import Collector
from lassolab.algorithms.subspace.components import find_root, join
from lassolab.algorithms.subspace.grid import Intervals, cut_columns
from lassolab.algorithms.subspace.search import Search, Subspace
from lassolab.compute.jit import kernel
from lassolab.core import Clustering, Labels, Points
from lassolab.core.limits import MAX_BINS
from lassolab.core.parameters import Rule, number, whole


class Clique(SubspaceClusterer):
    """Find the connected sets of dense grid cells in every subspace.

    All clusters are reported, those with the most dimensions first, and they overlap heavily.
    Cells are connected if they share a face. Constant columns are ignored, and the paper's
    MDL pruning of subspaces is not done.

    Parameters
    ----------
    n_bins : int
        ξ, the number of equal intervals into which each column's range is cut.
    density : float
        τ. A cell is dense if it holds at least this fraction of the objects.

    References
    ----------
    .. [1] Agrawal, Gehrke, Gunopulos and Raghavan (1998), "Automatic Subspace Clustering of High
       Dimensional Data for Data Mining Applications", SIGMOD.

    Examples
    --------
    A third of the objects lie close together in the first two of four dimensions.

    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> X = random.uniform(0, 100, (300, 4))
    >>> X[:100, :2] = random.normal(25, 1, (100, 2))
    >>> model = Clique(density=0.2)
    >>> [cluster.dims for cluster in model.fit(X).clusters_]
    [(0, 1), (1,), (0,)]
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_bins": whole(1, MAX_BINS),
        "density": number(above=0, at_most=1),
    }

    def __init__(self, *, n_bins: int = 10, density: float = 0.1) -> None:
        self.n_bins = n_bins
        self.density = density

    def _cluster(self, points: Points) -> Clustering:
        n, d = points.shape
        n_bins, least = int(self.n_bins), math.ceil(self.density * n)
        intervals, dims = cut_columns(points, n_bins)
        columns = list(np.minimum(intervals, n_bins - 1))
        budget = Budget("CLIQUE", "Raise density or n_bins.")
        found = Collector(n, d, budget)
        work = _workspace(n, n_bins)

        def extend(cells: _Cells, dim: int, _: _Cells) -> _Cells | None:
            budget.spend(2 * len(cells.objects))
            count = _split_cells(cells.objects, cells.bounds, columns[dim], least, work)
            if count == 0:
                return None
            bounds = work[_BOUNDS, : count + 1].copy()
            objects = work[_OBJECTS, : bounds[-1]].copy()
            above = np.empty((count, cells.above.shape[1] + 1), dtype=np.int32)
            _connect_cells(cells.above, above, work)
            return _Cells(objects, bounds, above)

        def visit(subspace: Subspace, cells: _Cells) -> None:
            found.add(subspace, cells.objects, work[_LABELS, : len(cells.objects)])

        whole_space = _Cells(
            np.arange(n, dtype=np.int32), np.array([0, n], np.int32), np.empty((1, 0), np.int32)
        )
        Search(extend, visit, budget, reports_all=True).run(whole_space, dims)
        return found.result()


class _Cells(NamedTuple):
    """The dense cells of a subspace."""

    objects: Labels  # cell c holds objects[bounds[c] : bounds[c + 1]]
    bounds: Labels
    above: Labels  # for each cell and dimension, the dense cell one step up, or −1


# The rows of the workspace, which describes the subspace tried last.
_COUNTS = 0  # for each interval; all 0 between calls
_CURSORS = 1  # for each interval, where its next object goes
_FIRST_PART = 2  # for each old cell, the first of the new cells into which it splits
_INTERVAL = 3  # of each new cell, in the new dimension
_PARENTS = 4  # the new cells' union-find forest
_BOUNDS = 5
_OBJECTS = 6
_LABELS = 7  # the component of each of those objects


def _workspace(n: int, n_bins: int) -> Labels:
    return np.zeros((_LABELS + 1, max(n, n_bins) + 1), dtype=np.int32)


@kernel
def _split_cells(
    objects: Labels, bounds: Labels, column: Intervals, least: int, work: Labels
) -> int:
    """Cut each cell along one more dimension, keep the dense parts, and count them."""
    counts, cursors, new_bounds = work[_COUNTS], work[_CURSORS], work[_BOUNDS]
    n_parts = 0
    for cell in range(len(bounds) - 1):
        work[_FIRST_PART, cell] = n_parts
        members = objects[bounds[cell] : bounds[cell + 1]]
        for member in members:
            counts[np.uint32(column[np.uint32(member)])] += 1
        for member in members:
            interval = np.uint32(column[np.uint32(member)])
            if counts[interval] >= least:
                work[_INTERVAL, n_parts] = interval
                cursors[interval] = new_bounds[n_parts]
                new_bounds[n_parts + 1] = new_bounds[n_parts] + counts[interval]
                n_parts += 1
                counts[interval] = -1  # dense, and given its place
            if counts[interval] < 0:
                work[_OBJECTS, cursors[interval]] = member
                cursors[interval] += 1
            else:
                counts[interval] = 0
        for part in range(work[_FIRST_PART, cell], n_parts):
            counts[work[_INTERVAL, part]] = 0
    work[_FIRST_PART, len(bounds) - 1] = n_parts
    return n_parts


@kernel
def _connect_cells(old_above: Labels, above: Labels, work: Labels) -> None:
    """Fill ``above`` for the parts, and label their objects by component.

    Parts touch if they are successive intervals of one cell, or the same interval of two cells
    that touch.
    """
    first_part, intervals, parents = work[_FIRST_PART], work[_INTERVAL], work[_PARENTS]
    n_cells, new_axis = old_above.shape
    for part in range(len(above)):
        parents[part] = part
    for cell in range(n_cells):
        for part in range(first_part[cell], first_part[cell + 1]):
            for axis in range(new_axis + 1):
                above[part, axis] = -1
                home = cell if axis == new_axis else old_above[cell, axis]
                if home < 0:
                    continue
                wanted = intervals[part] + 1 if axis == new_axis else intervals[part]
                for other in range(first_part[home], first_part[home + 1]):
                    if intervals[other] == wanted:
                        above[part, axis] = other
                        join(parents, part, other)
                        break
    for part in range(len(above)):
        component = find_root(parents, part)
        for i in range(work[_BOUNDS, part], work[_BOUNDS, part + 1]):
            work[_LABELS, i] = component
