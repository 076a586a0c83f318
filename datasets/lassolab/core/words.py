"""Wording that messages share."""


def counted(count: int, one: str, many: str = "") -> str:
    """Write a count with its noun: "1 set", "1,200 sets", "2 people"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"
