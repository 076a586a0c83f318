"""Turn a column into numbers at once, or say which of its cells leave a doubt."""

import numpy as np
from pydantic_core import SchemaValidator, ValidationError, core_schema

from lassolab.core import Floats
from lassolab.formats import cells
from lassolab.formats.table_layout import Layout
from lassolab.formats.text_rows import Values

# Parses text to the same floats as `float` does, several times as fast.
_FLOATS = SchemaValidator(core_schema.list_schema(core_schema.float_schema(), fail_fast=True))


def holds_numbers(values: Values) -> bool:
    """Whether a column is numbers already, and not text."""
    return bool(values.dtype.kind in "fiu")


def plain_numbers(values: Values, layout: Layout) -> Floats | None:
    """A column as numbers, or None if any cell needs a closer look."""
    if holds_numbers(values):
        numbers = np.asarray(values, np.float64)
    elif values.dtype == object and len(values) and cells.is_number(values[0]):
        spelt = values.tolist()
        allowed = b"0123456789+-eE" + (b"." if layout.decimal == "." else b"")
        if "".join(spelt).encode(errors="replace").translate(None, allowed):
            return None
        try:
            numbers = np.fromiter(_FLOATS.validate_python(spelt), np.float64, len(spelt))
        except ValidationError:
            return None
    else:
        return None
    return numbers if layout.decimal_proven or (numbers == np.floor(numbers)).all() else None


def doubtful_marks(numbers: list[str], layout: Layout) -> list[bool]:
    """Which of a column's numbers have a point or comma that may be no decimal mark."""
    marks = {mark for mark in ".," if any(mark in cell for cell in numbers)}
    if len(marks) == 2 or layout.decimal_given:
        marks.discard(layout.decimal)
    elif (marks and any(cells.proves_decimal(cell, min(marks)) for cell in numbers)) or (
        marks == {layout.decimal}
        and (
            # Beside 950, 1.234 is as likely a thousand as a fraction.
            layout.decimal_proven or not any(cell.lstrip("-").isdecimal() for cell in numbers)
        )
    ):
        marks.clear()
    return [any(mark in cell for mark in marks) for cell in numbers] if marks else []
