"""A table together with what its format says about its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lassolab.formats.tables import Table


@dataclass(frozen=True)
class DeclaredTable:
    """Plain text declares nothing. All columns are given by their places.

    Attributes
    ----------
    numeric
        The only columns that can be coordinates by default.
    certain
        Whether those are known to be coordinates, and not ids or classes in disguise.
    nominal
        The columns that hold categories, with their values where those are listed.
    """

    table: Table
    numeric: Sequence[int] | None = None
    certain: bool = False
    nominal: Mapping[int, Sequence[str]] = field(default_factory=dict)
    class_place: int | None = None
    id_place: int | None = None
