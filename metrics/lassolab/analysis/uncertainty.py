"""Bootstrap intervals for a mean over people and then over sets."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

from lassolab.core import Floats

RESAMPLES = 2000
CONFIDENCE = 0.95

_THINNEST_TAIL = 5 / RESAMPLES  # a percentile further out would rest on too few resamples


class Estimate(NamedTuple):
    """A mean with its 95% interval, which is NaN if there is nothing to resample."""

    mean: float
    low: float
    high: float


UNDEFINED = Estimate(math.nan, math.nan, math.nan)


def by_set_and_person(rows: pd.DataFrame, measure: str, *within: str) -> pd.DataFrame:
    """A sets × people table of a measure. A person's showings of a set count as one value.

    With ``within``, such as "method", the tables of its values are stacked.
    """
    return rows.groupby([*within, "set", "participant"])[measure].mean().unstack()


def estimate(table: pd.DataFrame | Floats, *, random_state: int = 0) -> Estimate:
    """Average a sets × people table over people and then over sets, skipping NaN.

    The interval resamples both the people and the sets, so it speaks of other people on other such
    sets.

    Parameters
    ----------
    table
        A row for each set and a column for each person. For a paired difference, pass the
        difference of two tables.
    random_state
        The seed of the resamples.

    Examples
    --------
    >>> found = estimate(np.array([[0.25, 0.75, np.nan], [0.0, 0.5, 0.25]]))
    >>> found.mean, found.low < found.mean < found.high
    (0.375, True)
    """
    return Bootstrap(random_state).mean(table)


class Bootstrap:
    """Like `estimate`, for many tables: those of one shape share their resamples."""

    def __init__(self, random_state: int) -> None:
        self._random_state = random_state
        self._resamples = lru_cache(maxsize=4)(self._draw_resamples)

    def mean(self, table: pd.DataFrame | Floats) -> Estimate:
        """See `estimate`."""
        values = np.asarray(table, dtype=np.float64)
        known = ~np.isnan(values)
        kept = np.ix_(known.any(axis=1), known.any(axis=0))
        values, seen = np.nan_to_num(values[kept]), known[kept].astype(np.float64)
        if values.size == 0:
            return UNDEFINED
        mean = float((values.sum(axis=1) / seen.sum(axis=1)).mean())
        if values.size == 1:
            return Estimate(mean, math.nan, math.nan)

        means, half_width = self._resampled_means(values, seen), _half_width(values, seen)
        if (tail := float(ndtr(-half_width))) < _THINNEST_TAIL:
            margin = half_width * float(means.std())
            return Estimate(mean, mean - margin, mean + margin)
        low, high = np.quantile(means, [tail, 1 - tail])
        return Estimate(mean, float(low), float(high))

    def ratio(self, part: Floats, whole: Floats) -> Estimate:
        """The ratio of two paired tables' means, with an interval by the delta method.

        It is undefined unless the whole is positive, and has no interval unless surely so.
        """
        total = self.mean(whole)
        if not total.mean > 1e-9:
            return UNDEFINED
        ratio = self.mean(part).mean / total.mean
        if not total.low > 0:
            return Estimate(ratio, math.nan, math.nan)
        spread = self.mean((part - ratio * whole) / total.mean)
        return Estimate(ratio, ratio + spread.low, ratio + spread.high)

    def _resampled_means(self, values: Floats, seen: Floats) -> Floats:
        """A set counts in a resample only if one of its people was drawn too."""
        sets, people = self._resamples(values.shape)
        totals, counts = people @ values.T, people @ seen.T
        sets = sets * (counts > 0)
        sums, drawn = (sets * totals / np.maximum(counts, 1)).sum(axis=1), sets.sum(axis=1)
        means: Floats = sums[drawn > 0] / drawn[drawn > 0]
        return means

    def _draw_resamples(self, shape: tuple[int, ...]) -> list[Floats]:
        rng = np.random.default_rng(self._random_state)
        return [_draw_counts(rng, size) for size in shape]


def _half_width(values: Floats, seen: Floats) -> float:
    """How far the interval reaches, in standard deviations of the resamples, by Student's t.

    Plain percentiles are too narrow in small samples. The degrees of freedom are Satterthwaite's,
    from the variance that the sets and the people each give the mean.
    """
    weights = seen / seen.sum(axis=1, keepdims=True)
    of_sets = (weights * values).sum(axis=1)
    deviations = of_sets - of_sets.mean(), (weights * (values - of_sets[:, None])).sum(axis=0)
    sizes = np.array([len(each) for each in deviations if len(each) > 1])
    variances = np.array([each @ each for each in deviations if len(each) > 1])
    if variances.sum() == 0:
        variances = np.ones(len(sizes))
    unbiased = variances / variances.sum() * sizes / (sizes - 1)
    freedom = unbiased.sum() ** 2 / (unbiased**2 / (sizes - 1)).sum()
    return math.sqrt(unbiased.sum()) * float(stdtrit(freedom, (1 + CONFIDENCE) / 2))


def _draw_counts(rng: np.random.Generator, size: int) -> Floats:
    """How often each of ``size`` units is drawn in each resample."""
    draws = rng.integers(size, size=(RESAMPLES, size)) + size * np.arange(RESAMPLES)[:, None]
    return np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(np.float64)
