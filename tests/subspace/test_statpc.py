"""STATPC's tests against scipy's, and its three stages against plain versions."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from lassolab.algorithms import Statpc
from lassolab.algorithms.subspace import statpc
from lassolab.algorithms.subspace.projected import unit_cube
from lassolab.algorithms.subspace.statpc_boxes import Box, BoxGrower
from lassolab.algorithms.subspace.statpc_selection import select_boxes
from lassolab.algorithms.subspace.statpc_statistics import (
    binomial_quantiles,
    critical_gaps,
    top_pair_counts,
    uniformity_gap,
)
from lassolab.algorithms.subspace.statpc_subspaces import SubspaceFinder
from lassolab.core import InputError


def lumpy(seed, n=150, d=5):
    rng = np.random.default_rng(seed)
    points = rng.random((n, d))
    for rows in np.array_split(np.arange(n - n // 5), 3):
        dims = rng.choice(d, 3, replace=False)
        points[np.ix_(rows, dims)] = rng.normal(points[rows[0], dims], 0.04, (len(rows), 3))
    return points * rng.uniform(1, 3, d)


def gap(values):
    """n times the Kolmogorov–Smirnov distance, by sorting."""
    excess = np.sort(values) * len(values) - np.arange(len(values))
    return max(excess.max(), 1 - excess.min())


def test_the_gap_is_the_kolmogorov_smirnov_statistic():
    rng = np.random.default_rng(0)
    for n in (1, 2, 7, 100):
        for column in (rng.random(n), rng.beta(1, 9, n), rng.integers(3, size=n) / 2):
            found = uniformity_gap(column, np.arange(n, dtype=np.int32), np.empty((n + 1, 3)))
            assert found == pytest.approx(n * stats.kstest(column, "uniform").statistic)


@pytest.mark.parametrize("alpha", [0.05, 1e-3, 1e-8])
def test_critical_gaps_have_the_stated_level(alpha):
    gaps = critical_gaps(alpha, 3000)
    for n in (3, 10, 18, 40, 100, 700, 3000):
        assert stats.kstwo.sf(gaps[n] / n, n) == pytest.approx(alpha, rel=0.03)


@pytest.mark.parametrize("d", [3, 5, 10, 20])
@pytest.mark.parametrize("alpha", [1e-8, 0.001, 0.13, 1])
def test_top_pair_counts_follow_the_hypergeometric_law(d, alpha):
    pairs = math.comb(d, 2)
    chances = [stats.hypergeom.sf(t, pairs, d - 1, np.arange(1, pairs + 1)) for t in (2, 3, 4)]
    assert top_pair_counts(alpha, d).tolist() == [(p <= alpha).sum() for p in chances]


@pytest.mark.parametrize("alpha", [1e-10, 0.01, 0.7])
def test_binomial_quantiles(alpha):
    for trials in (1, 17, 1500):
        for chance in (1e-7, 0.003, 0.4, 0.999, 1.0):
            law = stats.binom(trials, chance)
            found = binomial_quantiles(trials, chance, alpha, np.empty(trials + 1))
            assert found == (law.ppf(alpha), law.isf(alpha))


def plain_subspaces(unit, anchor, gaps, top):
    d, accepted, off_centre = unit.shape[1], set(), False
    for delta in (0.05, 0.1, 0.15):
        close = np.abs(unit - unit[anchor].clip(delta, 1 - delta)) <= delta + 1e-12
        pairs = sorted(combinations(range(d), 2), key=lambda p: -close[:, p].all(axis=1).sum())
        tallies = [Counter(np.ravel(pairs[:m])) for m in top]
        votes = np.array([[t[j] >= i + 2 for j in range(d)] for i, t in enumerate(tallies)]).sum(0)
        dims = set(np.flatnonzero(votes == votes.max()))
        while len(inside := unit[close[:, list(dims)].all(axis=1)]) >= 2:
            uneven = {j for j in range(d) if gap(inside[:, j]) >= gaps[len(inside)]}
            if uneven == dims:
                bins = int(1 + math.log2(len(inside)))
                own = np.minimum(inside * bins // 1, bins - 1) == np.minimum(
                    unit[anchor] * bins // 1, bins - 1
                )
                if (own.sum(axis=0)[list(dims)] >= len(inside) / bins).all():
                    accepted.add(tuple(sorted(dims)))
                else:
                    off_centre = True
            if not uneven > dims:
                break
            dims = uneven
    return accepted, off_centre


def test_candidate_subspaces_match_the_plain_steps():
    cube, gaps = unit_cube(lumpy(0, d=7)), critical_gaps(0.01, 150)
    finder, outcomes = SubspaceFinder(cube, gaps, 0.05), set()
    for anchor in range(150):
        subspaces, recommended = finder.propose(anchor)
        found = {tuple(np.flatnonzero(dims)) for dims in subspaces}, bool(recommended)
        assert found == plain_subspaces(cube.points, anchor, gaps, top_pair_counts(0.05, 7))
        outcomes.add((bool(subspaces), bool(recommended)))
    assert len(outcomes) == 4


def volume(*boxes):
    sides = np.min([b.high for b in boxes], axis=0) - np.max([b.low for b in boxes], axis=0)
    return sides.clip(0).prod()


def bounding_box(unit, members, dims):
    inside = unit[members]
    low, high = np.where(dims, inside.min(axis=0), 0), np.where(dims, inside.max(axis=0), 1)
    return Box(np.array(members), dims, low, high)


def best_predictor(boxes, n):
    def fit(p):
        q = (len(p.members) - n * volume(p)) / (1 - volume(p))
        ratios = [(q * volume(h, p) / volume(p) + (n - q) * volume(h)) / len(h[0]) for h in boxes]
        return sum(min(ratio, 1 / ratio) for ratio in ratios)

    return max(boxes, key=fit, default=None)


def plain_local_box(cube, anchor, dims, gaps, alpha):
    unit, n, members, kept = cube.points, len(cube.points), [anchor], []
    for _ in range(n // 3):
        box = bounding_box(unit, members, dims)
        apart = np.linalg.norm((unit - unit.clip(box.low, box.high)) * cube.spans, axis=1)
        apart[members] = np.inf
        members = [*members, apart.argmin()]
        box = bounding_box(unit, members, dims)
        uneven = all(gap(column) >= gaps[len(members)] for column in unit[members].T[dims])
        if uneven and stats.binom.sf(len(members) - 1, n, volume(box)) <= alpha:
            kept.append(box)
    return best_predictor(kept, n)


def test_local_boxes_match_the_plain_steps():
    cube, gaps = unit_cube(lumpy(1, n=90)), critical_gaps(0.001, 90)
    grower, rng, n_found = BoxGrower(cube, gaps, 1e-6), np.random.default_rng(0), 0
    for anchor in range(0, 90, 9):
        subspaces = [rng.permutation(5) < size for size in (2, 3, 3)]
        winners = [plain_local_box(cube, anchor, dims, gaps, 1e-6) for dims in subspaces]
        expected = best_predictor([box for box in winners if box], 90)
        found = grower.best_box(anchor, subspaces)
        assert (found is None) == (expected is None)
        if found:
            assert all(map(np.array_equal, found, expected))
            n_found += 1
    assert n_found >= 5


def plain_selection(pool, whole, alpha):
    boxes = [whole, *pool]
    shares = np.array([[volume(a, b) / volume(b) for b in boxes] for a in boxes])
    sizes = np.array([len(box.members) for box in boxes])
    model, explained = [0], {0}
    while True:
        options = []
        for candidate in sorted(set(range(len(boxes))) - explained):
            trial = [*model, candidate]
            system = shares[np.ix_(trial, trial)]
            if np.linalg.matrix_rank(system) == len(trial):
                own = np.linalg.solve(system, sizes[trial])
                if (own >= 0).all():
                    law = np.floor(own + 1e-9), shares[:, trial]
                    least, most = stats.binom.ppf(alpha, *law), stats.binom.isf(alpha, *law)
                    within = (least.sum(axis=1) <= sizes) & (sizes <= most.sum(axis=1))
                    options.append((trial, {*trial, *np.flatnonzero(within)}))
        if not options:
            return [boxes[index] for index in model[1:]]
        model, explained = max(options, key=lambda option: len(option[1]))


@pytest.mark.parametrize(("seed", "alpha"), [(0, 1e-10), (1, 1e-3), (2, 0.05)])
def test_greedy_selection_matches_the_plain_steps(seed, alpha):
    unit, rng, pool = unit_cube(lumpy(seed, n=300)).points, np.random.default_rng(seed), []
    while len(pool) < 16:
        dims = rng.permutation(5) < rng.integers(2, 4)
        inside = (np.abs(unit - rng.choice(unit))[:, dims] < rng.uniform(0.05, 0.2)).all(axis=1)
        if inside.sum() > 15:
            pool.append(bounding_box(unit, np.flatnonzero(inside), dims))
    expected = plain_selection(pool, bounding_box(unit, range(300), np.zeros(5, bool)), alpha)
    assert list(map(id, select_boxes(pool, 300, alpha))) == list(map(id, expected))
    assert 1 < len(expected) < 16


def test_equal_objects_are_never_split():
    points = np.random.default_rng(0).random((120, 3))
    points[:70] = 0.5
    assert set(Statpc().fit(points).clusters_[0].objects) >= set(range(70))


def test_too_large_a_pool_is_refused(monkeypatch):
    monkeypatch.setattr(statpc, "MAX_BOXES", 2)
    with pytest.raises(InputError, match=r"limit of 2 boxes.*alpha_support"):
        Statpc().fit(lumpy(0))
