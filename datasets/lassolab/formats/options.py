"""What a user can say about a file, and the question that asks for it. No pandas is imported."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, cast

from lassolab.core import InputError
from lassolab.core.parameters import check_parameter, one_of, whole

Zero: TypeAlias = Literal["cluster", "noise"]  # what the label 0 means

NO_COLUMN = "none"
ALL_COLUMNS = "all"
CHOICES = {
    "zero": ("cluster", "noise"),
    "decimal": ("point", "comma"),
    "spelling": ("keep", "ignore"),
    "axes": ("shared", "each"),
}
_MOST_LISTED = 12


class ReadOptions(TypedDict, total=False):
    """The keywords of every function that reads points or labels. All are optional.

    Parameters
    ----------
    columns : list of str
        The coordinates: names, a range such as ``"PC1..PC30"``, or ``"all"`` for every column of
        numbers but an index and a class. Unnamed columns are ``"column 1"``, ``"column 2"``, …
    zero : "cluster" or "noise"
        What the label 0 means.
    id_column, class_column, set_column : str
        The column that holds each point's id, class or set; or ``"none"``.
    part : str
        The sheet, array or embedding to read, or one set of a table that holds many.
    header : int
        The line that names the columns, from 1. With 0 the first line is data.
    footer : int
        How many rows at the end are not data.
    decimal : "point" or "comma"
        The decimal mark. The other mark then separates thousands.
    spelling : "keep" or "ignore"
        Whether names that look alike, such as ``north``, ``North`` and ``north.``, are one.

    Examples
    --------
    >>> from pathlib import Path
    >>> from lassolab.datasets import ReadOptions, read_points
    >>> _ = Path("towns.csv").write_text("area;people\\n1.234;950\\n")
    >>> read_points("towns.csv", **ReadOptions(decimal="comma")).points.tolist()
    [[1234.0, 950.0]]
    """

    columns: Sequence[str] | None
    zero: Zero | None
    id_column: str | None
    class_column: str | None
    set_column: str | None
    part: str | None
    header: int | None
    footer: int | None
    decimal: Literal["point", "comma"] | None
    spelling: Literal["keep", "ignore"] | None


def check_options(reading: ReadOptions) -> None:
    """Refuse a misspelt keyword or value, which would otherwise be ignored."""
    for name, value in reading.items():
        if name not in ReadOptions.__annotations__:
            known = ", ".join(ReadOptions.__annotations__)
            raise InputError(f"There is no option {name} for reading a file. There are: {known}.")
        if value is not None and name in CHOICES:
            check_parameter(name, value, one_of(*CHOICES[name]))
        elif value is not None and name in {"header", "footer"}:
            check_parameter(name, value, whole(0))


def take_reading(options: Mapping[str, Any]) -> tuple[ReadOptions, dict[str, Any]]:
    """Part keywords into those of `ReadOptions` and the rest."""
    reading = {
        name: value for name, value in options.items() if name in ReadOptions.__annotations__
    }
    return cast(ReadOptions, reading), {k: v for k, v in options.items() if k not in reading}


class UnclearFileError(InputError):
    """A file can be read in several ways, and one option settles which.

    Parameters
    ----------
    source : str
        The file.
    cause : str
        The doubt, as whole sentences that name the file but no option.
    option : str
        A key of `ReadOptions`, or ``"axes"``.
    choices : tuple
        The values that the option may take. Of ``"columns"``, one picks several.

    Examples
    --------
    >>> from pathlib import Path
    >>> from lassolab.datasets import UnclearFileError, read_labels
    >>> _ = Path("found.txt").write_text("0\\n1\\n1\\n")
    >>> try:
    ...     read_labels("found.txt")
    ... except UnclearFileError as question:
    ...     print(question.option, question.choices)
    zero ('cluster', 'noise')
    """

    def __init__(
        self, source: object, cause: str, option: str, choices: Sequence[Any] = ()
    ) -> None:
        self.source, self.cause, self.option = str(source), cause, option
        self.choices = tuple(choices) or CHOICES.get(option, ())
        super().__init__(self.source, cause, option, self.choices)

    def __str__(self) -> str:
        flag = "--" + self.option.replace("_", "-")
        if self.option == "columns":
            return f"{self.cause} Choose the coordinates with {flag}, from: {listed(self.choices)}."
        typed = [f'{flag} "{c}"' if " " in str(c) else f"{flag} {c}" for c in self.choices]
        return f"{self.cause} Settle it with {listed(typed, ' or ')}."


def listed(names: Sequence[object], joint: str = ", ", most: int = _MOST_LISTED) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return joint.join(map(str, names[:most])) + more


def choose_part(source: object, kind: str, names: Sequence[str], part: str | None) -> str:
    """The one sheet, array, embedding or set that is meant. ``kind`` is the plural."""
    if part in names or (part is None and len(names) == 1):
        return part or names[0]
    if not names:
        raise InputError(f"{source} holds no {kind} that can be read.")
    cause = f"has several {kind}" if part is None else f'has no "{part}" among its {kind}'
    raise UnclearFileError(source, f"{source} {cause}.", "part", names)
