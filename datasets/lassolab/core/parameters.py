"""Check a parameter's value, with one wording for every refusal."""

import sys
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, NamedTuple

from lassolab.core.errors import InputError


class Rule(NamedTuple):
    """Which values are legal, and how to say so after "must be"."""

    allows: Callable[[Any], bool]
    wording: str


def whole(least: int, most: int = 2**31 - 1) -> Rule:
    """A whole number within inclusive bounds."""
    return Rule(
        lambda value: _is_number(value, Integral) and least <= value <= most,
        f"a whole number from {least} to {most:,}",
    )


def number(
    *,
    above: float | None = None,
    at_least: float | None = None,
    below: float | None = None,
    at_most: float | None = None,
) -> Rule:
    """A finite number within the bounds given."""

    def allows(value: Any) -> bool:
        return (
            _is_number(value, Real)
            and abs(value) <= sys.float_info.max
            and (above is None or value > above)
            and (at_least is None or value >= at_least)
            and (below is None or value < below)
            and (at_most is None or value <= at_most)
        )

    bounds = {"above": above, "at least": at_least, "below": below, "at most": at_most}
    stated = " and ".join(f"{words} {at:g}" for words, at in bounds.items() if at is not None)
    return Rule(allows, f"a number that is {stated}" if stated else "a finite number")


def one_of(*choices: object) -> Rule:
    """One of a few values."""
    return Rule(lambda value: value in choices, "one of " + ", ".join(map(str, choices)))


def optional(rule: Rule) -> Rule:
    """None, or what the rule allows."""
    return Rule(lambda value: value is None or rule.allows(value), f"{rule.wording}, or None")


SEED = optional(whole(0, 2**32 - 1))


def check_parameter(name: str, value: object, rule: Rule) -> None:
    """Raise `InputError` unless the rule allows the value."""
    if not rule.allows(value):
        raise InputError(f"{name} must be {rule.wording}, not {value!r}.")


def _is_number(value: object, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)
