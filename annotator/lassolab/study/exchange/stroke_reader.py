"""Read strokes.csv and vertices.csv. They are most of a study, so they wait on the disk."""

import io
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from lassolab.core import InputError, Progress, track
from lassolab.core.limits import MAX_STROKE_VERTICES
from lassolab.formats.tables import read_table_chunks
from lassolab.storage.packing import main_device, pack_floats
from lassolab.storage.records import ActionRow, TrialKey, TrialRow
from lassolab.study.exchange import tidy_columns as tidy
from lassolab.study.exchange.long_tables import Key, SpillFile, no_labeling, rows_by_key, whose

_VERTEX = np.dtype([("stroke", "i8"), ("vertex", "i8"), ("xy", "f8", 2), ("seconds", "f8")])
_BLANK_STROKE: dict[str, Any] = {
    "cluster": None,
    "elapsed": None,
    "device": "",
    "canvas_width": None,
    "canvas_height": None,
    "app_version": "",
}


class StrokeReader:
    """Checks the strokes of a folder, and gives them back a trial at a time.

    Parameters
    ----------
    trials
        By the key of the files. Each gets its number of strokes, and its device.
    """

    def __init__(self, trials: dict[Key, TrialRow], progress: Progress) -> None:
        self._trials, self._progress = trials, progress
        self._strokes, self._vertices = SpillFile(), SpillFile()

    def close(self) -> None:
        """Delete the temporary files."""
        self._strokes.close()
        self._vertices.close()

    def read_strokes(self, path: Path) -> None:
        """Read strokes.csv, once the trials are known."""
        pack = msgpack.Packer().pack
        for table in read_table_chunks(path, (*tidy.STROKE_KEY, "kind"), progress=self._progress):
            table.refuse(np.asarray(table.text("kind") == ""), "kind", "but it cannot be empty")
            strokes = tidy.read_fields(table, tidy.STROKE_COLUMNS)
            for fields, number in zip(strokes, table.integers("stroke", minimum=1), strict=True):
                fields["number"] = int(number) - 1
                if "cluster" in fields:
                    fields["cluster"] -= 1
            for key, rows in rows_by_key(table, tidy.TRIAL_KEY).items():
                if key not in self._trials:
                    raise table.error(rows[0], no_labeling(key))
                self._strokes.append(key, b"".join(pack(strokes[row]) for row in rows))
        for key in track(self._strokes.keys, f"Checking {path.name}", self._progress):
            log, trial = self._fields_of(key), self._trials[key]
            for expected, fields in enumerate(log):
                if fields["number"] != expected:
                    number = min(fields["number"], expected) + 1
                    fault = "is missing" if fields["number"] > expected else "is listed twice"
                    raise InputError(f"{path}: stroke {number} of {whose(key)} {fault}.")
            device = trial.device or main_device(fields.get("device", "") for fields in log)
            self._trials[key] = trial._replace(n_actions=len(log), device=device)

    def read_vertices(self, path: Path) -> None:
        """Read vertices.csv, after the strokes."""
        required = *tidy.STROKE_KEY, "vertex", "x", "y", "seconds"
        for table in read_table_chunks(path, required, progress=self._progress):
            vertices = np.empty(len(table), _VERTEX)
            vertices["stroke"] = table.integers("stroke", minimum=1)
            vertices["vertex"] = table.integers("vertex")
            vertices["xy"] = np.column_stack([table.numbers("x"), table.numbers("y")])
            vertices["seconds"] = table.numbers("seconds", allow_empty=True)
            for key, rows in rows_by_key(table, tidy.TRIAL_KEY).items():
                own = vertices.take(rows)
                n_strokes = self._trials[key].n_actions if key in self._trials else 0
                if (unknown := rows[own["stroke"] > n_strokes]).size:
                    raise table.error(unknown[0], f"this stroke is not in {tidy.STROKES}.")
                self._vertices.append(key, own.tobytes())
        for key in track(self._vertices.keys, f"Checking {path.name}", self._progress):
            for stroke, own in self._by_stroke(key):
                if fault := _fault_in(own["vertex"]):
                    raise InputError(f"{path}: stroke {stroke} of {whose(key)} {fault}.")

    def log_of(self, trial: TrialKey) -> list[ActionRow]:
        """The strokes, with their vertices, of a trial that is keyed by a code and a name."""
        key = trial.set, trial.participant, trial.showing
        drawn = {stroke - 1: _packed(vertices) for stroke, vertices in self._by_stroke(key)}
        undrawn = {"vertices": b"", "times": b""}
        return [
            ActionRow(*trial, **_BLANK_STROKE | fields | drawn.get(fields["number"], undrawn))
            for fields in self._fields_of(key)
        ]

    def _fields_of(self, key: Key) -> list[dict[str, Any]]:
        unpacker = msgpack.Unpacker(io.BytesIO(self._strokes.read(key)))
        return sorted(unpacker, key=lambda fields: fields["number"])

    def _by_stroke(self, key: Key) -> Iterator[tuple[int, NDArray[Any]]]:
        """The number of each stroke that has vertices, and those in order."""
        vertices = np.frombuffer(self._vertices.read(key), _VERTEX)
        vertices = vertices.take(np.lexsort((vertices["vertex"], vertices["stroke"])))
        strokes = vertices["stroke"]
        starts = np.flatnonzero(np.diff(strokes, prepend=0)).tolist()
        for start, end in pairwise([*starts, len(vertices)]):
            yield int(strokes[start]), vertices[start:end]


def _fault_in(numbers: NDArray[np.int64]) -> str:
    """What is wrong with the sorted numbers of a stroke's vertices, which count from 0 or 1."""
    n, first = len(numbers), min(int(numbers[0]), 1)
    if n > MAX_STROKE_VERTICES:
        return f"has {n:,} vertices, and a stroke can have at most {MAX_STROKE_VERTICES:,}"
    if (numbers != np.arange(first, first + n)).any():
        return f"needs one row for each vertex from 0 to {n - 1:,}, but misses or repeats some"
    return ""


def _packed(vertices: NDArray[Any]) -> dict[str, Any]:
    seconds = vertices["seconds"]
    times = b"" if np.isnan(seconds).all() else pack_floats(seconds)
    return {"vertices": pack_floats(vertices["xy"]), "times": times}
