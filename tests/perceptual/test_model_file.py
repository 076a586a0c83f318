import gzip
import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from lassolab.algorithms import Perceptual
from lassolab.algorithms.perceptual.fingerprint import Fingerprint, is_among
from lassolab.algorithms.perceptual.model_file import (
    SHIPPED,
    read_model,
    shipped_model,
    write_model,
)
from lassolab.core import InputError
from lassolab.study import Study
from tests.analysis.studies import BLOBS
from tests.perceptual.test_fitting import FOUR, two_pairs

# Written by `fit` in lassolab 0.1.0, from two simulated people who lump two_pairs(0) to (2).
VERSION_1 = Path(__file__).with_name("fixtures") / "version-1-lumpers.json.gz"
# Adapted by lassolab 0.1.0 to the 8 answers with the fewest clusters on each of 14 marupudi sets.
FEW_CLUSTERS = VERSION_1.with_name("version-1-few-clusters.json.gz")


def test_the_shipped_model_is_small_credited_and_written_back_exactly(tmp_path):
    assert SHIPPED.stat().st_size < 1_000_000
    assert ["CLAMS" in credit for credit in shipped_model().credits] == [True, False]
    write_model(shipped_model(), tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_bytes() == SHIPPED.read_bytes()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda m: m.clear(), '"format" is not'),
        (lambda m: m.update(version=3), "not of version 1 or 2"),
        (lambda m: m.update(version=1), "lean: Field required"),
        (lambda m: m.pop("keep"), "keep: Field required"),
        (lambda m: m["cut_features"].reverse(), "its features are not"),
        (lambda m: m["cut"][1]["centre"].pop(), r"cut\[2\] does not lead"),
        (lambda m: m["assign"]["layers"][1][3].pop(), "assign does not lead"),
        (lambda m: m["keep"]["layers"].pop(), "keep does not lead"),
        (lambda m: m["keep"]["scale"].insert(0, 0), r"keep.scale\[1\]"),
        (lambda m: m["keep"]["centre"].insert(0, float("nan")), r"centre\[1\].*finite"),
        (lambda m: m["fingerprints"][0].update(sieve=""), "sieve"),
    ],
)
def test_a_spoilt_model_is_refused_with_the_place(tmp_path, spoil, message):
    model = json.loads(SHIPPED.read_bytes())
    spoil(model)
    (tmp_path / "m.json").write_text(json.dumps(model))
    with pytest.raises(InputError, match=f"m.json is not a usable model: .*{message}"):
        read_model(tmp_path / "m.json")


@pytest.mark.parametrize(
    "content", [b"", b"[1]", b"x,y\n1,2\n", b"[" * 9999, b'{"format": "las', pickle.dumps({})]
)
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "m.json").write_bytes(content)
    with pytest.raises(InputError, match=r"m\.json is not a usable model"):
        Perceptual(tmp_path / "m.json").fit(BLOBS)


def test_a_model_of_version_1_still_clusters_as_its_people_did(tmp_path):
    path, stored = tmp_path / "old.json", gzip.decompress(VERSION_1.read_bytes())
    path.write_bytes(stored)
    for X in map(two_pairs, range(5, 10)):  # 0.1.0 found two clusters in each, too
        assert Perceptual(path).fit_predict(X).tolist() == (FOUR // 2).tolist()
        assert Perceptual().fit(X).n_clusters_ == 4
    assert Perceptual(path).was_fitted_to(two_pairs(0))
    assert read_model(path).credits[-1] == "simulated: 2 people, 3 sets"
    assert path.read_bytes() == stored


def test_a_model_of_version_1_that_sees_few_clusters_does_not_come_to_see_one(tmp_path):
    path = tmp_path / "old.json"
    path.write_bytes(gzip.decompress(FEW_CLUSTERS.read_bytes()))
    scatters = np.random.default_rng(0).random((10, 25, 2))
    then = [4, 2, 4, 2, 3, 3, 2, 3, 3, 3]  # by 0.1.0, whose shipped model found 4 to 6
    now = [Perceptual(path).fit(X).n_clusters_ for X in scatters]
    assert np.mean(now) == pytest.approx(np.mean(then), abs=1.2)


@pytest.mark.parametrize("weight", [0, 1000, -1000])
def test_the_most_extreme_weights_that_a_file_may_hold_give_a_result(tmp_path, weight):
    model = json.loads(SHIPPED.read_bytes())
    for network in [model["sparse_merge"], *model["cut"], model["assign"], model["keep"]]:
        *hidden, last = map(np.shape, network["layers"])
        layers = [*(np.full(shape, abs(weight)) for shape in hidden), np.full(last, weight)]
        width = len(network["scale"])
        network.update(centre=[-1000] * width, scale=[0.001] * width)
        network["layers"] = [layer.tolist() for layer in layers]
    (tmp_path / "m.json").write_text(json.dumps(model))
    X = two_pairs(0)[::2]
    assert 0 <= Perceptual(tmp_path / "m.json").fit(X).ambiguity_ <= 1
    told = Perceptual(tmp_path / "m.json", n_clusters=3, assign_all=True)
    assert set(told.fit_predict(X)) == {0, 1, 2}


def test_a_spoilt_model_of_version_1_is_refused_with_the_place(tmp_path):
    model = json.loads(gzip.decompress(VERSION_1.read_bytes()))
    model["pairs"][1]["centre"].pop()
    (tmp_path / "m.json").write_text(json.dumps(model))
    with pytest.raises(InputError, match=r"pairs\[2\] does not lead from 153 features"):
        read_model(tmp_path / "m.json")


def test_a_rewritten_file_is_read_again(tmp_path):
    for known in [(), (Fingerprint.of(BLOBS),)]:
        write_model(replace(shipped_model(), fingerprints=known), tmp_path / "m.json")
        assert Perceptual(tmp_path / "m.json").was_fitted_to(BLOBS) == bool(known)


@pytest.mark.parametrize("n", [10, 40, 5000])
def test_a_fingerprint_knows_the_set_and_its_samples_only(n):
    rng = np.random.default_rng(n)
    X = rng.random((n, 2))
    known = [Fingerprint.of(X)]
    assert is_among(3 * X[::-1] + 7, known)
    assert is_among(X[: 5 if n == 10 else 12], known)
    assert is_among(np.nextafter(X[: n // 2], 2), known)
    assert not any(is_among(rng.random((size, 2)), known) for size in [1, 2, 3, 10, 500] * 20)


def test_a_fingerprint_cannot_single_out_the_points():
    grid = np.argwhere(np.ones((100, 100))).astype(float)
    chosen = np.random.default_rng(0).permutation(len(grid))[:500]
    sieve = np.frombuffer(Fingerprint.of(grid[chosen]).sieve, dtype=np.uint8)
    assert 8 * len(sieve) <= 4 * 500  # naming one place of 10,000 takes more bits than that
    assert np.unpackbits(sieve).mean() * len(grid) > 4 * 500


@pytest.mark.parametrize("name", ["clams", "marupudi"])
def test_scores_on_the_shipped_models_own_sets_are_marked(reference, tmp_path, name):
    Study.import_into(tmp_path / "s.db", reference / "data/people" / name)
    with Study(tmp_path / "s.db") as study:
        assert study.score("perceptual", first_showing=True, max_points=30)["fitted"].all()
    assert not Perceptual().was_fitted_to(BLOBS)
