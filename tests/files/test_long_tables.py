"""The faster ways through long tables keep every check."""

import gzip

import numpy as np
import pytest

from lassolab.core import InputError
from lassolab.datasets import read_points
from lassolab.formats import number_files, tables

BODY = "".join(f"{i}.25,{-i}\n" for i in range(500))


@pytest.fixture
def fast_results(monkeypatch):
    """Make every file long, and note whether the fast way took it."""
    results, read = [], number_files.read_numbers
    monkeypatch.setattr(number_files, "LONG_BYTES", 1)
    monkeypatch.setattr(number_files, "_CHECKED_AT_ONCE", 100)
    monkeypatch.setattr(
        number_files, "read_numbers", lambda r: results.append(read(r)) or results[-1]
    )
    return results


@pytest.mark.parametrize(
    ("text", "is_fast"),
    [
        ("x,y\n" + BODY, True),
        ("# made today\nTitle\n\nx,y\n" + BODY.replace("\n", "\r\n"), True),
        ("x,y\n" + BODY + "\n# the end\n", False),
        ('A 5" title\nx,y\n' + BODY, True),
    ],
    ids=range(4),
)
def test_a_long_file_of_numbers(saved, fast_results, text, is_fast):
    assert read_points(saved(text)).points.tolist() == [[i + 0.25, -i] for i in range(500)]
    assert [result is not None for result in fast_results] == [is_fast]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("1,2,3", "3 cells"),
        ("1", "y is missing"),
        ("1,nan", "y is missing"),
        ("1,inf", "infinite"),
        ("1,True", "not a number"),
        ("1,2\0\0", "not UTF-8"),
    ],
)
def test_its_faults_are_still_named(saved, fast_results, last, message):
    with pytest.raises(InputError, match=f"line 502: .*{message}"):
        read_points(saved(f"x,y\n{BODY}{last}\n"))
    assert len(fast_results) == 1


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz"])
def test_chunks_hold_every_row_once_and_know_their_lines(saved, monkeypatch, name):
    monkeypatch.setattr(tables, "CHUNK_BYTES", 300)
    notes = [f"two\nlines {i}" if i % 7 else "" for i in range(200)]
    text = "n,note\n" + "".join(f'{i},"{note}"\n' for i, note in enumerate(notes)) + "oops,\n"
    path = saved(gzip.compress(text.encode()) if name.endswith(".gz") else text, name)
    *chunks, last = tables.read_table_chunks(path, ["n", "note"])
    assert len(chunks) > 5
    assert [note for chunk in [*chunks, last] for note in chunk.text("note")] == [*notes, ""]
    numbers = np.concatenate([chunk.integers("n") for chunk in chunks])
    assert numbers.tolist() == list(range(len(numbers)))
    with pytest.raises(InputError, match=f'line {text.count(chr(10))}: n is "oops"'):
        last.numbers("n")
