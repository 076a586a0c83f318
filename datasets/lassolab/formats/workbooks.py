"""Turn the table in an .xlsx workbook into text, for the one reader of tables."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterable

from python_calamine import CalamineError, CalamineWorkbook

from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.formats.file_bytes import check_size, read_bytes

_CELL_ADDRESS = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)(\d{1,18})""")
_UNCALCULATED = re.compile(  # would be read as an empty cell
    rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_BYTES_A_CELL = 32  # of the full rectangle, which calamine holds however few cells are filled


def read_sheet(path: PathLike) -> str:
    """The one sheet that holds a table, with tabs between cells and a line for each row."""
    packed = io.BytesIO(read_bytes(path))
    try:
        _check_archive(path, packed)
        packed.seek(0)
        with CalamineWorkbook.from_filelike(packed) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False, preserve_errors=True
                )
                for name in book.sheet_names
            }
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is damaged, or is not an .xlsx workbook: {error}.") from error
    filled = [name for name, rows in sheets.items() if rows]
    tables = [name for name in filled if sum(map(_has_number, sheets[name])) > 1] or filled
    if len(tables) > 1:
        raise InputError(
            f"{path} has tables on several sheets: {', '.join(tables)}. "
            "Save the one that you mean as a file of its own."
        )
    text = io.StringIO()
    rows = sheets[tables[0]] if tables else []
    csv.writer(text, delimiter="\t").writerows(map(_spell, row) for row in rows)
    return text.getvalue()


def _check_archive(path: PathLike, packed: io.BytesIO) -> None:
    with zipfile.ZipFile(packed) as archive:
        check_size(path, sum(part.file_size for part in archive.infolist()))
        for part in archive.infolist():
            content = archive.read(part)
            if b"</f>" in content and (formula := _UNCALCULATED.search(content)):
                raise InputError(
                    f"{path}: the formula in cell {formula[1].decode()} has no saved value. "
                    "Open the file in a spreadsheet, and save it again."
                )
            height, letters = 0, {b"A"}
            for address in _CELL_ADDRESS.finditer(content):
                letters.add(address[1])
                height = max(height, int(address[2]))
            check_size(path, height * max(map(_column_number, letters)) * _BYTES_A_CELL)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(letters.upper()[:-9:-1]))


def _has_number(row: Iterable[object]) -> bool:
    return any(isinstance(cell, int | float) for cell in row)


def _spell(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")  # a workbook holds the code 7 as 7.0
    return " ".join(str(cell).splitlines())
