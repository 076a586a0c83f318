"""Turn the table in an .xlsx workbook into text, for the one reader of tables."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterable

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.formats.cells import spell
from lassolab.formats.file_bytes import check_size, read_bytes
from lassolab.formats.options import choose_part

_CELL_ADDRESS = re.compile(rb"""\br\s*=\s*["']([A-Za-z]+)(\d{1,18})""")
_UNCALCULATED = re.compile(  # would be read as an empty cell
    rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_BYTES_A_CELL = 32  # of the full rectangle, which calamine holds however few cells are filled


def read_sheet(path: PathLike, name: str | None = None) -> str:
    """A sheet with tabs between cells: the one named, or the one visible sheet with a table."""
    packed = io.BytesIO(read_bytes(path))
    try:
        _check_archive(path, packed)
        packed.seek(0)
        with CalamineWorkbook.from_filelike(packed) as book:
            sheets = {
                sheet.name: book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                    skip_empty_area=False, preserve_errors=True
                )
                for sheet in book.sheets_metadata
                if sheet.visible == SheetVisibleEnum.Visible or sheet.name == name
            }
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path} is damaged, or is not an .xlsx workbook: {error}.") from error
    filled = [title for title, rows in sheets.items() if rows]
    tables = [title for title in filled if sum(map(_has_number, sheets[title])) > 1] or filled
    rows = sheets[choose_part(path, "sheets", tables if name is None else filled, name)]
    text = io.StringIO()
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
    return " ".join(spell(cell).splitlines())
