"""A ranking as text, for the terminal and the window. It loads no slow library."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

HEADINGS = (
    "rank", "method", "CE", "95% interval", "way", "ARI", "F1", "entropy", "coverage", "sets",
)  # fmt: skip


def ranking_cells(ranking: "pd.DataFrame") -> list[tuple[str, ...]]:
    """Each row's text under `HEADINGS`. An undefined value is a dash."""
    return list(map(_cells, ranking.astype(object).where(ranking.notna(), None).itertuples()))


def _cells(row: Any) -> tuple[str, ...]:
    return (
        _spelt(row.rank, "d") if row.role == "method" else row.role,
        row.method + " *" * bool(row.fitted_sets),
        _spelt(row.ce),
        "-" if row.ce_low is None else f"{_spelt(row.ce_low)} to {_spelt(row.ce_high)}",
        _spelt(row.ce_share, "z.0%"),
        *map(_spelt, (row.ari, row.f1, row.entropy)),
        _spelt(row.coverage, ".0%"),
        str(row.sets),
    )


def _spelt(value: float | None, form: str = "z.3f") -> str:
    return "-" if value is None else format(value, form)
