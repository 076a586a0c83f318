"""The best one-to-one matching of hidden and found clusters, for CE."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from lassolab.core import Indices

_MOST_DENSE_CELLS = 4_000_000


def heaviest_matching(
    rows: Indices, columns: Indices, weights: Indices, shape: tuple[int, int]
) -> int:
    """The largest total weight of listed cells of which no two share a row or a column."""
    if shape[0] * shape[1] <= _MOST_DENSE_CELLS:
        table = np.zeros(shape)
        table[rows, columns] = weights
        return int(sum(table[linear_sum_assignment(table, True)].tolist()))
    if shape[0] > shape[1]:
        return heaviest_matching(columns, rows, weights, shape[::-1])
    # The sparse solver must match every row, so each gets a spare column, and all weights gain 1.
    spare = np.arange(shape[0])
    graph = coo_array(
        (
            np.append(weights + 1.0, np.ones(shape[0])),
            (np.append(rows, spare), np.append(columns, shape[1] + spare)),
        )
    ).tocsr()
    return int(graph[min_weight_full_bipartite_matching(graph, maximize=True)].sum()) - shape[0]
