"""Wording that messages share."""

from collections.abc import Sequence


def counted(count: int, one: str, many: str = "") -> str:
    """Write a count with its noun: "1 set", "1,200 sets", "2 people"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def listed(names: Sequence[str], most: int = 4) -> str:
    """Write one or more names as "a, b and c". More than ``most`` end in "3 others"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
