"""A researcher's table about sets: a row for each, with columns such as its source."""

from lassolab.core import InputError
from lassolab.formats.table_files import TableSource, open_table

_NAME_COLUMNS = ("set", "dataset", "name", "file")


def read_set_table(source: TableSource) -> dict[str, dict[str, str]]:
    """For each set, its cells as they are spelt. NA and empty cells are left out."""
    table = open_table(source, ("set",), {}).table
    key = next((table.place(name) for name in _NAME_COLUMNS if name in table), None)
    if key is None:
        raise InputError(f"{table.path} needs a header with a column named set.")
    places = [table.place(table.names[p]) for p in table.places if p != key and table.names[p]]
    if not places:
        raise InputError(f"{table.path} has no named column beside {table.title(key)}.")
    columns = {table.names[place]: table.cells(place) for place in places}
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
