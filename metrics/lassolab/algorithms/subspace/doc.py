"""DOC: boxes round random pivots, in dimensions chosen by random samples."""

import math
from typing import ClassVar

import numpy as np

from lassolab.algorithms.subspace.base import SubspaceClusterer
from lassolab.algorithms.subspace.budget import batches
from lassolab.algorithms.subspace.defaults import box_half_width
from lassolab.algorithms.subspace.pivots import (
    BOX_RULES,
    BestBox,
    in_box,
    no_box,
    objects_in,
    record_box,
)
from lassolab.algorithms.subspace.projected import disjoint_clusters
from lassolab.compute.bitsets import NONE, Bits, bit, popcount, word_count
from lassolab.compute.jit import kernel
from lassolab.core import UNASSIGNED, Clustering, Floats, Indices, Mask, Points
from lassolab.core.parameters import Rule, whole

_SEEN_BITS = 10  # the table of subspaces already counted has 2**10 places
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Doc(SubspaceClusterer):
    """Monte Carlo projective clustering: disjoint boxes, found one after another.

    A cluster is all objects within ``half_width`` of a pivot object in each of some dimensions.
    Each round reports the box of highest μ = ln(objects) + dimensions · ln(1/β) that random trials
    meet, and removes its objects. What is left over is noise.

    Parameters
    ----------
    min_fraction : float
        α, the least share of the remaining objects in a cluster. A round draws 2/α pivots.
    beta : float
        β in (0, 0.5). A further dimension is worth it if the box keeps over this share of objects.
    half_width : float or None
        w, in the data's units. By default, 15% of the columns' median range; see ``half_width_``.
    max_trials : int
        The most samples drawn for one pivot.
    n_clusters : int
        The most clusters to report.
    random_state : int or None

    References
    ----------
    .. [1] Procopiuc, Jones, Agarwal and Murali (2002), "A Monte Carlo Algorithm for Fast
       Projective Clustering", SIGMOD.

    Examples
    --------
    A third of the objects lie close together in the first two of four dimensions.

    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> X = random.uniform(0, 100, (300, 4))
    >>> X[:100, :2] = random.normal(25, 1, (100, 2))
    >>> model = Doc(half_width=5, beta=0.25, n_clusters=1)
    >>> [cluster.dims for cluster in model.fit(X).clusters_]
    [(0, 1)]
    """

    _rules: ClassVar[dict[str, Rule]] = {**BOX_RULES, "max_trials": whole(1, 10_000_000)}

    def __init__(
        self,
        *,
        min_fraction: float = 0.05,
        beta: float = 0.1,
        half_width: float | None = None,
        max_trials: int = 1024,
        n_clusters: int = 10,
        random_state: int | None = 0,
    ) -> None:
        self.min_fraction = min_fraction
        self.beta = beta
        self.half_width = half_width
        self.max_trials = max_trials
        self.n_clusters = n_clusters
        self.random_state = random_state

    def _cluster(self, points: Points) -> Clustering:
        n, d = points.shape
        self.half_width_ = box_half_width(self.half_width, points)
        points = np.require(points, requirements="W")  # one signature for the kernels
        rng = np.random.default_rng(self.random_state)
        labels = np.full(n, UNASSIGNED, dtype=np.int32)
        remaining = np.arange(n)
        subspaces: list[Mask] = []
        enough = max(1, objects_in(self.min_fraction, n))
        while len(subspaces) < self.n_clusters and len(remaining) >= enough:
            best = self._best_box(points[remaining], rng)
            if not best.found:
                break
            pivot = remaining[best.pivot[0]]
            inside = in_box(points, remaining, pivot, best.dims, self.half_width_)
            labels[remaining[inside]] = len(subspaces)
            subspaces.append(best.dims)
            remaining = remaining[~inside]
        return disjoint_clusters(labels, np.array(subspaces, dtype=np.bool_).reshape(-1, d))

    def _best_box(self, points: Points, rng: np.random.Generator) -> BestBox:
        n, d = points.shape
        sample_size, trials = self._sampling(d)
        min_size = max(1, math.ceil(objects_in(self.min_fraction, n)))
        best = no_box(self.beta, min_size, n, d)
        pivots = rng.integers(n, size=int(2 / self.min_fraction))
        seeds = rng.integers(2**64, size=len(pivots), dtype=np.uint64)
        columns = np.ascontiguousarray(points.T)
        masks = np.empty((word_count(d), n), dtype=np.uint64)
        width, sample_size = self.half_width_, min(sample_size, n)
        for start, stop in batches(len(pivots), n * d + trials * (n // 8 + 8)):
            some = slice(start, stop)
            _try_pivots(columns, width, pivots[some], seeds[some], trials, sample_size, masks, best)
        return best

    def _sampling(self, n_dims: int) -> tuple[int, int]:
        """The paper's r and t: the objects in a sample, and the samples for each pivot."""
        size = max(1, int(math.log(2 * n_dims) / -math.log(2 * self.beta) + 1e-9))
        log_trials = size * math.log(2 / self.min_fraction) + math.log(math.log(4))
        if log_trials >= math.log(self.max_trials):
            return size, int(self.max_trials)
        return size, int(math.exp(log_trials))


@kernel
def _try_pivots(
    columns: Floats,
    half_width: float,
    pivots: Indices,
    seeds: Bits,
    trials: int,
    sample_size: int,
    masks: Bits,
    best: BestBox,
) -> None:
    """Draw samples for each pivot, and keep in ``best`` the first box of highest quality."""
    n_words, n = masks.shape
    needed = best.needed
    order = np.empty(n, dtype=np.int64)
    for place in range(n):
        order[place] = place
    subspace = np.empty(n_words, dtype=np.uint64)
    seen = np.empty(1 << _SEEN_BITS, dtype=np.uint64)
    for turn in range(len(pivots)):
        fewest = _mask_close_dims(columns, pivots[turn], half_width, needed, masks)
        if fewest > len(columns):
            continue
        for place in range(len(seen)):
            seen[place] = NONE
        state = seeds[turn]
        for _ in range(trials):
            n_dims = 0
            for drawn in range(sample_size):
                state += _GOLDEN
                high = _scramble(state) >> np.uint64(32)
                pick = drawn + np.int64(high * np.uint64(n - drawn) >> np.uint64(32))
                member = order[pick]
                order[pick], order[drawn] = order[drawn], member
                n_dims = 0
                for word in range(n_words):
                    mask = masks[word, member]
                    subspace[word] = mask & subspace[word] if drawn else mask
                    n_dims += popcount(subspace[word])
                if n_dims < fewest:
                    break
            if n_dims < fewest:
                continue
            key = NONE
            for word in range(n_words):
                key = _scramble(key ^ subspace[word])
            if seen[key >> np.uint64(64 - _SEEN_BITS)] == key:
                continue
            seen[key >> np.uint64(64 - _SEEN_BITS)] = key
            size = _count_inside(masks, subspace)
            if size >= needed[n_dims]:
                record_box(best, pivots[turn], size, n_dims)
                for dim in range(len(columns)):
                    best.dims[dim] = subspace[dim >> 6] & bit(dim) != NONE


@kernel
def _mask_close_dims(
    columns: Floats, pivot: int, half_width: float, needed: Indices, masks: Bits
) -> int:
    """Give each object the set of dimensions in which it is close to the pivot.

    Returns the fewest dimensions of a box that could win, or d + 1 if none could: all objects of
    a box in m dimensions are close in m or more.
    """
    d, n = columns.shape
    for dim in range(d):
        flag, centre, row = bit(dim), columns[dim, pivot], masks[dim >> 6]
        kept = ~NONE if dim & 63 else NONE
        for member in range(n):
            close = abs(columns[dim, member] - centre) <= half_width
            row[member] = row[member] & kept | (flag if close else NONE)
    having = np.zeros(d + 1, dtype=np.int64)
    for member in range(n):
        n_close = 0
        for word in range(len(masks)):
            n_close += popcount(masks[word, member])
        having[n_close] += 1
    fewest, at_least = d + 1, 0
    for n_dims in range(d, 0, -1):
        at_least += having[n_dims]
        if at_least >= needed[n_dims]:
            fewest = n_dims
    return int(fewest)


@kernel
def _count_inside(masks: Bits, subspace: Bits) -> int:
    count = 0
    if len(masks) == 1:  # this loop is vectorised
        for member in range(masks.shape[1]):
            count += masks[0, member] & subspace[0] == subspace[0]
        return count
    for member in range(masks.shape[1]):
        missing = NONE
        for word in range(len(masks)):
            missing |= subspace[word] & ~masks[word, member]
        count += missing == NONE
    return count


@kernel
def _scramble(word: np.uint64) -> np.uint64:
    """SplitMix64's mixing step, which gives both the random draws and the keys of subspaces."""
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return word ^ word >> np.uint64(31)
