"""The AR engine against statsmodels, mpmath and plain NumPy."""

from dataclasses import replace

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.tsa.ar_model import AutoReg

import forewave as fw
from forewave.diagnostics.error_bars import ErrorBars
from forewave.intervals.calibration import Calibration
from signals import ar_process, noise, tones


def lag_matrix(y, order):
    return np.column_stack([y[order - k : len(y) - k] for k in range(1, order + 1)])


@pytest.mark.parametrize("algorithm", ["data-fwd", "nrml-fwd"])
@pytest.mark.parametrize("constant", [True, False])
@pytest.mark.parametrize("count", [300, 9001])
def test_a_sweep_agrees_with_autoreg(algorithm, constant, count):
    y = 3 + tones(count)
    r = fw.predict(y, algorithm=algorithm, order=[1, 2, 7, 40], constant=constant, n=700)
    for model in r.models:
        peer = AutoReg(y, model.order, trend="c" if constant else "n").fit()
        assert_allclose([model.constant, *model.ar][not constant :], peer.params, atol=1e-8)
        assert_allclose(model.predicted, peer.forecast(700), atol=1e-6)
        assert_allclose(model.fitted[model.order :], peer.fittedvalues, atol=1e-8)
        correction = np.sqrt(peer.nobs / (peer.nobs - len(peer.params)))
        assert_allclose(model.coefficient_errors[not constant :], peer.bse * correction, rtol=1e-6)


def test_chosen_lags_agree_with_autoreg():
    y = ar_process() + 5
    model, peer = fw.predict(y, lags=[1, 12, 13], n=30).models[0], AutoReg(y, [1, 12, 13]).fit()
    assert np.flatnonzero(model.ar).tolist() == [0, 11, 12]
    assert_allclose([model.constant, *model.ar[[0, 11, 12]]], peer.params)
    assert_allclose(model.predicted, peer.forecast(30))


@pytest.mark.parametrize("algorithm", ["data-svd-fwd", "nrml-svd-fwd"])
def test_truncation_agrees_with_the_svd_of_the_whole_matrix(algorithm):
    y = 2 + tones(400)
    r = fw.predict(y, algorithm=algorithm, order=[3, 12, 30], signal=4)
    for model in r.models:
        x, target = lag_matrix(y, model.order), y[model.order :]
        u, s, vt = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
        ar = vt[:4].T @ (u[:, :4].T @ (target - target.mean()) / s[:4])
        assert_allclose(model.ar, ar, atol=1e-10)
        assert model.constant == pytest.approx(np.mean(target - x @ ar))
        if model.order == 3:
            assert_allclose(r.subspace.singular_values(), s)


def test_data_keeps_the_accuracy_of_qr_on_a_badly_conditioned_matrix():
    t = np.arange(200)
    y = np.sin(0.1 * t) + np.sin(0.11 * t + 1) + np.sin(0.12 * t) + 1e-9 * noise(200)
    x = np.column_stack([np.ones(192), lag_matrix(y, 8)])
    assert np.linalg.cond(x) > 1e9
    with mpmath.workdps(60):
        exact = np.array(mpmath.qr_solve(mpmath.matrix(x), mpmath.matrix(y[8:]))[0].tolist(), float).ravel()
    assert_allclose(fw.predict(y, order=8).models[0].ar, exact[1:], atol=1e-5)


@pytest.mark.parametrize("algorithm", ["data-fwd", "data-bwd"])
def test_the_output_stream_and_r2_follow_their_definition(algorithm):
    y = tones(80)
    r = fw.predict(y, algorithm=algorithm, order=[2, 5, 9], n=7)
    fits = [
        [m.constant + sum(a * y[t - k if t >= m.order else t + k] for k, a in enumerate(m.ar, 1)) for t in range(80)]
        for m in r.models
    ]
    fit, predicted = np.mean(fits, axis=0), np.mean([m.predicted for m in r.models], axis=0)
    assert_allclose(r.y, [*predicted, *fit] if r.backward else [*fit, *predicted])
    assert r.r2 == pytest.approx(1 - np.sum((y - fit) ** 2) / np.sum((y - y.mean()) ** 2))


@pytest.mark.parametrize("algorithm", ["data-fwd", "nrml-fwd"])
def test_criteria_compare_orders_on_the_same_rows(algorithm):
    y = 40 * ar_process()
    selection = fw.predict(y, algorithm=algorithm, order=[3, 8]).selection
    assert selection.positions.tolist() == (list(range(1, 9)) if algorithm == "data-fwd" else [3, 8])
    p, m = 8, 292
    rss = AutoReg(y, p).fit().ssr
    f = (m * y[8:].var() - rss) / p / (rss / (m - p - 1))
    misfit = m * np.log(rss / m)
    expected = [misfit + p * np.log(m), misfit + 2 * p, rss / m * (m + p) / (m - p), np.log(1 / f)]
    assert_allclose([score[-1] for score in selection.scores.values()], expected)
    if algorithm == "data-fwd":
        assert selection.scores["AIC"][2] == pytest.approx(m * np.log(AutoReg(y, 3, hold_back=8).fit().ssr / m) + 6)


def test_the_interval_agrees_with_a_numerical_delta_method():
    y, n = 5 + ar_process(count=60), 12
    peer = AutoReg(y, 3).fit()
    df_resid = peer.nobs - 4

    def extend(params):
        return peer.model.predict(params, start=60, end=60 + n - 1)

    gradient = np.array([(extend(peer.params + d) - extend(peer.params - d)) / 2e-6 for d in 1e-6 * np.eye(4)])
    variance = peer.get_prediction(60, 60 + n - 1).se_mean ** 2 + np.diag(gradient.T @ peer.cov_params() @ gradient)
    reach = stats.t.ppf(0.95, df_resid) * np.sqrt(variance * peer.nobs / df_resid)
    calibrated = fw.predict(y, order=3, n=n, level=90)
    assert_allclose(calibrated.upper - calibrated.predicted, reach, rtol=0.1)  # a true model needs little correction
    r = replace(calibrated, calibrate=Calibration)
    assert_allclose([r.lower, r.upper], [r.predicted - reach, r.predicted + reach], rtol=1e-6)


def test_error_bars():
    forecasts = noise(50).reshape(5, 10)
    s, t = forecasts.std(axis=0, ddof=1), stats.t.ppf(0.975, 4)
    factors = {
        "sd": 2,
        "coverage": stats.norm.ppf(0.975),
        "confidence": t / 5**0.5,
        "prediction": t * 1.2**0.5,
    }
    for kind, factor in factors.items():
        assert_allclose(ErrorBars(kind, multiple=2).half_widths(forecasts), factor * s)
