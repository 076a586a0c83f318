import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL.ImageColor import getrgb

from lassolab.core import renumber
from lassolab.report.colouring import match_looks
from lassolab.report.pictures import UNASSIGNED_COLOUR, Painter
from lassolab.report.scene import shortened
from tests.analysis.studies import FOUR, HALVES
from tests.report.pages import PERSIAN


def test_a_cluster_keeps_its_colour_however_it_is_numbered():
    moved = 3 - FOUR
    moved[:2] = moved[-1]  # now even the order of first points differs
    first, second, halves = match_looks([FOUR, moved, HALVES])
    assert (second[2:] == first[2:]).all()
    assert halves[0] in first[:50]
    assert halves[-1] in first[50:]


@given(st.lists(st.lists(st.integers(-1, 3), min_size=6, max_size=6), min_size=2, max_size=8))
def test_equal_clusters_always_look_alike(labelings):
    look_of = {}
    for looks in match_looks(np.array(labelings, dtype=np.int32)):
        for look in set(looks) - {-1}:
            assert look_of.setdefault((looks == look).tobytes(), look) == look


@given(st.lists(st.lists(st.integers(-1, 400), min_size=80, max_size=80), min_size=1, max_size=4))
def test_matching_never_joins_or_splits_clusters(labelings):
    labelings = np.array([*labelings, range(80)], dtype=np.int32)
    for labels, looks in zip(labelings, match_looks(labelings), strict=True):
        assert (renumber(looks) == renumber(labels)).all()


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_large_set_is_drawn_upright_with_one_scale(offset):
    points = np.random.default_rng(0).random((20_000, 2)) * [2, 1]
    bitmap = Painter(points + offset).clusters(np.where(points[:, 1] > 0.5, 0, -1).astype(np.int32))
    rows, columns = np.nonzero(bitmap.pixels)
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(2, abs=0.05)
    grey = (bitmap.palette[bitmap.pixels] == getrgb(UNASSIGNED_COLOUR)).all(axis=2)
    assert np.nonzero(grey)[0].min() > len(grey) / 2 - 5


def test_long_names_keep_both_ends_and_joiners():
    assert shortened("method-" * 20 + "17", 100, 12) == "method…hod-17"
    assert shortened(f"{PERSIAN}\n", 200, 12) == f"{PERSIAN} "
