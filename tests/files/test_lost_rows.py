"""Lines that would vanish into a comment or a quoted cell are refused, by their line."""

import pytest

from lassolab.core import InputError
from lassolab.datasets import read_labels, read_points


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "table.csv").write_bytes(text.encode())
        return tmp_path / "table.csv"

    return save


@pytest.mark.parametrize("first", ["%mito", "#"])
def test_a_first_label_that_looks_like_a_comment(saved, first):
    with pytest.raises(InputError, match=r"line 1.*comment or a row"):
        read_labels(saved(f"{first}\nnorth\nsouth\nnorth\n"), header=0)
    quoted = saved(f'"{first}"\nnorth\nsouth\nnorth\n')
    assert len(read_labels(quoted, header=0)) == 4


def test_a_first_id_that_looks_like_a_comment(saved):
    rows = "b,3.5,4.5\nc,5.5,7.5\nd,0.5,9.5\n"
    with pytest.raises(InputError, match=r"line 1.*comment or a row"):
        read_points(saved(f"%a,1.5,2.5\n{rows}"))
    assert len(read_points(saved(f"%made by hand\n{rows}")).points) == 3


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("row", ["{x},{y},{name}", "{name},{x},{y}"])
def test_ditto_marks(saved, row, end):
    cells = [("x", "y", "class"), (1.5, 2, "a"), (3.5, 1, '"'), (4.5, 7, '"'), (9.5, 3, "b")]
    text = "".join(row.format(x=x, y=y, name=name) + end for x, y, name in cells)
    with pytest.raises(InputError, match=r"line 3.*ditto"):
        read_points(saved(text))


def test_a_cell_may_span_lines(saved):
    assert len(read_points(saved('x,y,note\n1.5,2,"one,\ntwo,"\n3.5,1,three\n')).points) == 2
