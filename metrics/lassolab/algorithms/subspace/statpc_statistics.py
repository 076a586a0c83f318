"""The statistical tests of STATPC: Kolmogorov–Smirnov, binomial and hypergeometric."""

import math
from functools import lru_cache

import numpy as np
from scipy.special import betaincinv, kolmogi, smirnovi

from lassolab.compute.jit import kernel
from lassolab.core import Floats, Indices, Labels

VOTE_THRESHOLDS = (2, 3, 4)  # θ: how often a dimension must occur among the fullest pairs

_COUNT, _LEAST, _GREATEST = range(3)  # what is noted of each bucket

_EXACT_SIZES = np.array([*range(1, 17), 20, 24, 32, 48, 64, 128, 256, 512])


def critical_gaps(alpha: float, n: int) -> Floats:
    """For samples of 0 … n values, the least `uniformity_gap` that has p ≤ ``alpha``."""
    sizes = np.arange(1, n + 1)
    at, scaled = _scaled_critical_values(alpha)
    return np.append(np.inf, np.interp(-(sizes**-0.5), at, scaled) * np.sqrt(sizes))


@lru_cache(maxsize=64)
def _scaled_critical_values(alpha: float) -> tuple[Floats, Floats]:
    """Points on the nearly straight curve of √n · D against −1/√n, and its limit.

    They come from the exact one-sided law, at the level that has the same limit: alpha / 2, to
    four digits, at any alpha up to 0.05.
    """
    limit = float(kolmogi(alpha))
    exact = smirnovi(_EXACT_SIZES, math.exp(-2 * limit**2))
    # A level that only D = 1 reaches once rounded is out of reach, even for values at the edge.
    exact[exact >= 1] = 1 + 1e-9
    return np.append(-(_EXACT_SIZES**-0.5), 0), np.append(exact * np.sqrt(_EXACT_SIZES), limit)


@kernel
def uniformity_gap(column: Floats, members: Labels, buckets: Floats) -> float:
    """Give n · D, for the Kolmogorov–Smirnov distance D of the members from uniform on [0, 1].

    Nothing is sorted: in a bucket of width 1/n, only the least and greatest value can set D
    (Gonzalez, Sahni and Franta, 1977). ``buckets`` is working space, of shape (n + 1, 3) or more.
    """
    n = len(members)
    for bucket in range(n + 1):
        buckets[bucket, _COUNT] = 0
        buckets[bucket, _LEAST], buckets[bucket, _GREATEST] = bucket + 1, bucket
    for member in members:
        value = column[member] * n
        bucket = int(value)
        buckets[bucket, _COUNT] += 1
        if value < buckets[bucket, _LEAST]:
            buckets[bucket, _LEAST] = value
        if value > buckets[bucket, _GREATEST]:
            buckets[bucket, _GREATEST] = value
    gap, below = 0.0, 0.0
    for bucket in range(n + 1):
        if buckets[bucket, _COUNT]:
            gap = max(gap, buckets[bucket, _LEAST] - below)
            below += buckets[bucket, _COUNT]
            gap = max(gap, below - buckets[bucket, _GREATEST])
    return gap


def critical_log_volumes(alpha: float, n: int) -> Floats:
    """For s = 0 … n, the log of the largest volume v that has P(Binomial(n, v) ≥ s) ≤ ``alpha``."""
    sizes = np.arange(1, n + 1)
    return np.append(-np.inf, np.log(betaincinv(sizes, n - sizes + 1, alpha)))


def top_pair_counts(alpha: float, n_dims: int) -> Indices:
    """For each θ, the most pairs among which chance gives a dimension over θ with p ≤ ``alpha``."""
    n_pairs, marked = math.comb(n_dims, 2), n_dims - 1
    numerator, denominator = float(alpha).as_integer_ratio()
    counts = []
    for theta in VOTE_THRESHOLDS:
        low, high = 0, n_pairs
        while low < high:
            drawn = (low + high + 1) // 2
            # The law is the same with drawn and marked swapped, and its integers are smaller.
            ways = math.comb(n_pairs, marked)
            at_most = sum(
                math.comb(drawn, hits) * math.comb(n_pairs - drawn, marked - hits)
                for hits in range(min(theta, marked) + 1)
            )
            rare = (ways - at_most) * denominator <= numerator * ways
            low, high = (drawn, high) if rare else (low, drawn - 1)
        counts.append(low)
    return np.array(counts, dtype=np.int64)


@kernel
def binomial_quantiles(trials: int, chance: float, alpha: float, mass: Floats) -> tuple[int, int]:
    """Give the ``alpha`` and 1 − ``alpha`` quantiles. ``mass`` is working space for trials + 1."""
    if chance >= 1:
        return trials, trials
    odds, floor = chance / (1 - chance), alpha * 1e-12
    low = high = min(int((trials + 1) * chance), trials)
    total = mass[low] = 1.0  # relative to the mode
    while high < trials and mass[high] > floor:
        mass[high + 1] = mass[high] * (odds * (trials - high) / (high + 1))
        high += 1
        total += mass[high]
    while low > 0 and mass[low] > floor:
        mass[low - 1] = mass[low] * (low / (odds * (trials - low + 1)))
        low -= 1
        total += mass[low]
    lower, tail = low, mass[low]
    while lower < high and tail < alpha * total:
        lower += 1
        tail += mass[lower]
    upper, tail = high, mass[high]
    while upper > low and tail <= alpha * total:
        upper -= 1
        tail += mass[upper]
    return lower, upper
