"""Our estimators keep scikit-learn's conventions. The perceptual model's own tests check it."""

import pytest
from sklearn.utils.estimator_checks import check_estimator

from lassolab import algorithms
from lassolab.algorithms.estimators import SUBSPACE_CLASSES


@pytest.mark.parametrize("name", SUBSPACE_CLASSES)
def test_scikit_learns_checks(name):
    check_estimator(getattr(algorithms, name)(), on_skip=None)
