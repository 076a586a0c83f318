"""STATPC: a small set of significantly full boxes that explains all others found."""

from collections import deque
from typing import ClassVar

import numpy as np

from lassolab.algorithms.subspace.base import SubspaceClusterer
from lassolab.algorithms.subspace.budget import Budget
from lassolab.algorithms.subspace.projected import UnitCube, unit_cube
from lassolab.algorithms.subspace.statpc_boxes import Box, BoxGrower
from lassolab.algorithms.subspace.statpc_selection import select_boxes
from lassolab.algorithms.subspace.statpc_statistics import critical_gaps
from lassolab.algorithms.subspace.statpc_subspaces import SubspaceFinder
from lassolab.core import Cluster, Clustering, InputError, Points
from lassolab.core.limits import MAX_BOXES, MAX_STATPC_OBJECTS
from lassolab.core.parameters import Rule, number


class Statpc(SubspaceClusterer):
    """Statistically significant, non-redundant regions: boxes, which may overlap.

    From anchor objects it grows boxes that hold more objects than chance allows, and then selects
    a few whose objects account for the counts in all the rest. Constant columns are ignored. The
    time grows with the square of the number of objects.

    Parameters
    ----------
    alpha_support : float
        α₀, the level at which a box is too full for chance, or is not explained by others.
    alpha_uniform : float
        The level of the Kolmogorov–Smirnov test that a box's objects must fail in its dimensions.
    alpha_attribute : float
        The level at which a dimension occurs too often for chance in an anchor's fullest pairs.

    References
    ----------
    .. [1] Moise and Sander (2008), "Finding Non-Redundant, Statistically Significant Regions in
       High Dimensional Data", KDD.

    Examples
    --------
    A third of the objects lie close together in the first two of four dimensions.

    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> X = random.uniform(0, 100, (300, 4))
    >>> X[:100, :2] = random.normal(25, 1, (100, 2))
    >>> model = Statpc()
    >>> [cluster.dims for cluster in model.fit(X).clusters_]
    [(0, 1)]
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "alpha_support": number(at_least=1e-100, at_most=1),
        "alpha_uniform": number(at_least=1e-100, at_most=1),
        "alpha_attribute": number(above=0, at_most=1),
    }

    def __init__(
        self,
        *,
        alpha_support: float = 1e-10,
        alpha_uniform: float = 0.001,
        alpha_attribute: float = 0.001,
    ) -> None:
        self.alpha_support = alpha_support
        self.alpha_uniform = alpha_uniform
        self.alpha_attribute = alpha_attribute

    def _cluster(self, points: Points) -> Clustering:
        n, d = points.shape
        if n > MAX_STATPC_OBJECTS:
            raise InputError(
                f"STATPC takes at most {MAX_STATPC_OBJECTS:,} objects, not {n:,}, as its time "
                "grows with their square. Use a sample."
            )
        cube = unit_cube(points)
        pool = self._gather_boxes(cube) if cube.varying.any() else []
        columns = np.flatnonzero(cube.varying)
        selected = select_boxes(pool, n, float(self.alpha_support))
        return Clustering((Cluster(box.members, columns[box.dims]) for box in selected), n, d)

    def _gather_boxes(self, cube: UnitCube) -> list[Box]:
        """Give each anchor's best box. Its members no longer serve as anchors."""
        n = len(cube.points)
        gaps = critical_gaps(float(self.alpha_uniform), n)
        finder = SubspaceFinder(cube, gaps, self.alpha_attribute)
        grower = BoxGrower(cube, gaps, float(self.alpha_support))
        barred = np.zeros(n, dtype=np.bool_)
        pool: list[Box] = []
        in_row_order, recommended = deque(range(n)), deque[int]()
        while queue := recommended or in_row_order:
            anchor = queue.popleft()
            if barred[anchor]:
                continue
            barred[anchor] = True
            subspaces, better = finder.propose(anchor)
            recommended.extend(better)
            if box := grower.best_box(anchor, subspaces):
                if len(pool) == MAX_BOXES:
                    budget = Budget("STATPC", "Lower alpha_support or alpha_uniform.")
                    raise budget.refusal(MAX_BOXES, "boxes to select from")
                pool.append(box)
                barred[box.members] = True
        return pool
