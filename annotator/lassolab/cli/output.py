"""Tables, notes and progress bars in the terminal. Users' text is never read as markup."""

import math
import shutil
import sys
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lassolab.core.progress import Progress
from lassolab.core.words import counted

if TYPE_CHECKING:
    import pandas as pd


def print_table(
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    title: str = "",
    figures: Collection[str] = (),
) -> None:
    """Print aligned columns, never cut or wrapped. An undefined value is a dash.

    Numbers are aligned right, and so is text in the columns named by ``figures``.
    """
    from rich.cells import cell_len

    listed = list(rows)
    numeric = [
        name in figures or any(_is_numeric(row[i]) for row in listed)
        for i, name in enumerate(columns)
    ]
    lines = [list(columns), *([_cell(value) for value in row] for row in listed)]
    widths = [max(cell_len(line[i]) for line in lines) for i in range(len(columns))]

    def align(line: list[str]) -> str:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        parts = zip(line, pads, numeric, strict=True)
        return "  ".join(pad + cell if right else cell + pad for cell, pad, right in parts).rstrip()

    if title:
        click.secho(title, bold=True)
    click.secho(align(lines[0]), bold=True)
    click.echo("\n".join([align(["-" * width for width in widths]), *map(align, lines[1:])]))


def print_frame(frame: "pd.DataFrame", title: str = "") -> None:
    """Print a DataFrame as `print_table` does, without its index."""
    print_table(list(map(str, frame.columns)), plain(frame).itertuples(index=False), title)


def plain(frame: "pd.DataFrame") -> "pd.DataFrame":
    """The same table with Python's values, and None for every undefined one."""
    return frame.astype(object).where(frame.notna(), None)


def interval(low: float | None, high: float | None) -> str | None:
    """Format the ends of an interval as one cell."""
    return None if low is None or high is None else f"{low:.3f} to {high:.3f}"


def percent(share: float | None) -> str | None:
    """Format a share as one cell."""
    return None if share is None else f"{round(100 * share)}%"


def print_note(text: str) -> None:
    """Print a paragraph, wrapped to the terminal."""
    width = min(shutil.get_terminal_size().columns, 100)
    click.echo(textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False))


def save_frame(frame: "pd.DataFrame", out: Path | None) -> None:
    """Write the table that ``--out`` asked for, if it did."""
    if out is not None:
        from lassolab.datasets import write_table

        with progress_bar() as progress:
            write_table(frame, out, progress=progress)
        click.echo(f"Wrote {counted(len(frame), 'row')} to {out}")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Show each task's progress on standard error, if that is a terminal, and clear it after."""
    from rich import console, progress

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
    )
    with bar:
        line = bar.add_task("Starting", total=None)
        yield lambda task, done, total: bar.update(
            line, description=task, completed=done, total=total
        )


def _is_numeric(value: object) -> bool:
    return isinstance(value, Real) or (isinstance(value, str) and value.endswith("%"))


def _cell(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "-"
    if isinstance(value, float):
        return f"{value:.3f}"
    return "".join(char if char.isprintable() else " " for char in str(value))
