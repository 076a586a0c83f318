"""Run methods on the sets of a study, ready to be scored."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from lassolab.algorithms.catalogue import FLOORS, default_algorithms
from lassolab.algorithms.methods import Methods, named_methods
from lassolab.algorithms.running import run_tasks
from lassolab.algorithms.selection import KSweep, SharedReferences
from lassolab.algorithms.tasks import Outcome, Task
from lassolab.analysis.narrowing import check_answered
from lassolab.analysis.people import most_common_k
from lassolab.core import (
    Answer,
    Clustering,
    InputError,
    Progress,
    StudyData,
    check_labels,
    count_clusters,
    silent,
)
from lassolab.core.parameters import check_parameter, one_of
from lassolab.core.words import counted


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What `run_methods` found.

    Attributes
    ----------
    by_set
        Each method's result, by set and then by method. The floors are always there.
    sweeps
        Each set's partitions and index values, for reuse.
    algorithms, given
        The names of the methods that were asked for, and of the results made elsewhere.
    told_k
        For each method that was told a k, whose it was: "people" or "designed".
    """

    by_set: Mapping[str, Mapping[str, Outcome]]
    sweeps: Mapping[str, KSweep]
    algorithms: Sequence[str]
    given: Sequence[str]
    told_k: Mapping[str, str]


def run_methods(
    data: StudyData,
    sets: Sequence[str],
    algorithms: Methods | None = None,
    labels: Mapping[str, Mapping[str, ArrayLike]] | None = None,
    *,
    against: str = "people",
    reserved: Sequence[str] = (),
    random_state: int = 0,
    progress: Progress = silent,
    **running: Any,
) -> Outcomes:
    """Run each method, and the floors, on the named sets. No method may take a reserved name."""
    defaults = [] if labels else default_algorithms(against)
    asked = named_methods(defaults if algorithms is None else algorithms)
    floors = named_methods(FLOORS)
    given = {name: _given_outcomes(name, by_set, data) for name, by_set in (labels or {}).items()}
    if taken := given.keys() & {*asked, *FLOORS, *reserved}:
        raise InputError(f"The name {min(taken)!r} is taken by another method. Rename the labels.")
    for name, method in asked.items():
        if name in reserved or (name in floors and method.spec != floors[name].spec):
            raise InputError(f"The name {name!r} is taken by another method. Choose another.")

    tasks = set_tasks(data, sets, against, random_state)
    outcomes = run_tasks(asked | floors, tasks, progress=progress, **running)
    if algorithms is not None:  # a default that fails is no user's mistake
        for name in asked:
            if all(by_method[name].failed for by_method in outcomes.values()):
                raise InputError(f"{name} failed on every set: {outcomes[sets[0]][name].reason}")
    told_k = {
        name: outcome.told_k
        for by_method in outcomes.values()
        for name, outcome in by_method.items()
        if outcome.told_k
    }
    for name, by_method in outcomes.items():
        by_method |= {method: by_set[name] for method, by_set in given.items()}
    sweeps = {name: task.sweep for name, task in tasks.items()}
    return Outcomes(outcomes, sweeps, list(asked), list(given), told_k)


def reference_answers(data: StudyData, against: str) -> Mapping[str, list[Answer]]:
    """Each set's answers to score against: the "people"'s, or its "designed" labels as one."""
    check_parameter("against", against, one_of("people", "designed"))
    if against == "people":
        check_answered(data)
        return data.answers_by_set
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


def set_tasks(
    data: StudyData, sets: Sequence[str], against: str, random_state: int
) -> dict[str, Task]:
    """Give each named set's points, with the people's k and the designed k."""
    tasks = {}
    shared: SharedReferences = {}
    for name in sets:
        point_set, answers = data.sets[name], data.answers_by_set.get(name, [])
        designed = None if point_set.labels is None else count_clusters(point_set.labels) or None
        tasks[name] = Task(
            point_set.points,
            people_k=most_common_k(answers),
            designed_k=designed,
            random_state=random_state,
            against=against,
            shared_references=shared,
        )
    return tasks


def outcome_notes(by_set: Mapping[str, Mapping[str, Outcome]]) -> list[str]:
    """Say which methods worked from a sample, and which warned, with the number of sets."""
    counts = Counter(
        (method, outcome.note)
        for by_method in by_set.values()
        for method, outcome in by_method.items()
        if outcome.note
    )
    alike: dict[tuple[str, int], list[str]] = {}
    for (method, note), count in counts.items():
        alike.setdefault((note, count), []).append(method)
    return [
        f"On {counted(count, 'set')}, {', '.join(methods)} {note}."
        for (note, count), methods in alike.items()
    ]


def _given_outcomes(
    method: str, by_set: Mapping[str, ArrayLike], data: StudyData
) -> dict[str, Outcome]:
    outcomes = dict.fromkeys(data.sets, Outcome(None, "the labels leave this set out"))
    for name, labels in by_set.items():
        if name not in data.sets:
            raise InputError(f"The labels {method!r} name a set {name!r} that {data.name} lacks.")
        try:
            checked = check_labels(labels, n=len(data.sets[name].points))
        except InputError as error:
            raise InputError(f"The labels {method!r}, set {name!r}: {error}") from error
        outcomes[name] = Outcome(Clustering.from_labels(checked))
    return outcomes
