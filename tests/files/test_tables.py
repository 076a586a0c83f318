import csv
import gzip
import os
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pydantic import BaseModel

from lassolab.core import InputError, limits
from lassolab.formats.file_names import safe_file_names
from lassolab.formats.point_files import read_points
from lassolab.formats.table_writer import write_table
from lassolab.formats.tables import read_table
from lassolab.formats.toml_files import check_model, read_toml


@given(st.lists(st.text("'=+-@ \t\r\n\",;|#.071aé", max_size=5), min_size=1, max_size=6))
@example(["007", "7", "NA", "nan", "1e3"])
@example(["007", "7", "1.50", "1e3"])
@example(["True", "False"])
@example(["a\n1,5 2,5\nb"])
@example(["=1+1", "'=1+1", "''=1+1", "'tis", "-5", "'-5"])
def test_any_text_survives_the_round_trip(tmp_path_factory, names):
    path = tmp_path_factory.getbasetemp() / "names.csv"
    write_table(pd.DataFrame({"name": names, "n": range(len(names))}), path)
    table = read_table(path, ("name", "n"))
    assert list(table.text("name")) == names
    assert table.integers("n").tolist() == list(range(len(names)))


@pytest.mark.parametrize("unit", ["z", '"a b": [1, 2], '])
def test_a_cell_may_be_as_long_as_a_protocol_with_pictures(tmp_path, unit):
    long = "{" + unit * (300_000 // len(unit)) + '"}'
    write_table(pd.DataFrame({"name": ["a", "b"], "json": [long, "{}"]}), tmp_path / "a.csv")
    assert read_table(tmp_path / "a.csv", ("name", "json")).cells("json") == [long, "{}"]


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    frame = pd.DataFrame(
        {
            "=name": pd.Categorical(["=1+1", "@a", "-1+1", "\t=1"]),
            "mixed": [1, True, -2.5, None],
            "value": [-1.5, np.nan, -np.inf, 0.1],
            "k": pd.array([-1, None, 2, 3], dtype="Int64"),
        }
    )
    write_table(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=name", "mixed", "value", "k"],
            ["'=1+1", "1", "-1.5", "-1"],
            ["'@a", "True", "", ""],
            ["'-1+1", "-2.5", "-inf", "2"],
            ["'\t=1", "", "0.1", "3"],
        ]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes and links")
def test_writing_replaces_neither_a_pipe_nor_a_link(tmp_path, saved):
    frame, pipe, link = pd.DataFrame({"a": [1]}), tmp_path / "pipe", tmp_path / "link.csv"
    os.mkfifo(pipe)
    with pytest.raises(InputError, match="is a device or a pipe"):
        write_table(frame, pipe)
    link.symlink_to(saved("earlier"))
    write_table(frame, link)
    assert link.readlink().read_text() == "a\n1\n"


def test_a_header_alone_is_an_empty_table(saved):
    table = read_table(saved("set,point"), ("set", "point"))
    assert (len(table), len(table.text("set")), len(table.integers("point"))) == (0, 0, 0)


def test_a_missing_column_is_named(saved):
    with pytest.raises(InputError, match=r"no column named set\. Its columns are: name, point"):
        read_table(saved("name,point\na,1\n"), ("set", "point"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv.gz", gzip.compress(b"1,2\n" * 99)[:-9], "damaged"),
        ("a.csv.gz", b"1,2\n", "not a gzip file"),
        ("a.xlsx", b"1,2\n", "not an .xlsx workbook"),
        ("a.csv.gz", gzip.compress(b"1,2\n" * 30_000), "too large"),
        ("a.csv", b"1,2\n" * 30_000, "too large"),
        ("a.csv", b"1,2\n" * 101, "limit is 100 rows"),
        ("a.csv", b"1," * 30_000, "too wide"),
    ],
    ids=range(7),
)
def test_damaged_and_oversized_files_are_refused(saved, monkeypatch, name, content, message):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    monkeypatch.setattr(limits, "MAX_POINTS", 100)
    with pytest.raises(InputError, match=message):
        read_points(saved(content, name))


def test_a_small_workbook_with_a_vast_sheet_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "vast.xlsx")
    with pytest.raises(InputError, match="too large"):
        read_points(tmp_path / "vast.xlsx")


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.csv"):
        read_table(tmp_path / "absent.csv")


def test_file_names_are_safe_and_distinct():
    names = ["../x", "x", "X", "x-2", "CON", "nul.txt", "a/b", "a_b", "..", "é" * 300, "é" * 301]
    stems = safe_file_names(names)
    expected = ["_x", "x-3", "X", "x-2", "_CON", "_nul.txt", "a_b-2", "a_b", "_"]
    assert [stems[name] for name in names[:9]] == expected
    assert len({stem.casefold() for stem in stems.values()}) == len(names)
    assert max(len(stem.encode()) for stem in stems.values()) < 120


class Order(BaseModel, extra="forbid"):
    seed: int


class Plan(BaseModel, extra="forbid"):
    title: str
    order: Order


def test_toml_is_read_as_notepad_saves_it(saved):
    path = saved('\ufefftitle = "é"\r\n[order]\r\nseed = 3\r\n', "p.toml")
    assert check_model(Plan, read_toml(path), path) == Plan(title="é", order=Order(seed=3))


def test_toml_faults_are_named(saved):
    with pytest.raises(InputError, match=r"p\.toml is not valid TOML.*line 2"):
        read_toml(saved("a = 1\nb = \n", "p.toml"))
    with pytest.raises(InputError) as refusal:
        check_model(Plan, {"titel": "a", "order": {"seed": "x"}}, "p.toml")
    missing, wrong, unknown = str(refusal.value).splitlines()
    assert missing == "p.toml: the setting title is missing."
    assert wrong.startswith("p.toml: order.seed is 'x'.")
    assert unknown == "p.toml: there is no setting titel. Did you mean title?"


def test_light_modules_do_not_import_pandas():
    modules = ", ".join(f"lassolab.formats.{m}" for m in ["toml_files", "file_names", "true_files"])
    code = f"import sys, {modules}; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_misspelt_header_above_text_is_not_a_row(saved):
    with pytest.raises(InputError, match="needs a header with the columns participant, group"):
        read_table(saved("code,group\nP01,child\n"), ("participant", "group"))
