"""Values from R's cluster and fpc packages, which record_r_values.R wrote."""

import tomllib
from pathlib import Path

import numpy as np
import pytest

from lassolab.algorithms.linkage import average_linkage
from lassolab.analysis import index_sweep
from lassolab.metrics.geometry import standard_frame

RECORDED = tomllib.loads(Path(__file__).with_name("r_values.toml").read_text())


@pytest.fixture(params=RECORDED)
def r(request):
    recorded = RECORDED[request.param]
    return recorded | {"points": np.reshape(recorded["points"], (-1, *recorded["columns"]))}


def curve(r, index, **settings):
    return index_sweep(r["points"], algorithms="average", indices=index, k_max=8, **settings)


def test_heights(r):
    heights = average_linkage(standard_frame(r["points"])).heights
    np.testing.assert_allclose(heights, r["heights"], rtol=1e-9)


def test_indices(r):
    for index in "davies_bouldin", "dunn", "silhouette":
        np.testing.assert_allclose(curve(r, index)["value"], r[index], rtol=1e-9)
    of_points = curve(r, "silhouette", average="points")["value"]
    np.testing.assert_allclose(of_points, r["silhouette_of_points"], rtol=1e-9)


@pytest.mark.parametrize("reference", ["box", "pca"])
def test_the_gap_statistic_within_sampling_error(r, reference):
    found = curve(r, "gap", reference=reference, n_references=400)
    errors = np.array(r[f"{reference}_error"])
    standard_errors = errors * np.sqrt(1 / 400 + 1 / 2000)
    assert (abs(found["value"] - r[f"{reference}_gap"]) < 4 * standard_errors).all()
    np.testing.assert_allclose(found["error"], errors, rtol=0.15)
    assert found["k"][found["chosen"]].tolist() == r[f"{reference}_k"]
