"""A researcher's table about sets: a row for each, with columns such as its source."""

import re
import unicodedata

from lassolab.core import InputError
from lassolab.formats.cells import MISSING, is_quantity, spell
from lassolab.formats.label_columns import joined_spellings
from lassolab.formats.options import ReadOptions
from lassolab.formats.table_files import TableSource, open_table
from lassolab.formats.tables import Table

_NAME_COLUMNS = ("set", "dataset", "name", "file")


def read_set_table(source: TableSource, reading: ReadOptions) -> dict[str, dict[str, str]]:
    """For each set, its cells. Each value has one spelling, and NA and empty cells are left out."""
    table = open_table(source, ("set",), {"decimal": reading.get("decimal")}).table
    key = next((table.place(name) for name in _NAME_COLUMNS if name in table), None)
    if key is None:
        raise InputError(f"{table.path} needs a header with a column named set.")
    places = [table.place(table.names[p]) for p in table.places if p != key and table.names[p]]
    if not places:
        raise InputError(f"{table.path} has no named column beside {table.title(key)}.")
    columns = {table.names[place]: _values(table, place, reading) for place in places}
    rows: dict[str, dict[str, str]] = {}
    for row, name in enumerate(table.cells(key)):
        if not name or name in rows:
            raise table.error(
                row, f'the set "{name}" is listed twice.' if name else "the set is missing."
            )
        rows[name] = {
            title: cells[row] for title, cells in columns.items() if cells[row] not in {"", "NA"}
        }
    return rows


def _values(table: Table, place: int, reading: ReadOptions) -> list[str]:
    """Sets are grouped by these, so 30 and 30.0 must be one value, also beside a word."""
    text = table.text(place)
    filled = set(text.categories) - MISSING
    if filled and all(map(is_quantity, filled)):
        return list(map(spell, table.numbers(place, allow_empty=True).tolist()))
    names = joined_spellings(table, place, reading.get("spelling"), ("", "NA"))
    spelt = [plain_number(name) for name in names]
    return [spelt[code] for code in text.codes]


def plain_number(value: str) -> str:
    """30.0, or 30 in wide digits, as 30. Any other text stays as it is."""
    number = re.fullmatch(r"(-?[0-9]+)(?:\.0|(\.[0-9]+))?", unicodedata.normalize("NFKC", value))
    return number[1] + (number[2] or "") if number else value
