"""Long tables, which are parsed where they lie or in chunks, keep every check."""

import gzip

import numpy as np
import pytest

from lassolab.core import InputError
from lassolab.datasets import read_points
from lassolab.formats import file_bytes, tables, text_rows

BODY = "".join(f"{i}.25,{-i}\n" for i in range(500))


@pytest.fixture
def read_whole(monkeypatch):
    """Make every file long, and list those that had to be read into memory after all."""
    paths, read = [], text_rows.read_utf8
    monkeypatch.setattr(file_bytes, "_LONG_BYTES", 1)
    monkeypatch.setattr(file_bytes, "_HEAD_BYTES", 300)
    monkeypatch.setattr(text_rows, "_BLOCK_BYTES", 500)
    monkeypatch.setenv("LASSOLAB_THREADS", "3")
    monkeypatch.setattr(text_rows, "read_utf8", lambda path: paths.append(path) or read(path))
    return paths


@pytest.mark.parametrize(
    ("text", "is_fast"),
    [
        ("x,y\n" + BODY, True),
        ("# made today\nTitle\n\nx,y\n" + BODY.replace("\n", "\r\n"), True),
        ("x,y\n" + BODY + "\n# the end\n", False),
        ("\ufeffx,y\n" + BODY, True),
        ('A 5" title\nx,y\n' + BODY, True),
    ],
    ids=range(5),
)
def test_a_long_file_of_numbers(saved, read_whole, text, is_fast):
    assert read_points(saved(text)).points.tolist() == [[i + 0.25, -i] for i in range(500)]
    assert bool(read_whole) != is_fast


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
def test_its_faults_are_still_named(saved, read_whole, last, message):
    with pytest.raises(InputError, match=f"line 502: .*{message}"):
        read_points(saved(f"x,y\n{BODY}{last}\n"))


@pytest.mark.parametrize(
    ("row", "message"),
    [('0.5,1,"open', "a quote is never closed"), ("0.5,1,a\0\0\0b", "this is not UTF-8")],
)
def test_a_cell_of_text_swallows_no_rows(saved, read_whole, row, message):
    with pytest.raises(InputError, match=f"line 502: {message}"):
        read_points(saved("x,y,note\n" + BODY.replace("\n", ",a\n") + f"{row}\n2.5,3,b\n"))


def test_a_cell_of_several_lines_is_not_cut_between_threads(saved, read_whole):
    note = '"' + "7.5,7,a\n" * 900 + '"'
    rows = BODY.replace("\n", ",a\n")
    assert len(read_points(saved(f"x,y,note\n{rows}0.5,1,{note}\n{rows}")).points) == 1001


def test_a_row_that_may_be_commented_out_is_neither_used_nor_dropped(saved, read_whole):
    rows = "".join(f"run#{i},{i}.5,0.5\n" for i in range(99))
    with pytest.raises(InputError, match="line 102: this may be a comment or a row"):
        read_points(saved(f"# a,b,c\nid,x,y\n{rows}# 7,1.5,2.5\n"))
    assert read_points(saved(f'id,x,y\n{rows}# a note\n"# 7",1.5,2.5\n')).ids[99] == "# 7"
    assert len(read_points(saved(f"x,y\n{BODY}# 1.5,2.5\n")).points) == 500


@pytest.mark.parametrize("separator", ", ")
def test_quoted_barcodes_need_no_slow_parser(saved, read_whole, monkeypatch, separator):
    monkeypatch.delattr(text_rows.TextRows, "_split_irregular")
    text = '"","x","y"\n' + "".join(f'"AAAC{i}-1",{i}.5,0.25\n' for i in range(99))
    assert read_points(saved(text.replace(",", separator))).ids[98] == "AAAC98-1"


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
