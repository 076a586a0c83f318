"""Rank validity indices by how near their pick from a broad pool of partitions is to people."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from lassolab.algorithms.methods import library_warnings_ignored
from lassolab.algorithms.pool import POOL_SAMPLE_SIZE, Pick, Pool
from lassolab.algorithms.sampling import sample_note
from lassolab.analysis.outcomes import reference_answers
from lassolab.analysis.panel import Panel
from lassolab.analysis.ranking import caveats, rank
from lassolab.analysis.scoring import Scores, score
from lassolab.compute.slices import map_long_jobs
from lassolab.core import Answer, InputError, Labels, Progress, StudyData, renumber
from lassolab.core.words import counted
from lassolab.metrics.index import Index

BEST_IN_POOL = "best in the pool"


class IndexRanking(NamedTuple):
    """The indices' picks, scored as methods. ``picks`` says which algorithm made each."""

    scores: Scores
    table: pd.DataFrame
    picks: pd.DataFrame
    notes: list[str]


def rank_indices(
    data: StudyData,
    indices: Sequence[Index],
    *,
    against: str,
    k_max: int,
    variants: Mapping[str, Any],
    random_state: int,
    progress: Progress,
) -> IndexRanking:
    """Let each index pick from each set's `Pool`, and score the picks as `score` does."""
    if not indices:
        raise InputError("The gap statistic chooses only k. Name another index to rank.")
    references = reference_answers(data, against)

    def pick_from_pool(name: str, report: Progress) -> tuple[dict[str, Pick], Pool]:
        points = data.sets[name].points
        with threadpool_limits(1, user_api="openmp"):
            pool = Pool(points, k_max=k_max, random_state=random_state, progress=report)
        picks = {index.name: pool.pick(index, **variants) for index in indices}
        return picks | {BEST_IN_POOL: _nearest(pool, references[name])}, pool

    with threadpool_limits(1, user_api="blas"), library_warnings_ignored():
        found = map_long_jobs(pick_from_pool, list(references), "Picking from pools", progress)
    picks = {name: by_index for name, (by_index, _) in zip(references, found, strict=True)}

    def labels_of(pick: Pick, name: str) -> Labels:
        """An index that picks nothing has found no clusters to tell apart, and is scored so."""
        return (
            np.zeros(len(data.sets[name].points), np.int32) if pick.labels is None else pick.labels
        )

    labels = {
        method: {name: labels_of(by_index[method], name) for name, by_index in picks.items()}
        for method in [*(index.name for index in indices), BEST_IN_POOL]
    }
    scores = score(data, [], labels, against=against, random_state=random_state, progress=progress)
    table = _ranked(scores)
    listed = pd.DataFrame(
        [
            (name, method, pick.source, int(labels[method][name].max()) + 1, pick.reason)
            for name, by_index in picks.items()
            for method, pick in by_index.items()
        ],
        columns=["set", "index", "algorithm", "k", "reason"],
    )
    notes = [*_notes(listed, [pool for _, pool in found]), *caveats(scores, table)]
    return IndexRanking(scores, table, listed, notes)


def _nearest(pool: Pool, answers: list[Answer]) -> Pick:
    """The partition with the lowest mean CE; of equals, one with the fewest clusters."""
    showings = Counter(answer.participant for answer in answers)
    votes = np.array([renumber(answer.labels) for answer in answers])
    weights = np.array([1 / showings[answer.participant] for answer in answers])
    panel = Panel(votes, np.ones(votes.shape[1], np.int64), weights)  # each point is a cell
    best = max(
        range(len(pool.sources)), key=lambda at: panel.mean(panel.by_matching(pool.labels(at)))
    )
    return Pick(pool.labels(best), pool.sources[best])


def _ranked(scores: Scores) -> pd.DataFrame:
    """The best in the pool was chosen with the answers in view, so it is a bound and no rival."""
    table = rank(scores)
    table.loc[table["method"] == BEST_IN_POOL, "role"] = "pool"
    rivals = table["ce"][table["role"] == "method"]
    return table.assign(rank=rivals.round(12).rank(method="min").astype("Int64"))


def _notes(picks: pd.DataFrame, pools: list[Pool]) -> list[str]:
    sizes = [len(pool.sources) for pool in pools]
    notes = [
        f"Each index picks from {np.mean(sizes):.0f} partitions of a set, on average. No index "
        f"can beat the {BEST_IN_POOL}, which is chosen with the answers in view."
    ]
    if sampled := sum(pool.is_sampled for pool in pools):
        notes.append(f"On {counted(sampled, 'set')}, the pool {sample_note(POOL_SAMPLE_SIZE)}.")
    for (index, reason), own in picks[picks["reason"] != ""].groupby(["index", "reason"]):
        sets = counted(len(own), "set")
        notes.append(f"{index} picks nothing on {sets}, which counts as one cluster: {reason}.")
    return notes
