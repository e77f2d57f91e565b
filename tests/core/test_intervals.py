"""Prediction intervals: against formulas, and by how many future samples they hold."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import forewave as fw
from signals import ar_process, noise, tones
from simulations import arma_process, coverage, growing, plain, summed, tones_in_noise, trending

AR = partial(arma_process, n=40, most=(3, 0))
ARMA = partial(arma_process, n=40, most=(1, 1))
TONES = partial(tones_in_noise, count=256)
SVD = partial(fw.predict, algorithm="data-svd-fwd", order=30, signal=10)


def test_one_step_ahead_it_is_the_interval_of_a_regression():
    y = ar_process(count=40)
    lags, latest = np.column_stack([np.ones(38), y[1:-1], y[:-2]]), np.array([1, y[-1], y[-2]])
    weights, squares = np.linalg.lstsq(lags, y[2:])[:2]
    error = np.sqrt(squares[0] / 35 * (1 + latest @ np.linalg.solve(lags.T @ lags, latest)))
    band = fw.predict(y, order=2, n=1, level=90).band[:, 0]
    assert_allclose(band, stats.t.interval(0.9, 35, latest @ weights, error))


@pytest.mark.parametrize("method", [partial(fw.predict, order=2), partial(fw.arma, order=(2, 0))])
def test_with_ample_data_it_follows_the_impulse_response(method):
    result = method(10 * ar_process(count=30_000), n=4)
    assert_allclose((result.upper - result.predicted) / 1.96, [10, 15.6205, 17.2847, 17.2913], rtol=0.02)


def test_the_band_of_a_walk_grows_as_the_square_root():
    result = fw.auto(noise(1000).cumsum(), n=100)
    assert_allclose((result.upper - result.lower) / 2, 1.96 * np.sqrt(np.arange(1, 101)), rtol=0.1)


def test_the_log_is_undone_in_the_limits():
    y = 0.3 * ar_process()
    assert_allclose(fw.predict(np.exp(y), order=2, steps=[fw.Log()]).band, np.exp(fw.predict(y, order=2).band))


def test_a_fitted_trend_widens_the_band_as_in_a_regression():
    t = np.arange(400.0)
    result = fw.predict(t[:100] + noise(100), order=1, detrend="linear", n=300)
    width, leverage = result.upper - result.lower, 1 + 1 / 100 + (t[100:] - 49.5) ** 2 / (100 * t[:100].var())
    assert width[-1] / width[5] == pytest.approx(np.sqrt(leverage[-1] / leverage[5]), rel=0.15)


@pytest.mark.parametrize("method", [fw.predict, SVD, partial(fw.arma, order=(2, 1)), fw.auto])
def test_levels_nest_and_backward_mirrors_forward(method):
    y = tones(200, 0.3)
    narrow, wide = method(y, level=50), method(y, level=99)
    assert (np.diff([wide.lower, narrow.lower, narrow.predicted, narrow.upper, wide.upper], axis=0) > 0).all()
    turned = {"algorithm": "data-svd-bwd"} if method is SVD else {"direction": "backward"}
    assert_allclose(method(y[::-1], level=99, **turned).band[:, ::-1], wide.band, atol=1e-6)


@pytest.mark.parametrize(
    ("method", "source", "change", "signals"),
    [
        (fw.predict, AR, plain, 250),
        (fw.predict, ARMA, summed, 400),
        (fw.predict, AR, growing, 200),
        (SVD, TONES, plain, 200),
        (partial(fw.arma, order=(1, 1), starts=1), ARMA, trending, 200),
    ],
)
def test_the_band_holds_95_per_cent_near_and_far(method, source, change, signals):
    assert_allclose(coverage(method, source, change, range(signals)), 95, atol=3)


def test_spare_arma_terms_do_not_stop_the_band_of_a_walk_from_growing():
    for seed in range(12):
        result = fw.arma(noise(300, seed).cumsum(), order=(2, 2), difference=1, n=100)
        assert 0.7 < (result.upper[-1] - result.predicted[-1]) / (1.96 * np.sqrt(100)) < 2


def test_a_trend_fitted_to_a_wandering_series_does_not_narrow_the_band_of_auto():
    for seed in range(4):
        y = (1 + ar_process((0.5,), seed=seed)).cumsum()
        result = fw.auto(y, n=75)
        assert result.upper[-1] - result.predicted[-1] > 0.8 * 1.96 * np.sqrt(75) / (1 - 0.5)


def test_the_band_of_auto_holds_95_per_cent():
    held = []
    for case in [source(seed) for source in (ARMA, TONES) for seed in range(12)]:
        result = fw.auto(case.y, n=len(case.future))
        held.extend((result.lower <= case.future) & (case.future <= result.upper))
    assert 0.92 < np.mean(held) < 0.98
