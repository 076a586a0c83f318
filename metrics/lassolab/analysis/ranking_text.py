"""A ranking as text, for the terminal and the window. It loads no slow library."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

HEADINGS = (
    "rank", "method", "CE", "95% interval", "gap closed", "ARI", "F1", "entropy", "coverage",
    "sets",
)  # fmt: skip
ROLE_TITLES = {"floor": "floor", "ceiling": "ceiling", "best": "ceiling"}
FITTED, TOLD_K = "*", "†"


def ranking_cells(ranking: "pd.DataFrame") -> list[tuple[str, ...]]:
    """Each row's text under `HEADINGS`. An undefined value is a dash."""
    return list(map(_cells, ranking.astype(object).where(ranking.notna(), None).itertuples()))


def marks_of(row: Any) -> str:
    """The footnote marks of a row of a ranking."""
    return (FITTED if row.fitted_sets else "") + (TOLD_K if row.told_k else "")


def _cells(row: Any) -> tuple[str, ...]:
    closed = _spelt(row.ce_gap_closed, "z.0%")
    if row.role == "method" and row.ce_gap_closed_low is not None:
        closed += f" ({100 * row.ce_gap_closed_low:z.0f} to {100 * row.ce_gap_closed_high:z.0f})"
    return (
        ROLE_TITLES.get(row.role) or _spelt(row.rank, "d"),
        f"{row.method} {marks_of(row)}".rstrip(),
        _spelt(row.ce),
        "-" if row.ce_low is None else f"{_spelt(row.ce_low)} to {_spelt(row.ce_high)}",
        closed,
        *map(_spelt, (row.ari, row.f1, row.entropy)),
        _spelt(row.coverage, ".0%"),
        str(row.sets),
    )


def _spelt(value: float | None, form: str = "z.3f") -> str:
    return "-" if value is None else format(value, form)
