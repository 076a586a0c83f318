"""Score methods against every person's labeling of every set."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lassolab import metrics
from lassolab.algorithms.methods import Outcome
from lassolab.algorithms.selection import KSweep
from lassolab.analysis.comparing import all_measures
from lassolab.analysis.consensus import Consensus
from lassolab.analysis.outcomes import Methods, run_methods
from lassolab.analysis.people import first_answers
from lassolab.compute.slices import map_long_jobs
from lassolab.core import Answer, Clustering, InputError, Progress, StudyData, silent, track
from lassolab.core.parameters import SEED, check_parameter, one_of

CEILING = "other people"
_SCORED = [name for name, measure in metrics.MEASURES.items() if measure.in_score]
# The measures of agreement. The headline ones come first.
MEASURES = ("ce", "ari", *(name for name in _SCORED if name not in ("ce", "ari", "coverage")))
_MEASURED = tuple(dict.fromkeys(["f1", "entropy", "ce", "ari", *_SCORED]))
COLUMNS = (
    "set", "method", "participant", "showing", "k_found", "k_person", *_MEASURED, "group", "fitted",
    "reason",
)  # fmt: skip

_CONSENSUS = "Finding consensus"
_Row = tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Scores:
    """What `score` found.

    Attributes
    ----------
    rows
        One row for each set, method, participant and showing. An undefined value is NaN, and
        ``reason`` says why. ``fitted`` marks a model that was fitted to that very set.
    bounds
        Rows of the same kind for the floors that were not asked for, and for the ceiling.
    outcomes
        Each method's result, by set and then by method.
    sweeps
        Each set's partitions and index values, for reuse.
    told_k
        For each method that was told a k, whose it was: "people" or "designed".
    """

    rows: pd.DataFrame
    bounds: pd.DataFrame
    outcomes: Mapping[str, Mapping[str, Outcome]]
    sweeps: Mapping[str, KSweep]
    algorithms: Sequence[str]
    told_k: Mapping[str, str]
    against: str
    random_state: int

    @cached_property
    def with_bounds(self) -> pd.DataFrame:
        """The methods' rows, and those of the floors and the ceiling."""
        return pd.concat([self.rows, self.bounds], ignore_index=True)

    @cached_property
    def by_set(self) -> pd.DataFrame:
        """Each method's means on each set, over a person's showings and then over people."""
        rows = self.with_bounds.astype({"k_found": float})
        columns = [*MEASURES, "coverage", "k_found", "fitted"]
        people = rows.groupby(["set", "method", "participant"], sort=False)[columns].mean()
        sets = people.groupby(["set", "method"], sort=False)
        means = sets.mean().astype({"fitted": bool})
        return means.assign(ce_best_person=sets["ce"].min()).reset_index()


def score(
    data: StudyData,
    algorithms: Methods | None = None,
    labels: Mapping[str, Mapping[str, ArrayLike]] | None = None,
    *,
    against: str = "people",
    random_state: int = 0,
    progress: Progress = silent,
    **running: Any,
) -> Scores:
    """Run each method on each set, and compare its result with each answer.

    Parameters
    ----------
    algorithms
        SPECs. None means the default set, unless ``labels`` are given.
    labels
        Results made elsewhere: for each method's name, a label array for each set's name.
    against : {"people", "designed"}
        The participants' answers, or the sets' designed labels.
    **running
        Where users' code runs, and under which limits. See `run_methods`.
    """
    check_parameter("against", against, one_of("people", "designed"))
    check_parameter("random_state", random_state, SEED)
    references = _designed_answers(data) if against == "designed" else _people_answers(data)
    ran = run_methods(
        data, list(references), algorithms, labels, against=against, reserved=[CEILING],
        random_state=random_state, progress=progress, **running,
    )  # fmt: skip
    rows = []
    for name in track(references, "Scoring", progress):  # too many small steps to gain from threads
        rows += _rows(references[name], ran.by_set[name])
        rows += _ceiling(references[name]) if against == "people" else []
    frame = _frame(rows)
    asked = frame["method"].isin([*ran.algorithms, *ran.given])
    return Scores(
        frame[asked].reset_index(drop=True),
        frame[~asked].reset_index(drop=True),
        ran.by_set,
        ran.sweeps,
        ran.algorithms,
        ran.told_k,
        against,
        random_state,
    )


def ceiling_rows(data: StudyData, progress: Progress = silent) -> pd.DataFrame:
    """Score each answer against the consensus of the other people, in the rows of `score`."""
    by_set = map_long_jobs(_ceiling, list(data.answers_by_set.values()), _CONSENSUS, progress)
    return _frame(row for rows in by_set for row in rows)


def _people_answers(data: StudyData) -> Mapping[str, list[Answer]]:
    if not data.answers:
        raise InputError(
            f"{data.name} has no finished labelings to score yet. Collect some with "
            "`lassolab session`, or score against the built-in sets' designed labels with "
            "`--against designed`."
        )
    return data.answers_by_set


def _designed_answers(data: StudyData) -> Mapping[str, list[Answer]]:
    designed = {
        name: [Answer(name, "designed", 1, point_set.labels)]
        for name, point_set in data.sets.items()
        if point_set.labels is not None
    }
    if not designed:
        raise InputError(
            f"No set in {data.name} has designed labels. Score against people instead."
        )
    return designed


def _rows(answers: list[Answer], outcomes: Mapping[str, Outcome]) -> list[_Row]:
    """Methods often give one and the same result, which is then compared only once."""
    hidden = [Clustering.from_labels(answer.labels) for answer in answers]
    compared: dict[Hashable, list[_Row]] = {}
    rows = []
    for method, outcome in outcomes.items():
        key = _identity(outcome)
        if key not in compared:
            compared[key] = [_compare(each, outcome) for each in hidden]
        rows += [
            _row(answer, method, outcome.fitted, result)
            for answer, result in zip(answers, compared[key], strict=True)
        ]
    return rows


def _identity(outcome: Outcome) -> Hashable:
    found = outcome.clustering
    if found is None or found.subspaces is not None:
        return id(outcome)
    return found.offsets.tobytes(), found.members.tobytes()


def _ceiling(answers: list[Answer], progress: Progress = silent) -> list[_Row]:
    voters = first_answers(answers)
    consensus = Consensus([voter.labels for voter in voters])
    place = {voter.participant: at for at, voter in enumerate(voters)}
    rows, last, others = [], None, Outcome(None, "no one else labeled the set")
    for answer in track(answers, _CONSENSUS, progress):
        if len(voters) > 1:
            labels = consensus.without(place[answer.participant])
            if last is None or not np.array_equal(labels, last):  # one person seldom changes it
                last, others = labels, Outcome(Clustering.from_labels(labels))
        result = _compare(Clustering.from_labels(answer.labels), others)
        rows.append(_row(answer, CEILING, False, result))
    return rows


def _row(answer: Answer, method: str, fitted: bool, result: _Row) -> _Row:
    *values, reason = result
    return (
        answer.set,
        method,
        answer.participant,
        answer.showing,
        *values,
        answer.group,
        fitted,
        reason,
    )


def _compare(hidden: Clustering, outcome: Outcome) -> _Row:
    found, reason = outcome.clustering, outcome.reason
    values = dict.fromkeys(_MEASURED, math.nan)
    if found is not None:
        values = all_measures(hidden, found, names=_MEASURED)
        if len(hidden) == 0:
            values["entropy"] = math.nan
        reason = _why_undefined(hidden, found)
    return None if found is None else len(found), len(hidden), *values.values(), reason


def _why_undefined(hidden: Clustering, found: Clustering) -> str:
    reasons = []
    if len(hidden) == 0:
        reasons.append("no F1 or entropy, as the person drew no cluster")
    elif found.n_covered == 0:
        reasons.append("no entropy, as no cluster was found")
    if found.overlaps:
        reasons.append("no ARI, as the found clusters overlap")
    return "; ".join(reasons)


def _frame(rows: Iterable[_Row]) -> pd.DataFrame:
    types = dict.fromkeys([*MEASURES, "coverage"], "float64") | {"k_found": "Int64", "fitted": bool}
    return pd.DataFrame(list(rows), columns=COLUMNS).astype(types)
