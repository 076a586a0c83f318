from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.path import Path

from lassolab.core.palette import (
    BACKGROUND,
    COLOURS,
    DISTINCT_IN_GREY,
    MARKER_REACH,
    UNASSIGNED_LOOK,
    look,
    look_numbers,
)

# Full dichromacy in linear RGB: Machado, Oliveira and Fernandes (2009).
VISIONS = {
    "typical": np.eye(3),
    "protanopia": [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.052]],
    "deuteranopia": [[0.3673, 0.8606, -0.228], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
    "tritanopia": [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
LOOKS = [look(i) for i in range(-1, DISTINCT_IN_GREY)]


def lab(colour, vision="typical"):
    """CIELAB, in which a distance of about 2 is just noticeable."""
    rgb = np.array(to_rgb(colour))
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = TO_XYZ @ np.clip(VISIONS[vision] @ linear, 0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def pixels(shape):
    """The marker at the size of a dot ten pixels wide."""
    centres = np.mgrid[-1.5:1.5:16j, -1.5:1.5:16j].reshape(2, -1).T
    return np.logical_xor.reduce([Path(ring).contains_points(centres) for ring in shape.rings])


def test_the_simulation_confuses_red_with_green():
    red, green = "#b5651d", "#6b8e23"
    assert np.linalg.norm(lab(red) - lab(green)) > 45
    assert np.linalg.norm(lab(red, "deuteranopia") - lab(green, "deuteranopia")) < 12


@pytest.mark.parametrize("vision", VISIONS)
def test_colours_differ_from_each_other_the_background_and_unassigned(vision):
    for a, b in combinations([*COLOURS, BACKGROUND, UNASSIGNED_LOOK.colour], 2):
        assert np.linalg.norm(lab(a, vision) - lab(b, vision)) > 14, (a, b)


def test_sixty_clusters_and_unassigned_differ_in_grey():
    assert DISTINCT_IN_GREY >= 60
    for a, b in combinations(LOOKS, 2):
        assert a.shape != b.shape or abs(lab(a.colour)[0] - lab(b.colour)[0]) > 16, (a, b)


def test_shapes_differ_when_small():
    drawn = {each.shape.name: pixels(each.shape) for each in LOOKS}
    for (name_a, a), (name_b, b) in combinations(drawn.items(), 2):
        assert (a ^ b).sum() > 0.2 * (a | b).sum(), (name_a, name_b)


def test_shapes_keep_within_reach_and_holes_run_backwards():
    for each in LOOKS:
        rings = [np.array(ring) @ [1, 1j] for ring in each.shape.rings]
        assert np.abs(rings[0]).max() <= MARKER_REACH + 1e-9
        turns = [np.sign((ring.conj() * np.roll(ring, -1)).imag.sum()) for ring in rings]
        assert turns == [1, -1][: len(rings)]


def test_no_cluster_looks_unassigned():
    assert look(-1) == UNASSIGNED_LOOK
    assert [i for i in range(1000) if look(i).shape == UNASSIGNED_LOOK.shape] == [0, 1]


def test_look_numbers_are_small_and_keep_the_look():
    labels = np.array([*range(-1, 500), 2**31 - 1], dtype=np.int32)
    numbers = look_numbers(labels)
    assert numbers.max() < 200
    assert list(map(look, numbers.tolist())) == list(map(look, labels.tolist()))
