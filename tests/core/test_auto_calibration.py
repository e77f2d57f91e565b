"""The calibration of bands, on back-test errors whose truth is known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from forewave.intervals.calibration import calibrate

ORIGINS, REACH = range(0, 1600, 200), 200
ONES = np.ones(REACH)


def ratios(seed=0):
    return np.random.default_rng(seed).standard_normal((len(ORIGINS), REACH))


def test_a_formula_that_the_errors_agree_with_stands():
    factors = [calibrate(ratios(seed), ORIGINS, {}, 1.0).corrected(ONES, {}) for seed in range(20)]
    assert np.mean(np.isclose(factors, 1).all(axis=1)) >= 0.85


@pytest.mark.parametrize("size", [0.1, 5.0])
def test_one_that_they_refute_gives_way(size):
    assert_allclose(calibrate(size * ratios(), ORIGINS, {}, 1.0).corrected(ONES, {})[20:], size, rtol=0.2)


def test_the_correction_follows_the_horizon():
    growth = np.arange(1, REACH + 1) ** 0.5
    assert_allclose(calibrate(growth * ratios(), ORIGINS, {}, 0.0).corrected(ONES, {})[10:], growth[10:], rtol=0.4)


def test_it_follows_a_covariate_only_where_the_noise_does():
    level = np.random.default_rng(9).uniform(1, 5, (len(ORIGINS), REACH))
    ahead = {"level": np.linspace(1, 5, REACH)}
    following = calibrate(level * ratios(), ORIGINS, {"level": level}, 1.0).corrected(ONES, ahead)
    assert_allclose(following[20:], ahead["level"][20:], rtol=0.25)
    assert_allclose(calibrate(ratios(), ORIGINS, {"level": level}, 1.0).corrected(ONES, ahead), 1)


def test_errors_that_move_together_are_few():
    summed = ratios().cumsum(axis=1) / np.arange(1, REACH + 1) ** 0.5
    assert calibrate(summed, ORIGINS, {}, 0.0).df(1e9) < calibrate(ratios(), ORIGINS, {}, 0.0).df(1e9) / 2


def test_with_no_errors_the_formula_stands():
    calibration = calibrate(np.full((2, 3), np.nan), [5, 6], {}, 1.0)
    assert (calibration.corrected(ONES, {}) == 1).all()
    assert calibration.df(30) == pytest.approx(30)
