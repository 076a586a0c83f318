import numpy as np
import pytest

from lassolab.algorithms.perceptual.generated.families import FAMILIES, generate
from lassolab.algorithms.perceptual.hierarchy import CUT_FEATURES, Hierarchy
from lassolab.algorithms.perceptual.model_file import shipped_model
from lassolab.algorithms.perceptual.network import Examples
from lassolab.algorithms.perceptual.training import train_merge
from lassolab.algorithms.perceptual.training_data import from_set, merge_examples
from tests.perceptual.test_fitting import FOUR, two_pairs


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_gives_usable_examples(family):
    [(_, scene)] = generate(1, 0, (family,))
    assert scene.labelings.shape[1] == len(scene.points)
    data = from_set(scene, shipped_model().merge, np.random.default_rng(0))
    assert data.cut.rows.shape[1] == len(CUT_FEATURES)
    for rows, shares, weights in data:
        assert np.isfinite(rows).all()
        assert ((shares >= 0) & (shares <= 1 + 1e-9) & (weights > 0)).all()


def test_a_network_trained_from_nothing_merges_within_blobs_first():
    rng = np.random.default_rng(0)
    scenes = generate(6, 0, ("scattered",))
    merge = train_merge(Examples.joined([merge_examples(s, None, rng) for _, s in scenes]), 40)
    tree = Hierarchy.of(two_pairs(0), merge).tree
    small, large = tree.sides(np.ones(len(FOUR)))
    assert np.minimum(small, large)[-3:].min() == 12
