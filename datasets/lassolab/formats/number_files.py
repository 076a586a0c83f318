"""The fast way through a long file that holds nothing but numbers, as most long files do."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from lassolab.formats.text_rows import TextRows, Values

LONG_BYTES = 2**23

_CHECKED_AT_ONCE = 2**19  # bytes, which stay in the processor's cache


def read_numbers(rows: TextRows) -> list[Values] | None:
    """Let pandas map the file and parse it on all cores. None if any row needs a closer look."""
    layout, width = rows.layout, len(rows.layout.names)
    if layout.separator == " " or rows.likely_types() != [float] * width:
        return None
    with ThreadPoolExecutor(1) as pool:
        separators = pool.submit(_count_separators, rows)
        try:
            frame = pd.read_csv(
                Path(rows.path).absolute(),
                sep=layout.separator,
                decimal=layout.decimal,
                header=None,
                skiprows=layout.first_line - 1,
                dtype=np.float64,
                na_filter=False,
                skip_blank_lines=False,
                compression=None,
            )
        except ValueError:
            return None
    # pandas overlooks a long row at the start of each piece, and ends a cell at a NUL.
    if frame.shape[1] != width or separators.result() != len(frame) * (width - 1):
        return None
    return [column.to_numpy() for _, column in frame.items()]


def _count_separators(rows: TextRows) -> int | None:
    """How many separators the rows hold, or None if they hold a NUL."""
    total, piece = 0, bytearray(_CHECKED_AT_ONCE)
    with Path(rows.path).open("rb", buffering=0) as file:
        file.seek(rows.start)
        while size := file.readinto(piece):
            octets = np.frombuffer(piece, np.uint8, size)
            if not octets.min():
                return None
            total += int(np.count_nonzero(octets == ord(rows.layout.separator)))
    return total
