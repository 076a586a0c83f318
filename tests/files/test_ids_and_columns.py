"""Which column is an id, a class or a coordinate, and how files are joined."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest

from lassolab.core import InputError, PointSet
from lassolab.datasets import (
    UnclearFileError,
    read_labels,
    read_points,
    read_set_labels,
    read_sets,
    write_labelled_table,
    write_points,
)
from lassolab.formats import point_ids
from lassolab.study import compare_files

ROWS = ["0.5,1.5", "2.5,3.5", "4.5,0.5", "1.5,2.5"]
POINTS = [[0.5, 1.5], [2.5, 3.5], [4.5, 0.5], [1.5, 2.5]]


def beside(header, cells):
    return "\n".join([header, *map(",".join, zip(cells.split(), ROWS, strict=True))]) + "\n"


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        (",u,v", "7 2 9 4"),
        ("id,u,v", "007 7 07 1e3"),
        ("id,u,v", "1.1 1.10 2.1 1e-3"),
        ("cell_id,u,v", "104 93 2210 8"),
        ("country,u,v", "NA DE FR PL"),
        ("label,u,v", "1 2 3 5"),
    ],
)
def test_ids_are_kept_as_they_are_spelt(saved, header, cells):
    found = read_points(saved(beside(header, cells)))
    assert (found.points.tolist(), found.ids.tolist()) == (POINTS, cells.split())


def test_ids_that_start_as_comments_do_are_read_back(tmp_path):
    ids = ["%a", "# b", "##", "```"]
    write_points(PointSet("a", np.array(POINTS), ids=np.array(ids, object)), tmp_path / "a.csv")
    assert read_points(tmp_path / "a.csv").ids.tolist() == ids


def test_a_column_of_kinds_is_no_id(saved):
    assert read_points(saved(beside("species,u,v", "a a b b"))).ids is None


@pytest.mark.parametrize(
    ("cells", "message"),
    [('a b a ""', "line 5: the id in barcode is missing"), ("a b a b", 'line 4: .* "a", "b"')],
)
def test_missing_and_repeated_ids_are_named(saved, cells, message):
    path = saved(beside("barcode,u,v", cells))
    with pytest.raises(UnclearFileError, match=f"{message}.* --id-column none"):
        read_points(path)
    assert read_points(path, id_column="none").points.tolist() == POINTS


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (beside("group,u,v", "1 1 2 2"), "whole numbers in group"),
        (beside("plate,u,v", "104 93 2210 8"), "whole numbers in plate"),
        (beside("sample_id,u,v", "1.1 1.2 2.1 2.2"), "sample_id may hold ids"),
        (beside("index,u,v", "1.1 1.2 2.1 2.2"), "index may hold ids"),
        (beside("score,UMAP_1,UMAP_2", "0.5 0.1 0.2 0.3"), "named like the axes"),
        (beside("score,u,v", "0.5 NA 0.2 0.3"), "score is missing in row 2"),
        (beside("z,x,y", "0.5 NA 0.2 0.3"), "z has gaps"),
        (beside(",u,v", "0.5 0.1 0.2 0.3"), "column 1 has no name"),
        ("10,40,1\n25,31,1\n70,82,2\n64,99,2\n", "whole numbers in column 3"),
    ],
)
def test_a_doubtful_column_is_neither_used_nor_dropped(saved, text, doubt):
    with pytest.raises(UnclearFileError, match=doubt) as asked:
        read_points(saved(text))
    question = pickle.loads(pickle.dumps(asked.value))
    assert (question.option, len(question.choices), str(question)) == (
        "columns",
        3,
        str(asked.value),
    )


def test_columns_by_range_or_all(saved):
    path = saved(beside("n,PC1,PC2", "1 1 2 2"))
    assert read_points(path, "PC1..PC2").points.tolist() == POINTS
    assert read_points(path, "all").points.shape == (4, 3)
    for wrong in ["PC2..PC1"], ["n", "n"]:
        with pytest.raises(InputError, match="name each column once"):
            read_points(path, wrong)
    with pytest.raises(InputError, match="no option colums"):
        read_points(path, colums=["n"])


def test_each_set_has_its_own_ids_and_classes(saved):
    path = saved("set,id,x,y,class\nb,p,0,0,9\na,p,1,1,5\nb,q,2,2,7\n")
    found = [(s.name, list(s.ids), list(s.labels), s.class_names) for s in read_sets(path)]
    assert found == [("b", ["p", "q"], [1, 0], ("7", "9")), ("a", ["p"], [0], ("5",))]
    assert read_points(path, part="a").points.tolist() == [[1, 1]]
    assert len(read_points(path, set_column="none", id_column="none").points) == 3


@pytest.mark.parametrize(
    "other",
    [
        "cell,type\nc,T\nb,B\na,B\nd,T\n",
        "c,7\nb,5\na,5\nd,7\n",
        "point,cluster,id\n0,1,d\n1,2,a\n2,1,c\n3,2,b\n",
    ],
)
def test_files_are_joined_by_their_ids(saved, other):
    first = saved("barcode,cluster\na,1\nb,1\nc,2\nd,2\n", "first.csv")
    assert compare_files(first, saved(other))["ari"].tolist() == [1]
    assert compare_files(saved(other), first)["ari"].tolist() == [1]


def test_numbers_beside_labels_alone_are_ids_whatever_their_name(saved):
    first = saved("fish,cluster\n10,1\n11,1\n12,2\n13,2\n", "first.csv")
    other = saved("label,fish\n1,10\n2,12\n1,11\n2,13\n")
    assert compare_files(first, other)["ari"].tolist() == [1]


def test_spellings_of_a_sets_name(saved):
    path = saved("set,x,y\né,0,0\ne\u0301,1,1\nb,2,2\nB,3,3\n")
    with pytest.raises(UnclearFileError, match=r"line 5: .* --spelling"):
        read_sets(path)
    assert [(s.name, len(s.points)) for s in read_sets(path, spelling="ignore")] == [
        ("é", 2),
        ("b", 2),
    ]


def test_unmatched_ids_are_named_on_both_sides(saved):
    first = saved("id,cluster\na,1\nb,1\nc,2\n", "first.csv")
    with pytest.raises(InputError, match=r'only .*first\.csv has "c"; only .*table\.csv has "C"'):
        compare_files(first, saved("id,cluster\nC,1\nb,1\na,2\n"))
    with pytest.raises(InputError, match=r'only .*first\.csv has "b"'):
        compare_files(first, saved("id,cluster\nc,1\na,2\n"))


def test_a_shuffled_index_is_joined_or_refused(saved):
    shuffled = saved(",cluster\n2,b\n0,a\n1,a\n", "shuffled.csv")
    assert compare_files(shuffled, saved(",cluster\n0,1\n1,1\n2,2\n"))["ari"].tolist() == [1]
    for other in "1\n1\n2\n", ",cluster\n1,1\n2,1\n3,2\n":
        with pytest.raises(UnclearFileError, match="--id-column none"):
            compare_files(shuffled, saved(other))


def test_pairing_by_position_is_mentioned(saved, caplog):
    compare_files(saved("id,cluster\na,1\nb,2\n", "a.csv"), saved("1\n2\n"))
    assert "table.csv has no ids" in caplog.text


@pytest.mark.parametrize("text", ["set,id,cluster\ns,b,2\ns,a,1\n", "Barcode,Cluster\nb,2\na,1\n"])
def test_a_result_is_joined_to_a_studys_ids(saved, text):
    sets = {"s": read_points(saved("id,x,y\na,0,0\nb,1,1\n", "s.csv"))}
    assert read_set_labels(saved(text), sets)["s"].tolist() == [0, 1]


@pytest.mark.usefixtures("either_parser")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Title\n\npoint;x;y;Cluster;note\n1;1,50;2;a;007\n0;3;4,0;b;\n",
            'point;x;y;previous_Cluster;note;cluster\n1;"1,50";2;a;007;\n0;3;"4,0";b;;T cells\n',
        ),
        (",u,v\n9,1.50,2\n7,3,4e0\n", ",u,v,cluster\n9,1.50,2,T cells\n7,3,4e0,\n"),
        ("1.5 2\n3 4\n", "column 1,column 2,cluster\n1.5,2,T cells\n3,4,\n"),
    ],
)
def test_a_users_table_comes_back_with_a_cluster_column(saved, tmp_path, text, expected):
    source, out = saved(text), tmp_path / "out.csv"
    write_labelled_table(source, out, [0, -1], ["T cells"])
    assert out.read_text() == expected
    assert read_labels(out, id_column="none").tolist() == [0, -1]
    with pytest.raises(InputError, match="holds the original data"):
        write_labelled_table(source, source, [0, -1])


def test_a_typed_table_comes_back_too(tmp_path):
    frame = pd.DataFrame({"x": [0.1, 2], "y": [3, 4], "ok": [True, False]}, index=["a", "b"])
    write_labelled_table(frame, tmp_path / "out.csv", [1, 0], ["2"])
    expected = ",x,y,ok,cluster\na,0.1,3,True,cluster 2\nb,2.0,4,False,2\n"
    assert (tmp_path / "out.csv").read_text() == expected


CELLS = ["AAAC-1", "AAAG-1", "CCGA-1", "GGTA-1", "TTAC-1", "TTGA-1"]
PLACES = [[0.1, 0.2], [0.3, 0.1], [0.2, 0.4], [3.1, 3.2], [3.3, 3.1], [3.2, 3.4]]


def six_rows(header, row):
    rows = [
        row.format(n=i + 1, cell=cell, x=x, y=y, cluster=1 + i // 3)
        for i, (cell, (x, y)) in enumerate(zip(CELLS, PLACES, strict=True))
    ]
    return "\n".join([header, *rows, ""])


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ('"","cells","cluster"', '"{n}","{cell}",{cluster}'),
        ("cluster,confidence,spot", "{cluster},{x},{cell}"),
        ("sample,spot,cluster", "s1,{cell},{cluster}"),
        ("id,barcode,cluster", "{n},{cell},{cluster}"),
    ],
)
def test_labels_are_joined_by_barcodes_in_any_column(saved, header, row):
    path = saved(six_rows(header, row))
    assert read_labels(path, ids=CELLS[::-1]).tolist() == [1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("header", "row"), [(",gene,x,y", "{n},{cell},{x},{y}"), ("x,y,gene", "{x},{y},{cell}")]
)
def test_names_that_never_repeat_are_the_ids(saved, header, row):
    assert read_points(saved(six_rows(header, row))).ids.tolist() == CELLS


def test_the_labels_of_many_sets_find_their_ids_as_points_do(saved):
    path = saved(six_rows(",dataset,cell,class", "{n},a,{cell},{cluster}"))
    points = PointSet("a", np.array(PLACES), ids=np.array(CELLS[::-1], object))
    labels = read_set_labels(path, {"a": points, "b": points})
    assert labels["a"].tolist() == [1, 1, 1, 0, 0, 0]


def test_row_numbers_are_paired_with_barcodes_only_on_request(saved):
    path = saved(six_rows(",set,cluster", "{n},a,{cluster}"))
    sets = {"a": PointSet("a", np.array(PLACES), ids=np.array(CELLS, object))}
    for read in partial(read_labels, path, ids=CELLS), partial(read_set_labels, path, sets):
        with pytest.raises(UnclearFileError, match=r"do not match.* --id-column none"):
            read()
    assert read_labels(path, ids=CELLS, id_column="none").tolist() == [0, 0, 0, 1, 1, 1]
    assert read_set_labels(path, sets, id_column="none")["a"].tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("text", "option", "answer"),
    [
        (six_rows("X,width,Y", "{n},{x},{y}"), "columns", ["width", "Y"]),
        (six_rows("x_um,y_um,area", "{x},{y},{n}.5"), "columns", ["x_um", "y_um"]),
        (six_rows("C#a,C#b,mC#weight", "{x},{y},{n}.5"), "columns", ["C#a", "C#b"]),
        (six_rows("x,y", "{x},{y}") + "\n10.2,10.4\n", "footer", 1),
        (six_rows("Name;x;y", "{cell};{x};{y}") + "Gesamt;10.2;10.4\n", "footer", 1),
        (six_rows("Name,x,y", "{cell},{x},{y}") + "Mittel,1.7,1.73\nStreuung,2,2\n", "footer", 2),
        (six_rows("x,y", "{x},{y}") + "0.1,0.1\n3.3,3.4\n1.7,1.733\n", "footer", 3),
        (six_rows("Name,x,y", "{cell},{x},{y}") + "Mediana,1.7,1.75\n", "footer", 1),
        (six_rows("Name,x,y", "{cell},{x},{y}") + "Streuung,1.646,1.649\n", "footer", 1),
        (six_rows("6 2", "{x} {y}"), "header", 1),
        (six_rows("2 6", "{x} {y}"), "header", 1),
        (six_rows("6", "{x} {y}"), "header", 1),
        (six_rows("x y", "{n}7 {x} {y}"), "id_column", "column 1"),
        (six_rows(",u,v,dataset", "{cell},{x},{y},b{cluster}"), "set_column", "none"),
    ],
    ids=lambda value: str(value).partition("\n")[0],
)
def test_what_may_be_no_point_or_coordinate_is_asked_about(saved, text, option, answer):
    with pytest.raises(UnclearFileError) as asked:
        read_points(saved(text))
    assert asked.value.option == option
    assert option == "columns" or answer in asked.value.choices
    assert read_points(saved(text), **{option: answer}).points.tolist() == PLACES


@pytest.mark.parametrize("last", ["Summe,4,7", "平均,2,3.5"])
def test_two_rows_can_have_a_total_or_a_mean(saved, last):
    with pytest.raises(UnclearFileError, match="line 4: this row may sum up"):
        read_points(saved(f"name,x,y\na,1,2\nb,3,5\n{last}\n"))


@pytest.mark.parametrize(
    "rows", ["0,0 0,1 9,9 9,10", "1,2 2,4 3,6", "5,5 " * 9, "-9.5,9 9,-9.5 4,5 -4,-3 1,0.5 0,0"]
)
def test_a_few_rows_may_add_up_by_chance(saved, rows):
    path = saved("\n".join(["x,y", *rows.split()]))
    assert len(read_points(path).points) == len(rows.split())


@pytest.mark.parametrize("statistic", [np.median, np.std, partial(np.std, ddof=1)])
@pytest.mark.parametrize("n_below", range(4))
def test_a_median_or_an_sd_needs_no_name(tmp_path, statistic, n_below):
    points = np.random.default_rng(n_below).normal(1000, 3, (50 + n_below // 2, 2))
    rows = np.vstack([points, statistic(points, axis=0).round(4), np.ones((n_below, 2))])
    np.savetxt(tmp_path / "a.txt", rows)
    with pytest.raises(UnclearFileError, match=f"--footer {n_below + 1} or"):
        read_points(tmp_path / "a.txt")


def test_a_count_line_names_no_columns(saved):
    path = saved("3 3\n5 1 8\n6 2 4\n9 3 1\n")
    with pytest.raises(UnclearFileError, match="--header 1"):
        read_points(path)
    assert read_points(path, header=1).points.tolist() == [[5, 1, 8], [6, 2, 4], [9, 3, 1]]


def test_a_stated_header_may_hold_one_name(saved):
    path = saved("type\nAAAC 2\nCCGA 1\n")
    assert read_labels(path, header=1, class_column="type", ids=["CCGA", "AAAC"]).tolist() == [0, 1]


def test_a_label_that_is_named_like_a_column_is_asked_about(saved):
    path = saved("sample\ncontrol\nsample\n")
    with pytest.raises(UnclearFileError, match=r"line 1: .* --header 0"):
        read_labels(path)
    assert read_labels(path, header=0).tolist() == [1, 0, 1]


def test_a_class_may_look_like_a_power_of_ten(saved):
    found = read_points(saved(beside("class,u,v", "1E3 10E2 1000 1e+03")))
    assert (found.labels.tolist(), found.class_names) == ([1, 2, 0, 0], ("1000", "1E3", "10E2"))


def test_a_count_above_labels_is_asked_about(saved):
    with pytest.raises(UnclearFileError, match="--header 1"):
        read_labels(saved("4\n1\n1\n2\n2\n"))


@pytest.mark.parametrize("odd", ["rings.", "\uff52ings", "rings\u200b", "Rings"])
def test_names_that_look_alike_are_asked_about(saved, odd):
    path = saved(f"set,x,y\nrings,0,0\n{odd},1,1\nmoons,2,5\n")
    with pytest.raises(UnclearFileError, match=r"line 3: .* --spelling"):
        read_sets(path)
    assert [each.name for each in read_sets(path, spelling="ignore")] == ["rings", "moons"]
    assert len(read_sets(path, spelling="keep")) == 3


@pytest.mark.parametrize("ids", [CELLS, [f"{'é' * 70}{cell}" for cell in CELLS]])
def test_one_repeat_among_many_ids_is_found(saved, monkeypatch, ids):
    monkeypatch.setattr(point_ids, "_HASHED_AT_ONCE", 4)
    with pytest.raises(UnclearFileError, match=f'line 8: id repeats the ids "{ids[2]}"'):
        read_points(saved("id,x,y\n" + "".join(f"{name},0.5,1\n" for name in [*ids, ids[2]])))
    with pytest.raises(UnclearFileError, match="line 8: the id in id is missing"):
        read_points(saved("id,x,y\n" + "".join(f"{name},0.5,1\n" for name in [*ids, ""])))


def test_the_default_names_of_pandas_beside_a_target_are_asked_about(saved):
    with pytest.raises(UnclearFileError, match="--header 1"):
        read_points(saved(six_rows("0,1,target", "{x},{y},{cluster}")))


def test_point_outranks_the_index_of_joined_tables(saved):
    path = saved(",set,point,cluster\n0,a,1,5\n1,a,0,7\n0,b,0,5\n1,b,1,7\n")
    points = PointSet("a", np.eye(2), ids=np.array(["p", "q"], object))
    assert read_set_labels(path, {"a": points, "b": points})["a"].tolist() == [1, 0]


def test_a_long_set_without_ids_does_not_hide_those_of_the_next(saved):
    path = saved("set,id,x,y\n" + "a,,0.5,1\n" * 3000 + "b,p,0.5,1\nb,q,2,3\n")
    first, second = read_sets(path)
    assert (first.ids, second.ids.tolist()) == (None, ["p", "q"])
