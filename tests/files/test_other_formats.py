"""Parquet, JSON, .npz, .mat, .h5ad, DataFrames and arrays, each written by its own library."""

import json
import pickle
import sys

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import savemat

from lassolab.core import InputError, PointSet
from lassolab.datasets import (
    UnclearFileError,
    read_labels,
    read_points,
    write_labelled_table,
    write_points,
)

POINTS = [[0.5, 2.25], [3.0, -4.5], [5.5, 6.0]]
IDS = ["007", "7", "AAAC-1"]
CELLS = pd.DataFrame(POINTS, IDS, ["u", "v"]).assign(label=["T", None, "B"])


def assert_are_the_cells(found):
    assert (found.points.tolist(), found.ids.tolist()) == (POINTS, IDS)
    assert (found.labels.tolist(), found.class_names) == ([1, -1, 0], ("B", "T"))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.csv", CELLS.to_csv),
        ("a.xlsx", CELLS.to_excel),
        ("a.parquet", CELLS.to_parquet),
        ("a.parquet", CELLS.astype({"label": "category"}).to_parquet),
        ("a.json", CELLS.to_json),
        ("a.json", lambda path: CELLS.to_json(path, orient="split")),
        ("a.json", lambda path: CELLS.reset_index().to_json(path, orient="records")),
        ("a.jsonl", lambda path: CELLS.reset_index().to_json(path, orient="records", lines=True)),
        ("a.npz", lambda path: np.savez(path, X=POINTS, ids=IDS, labels=["T", "", "B"])),
    ],
)
def test_a_dataframe_reads_back_whole_however_it_is_saved(tmp_path, name, save):
    save(tmp_path / name)
    assert_are_the_cells(read_points(tmp_path / name))
    assert read_labels(tmp_path / name, ids=IDS[::-1]).tolist() == [0, -1, 1]


def test_a_dataframe_or_an_array_is_a_set():
    assert_are_the_cells(read_points(CELLS))
    assert read_points(CELLS.reset_index(drop=True)).ids is None
    assert read_points([[1, 0.5, 0], [2, 1.5, 1]]).points.tolist() == [[1, 0.5, 0], [2, 1.5, 1]]
    large = pd.DataFrame({"id": [2**60, 2**60 + 1], "x": [0, 1], "y": [0, 1]})
    assert read_points(large).ids.tolist() == [str(2**60), str(2**60 + 1)]


def test_long_numbers_keep_their_digits(tmp_path):
    counts = pd.array([2**60 + 1, None], "Int64")
    frame = pd.DataFrame({"id": [1e10, 1e12 + 1], "x": [0, 1], "y": [0, 1], "n": counts})
    assert read_points(frame).ids.tolist() == ["10000000000", "1000000000001"]
    write_labelled_table(frame, tmp_path / "out.csv", [0, 0])
    _, *rows = (tmp_path / "out.csv").read_text().split()
    assert rows == [f"10000000000.0,0,0,{2**60 + 1},1", "1000000000001.0,1,1,,1"]


def test_a_masked_value_is_missing():
    with pytest.raises(InputError, match="row 2: column 2 is missing"):
        read_points(np.ma.masked_less(POINTS, 0))


@pytest.mark.parametrize(
    "value",
    [
        {"x": [0.5, 3, 5.5], "y": [2.25, -4.5, 6]},
        {"name": "mine", "points": POINTS},
        {"points": [{"y": y, "x": x} for x, y in POINTS]},
        {name: {"x": x, "y": y} for name, (x, y) in zip(IDS, POINTS, strict=True)},
    ],
)
def test_json_in_its_usual_shapes(saved, value):
    assert read_points(saved(json.dumps(value), "a.json")).points.tolist() == POINTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[1, 2],\n[3, 4", "line 2: this is not valid JSON"),
        ("[[1, 2], [3]]", "row 2: there are 1 values"),
        ("[[1, 2], [3, null]]", "row 2: column 2 is missing"),
        ('[[1, 2], [3, "four"], [5, 6]]', 'row 2: column 2 is "four"'),
        ('[{"x": 1, "y": 2}, {"x": 1}]', "row 2: y is missing"),
        ('{"a": [1, 2], "b": [3, 4], "c": [5, 6]}', "a column or a point"),
        ("[[1, 2, 3, 4, 5], [1, 2, 3, 4, 5]]", "transpose"),
        ('{"a": 1, "b": 2, "a": 3}', 'the name "a" twice'),
        ('[{"id": "\\udcff", "x": 1, "y": 2}]', "not Unicode"),
        ("[]", "no rows"),
        ("7", "a single value"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=lambda text: text[:20],
)
def test_faulty_json_is_named(saved, text, message):
    with pytest.raises(InputError, match=rf"a\.json.*{message}"):
        read_points(saved(text, "a.json"))


def test_json_may_give_a_label_for_each_id(saved):
    path = saved('{"7": 2, "AAAC-1": null, "007": 1}', "a.json")
    assert read_labels(path, ids=IDS).tolist() == [0, 1, -1]


@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_one_of_several_arrays_is_asked_for(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    arrays = {"umap": np.array(POINTS), "pca": np.eye(3), "kind": np.array([4, 4, 2]), "seed": 1}
    np.savez(path, **arrays) if suffix == ".npz" else savemat(path, arrays)
    with pytest.raises(UnclearFileError, match="--part umap or --part pca"):
        read_points(path)
    found = read_points(path, part="umap", class_column="kind")
    assert (found.points.tolist(), found.labels.tolist()) == (POINTS, [1, 1, 0])
    assert read_labels(path, part="kind").tolist() == [1, 1, 0]


def test_a_matlab_struct_and_a_class_in_the_last_column(tmp_path):
    savemat(tmp_path / "a.mat", {"run": {"data": np.column_stack([POINTS, [1, 1, 2]])}})
    with pytest.raises(UnclearFileError, match="whole numbers in column 3"):
        read_points(tmp_path / "a.mat")
    assert read_points(tmp_path / "a.mat", class_column="column 3").points.tolist() == POINTS


def test_damage_that_crashes_scipy_is_named(tmp_path, saved):
    savemat(tmp_path / "a.mat", {"a": POINTS})
    content = bytearray((tmp_path / "a.mat").read_bytes())
    content[-56] = 0  # the type of the six numbers
    with pytest.raises(InputError, match=r"a\.mat is damaged"):
        read_points(saved(bytes(content), "a.mat"))


@pytest.fixture
def h5ad(tmp_path):
    """As AnnData's specification of its files lays them out."""
    text = h5py.string_dtype()
    with h5py.File(tmp_path / "a.h5ad", "w") as file:
        file["obsm/X_umap"], file["obsm/X_pca"] = np.float32(POINTS), np.eye(3)
        file["obs/_index"] = np.array(IDS, text)
        file["obs/leiden/codes"] = np.int8([1, -1, 0])
        file["obs/leiden/categories"] = np.array(["B", "T"], text)
        file["obs/genes/values"], file["obs/genes/mask"] = [10, 0, 30], [False, True, False]
        file["obs"].attrs.update({"_index": "_index", "column-order": ["leiden", "genes"]})
    return tmp_path / "a.h5ad"


def test_an_embedding_comes_with_its_barcodes_and_columns(h5ad):
    with pytest.raises(UnclearFileError, match="--part X_pca or --part X_umap"):
        read_points(h5ad)
    assert_are_the_cells(read_points(h5ad, part="umap", class_column="leiden"))
    assert read_points(h5ad, ["pca1..pca2"], part="X_pca").points.tolist() == [
        [1, 0],
        [0, 1],
        [0, 0],
    ]
    assert read_labels(h5ad, class_column="genes").tolist() == [0, -1, 1]


def test_places_in_the_tissue_do_not_stand_in_for_the_embedding(h5ad):
    with h5py.File(h5ad, "r+") as file:
        file["obs/x"], file["obs/y"] = [7, 8, 9], [1, 1, 2]
        file["obs"].attrs["column-order"] = ["x", "y"]
    assert read_points(h5ad, part="umap").points.tolist() == POINTS
    assert read_points(h5ad, ["x", "y"], part="umap").points.tolist() == [[7, 1], [8, 1], [9, 2]]


def test_a_column_of_lists_is_not_passed_over(tmp_path):
    CELLS.assign(embedding=POINTS).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(UnclearFileError, match="embedding holds lists"):
        read_points(tmp_path / "a.parquet")
    assert_are_the_cells(read_points(tmp_path / "a.parquet", ["u", "v"]))


def test_an_absent_extra_gives_the_line_to_type(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(InputError, match="pip install h5py"):
        read_points(saved("", "a.h5ad"))


@pytest.mark.parametrize("suffix", [".npz", ".mat", ".parquet", ".h5ad"])
@pytest.mark.parametrize("content", [b"", b"x,y\n1,2\n" * 40], ids=["empty", "text"])
def test_a_file_that_is_not_what_its_name_says_is_named(saved, suffix, content):
    with pytest.raises(InputError, match=rf"a\{suffix} is .*not a"):
        read_points(saved(content, f"a{suffix}"))


@pytest.mark.parametrize("suffix", [".rds", ".sav", ".loom", ".xls", ".pkl", ".mtx"])
def test_another_format_is_refused_by_name(saved, suffix):
    content = b"%%MatrixMarket\n3 2 1\n1 1 5\n" if suffix == ".mtx" else b"\x89\x00\xff\n"
    with pytest.raises(InputError, match=rf"is a \{suffix} file, which lassolab cannot read"):
        read_points(saved(content, f"a{suffix}"))


class Runs:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return self.marker.touch, ()


def test_no_file_runs_code(tmp_path, saved):
    trap = Runs(tmp_path / "ran")
    np.savez(tmp_path / "a.npz", points=np.array([[trap, trap]]))
    for path in tmp_path / "a.npz", saved(pickle.dumps(trap), "a.pkl"):
        with pytest.raises(InputError):
            read_points(path)
    assert not trap.marker.exists()


def test_arff_as_weka_escapes_it(saved, tmp_path):
    header = (
        "@attribute a real\n@attribute b real\n@attribute k {'it\\'s','?',1,1.0,'\"a\"'}\n@data\n"
    )
    rows = "1,2,'it\\'s'\n1,2,'?'\n1,2,?\n1,2,1.0\n1,2,1\n1,2,'\\\"a\\\"'\n"
    found = read_points(saved(header + rows, "a.arff"))
    assert found.labels.tolist() == [0, 1, -1, 3, 2, 4]
    assert found.class_names == ("it's", "?", "1", "1.0", '"a"')
    write_points(found, tmp_path / "b.arff")
    again = read_points(tmp_path / "b.arff")
    assert (again.labels.tolist(), again.class_names) == (found.labels.tolist(), found.class_names)


@pytest.mark.parametrize("suffix", [".csv", ".arff"])
def test_ids_and_the_names_of_classes_are_written(tmp_path, suffix):
    ids = np.array(["# it's", "=1+1", "5%, \\ ?"], object)
    written = PointSet("a", np.array(POINTS), np.array([0, 1, 0]), ids=ids, class_names=("0", "9"))
    write_points(written, tmp_path / f"a{suffix}")
    found = read_points(tmp_path / f"a{suffix}")
    assert (found.ids.tolist(), found.class_names) == (ids.tolist(), ("0", "9"))


def test_a_hidden_sheet_is_read_only_by_name(tmp_path):
    book = openpyxl.Workbook()
    hidden = book.create_sheet("old")
    hidden.sheet_state = "veryHidden"
    for point in POINTS:
        book.active.append(point)
        hidden.append([9, 9])
    book.save(tmp_path / "a.xlsx")
    assert read_points(tmp_path / "a.xlsx").points.tolist() == POINTS
    assert read_points(tmp_path / "a.xlsx", part="old").points.tolist() == [[9, 9]] * 3
