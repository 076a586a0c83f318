"""Index values of people's own labelings, beside those of the algorithms' partitions."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lassolab.algorithms.selection import Curve, KSweep
from lassolab.compute.slices import map_long_jobs
from lassolab.core import UNASSIGNED, Answer, Mask, Progress, StudyData, count_clusters
from lassolab.metrics.index import Index, Value

_COLUMNS = (
    "set", "participant", "showing", "group", "k_person", "coverage", "algorithm", "index", "value",
    "chosen_k", "chosen_value", "prefers", "same_points_value", "same_points_prefers",
    "same_k_value", "same_k_prefers", "reason",
)  # fmt: skip
_SHARES = {"prefers_algorithm": "algorithm", "prefers_person": "person", "tied": "neither"}
_NO_RIVAL = "a partition has no value on the person's points, or their k was not tried"
_BATCH = 2_000_000  # answers times points that are judged at once


class _Rivals(NamedTuple):
    """The places, among the judged labelings, of partitions cut down to one person's points."""

    same_points: int | None
    same_k: int | None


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

    def judge_set(name: str, report: Progress) -> list[dict[str, Any]]:
        answers, rows = data.answers_by_set[name], []
        size = max(1, _BATCH // max(1, len(data.sets[name].points)))
        for at in range(0, len(answers), size):
            rows += _judge(answers[at : at + size], sweeps[name], algorithms, indices, report)
        return rows

    names = list(data.answers_by_set) if indices else []
    by_set = map_long_jobs(judge_set, names, "Judging labelings", progress)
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
            row += [len(known), len(own) - len(known)]
            row += [known.eq(preferred).mean() for preferred in _SHARES.values()]
        rows.append(row)
    names = [kind + name for kind in kinds for name in ("labelings", "undefined", *_SHARES)]
    return pd.DataFrame(rows, columns=["algorithm", "index", *names])


def _judge(
    answers: Sequence[Answer],
    sweep: KSweep,
    algorithms: Sequence[str],
    indices: Sequence[Index],
    progress: Progress,
) -> list[dict[str, Any]]:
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
        person = {
            "set": answer.set,
            "participant": answer.participant,
            "showing": answer.showing,
            "group": answer.group,
            "k_person": k,
            "coverage": assigned.mean(),
        }
        for algorithm, index in product(algorithms, indices):
            rivals = _Rivals(
                same_points=rival(algorithm, sweep.choose(algorithm, index).k, assigned),
                same_k=rival(algorithm, k, assigned) if k <= sweep.k_max else None,
            )
            planned.append((at, person | {"algorithm": algorithm}, index, rivals))

    judged = sweep.judge(labelings, indices, progress)
    return [
        row | _verdicts(index, sweep.curve(row["algorithm"], index), judged[index.name], at, rivals)
        for at, row, index, rivals in planned
    ]


def _verdicts(
    index: Index, curve: Curve, judged: list[Value], at: int, rivals: _Rivals
) -> dict[str, Any]:
    """Hold the labeling at one place against the index's own choice, and against its rivals."""
    value, choice = judged[at].value, curve.choice
    chosen = curve.values[choice.k].value if choice.k else math.nan
    same_points, same_k = (math.nan if place is None else judged[place].value for place in rivals)
    lacks_a_rival = any(map(math.isnan, (chosen, same_points, same_k)))
    return {
        "index": index.name,
        "value": value,
        "chosen_k": choice.k,
        "chosen_value": chosen,
        "prefers": _prefers(index, chosen, value),
        "same_points_value": same_points,
        "same_points_prefers": _prefers(index, same_points, value),
        "same_k_value": same_k,
        "same_k_prefers": _prefers(index, same_k, value),
        "reason": judged[at].reason or choice.reason or (_NO_RIVAL if lacks_a_rival else ""),
    }


def _prefers(index: Index, of_algorithm: float, of_person: float) -> str | None:
    if math.isnan(of_algorithm) or math.isnan(of_person):
        return None
    if index.beats(of_algorithm, of_person):
        return "algorithm"
    return "person" if index.beats(of_person, of_algorithm) else "neither"
