"""Choose the answers that are analysed, or split a study into parts that are analysed apart."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lassolab.algorithms.sampling import sample_rows
from lassolab.analysis.people import first_answers, tiny_clusters
from lassolab.analysis.variables import GROUP, Variable, find_variable, values_of
from lassolab.core import UNASSIGNED, InputError, Labels, StudyData
from lassolab.core.errors import NoAnswersError
from lassolab.core.parameters import SEED, check_parameter, whole
from lassolab.core.words import counted


def narrow(
    data: StudyData,
    *,
    group: str | None = None,
    levels: Mapping[str, str] | None = None,
    first_showing: bool = False,
    keep_timed_out: bool = False,
    tiny_as_outliers: bool = False,
    max_points: int | None = None,
    random_state: int = 0,
) -> StudyData:
    """Choose what is analysed. Every analysis takes the result.

    Parameters
    ----------
    data
        A study, as `Study.load` gives it.
    group
        Keep only this group's people.
    levels
        Keep only these levels of factors, or these values of the sets' columns.
    first_showing
        Keep only each person's first showing of a set under each condition.
    keep_timed_out
        Count trials that the time limit ended as answers. By default they are left out, as the
        person had not finished. Narrowing the result again does not change this choice.
    tiny_as_outliers
        Treat the points of people's tiny clusters as unassigned.
    max_points, random_state
        Keep a sample of this many points from any larger set, drawn with this seed.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> data = example_study()
    >>> len(data.answers), len(narrow(data, group="child", levels={"size": "small"}).answers)
    (48, 12)
    """
    if group is not None:
        data = _only(data, GROUP, group)
    for name, value in (levels or {}).items():
        data = _only(data, find_variable(data, name), str(value))
    answers = list(data.answers)
    if first_showing:  # before the time-outs go, as a second try is no first showing
        answers = first_answers(answers, per_condition=True)
    if data.timed_out is None:
        left_out = () if keep_timed_out else tuple(a for a in answers if a.timed_out)
        answers = [answer for answer in answers if keep_timed_out or not answer.timed_out]
        data = replace(data, timed_out=left_out)
    if tiny_as_outliers:
        answers = [replace(answer, labels=_without_tiny(answer.labels)) for answer in answers]
    narrowed = replace(data, answers=tuple(answers))
    return narrowed if max_points is None else _sample(narrowed, max_points, random_state)


def split(data: StudyData, by: str) -> dict[str, StudyData]:
    """Split a study into a part for each group, level or value of a column about the sets.

    Parameters
    ----------
    data
        A study, narrowed or not.
    by
        "group", or the name of a factor or of a column about the sets.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> {level: len(part.answers) for level, part in split(example_study(), "size").items()}
    {'large': 24, 'small': 24}
    """
    variable, data = find_variable(data, by), narrow(data)
    parts = {value: _only(data, variable, value) for value in values_of(variable, data)}
    if data.answers:  # a value whose sets no one has seen has nothing to analyse
        parts = {value: part for value, part in parts.items() if part.answers}
    if not parts:
        check_answered(data)
        raise InputError(f"No answer in {data.name} has a value of {by!r} to split by.")
    return parts


def for_each(
    data: StudyData, by: str | None, table_of: Callable[[StudyData], pd.DataFrame]
) -> pd.DataFrame:
    """Make a table for each part of `split`, and `stack` them.

    Parameters
    ----------
    data, by
        As for `split`. Without ``by``, the table is of the whole study.
    table_of
        Any analysis.

    Examples
    --------
    >>> from lassolab.analysis import Agreement, example_study
    >>> table = for_each(example_study(), "group", lambda part: Agreement(part).table())
    >>> table[["group", "set", "most_common_k"]]
       group   set  most_common_k
    0  adult  wide              2
    1  adult  tall              2
    2  child  wide              4
    3  child  tall              4
    """
    if by is None:
        return table_of(data)
    return stack({value: table_of(part) for value, part in split(data, by).items()}, data, by)


def stack(tables: Mapping[str, pd.DataFrame], data: StudyData, by: str) -> pd.DataFrame:
    """Join a table for each part of `split`. A first column tells them apart, if none does yet.

    Parameters
    ----------
    tables
        By the part's name.
    data, by
        As for `split`.

    Examples
    --------
    >>> from lassolab.analysis import example_study
    >>> stack({"small": pd.DataFrame({"ce": [0.5]})}, example_study(), "size")
      factor_size   ce
    0       small  0.5
    """
    column = find_variable(data, by).column
    marked = [
        table if column in table else table.assign(**{column: value})[[column, *table.columns]]
        for value, table in tables.items()
    ]
    return pd.concat([table for table in marked if len(table)] or marked, ignore_index=True)


def take_narrowing(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Part the keywords of `narrow` from the others. Both get the seed."""
    names = inspect.signature(narrow).parameters
    check_parameter("random_state", options.get("random_state", 0), SEED)
    return (
        {name: value for name, value in options.items() if name in names},
        {n: value for n, value in options.items() if n not in names or n == "random_state"},
    )


def labels_within(
    labels: Mapping[str, Mapping[str, ArrayLike]], part: StudyData, study: StudyData
) -> dict[str, dict[str, ArrayLike]]:
    """Results made elsewhere, without the sets that narrowing took out of a study."""
    gone = study.sets.keys() - part.sets.keys()
    return {
        method: {name: each for name, each in by_set.items() if name not in gone}
        for method, by_set in labels.items()
    }


def check_answered(data: StudyData) -> None:
    """Raise `NoAnswersError` if a narrowed study has nothing to analyse."""
    if data.answers:
        return
    if data.timed_out:
        trials = counted(len(data.timed_out), "trial")
        raise NoAnswersError(
            f"{data.name} has no finished labelings, only {trials} that the time limit ended.",
            timed_out=True,
        )
    raise NoAnswersError(f"{data.name} has no finished labelings yet.")


def describe_time_outs(data: StudyData) -> list[str]:
    """A sentence on the trials that the time limit ended, if there are any."""
    if data.timed_out:
        return [f"Left out {counted(len(data.timed_out), 'trial')} that timed out."]
    if kept := sum(answer.timed_out for answer in data.answers):
        return [f"Kept {counted(kept, 'trial')} that timed out, as drawn when time ran out."]
    return []


def _only(data: StudyData, variable: Variable, value: str) -> StudyData:
    if value not in (known := values_of(variable, data)):
        listed = ", ".join(map(repr, known)) or "none"
        if variable is not GROUP:
            raise InputError(
                f"{data.name} has no answers where {variable.name} is {value!r}. It is: {listed}."
            )
        if value or all(answer.group for answer in data.answers):  # "" is those in no group
            raise InputError(f"{data.name} has no answers from group {value!r}. Groups: {listed}.")
    sets = data.sets
    if variable.kind == "set":
        sets = {name: s for name, s in sets.items() if s.attributes.get(variable.name) == value}
    answers = tuple(answer for answer in data.answers if variable.value_of(answer) == value)
    timed_out = data.timed_out and tuple(a for a in data.timed_out if variable.value_of(a) == value)
    return replace(data, sets=sets, answers=answers, timed_out=timed_out)


def _without_tiny(labels: Labels) -> Labels:
    return np.where(np.append(tiny_clusters(labels), False)[labels], np.int32(UNASSIGNED), labels)


def _sample(data: StudyData, max_points: int, random_state: int) -> StudyData:
    check_parameter("max_points", max_points, whole(1))
    kept, sets = {}, {}
    for name, full in data.sets.items():
        sample = sample_rows(len(full.points), max_points, random_state)
        kept[name] = rows = slice(None) if sample is None else sample
        sets[name] = replace(
            full,
            points=full.points[rows],
            labels=None if full.labels is None else full.labels[rows],
            ids=None if full.ids is None else full.ids[rows],
            original=None if full.original is None else full.original[rows],
        )
    answers = (replace(answer, labels=answer.labels[kept[answer.set]]) for answer in data.answers)
    return replace(data, sets=sets, answers=tuple(answers))
