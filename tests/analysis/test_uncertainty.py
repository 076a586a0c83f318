import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp

from lassolab.analysis import estimate
from lassolab.analysis.uncertainty import Bootstrap, by_set_and_person
from tests.analysis.coverage import PEOPLE_DIFFER, SETS_DIFFER, covered_share

SIMULATION_ERROR = 0.027  # two and a half standard errors of a share of 400 studies


@pytest.mark.parametrize(
    ("spreads", "seen"), [(SETS_DIFFER, 1), (PEOPLE_DIFFER, 1), ((0.5, 0.5), 0.4)]
)
def test_intervals_cover_a_known_mean_about_95_times_in_100(spreads, seen):
    assert covered_share((30, 18), spreads, seen) == pytest.approx(0.955, abs=SIMULATION_ERROR)


@pytest.mark.parametrize(("shape", "share"), [((30, 5), 0.95), ((5, 5), 0.95), ((30, 3), 0.93)])
def test_they_cover_with_few_people_too(shape, share):
    assert covered_share(shape, PEOPLE_DIFFER) == pytest.approx(share, abs=SIMULATION_ERROR)


def test_with_one_person_the_interval_is_students():
    values = np.random.default_rng(0).normal(size=20)
    expected = ttest_1samp(values, 0).confidence_interval()
    assert estimate(values[:, None])[1:] == pytest.approx(expected, abs=0.04)


def test_the_mean_is_over_people_and_then_over_sets():
    assert estimate(np.array([[1, 1, 1], [0, np.nan, np.nan]])).mean == 0.5


def test_repeated_showings_are_not_more_people():
    rows = pd.DataFrame({"set": "a", "participant": ["p", "p", "p", "q"], "ce": [0, 0, 0.3, 0.5]})
    assert by_set_and_person(rows, "ce").to_numpy() == pytest.approx(np.array([[0.1, 0.5]]))


def test_one_value_has_no_interval_and_none_has_no_mean():
    assert estimate(np.array([[0.3]])) == pytest.approx((0.3, math.nan, math.nan), nan_ok=True)
    assert math.isnan(estimate(np.array([[np.nan]])).mean)


def test_the_interval_of_a_ratio_covers_the_true_one():
    rng, bootstrap, covered = np.random.default_rng(0), Bootstrap(0), []
    for _ in range(150):
        whole = 0.25 + rng.normal(0, 0.15, (20, 1)) + rng.normal(0, 0.1, (20, 12))
        part = 0.6 * whole + rng.normal(0, 0.08, (20, 1)) + rng.normal(0, 0.03, 12)
        found = bootstrap.ratio(part, whole)
        covered.append(found.low < 0.6 < found.high)
    assert 0.91 <= np.mean(covered) <= 0.99


def test_with_three_people_the_interval_is_still_as_wide_as_students():
    values = np.array([0.1, 0.2, 0.6])
    expected = ttest_1samp(values, 0).confidence_interval()
    assert estimate(values[None, :])[1:] == pytest.approx(expected, abs=0.03)
