import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL.ImageColor import getrgb

from lassolab.core import renumber
from lassolab.report.pictures import UNASSIGNED_COLOUR, Colouring, Painter
from lassolab.report.scene import fit
from tests.analysis.studies import FOUR, HALVES
from tests.report.pages import PERSIAN


def test_a_cluster_keeps_its_colour_however_it_is_numbered():
    colouring = Colouring()
    first = colouring.match(FOUR)
    moved = 3 - FOUR
    moved[:2] = moved[-1]  # now even the order of first points differs
    assert (colouring.match(moved)[2:] == first[2:]).all()
    halves = colouring.match(HALVES)
    assert halves[0] in first[:50]
    assert halves[-1] in first[50:]


def test_slivers_do_not_use_up_the_colours():
    colouring, labels = Colouring(), np.zeros(1000, dtype=np.int32)
    labels[:30] = np.arange(1, 31)
    colouring.match(labels)
    assert set(colouring.match(np.arange(1000, dtype=np.int32) // 500)) == {0, 1}


@given(st.lists(st.lists(st.integers(-1, 90), min_size=80, max_size=80), min_size=1, max_size=4))
def test_matching_never_joins_or_splits_clusters(labelings):
    colouring = Colouring()
    for labels in np.array(labelings, dtype=np.int32):
        assert (renumber(colouring.match(labels)) == renumber(labels)).all()


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_large_set_is_drawn_upright_with_one_scale(offset):
    points = np.random.default_rng(0).random((20_000, 2)) * [2, 1]
    bitmap = Painter(points + offset).clusters(np.where(points[:, 1] > 0.5, 0, -1).astype(np.int32))
    rows, columns = np.nonzero(bitmap.pixels)
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(2, abs=0.05)
    grey = (bitmap.palette[bitmap.pixels] == getrgb(UNASSIGNED_COLOUR)).all(axis=2)
    assert np.nonzero(grey)[0].min() > len(grey) / 2 - 5


def test_long_names_keep_both_ends_and_joiners():
    assert fit("method-" * 20 + "17", 100, 12) == "method…hod-17"
    assert fit(f"{PERSIAN}\n", 200, 12) == f"{PERSIAN} "
