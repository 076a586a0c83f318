"""Score methods against every person's labeling of every set."""

import math
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd
from numpy.typing import ArrayLike

from lassolab import metrics
from lassolab.algorithms.methods import Methods
from lassolab.algorithms.selection import KSweep
from lassolab.algorithms.tasks import Outcome
from lassolab.analysis.ceiling import BEST, CEILING, FINDING, Edge, find_ceiling
from lassolab.analysis.comparing import all_measures, content_key
from lassolab.analysis.covariates import TRIAL_KEY, covariates
from lassolab.analysis.narrowing import narrow
from lassolab.analysis.outcomes import reference_answers, run_methods
from lassolab.core import Answer, Clustering, Progress, StudyData, silent, track
from lassolab.core.parameters import SEED, check_parameter

_SCORED = [name for name, measure in metrics.MEASURES.items() if measure.in_score]
HEADLINE_MEASURES = ("ce", "ari")
OTHER_MEASURES = tuple(name for name in _SCORED if name not in (*HEADLINE_MEASURES, "coverage"))
AGREEMENT_MEASURES = (*HEADLINE_MEASURES, *OTHER_MEASURES)
_MEASURED = tuple(dict.fromkeys(["f1", "entropy", "ce", "ari", *_SCORED]))  # the columns' order
COLUMNS = (
    "set", "method", "participant", "showing", "k_found", "k_person", *_MEASURED, "group", "fitted",
    "reason",
)  # fmt: skip

_Row = tuple[Any, ...]


class _Result(NamedTuple):
    """One clustering against one answer."""

    k_found: int | None
    k_person: int
    values: dict[str, float]
    reason: str


@dataclass(frozen=True, eq=False)
class Scores:
    """What `score` found.

    Attributes
    ----------
    rows
        One row for each set, method, participant and showing. An undefined value is NaN, and
        ``reason`` says why. ``fitted`` marks a model that was fitted to that very set. The further
        columns describe the trial and the set.
    bounds
        Rows of the same kind for the floors that were not asked for, and for both edges of the
        ceiling.
    outcomes
        Each method's result, by set and then by method.
    sweeps
        Each set's partitions and index values, for reuse.
    told_k
        For each method that was told a k, whose it was: "people" or "designed".
    algorithms, against, random_state, data
        What was scored, against what, with which seed, and on which narrowed study.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> scores = score(example_study(), ["kmeans:k=4"])
    >>> len(scores.rows), scores.people, scores.by_set.loc[0, "ce"].item()
    (48, 12, 0.25)
    """

    rows: pd.DataFrame
    bounds: pd.DataFrame
    outcomes: Mapping[str, Mapping[str, Outcome]]
    sweeps: Mapping[str, KSweep]
    algorithms: Sequence[str]
    told_k: Mapping[str, str]
    against: str
    random_state: int
    data: StudyData

    @cached_property
    def people(self) -> int:
        """How many people's answers the study holds."""
        return len({answer.participant for answer in self.data.answers})

    @cached_property
    def with_bounds(self) -> pd.DataFrame:
        """The methods' rows, and those of the floors and the ceiling."""
        return pd.concat([self.rows, self.bounds], ignore_index=True)

    @cached_property
    def by_set(self) -> pd.DataFrame:
        """Each method's means on each set, over a person's showings and then over people.

        The ceiling's ``k_found`` is the mean of the people's own.
        """
        rows = self.with_bounds.astype({"k_found": float})
        rows["k_found"] = rows["k_found"].mask(rows["method"] == CEILING, rows["k_person"])
        columns = [*AGREEMENT_MEASURES, "coverage", "k_found", "fitted"]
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
    data
        A study, narrowed or not. Timed-out trials are left out unless `narrow` has kept them.
    algorithms
        A SPEC, an estimator or a function from points to labels; a list of them; or a dict that
        names them. None means the default set, unless ``labels`` are given.
    labels
        Results made elsewhere: for each method's name, a label array for each set's name.
    against : {"people", "designed"}
        The participants' answers, or the sets' designed labels.
    **running
        ``scheduler``, the address of a Dask cluster to run on; and the ``time_limit`` in seconds
        and ``memory_limit`` in megabytes of a user's code on one set.
    random_state, progress
        The seed of the methods, the ceiling and the intervals, and where to report progress.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> rows = score(example_study(), ["kmeans:k=4"]).rows
    >>> rows.groupby("group")["ce"].mean().to_dict()
    {'adult': 0.5, 'child': 0.0}
    """
    check_parameter("random_state", random_state, SEED)
    data = narrow(data)
    references = reference_answers(data, against)
    ran = run_methods(
        data, list(references), algorithms, labels, against=against, reserved=[CEILING, BEST],
        random_state=random_state, progress=progress, **running,
    )  # fmt: skip
    rows, ceilings = [], []
    # The steps are too many and too small to gain from threads.
    for name, report in _each_set(references, "Scoring", progress):
        hidden = _as_clusterings(references[name])
        rows += _rows(references[name], hidden, ran.by_set[name])
        if against == "people":
            ceilings += _ceiling(references[name], hidden, random_state, report)
    answers = [answer for each in references.values() for answer in each]
    frame = _frame(rows + ceilings).merge(covariates(data, answers), how="left", on=TRIAL_KEY)
    asked = frame["method"].isin([*ran.algorithms, *ran.given])
    return Scores(
        rows=frame[asked].reset_index(drop=True),
        bounds=frame[~asked].reset_index(drop=True),
        outcomes=ran.by_set,
        sweeps=ran.sweeps,
        algorithms=ran.algorithms,
        told_k=ran.told_k,
        against=against,
        random_state=random_state,
        data=data,
    )


def ceiling_rows(
    data: StudyData, random_state: int = 0, progress: Progress = silent
) -> pd.DataFrame:
    """Score each answer against both edges of the ceiling, in the rows of `score`."""
    rows = []
    for name, report in _each_set(data.answers_by_set, FINDING, progress):
        answers = data.answers_by_set[name]
        rows += _ceiling(answers, _as_clusterings(answers), random_state, report)
    return _frame(rows)


def _each_set(
    names: Collection[str], task: str, progress: Progress
) -> Iterator[tuple[str, Progress]]:
    """Yield each name, with a callback by which the work on that set can be cancelled."""
    for done, name in enumerate(track(names, task, progress)):
        yield name, lambda *_, done=done: progress(task, done, len(names))


def _as_clusterings(answers: list[Answer]) -> list[Clustering]:
    return [Clustering.from_labels(answer.labels) for answer in answers]


def _rows(
    answers: list[Answer], hidden: list[Clustering], outcomes: Mapping[str, Outcome]
) -> list[_Row]:
    """Methods often give one and the same result, which is then compared only once."""
    compared: dict[Hashable, list[_Result]] = {}
    rows = []
    for method, outcome in outcomes.items():
        key = outcome.reason if outcome.clustering is None else content_key(outcome.clustering)
        if key not in compared:
            compared[key] = [_compare(each, outcome) for each in hidden]
        rows += [
            _row(answer, method, result, fitted=outcome.fitted)
            for answer, result in zip(answers, compared[key], strict=True)
        ]
    return rows


def _ceiling(
    answers: list[Answer], hidden: list[Clustering], random_state: int, progress: Progress
) -> list[_Row]:
    ceiling = find_ceiling(answers, random_state, progress)
    cautious, far = [], []
    for at, answer in enumerate(answers):
        others = best = _compare(hidden[at], Outcome(None, "no one else labeled the set"))
        if ceiling is not None:
            predicted = _compare(hidden[at], Outcome(ceiling.predictions[at]))
            others = _on_edge(predicted, ceiling.cautious, at)
            best = _on_edge(best._replace(reason=""), ceiling.far, at)
        cautious.append(_row(answer, CEILING, others))
        far.append(_row(answer, BEST, best))
    return cautious + far


def _on_edge(result: _Result, edge: Edge, answer: int) -> _Result:
    """CE and ARI each have an answer of their own on an edge, so there is no one k."""
    values = result.values | {"ce": edge.ce[answer], "ari": edge.ari[answer]}
    return result._replace(k_found=None, values=values)


def _row(answer: Answer, method: str, result: _Result, *, fitted: bool = False) -> _Row:
    """The values of `COLUMNS`."""
    return (
        answer.set, method, answer.participant, answer.showing, result.k_found, result.k_person,
        *result.values.values(), answer.group, fitted, result.reason,
    )  # fmt: skip


def _compare(hidden: Clustering, outcome: Outcome) -> _Result:
    found, k_person = outcome.clustering, len(hidden)
    if found is None:
        return _Result(None, k_person, dict.fromkeys(_MEASURED, math.nan), outcome.reason)
    values = all_measures(hidden, found, names=_MEASURED)
    if k_person == 0:
        values["entropy"] = math.nan
    return _Result(len(found), k_person, values, _why_undefined(hidden, found))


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
    types = dict.fromkeys([*AGREEMENT_MEASURES, "coverage"], "float64") | {
        "k_found": "Int64",
        "fitted": bool,
    }
    return pd.DataFrame(list(rows), columns=COLUMNS).astype(types)
