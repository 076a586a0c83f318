"""STATPC's greedy selection: a few boxes that explain the counts of all the others."""

from typing import NamedTuple

import numpy as np

from lassolab.algorithms.subspace.budget import batches
from lassolab.algorithms.subspace.statpc_boxes import Box, overlap_shares
from lassolab.algorithms.subspace.statpc_statistics import binomial_quantiles
from lassolab.compute.jit import kernel
from lassolab.core import Floats, Indices, Mask

_ROUNDING = 1e-9  # of a solved count, or of the pivot of a singular system
_QUANTILE_STEPS = 500  # roughly, for one box under one model
_MAX_CACHED_QUANTILES = 1_000_003


class _QuantileCache(NamedTuple):
    """A hash table of binomial quantiles, in which a new entry replaces an old one."""

    alpha: float
    keys: Indices
    lower: Indices
    upper: Indices


def select_boxes(pool: list[Box], n_objects: int, alpha: float) -> list[Box]:
    """Keep adding to a model the box with which it explains most of the pool."""
    if not pool:
        return []
    d = len(pool[0].dims)
    whole_space = Box(np.arange(n_objects, dtype=np.int32), pool[0].dims, np.zeros(d), np.ones(d))
    boxes = [whole_space, *pool]
    shares = overlap_shares(boxes)[0]
    sizes = np.array([len(box.members) for box in boxes])
    n_slots = min(16 * len(boxes) ** 2 + 1, _MAX_CACHED_QUANTILES)
    cache = _QuantileCache(alpha, *np.full((3, n_slots), -1))

    model, unexplained = np.array([0]), np.arange(1, len(boxes))
    while len(unexplained):
        candidates, counts = _solve(shares, sizes, model, unexplained)
        if not len(candidates):
            break
        explained = np.empty((len(candidates), len(boxes)), dtype=np.bool_)
        for start, stop in batches(len(candidates), len(boxes) * (len(model) + _QUANTILE_STEPS)):
            some = slice(start, stop)
            _explain(shares, sizes, model, candidates[some], counts[some], cache, explained[some])
        best = explained.sum(axis=1).argmax()
        model, unexplained = np.append(model, candidates[best]), np.flatnonzero(~explained[best])
    return [boxes[index] for index in model[1:]]


def _solve(
    shares: Floats, sizes: Indices, model: Indices, candidates: Indices
) -> tuple[Indices, Indices]:
    """Give the candidates that can join the model, and each box's own objects if one does.

    The systems differ only in their last row and column, so one factorisation solves them all.
    """
    known = np.column_stack([sizes[model], shares[np.ix_(model, candidates)]])
    solved = np.linalg.solve(shares[np.ix_(model, model)], known).T
    before, displaced = solved[0], solved[1:]
    rows = shares[np.ix_(candidates, model)]
    pivots = 1 - (rows * displaced).sum(axis=1)
    regular = np.abs(pivots) > _ROUNDING
    own = (sizes[candidates] - rows @ before) / np.where(regular, pivots, 1)
    counts = np.column_stack([before - own[:, None] * displaced, own]) + _ROUNDING
    legal = regular & (counts >= 0).all(axis=1)
    return candidates[legal], np.ascontiguousarray(counts[legal], dtype=np.int64)


@kernel
def _explain(
    shares: Floats,
    sizes: Indices,
    model: Indices,
    candidates: Indices,
    counts: Indices,
    cache: _QuantileCache,
    explained: Mask,
) -> None:
    """For the model with each candidate, flag the boxes whose sizes are within its quantiles.

    The model's own boxes are explained: it was solved to predict their sizes.
    """
    alpha, keys, lower, upper = cache
    n_boxes, n_objects = len(sizes), sizes[0]
    mass = np.empty(n_objects + 2)
    for box in range(n_boxes):
        for turn in range(len(candidates)):
            least, most, in_model = 0, 0, False
            for place in range(len(model) + 1):
                source = model[place] if place < len(model) else candidates[turn]
                in_model |= source == box
                trials, chance = counts[turn, place], shares[box, source]
                if trials * chance <= alpha < 0.5:  # both quantiles are 0
                    continue
                key = (box * n_boxes + source) * (n_objects + 1) + trials
                slot = key % len(keys)
                if keys[slot] != key:
                    keys[slot] = key
                    lower[slot], upper[slot] = binomial_quantiles(trials, chance, alpha, mass)
                least += lower[slot]
                most += upper[slot]
            explained[turn, box] = in_model or least <= sizes[box] <= most
