"""Index values of people's own labelings, beside those of the algorithms' partitions."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from lassolab.algorithms.selection import KSweep
from lassolab.compute.slices import map_long_jobs
from lassolab.core import UNASSIGNED, Answer, Mask, Progress, StudyData, count_clusters
from lassolab.metrics.index import Index

_COLUMNS = (
    "set", "participant", "showing", "group", "k_person", "coverage", "algorithm", "index", "value",
    "chosen_k", "chosen_value", "prefers", "same_points_value", "same_points_prefers",
    "same_k_value", "same_k_prefers", "reason",
)  # fmt: skip
_SHARES = {"prefers_algorithm": "algorithm", "prefers_person": "person", "tied": "neither"}
_NO_RIVAL = "a partition has no value on the person's points, or their k was not tried"
_BATCH = 2_000_000  # answers times points that are judged at once


def judge_answers(
    data: StudyData,
    sweeps: Mapping[str, KSweep],
    algorithms: Sequence[str],
    indices: Sequence[Index],
    progress: Progress,
) -> pd.DataFrame:
    """One row for each labeling, algorithm and index.

    ``value`` is the labeling's, on the share of the points that it assigns (``coverage``).
    ``prefers`` is "algorithm", "person" or "neither", against the partition that the index chose.
    Leaving awkward points out flatters a labeling, so ``same_points`` cuts that partition down to
    the person's points; ``same_k`` does so to the partition with the person's number of clusters.
    """

    def judge_set(name: str, report: Progress) -> list[tuple[Any, ...]]:
        answers, rows = data.answers_by_set[name], []
        size = max(1, _BATCH // max(1, len(data.sets[name].points)))
        for at in range(0, len(answers) if indices else 0, size):
            rows += _judge(answers[at : at + size], sweeps[name], algorithms, indices, report)
        return rows

    by_set = map_long_jobs(judge_set, list(data.answers_by_set), "Judging labelings", progress)
    frame = pd.DataFrame([row for rows in by_set for row in rows], columns=_COLUMNS)
    return frame.astype({"chosen_k": "Int64"})


def preferences(labelings: pd.DataFrame) -> pd.DataFrame:
    """Sum up `judge_answers` for each algorithm and index, and each of its three comparisons.

    Shares are of the ``labelings`` that can be compared; the others are ``undefined``.
    """
    kinds = "", "same_points_", "same_k_"
    rows = []
    for pair, own in labelings.groupby(["algorithm", "index"], sort=False):
        row = [*pair]
        for kind in kinds:
            known = own[f"{kind}prefers"].dropna()
            row += (
                len(known),
                len(own) - len(known),
                *(known.eq(s).mean() for s in _SHARES.values()),
            )
        rows.append(row)
    names = [kind + name for kind in kinds for name in ("labelings", "undefined", *_SHARES)]
    return pd.DataFrame(rows, columns=["algorithm", "index", *names])


def _judge(
    answers: Sequence[Answer],
    sweep: KSweep,
    algorithms: Sequence[str],
    indices: Sequence[Index],
    progress: Progress,
) -> list[tuple[Any, ...]]:
    labelings = [answer.labels for answer in answers]
    places: dict[tuple[str, int, bytes], int] = {}

    def rival(algorithm: str, k: int | None, assigned: Mask) -> int | None:
        """The place among the labelings of an algorithm's partition of only these points."""
        if not k:
            return None
        key = algorithm, k, np.packbits(assigned).tobytes()
        if key not in places:
            places[key] = len(labelings)
            labelings.append(np.where(assigned, sweep.partition(algorithm, k), UNASSIGNED))
        return places[key]

    planned = []
    for at, answer in enumerate(answers):
        k, assigned = count_clusters(answer.labels), answer.labels != UNASSIGNED
        who = answer.set, answer.participant, answer.showing, answer.group, k, assigned.mean()
        for algorithm, index in product(algorithms, indices):
            ks = sweep.choose(algorithm, index).k, k if k <= sweep.k_max else None
            planned.append((who, algorithm, index, at, [rival(algorithm, k, assigned) for k in ks]))

    judged, rows = sweep.judge(labelings, indices, progress), []
    for who, algorithm, index, at, rivals in planned:
        (value, reason), curve = judged[index.name][at], sweep.curve(algorithm, index)
        theirs = [curve.values[curve.choice.k].value if curve.choice.k else math.nan]
        theirs += [
            math.nan if place is None else judged[index.name][place].value for place in rivals
        ]
        verdicts = [cell for other in theirs for cell in (other, _prefers(index, other, value))]
        reason = reason or curve.choice.reason
        if not reason and any(map(math.isnan, theirs)):
            reason = _NO_RIVAL
        rows.append((*who, algorithm, index.name, value, curve.choice.k, *verdicts, reason))
    return rows


def _prefers(index: Index, of_algorithm: float, of_person: float) -> str | None:
    if math.isnan(of_algorithm) or math.isnan(of_person):
        return None
    if index.beats(of_algorithm, of_person):
        return "algorithm"
    return "person" if index.beats(of_person, of_algorithm) else "neither"
