"""Index values of people's own labelings, beside those of the algorithms' partitions."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd

from lassolab.algorithms.selection import KSweep, beats
from lassolab.core import Progress, StudyData, count_clusters
from lassolab.metrics.indices import Value
from lassolab.metrics.slices import map_long_jobs

_COLUMNS = (
    "set", "participant", "showing", "group", "k_person", "coverage", "algorithm", "index", "value",
    "chosen_k", "chosen_value", "prefers", "same_k_value", "same_k_prefers", "reason",
)  # fmt: skip
_NONE = Value(math.nan)


def judge_answers(
    data: StudyData,
    sweeps: Mapping[str, KSweep],
    algorithms: Sequence[str],
    indices: Sequence[str],
    progress: Progress,
) -> pd.DataFrame:
    """One row for each labeling, algorithm and index but the gap statistic, which judges only k.

    ``value`` is the labeling's, on the share of the points that it assigns (``coverage``).
    ``prefers`` is "algorithm", "person" or "neither", against the partition that the index chose;
    ``same_k_prefers`` is against the algorithm's partition with as many clusters as the person's.
    """
    indices = [index for index in indices if index != "gap"]

    def judge_set(name: str, report: Progress) -> list[tuple[Any, ...]]:
        answers, sweep, rows = data.answers_by_set[name], sweeps[name], []
        judged = sweep.judge([answer.labels for answer in answers], indices, report)
        for at, answer in enumerate(answers):
            k, coverage = count_clusters(answer.labels), float((answer.labels >= 0).mean())
            for algorithm, index in product(algorithms, indices):
                (value, reason), curve = judged[index][at], sweep.curve(algorithm, index)
                chosen, same_k = (
                    curve.values.get(at, _NONE).value for at in (curve.choice.k or 0, k)
                )
                rows.append((
                    name, answer.participant, answer.showing, answer.group, k, coverage, algorithm,
                    index, value, curve.choice.k, chosen, _prefers(index, chosen, value), same_k,
                    _prefers(index, same_k, value), reason or curve.choice.reason,
                ))  # fmt: skip
        return rows

    by_set = map_long_jobs(judge_set, list(data.answers_by_set), "Judging labelings", progress)
    frame = pd.DataFrame([row for rows in by_set for row in rows], columns=_COLUMNS)
    return frame.astype({"chosen_k": "Int64"})


def preferences(labelings: pd.DataFrame) -> pd.DataFrame:
    """Sum up `judge_answers` for each algorithm and index.

    Shares are of the ``labelings`` that can be compared; the others are ``undefined``.
    """

    def shares(verdicts: pd.Series) -> list[float]:
        known = verdicts.dropna()
        return [
            len(known),
            *((known == side).mean() for side in ("algorithm", "person", "neither")),
        ]

    rows = [
        (
            *pair,
            own["prefers"].isna().sum(),
            *shares(own["prefers"]),
            *shares(own["same_k_prefers"]),
        )
        for pair, own in labelings.groupby(["algorithm", "index"], sort=False)
    ]
    counts = ["labelings", "prefers_algorithm", "prefers_person", "tied"]
    columns = ["algorithm", "index", "undefined", *counts, *(f"same_k_{name}" for name in counts)]
    return pd.DataFrame(rows, columns=columns)


def _prefers(index: str, of_algorithm: float, of_person: float) -> str | None:
    if math.isnan(of_algorithm) or math.isnan(of_person):
        return None
    if beats(index, of_algorithm, of_person):
        return "algorithm"
    return "person" if beats(index, of_person, of_algorithm) else "neither"
