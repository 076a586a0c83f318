"""The fast way through a long file that holds nothing but numbers, as most long files do."""

import mmap
from pathlib import Path

import numpy as np
import pandas as pd

from lassolab.compute.threads import thread_map
from lassolab.formats.text_rows import TextRows, Values

LONG_BYTES = 2**23

_CHECKED_AT_ONCE = 2**19  # bytes, which stay in the processor's cache
_SHARES = 8


def read_numbers(rows: TextRows) -> list[Values] | None:
    """Let pandas map the file and parse it on all cores. None if any row needs a closer look."""
    layout, width = rows.layout, len(rows.layout.names)
    if layout.separator == " " or rows.likely_types() != [float] * width:
        return None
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
    if frame.shape[1] != width or _count_separators(rows) != len(frame) * (width - 1):
        return None
    return [column.to_numpy() for _, column in frame.items()]


def _count_separators(rows: TextRows) -> int | None:
    """How many separators the rows hold, or None if they hold a NUL."""
    with (
        Path(rows.path).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text,
    ):
        starts = range(rows.start, len(text), _CHECKED_AT_ONCE)

        def count(share: int) -> int | None:
            total = 0
            for start in starts[
                len(starts) * share // _SHARES : len(starts) * (share + 1) // _SHARES
            ]:
                octets = np.frombuffer(
                    text, np.uint8, min(_CHECKED_AT_ONCE, len(text) - start), start
                )
                if not octets.min():
                    return None
                total += int(np.count_nonzero(octets == ord(rows.layout.separator)))
            return total

        counts = thread_map(count, range(_SHARES))
    return None if None in counts else sum(filter(None, counts))
