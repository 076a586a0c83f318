"""What answers can be told apart by: the person's group, a factor, or a column about the sets."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from lassolab.core import Answer, InputError, StudyData


class Variable(NamedTuple):
    """One way to sort answers.

    Attributes
    ----------
    name, column
        What the researcher calls it, and its column in tables, such as ``factor_size``.
    kind
        Whether it is the "group", a "factor", or a column about each "set".
    value_of
        An answer's value, which is empty where there is none.
    """

    name: str
    column: str
    kind: Literal["group", "factor", "set"]
    value_of: Callable[[Answer], str]


GROUP = Variable("group", "group", "group", lambda answer: answer.group)


def variables(data: StudyData) -> list[Variable]:
    """The group, then each factor, then each column about the sets."""
    factors = dict.fromkeys([*data.factors, *(name for a in data.answers for name in a.levels)])
    attributes = dict.fromkeys(name for each in data.sets.values() for name in each.attributes)
    return [GROUP, *map(_factor, factors), *(_attribute(name, data) for name in attributes)]


def find_variable(data: StudyData, name: str) -> Variable:
    """Look one up by its column, or else by its name."""
    known = variables(data)
    found = [each for each in known if each.column == name]
    found = found or [each for each in known if each.name == name]
    if len(found) > 1:
        columns = " or ".join(repr(each.column) for each in found)
        raise InputError(f"In {data.name}, {name!r} has two meanings. Say {columns}.")
    if not found:
        names = ", ".join(repr(each.name) for each in known)
        raise InputError(
            f"{data.name} has no factor or column of the sets named {name!r}. It has: {names}."
        )
    return found[0]


def values_of(variable: Variable, data: StudyData) -> list[str]:
    """The values that occur, in order. Numbers are sorted as numbers, so 5 comes before 30."""
    if variable.kind == "set":
        found = {each.attributes.get(variable.name, "") for each in data.sets.values()}
    else:
        found = set(map(variable.value_of, data.answers))
    values = sorted(found - {""})
    try:
        return sorted(values, key=float)
    except ValueError:
        return values


def _factor(name: str) -> Variable:
    return Variable(name, f"factor_{name}", "factor", lambda answer: answer.levels.get(name, ""))


def _attribute(name: str, data: StudyData) -> Variable:
    def value_of(answer: Answer) -> str:
        return data.sets[answer.set].attributes.get(name, "")

    return Variable(name, f"set_{name}", "set", value_of)
