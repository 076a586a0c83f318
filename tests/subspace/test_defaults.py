"""All ten algorithms with no parameters, as a new user would first run them."""

import numpy as np
import pandas as pd
import pytest

from lassolab.algorithms import Doc, Fires, Inscy, Mineclus, Subclu, cluster
from lassolab.algorithms.estimators import SUBSPACE_CLASSES
from lassolab.core import InputError
from lassolab.datasets import make_subspace_data, read_true

NAMES = [name.lower() for name in SUBSPACE_CLASSES]
each_name = pytest.mark.parametrize("name", NAMES)

_CENTRES = np.array([[0, 0], [50, 100], [100, 40]]).repeat(100, axis=0)
BLOBS = _CENTRES + np.random.default_rng(0).normal(0, 3, (300, 2))


@each_name
def test_clusters_in_the_plane_are_found_and_kept_apart(name):
    found = cluster(BLOBS, name)
    in_plane = [c.objects for c in found if len(c.dims) == 2]
    blobs = [set(objects // 100) for objects in in_plane]
    assert all(len(blob) == 1 for blob in blobs)
    assert set.union(*blobs) == {0, 1, 2}


@each_name
@pytest.mark.parametrize("points", [BLOBS, make_subspace_data(800, 6).points], ids=["2-D", "6-D"])
def test_the_unit_does_not_matter(name, points):
    found = list(cluster(points, name))
    assert found == list(cluster(points / 1024, name)) == list(cluster(points * 1024, name))
    assert found


@each_name
@pytest.mark.parametrize("unit", [2.0**-660, 2.0**660])
def test_a_unit_whose_squares_are_no_floats_is_refused(name, unit):
    with pytest.raises(InputError, match="Rescale"):
        cluster(BLOBS * unit, name)


def test_a_radius_that_is_no_float_is_named():
    with pytest.raises(InputError, match="eps must be a number"):
        cluster(BLOBS, "subclu:eps=" + "9" * 400)


@pytest.mark.parametrize(
    ("model", "chosen"),
    [
        (Doc(), {"half_width_": 15}),
        (Mineclus(half_width=0), {"half_width_": 0}),
        (Subclu(min_points=25), {"eps_": 25 / np.sqrt(np.pi)}),
        (Inscy(eps=3), {"eps_": 3, "density_factor_": 10}),
        (Fires(), {"base_eps_": 5, "post_eps_": 0.5, "n_neighbors_": 2, "min_shared_": 2}),
    ],
)
def test_the_values_taken_from_the_data_are_kept(model, chosen):
    points = np.linspace(0, 1, 100)[:, None] * [0, 10, 100, 5000]  # the median range is 100
    before = model.get_params()
    model.fit(points)
    assert {name: getattr(model, name) for name in chosen} == pytest.approx(chosen)
    assert model.get_params() == before


@each_name
def test_the_cluster_command_writes_the_same_clusters(name, lassolab, tmp_path):
    np.savetxt(tmp_path / "blobs.csv", BLOBS, delimiter=",")
    lassolab("cluster", tmp_path / "blobs.csv", "--algorithm", name, "--out", tmp_path / "a.true")
    written = read_true(tmp_path / "a.true", n_objects=300, n_dims=2)
    assert list(written) == list(cluster(BLOBS, name))


def test_the_score_command_scores_all_ten_on_every_built_in_set(lassolab, tmp_path):
    study, out = tmp_path / "study.db", tmp_path / "scores.csv"
    lassolab("new", study)
    options = [word for name in NAMES for word in ("--algorithm", name)]
    lassolab("score", study, "--against", "designed", "--out", out, *options)
    scored = pd.read_csv(out).groupby("method")["ce"]
    assert (scored.count()[NAMES] == 30).all()
    assert (scored.mean()[NAMES] < 0.9).all()
