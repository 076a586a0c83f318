import gzip
import pickle
import re

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lassolab.core import InputError, PointSet
from lassolab.formats.point_files import numeric_columns, read_points, write_points
from lassolab.formats.tables import read_table

POINTS = [[1.5, -2.25], [3.0, 40.125], [-0.5, 6.0]]
CLEAN = "x,y\n1.5,-2.25\n3,40.125\n-0.5,6\n"
BODY = CLEAN.removeprefix("x,y\n")
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

AS_SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned": "   x       y \n 1.5   -2.25\n   3  40.125  \n\n-0.5       6\n",
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": GERMAN,
    "decimal commas, no header": GERMAN.removeprefix("x;y\n"),
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "decimal commas and spaces, no header": GERMAN.removeprefix("x;y\n").replace(";", " "),
    "decimal commas, spaces and words": "1,5 -2,25 a\n3 40,125 b\n-0,5 6 a\n",
    "decimal commas in a note": 'x,y,note\n1.5,-2.25,"or 1,5 2,5 so"\n3,40.125,\n-0.5,6,\n',
    "quoted, with tabs": '"x"\t"y"\n"1.5"\t"-2.25"\n"3"\t"40.125"\n"-0.5"\t"6"\n',
    "decimal commas in quotes": 'x,y\n"1,5","-2,25"\n3,"40,125"\n"-0,5",6\n',
    "byte-order mark": "\ufeff" + CLEAN,
    "byte-order mark, no header": "\ufeff" + BODY,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "capitals": " X , Y \n" + BODY,
    "an image's rows": "row,col\n" + BODY,
    "other names": "length,width\n" + BODY,
    "no header": BODY,
    "title": "Run 3; x and y, as measured\n\n" + CLEAN,
    "title with a number": "Run,3\nDay,2\nlength,width\n" + BODY,
    "title with a year": "Pilot 2024\nlength width\n" + BODY.replace(",", " "),
    "date for a title": "2024-05-01\n" + BODY,
    "names with digits": "400nm,500nm\n" + BODY,
    "padded title": "My points,\n,\n" + CLEAN,
    "title, no header": "Points of 3 May\n" + BODY,
    "title split at its spaces": "The x and y of run 3\n" + CLEAN.replace(",", " "),
    "Excel's separator line": "sep=;\n" + GERMAN,
    "numpy's header": "# made today\n# x y\n" + BODY.replace(",", " "),
    "a page break in a comment": "# one\ftwo\u2028three\n" + BODY,
    "a code fence": f"```csv\n{CLEAN}```\n",
    "a bare comment": "#\n" + CLEAN + "#\n",
    "empty rows": "\n\nx,y\n\n1.5,-2.25\n,\n3,40.125\n-0.5,6\n\n",
    "rows of spaces": BODY + "  \n \n",
    "empty columns": CLEAN.replace("\n", ",,,\n"),
    "note beside the table": "x,y,,\n1.5,-2.25,,\n3,40.125,,check\n-0.5,6,,\n",
    "pandas index": ",a,b\n7,1.5,-2.25\n2,3,40.125\n9,-0.5,6\n",
    "pandas index, read and saved": "Unnamed: 0,a,b\n0,1.5,-2.25\n1,3,40.125\n2,-0.5,6\n",
    "pandas' own names": ",0,1\n0,1.5,-2.25\n1,3,40.125\n2,-0.5,6\n",
    "index, no header": "0,1.5,-2.25\n1,3,40.125\n2,-0.5,6\n",
    "R write.csv": '"","V1","V2"\n"1",1.5,-2.25\n"2",3,40.125\n"3",-0.5,6\n',
    "R, read and saved": '"","X","a","b"\n"1",1,1.5,-2.25\n"2",2,3,40.125\n"3",3,-0.5,6\n',
    "R write.table": '"x" "y"\n"4" 1.5 -2.25\n"7" 3 40.125\n"9" -0.5 6\n',
    "extra columns": 'y,note,w,x\n-2.25,"a;\nb",1,1.5\n40.125,,NA,3\n6,é,2,-0.5\n',
    "empty named column": "id,a,b,note\n5,1.5,-2.25,\n6,3,40.125,\n8,-0.5,6,\n",
    "quoted numbers": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "rows in another order": "point,x,y\n2,-0.5,6\n0,1.5,-2.25\n1,3,40.125\n",
    "points from 1": "point,x,y\n3,-0.5,6\n1,1.5,-2.25\n2,3,40.125\n",
    "a name that Orange has for a type": "id,x,y\nc,1.5,-2.25\n\nd,3,40.125\ne,-0.5,6\n",
    "typographic minus": CLEAN.replace("-", "−"),
}


@pytest.mark.parametrize("way", AS_SAVED)
@pytest.mark.usefixtures("either_parser")
def test_points_are_the_same_however_saved(saved, way):
    assert read_points(saved(AS_SAVED[way])).points.tolist() == POINTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\nx,y\n1,2\n\n3,\n", "line 6: y is missing"),
        ('x,y,note\n1,2,"a\nb"\n3,NA,c\n', "line 4: y is missing"),
        ("x,y\n1,2\n3\n4,5\n", "line 3: y is missing"),
        ("x y\n1 2\n  \n3\n", "line 4: y is missing"),
        ("NA,NA\n1,2\n3,4\n", "line 1: column 1 is missing"),
        ("x,y\n1,2\nnan,nan\n", "line 3: x is missing"),
        ("x,y\n1,2\n-inf,3\n", 'line 3: x is "-inf", which is infinite'),
        ("x,y\n1,2\n3,1e999\n", 'line 3: y is "1e999", which is infinite'),
        ("1,oops\n3,4\n5,6\n", 'line 1: column 2 is "oops", which is not a number'),
        ("a,b\n#DIV/0!,2\n3,4\n5,6\n", 'line 2: a is "#DIV/0!"'),
        ("a,b\n#DIV/0!,#DIV/0!\n3,4\n5,6\n", 'line 2: a is "#DIV/0!"'),
        ("a,b\n-,-\n3,4\n5,6\n", 'line 2: a is "-"'),
        ("a,b\nnull,null\n3,4\n5,6\n", "line 2: a is missing"),
        ("1.5cm,2.5cm\n3,4\n5,6\n", 'line 1: column 1 is "1.5cm"'),
        ("1.5;2.5\n3,4\n5,6\n7,8\n", 'line 1: column 1 is "1.5;2.5"'),
        ("a,b,c\n1,2,5%\n3,4,6%\n", 'line 2: c is "5%"'),
        ("[[1,2,3,4],\n[3,4,5,6]]\n", r'line 1: column 1 is "\[\[1"'),
        (
            ",x,y\n0,1,2\n1,3,4\nMean,2,3\n",
            'line 4: the row "Mean" may sum up the others.* --footer 1',
        ),
        ("30 2\n" + "1.5 2\n" * 30, "line 1: this may count the rows and columns"),
        ("gene,10,20\n" + "a,1.5,2.5\n" * 5, "line 1: this may be a header"),
        ("x,y,name\n1,2,a\n3,4,b\n2,3,Mean\n", "line 4: .* --footer 1"),
        ("cell,1.5,2\ndust,3,4.5\ncell,5,6\n", "line 1: this may be a header"),
        ("1.5,2,cluster\n3,4.5,noise\n", "line 1: this may be a header"),
        ("2019,2020\n1.5,2.5\n3.5,4.5\n", "line 1: this may be a header"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "line 3: there are 3 cells"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "line 2: there are 4 cells"),
        ("x\n1,5\n3,5\n", "line 2: there are 2 cells"),
        ('x,y\n1,2\n"3,4\n5,6\n', "line 3: a quote is never closed"),
        ("x\ty\n1,234\t2\n5\t6\n", 'line 2: x is "1,234", which may have a thousands separator'),
        ("x;y\n1.234;2,5\n5;6\n", 'line 2: x is "1.234", which may have a thousands separator'),
        ("x;y\n1,5;2\n2.5;6\n", "line 3: .* other decimal mark"),
        ("0,1\n1.5,2.5\n3.5,4.5\n", "line 1: this may be a header"),
        ("point,x,y\n0,1,2\n0,3,4\n", "line 3: point 0 of the set is listed twice"),
        ("set,point,x,y\na,0,1,2\nb,0,3,4\n", "has 2 sets.* --part a"),
        ("a,b\n1,\n2,\n", "only one column of numbers: b is empty"),
        ("x,y,x\n1,2,3\n", "2 columns named x"),
        ("x,y\n", "no rows"),
        ("\n", "is empty"),
        (CLEAN.encode("utf-16"), "line 1: this is not UTF-8"),
        (CLEAN.encode("utf-16-le"), "line 1: this is not UTF-8"),
        ("x,y,note\n1,2,é\n".encode("cp1252"), "line 2: this is not UTF-8"),
    ],
)
@pytest.mark.usefixtures("either_parser")
def test_faults_name_the_file_the_line_and_the_cause(saved, text, message):
    with pytest.raises(InputError, match=rf"table\.csv.*{message}"):
        read_points(saved(text))


@pytest.mark.parametrize(
    ("last", "message"), [("1,x", '"x"'), ("1,2,3", "3 cells"), ("1,2,,4", "4 cells")]
)
def test_a_fault_far_down_has_its_true_line(saved, last, message):
    with pytest.raises(InputError, match=f"line 10002: .*{message}"):
        read_points(saved("x,y\n" + "1.5,2\n\n" * 5_000 + last))


def test_text_far_down_spoils_only_its_own_column(saved):
    rows = "".join(f"p{i},{i}.5,{i},{i:03}\n" for i in range(500))
    path = saved(f"name,x,y,z\n{rows}\nlast,1,2,NA\n")
    assert read_points(path, ["x", "y"]).points[-2:].tolist() == [[499.5, 499], [1, 2]]
    table = read_table(path)
    assert [table.text(name)[7] for name in table.names] == ["p7", "7.5", "7", "007"]
    assert np.isnan(table.numbers("z", allow_empty=True)).tolist() == [False] * 500 + [True]


def test_a_decimal_comma_far_down_is_read(saved):
    path = saved("x\ty\n" + "".join(f"{i}\t1\n" for i in range(500)) + "0,25\t2\n")
    assert read_points(path).points[-2:].tolist() == [[499, 1], [0.25, 2]]


def test_a_set_has_its_files_name_and_class_column(saved):
    text = b"point,a,b,Label\n1,3,4,b\n0,1,2,\n2,5,6,a\n"
    found = read_points(saved(gzip.compress(text), "Größe v1.2.csv.gz"))
    assert found.name == "Größe v1.2"
    assert found.points.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert found.labels.tolist() == [-1, 1, 0]


@pytest.mark.parametrize(
    ("header", "names"),
    [("a,b,c\n", ["a", "b", "c"]), ("", ["column 1", "column 2", "column 3"])],
)
def test_listed_columns_can_be_chosen(saved, header, names):
    path = saved(header + "1,2,3\n4,5,6\n")
    assert numeric_columns(path) == names
    assert read_points(path, [names[2], names[0]]).points.tolist() == [[3, 1], [6, 4]]
    with pytest.raises(InputError, match="no column named z"):
        read_points(path, ["z"])


def test_workbook_rows_keep_their_numbers(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Notes only"])
    sheet = book.create_sheet("data")
    for row in [[], ["My title"], [None, "X", "Y"], *([None, *point] for point in POINTS)]:
        sheet.append(row)
    book.save(path)
    assert read_points(path).points.tolist() == POINTS
    sheet.append([None, 1, None])
    book.save(path)
    with pytest.raises(InputError, match="line 7: Y is missing"):
        read_points(path)
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InputError, match="several sheets"):
        read_points(path)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".csv.gz", ".arff", ".npy"])
@given(
    points=arrays(
        float,
        st.tuples(st.integers(1, 5), st.integers(1, 3)),
        elements=st.floats(allow_nan=False, allow_infinity=False) | st.floats(1e9, 1e9 + 1),
    )
)
def test_points_round_trip_exactly(tmp_path_factory, suffix, points):
    path = tmp_path_factory.getbasetemp() / f"trip{suffix}"
    labels = np.array([0, -1, 1, 0, 2], dtype=np.int32)[: len(points)]
    write_points(PointSet("it's", points, labels), path)
    found = read_points(path, "all" if suffix == ".npy" else None)
    assert found.points.tolist() == points.tolist()
    assert suffix == ".npy" or found.labels.tolist() == labels.tolist()


@pytest.mark.parametrize("name", ["a.json", "a.xlsx", "a.true", "a.data.gz"])
def test_csv_is_not_written_under_another_formats_name(tmp_path, name):
    with pytest.raises(InputError, match=r"End the name in \.csv, .* or \.npy"):
        write_points(PointSet("a", np.array(POINTS)), tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["a.csv", "a.arff"])
def test_a_long_write_reports_progress(tmp_path, name):
    steps, points = [], np.arange(500_000.0).reshape(-1, 2)
    write_points(PointSet("a", points), tmp_path / name, progress=lambda *s: steps.append(s[1:]))
    assert steps == [(0, 3), (1, 3), (2, 3), (3, 3)]
    assert np.array_equal(read_points(tmp_path / name).points, points)


def test_npy_is_never_unpickled(tmp_path, saved):
    np.save(tmp_path / "objects.npy", np.array([[{}, {}]]), allow_pickle=True)
    for path in tmp_path / "objects.npy", saved(pickle.dumps(POINTS), "pickle.npy"):
        with pytest.raises(InputError, match=r"not a \.npy array of numbers"):
            read_points(path)


def test_npy_faults_name_the_point(tmp_path):
    np.save(tmp_path / "a.npy", [[1, 2], [np.nan, 4]])
    with pytest.raises(InputError, match=r"a\.npy, row 2: column 1 is missing"):
        read_points(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("cell", "message"), [("#DIV/0!", 'line 3: x is "#DIV/0!"'), ("=1+1", "A3 has no saved value")]
)
def test_a_workbook_row_without_values_is_not_taken_for_an_empty_one(tmp_path, cell, message):
    book = openpyxl.Workbook()
    for row in ["x", "y"], [1, 2], [cell, cell], [3, 4]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match=message):
        read_points(tmp_path / "book.xlsx")
