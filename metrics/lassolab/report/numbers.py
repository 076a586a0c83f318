"""Numbers as the page and its figures print them. An undefined value is a dash, never 0."""

import pandas as pd

from lassolab.analysis.group_measures import GROUP_MEASURES

DASH = "–"


def is_known(value: object) -> bool:
    """Whether a table's cell holds a value."""
    return not pd.isna(value)


def fixed(value: float, digits: int = 3) -> str:
    """Write a number with so many decimals, and a true minus sign."""
    return _write(value, f"z,.{digits}f")


def signed(value: float) -> str:
    """Write a difference with its sign."""
    return _write(value, "+z.3f")


def interval(low: float, high: float, digits: int = 3) -> str:
    """Write the two ends of an interval."""
    return f"{fixed(low, digits)} to {fixed(high, digits)}" if is_known(low) else DASH


def percent_interval(low: float, high: float) -> str:
    """Write the two ends of an interval of shares."""
    return f"{percent(low)} to {percent(high)}" if is_known(low) else DASH


def percent(share: float) -> str:
    """Write a share as a whole percentage."""
    return _write(share, "z.0%")


def p_value(p: float) -> str:
    """Write a p-value, which is never 0."""
    return "< 0.001" if p < 0.001 else fixed(p)


def p_equals(p: float) -> str:
    """Write "p = 0.012" or "p < 0.001"."""
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def group_value(value: float, measure: str) -> str:
    """Write a value of `compare_groups`, as a percentage if it is a share."""
    return _write(value, "z.1%" if GROUP_MEASURES[measure].is_share else "z.2f")


def _write(value: float, style: str) -> str:
    return format(value, style).replace("-", "−") if is_known(value) else DASH
