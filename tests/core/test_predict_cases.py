"""Inputs of the kinds that break other tools."""

import re
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import forewave as fw
from forewave.data.history import History
from forewave.errors import Cancelled
from forewave.models.linear import LinearModel
from forewave.progress import watched
from signals import S, T, ar_process, noise, tones

EIGHT = [f"{kind}{svd}-{way}" for way in ("fwd", "bwd") for kind in ("data", "nrml") for svd in ("", "-svd")]


@pytest.mark.parametrize("algorithm", EIGHT)
@pytest.mark.parametrize("order", [2, 3, 16, 40, range(2, 41), None])
@pytest.mark.parametrize("signal", [None, 2, 10])
def test_rank_deficient_data_is_continued(algorithm, order, signal):
    r = fw.predict(S, algorithm=algorithm, order=order, signal=signal)
    assert_allclose(r.predicted, np.sin(0.3 * r.predicted_x), atol=1e-7)


@pytest.mark.parametrize("stabilize", ["reflect", "unit-circle"])
def test_stabilizing_a_high_order_keeps_its_accuracy(stabilize):
    moved = 0
    for seed in range(6):
        options = {"algorithm": "data-svd-fwd", "order": 100, "signal": 4}
        plain, stable = (fw.predict(tones(300, seed=seed), stabilize=s, **options) for s in ("none", stabilize))
        truth = tones(375, 0)[300:]
        assert np.std(stable.predicted - truth) < 1.5 * np.std(plain.predicted - truth) + 0.01
        assert np.abs(stable.models[0].roots).max() < 1 + 1e-9
        moved += stable.models[0].unstabilized_roots is not None
    assert moved


@pytest.mark.parametrize("stabilize", ["reflect", "unit-circle"])
def test_a_repeated_root_is_no_instability(stabilize):
    r = fw.predict(np.arange(50) ** 2, order=3, constant=False, stabilize=stabilize)
    assert_allclose(r.predicted, np.arange(50, 62) ** 2, rtol=1e-8)


@pytest.mark.parametrize(("stabilize", "next"), [("none", 11.4674), ("unit-circle", 10.921333), ("reflect", 10.40127)])
def test_growth(stabilize, next):
    r = fw.predict(1.05 ** np.arange(50), order=1, constant=False, stabilize=stabilize)
    assert r.predicted[0] == pytest.approx(next, abs=1e-6)
    assert any("unstable" in note for note in r.notes) == (stabilize == "none")


def test_overflow_names_the_largest_n_that_works():
    y = 1.05 ** np.arange(50)
    with pytest.raises(fw.ForewaveError, match="overflows") as error:
        fw.predict(y, order=1, constant=False, n=20_000)
    n = int(re.search(r"works is (\d+)", str(error.value))[1])
    r = fw.predict(y, order=1, constant=False, n=n)
    assert np.isfinite(r.predicted).all()
    assert not np.isnan(r.upper).any()
    with pytest.raises(fw.ForewaveError):
        fw.predict(y, order=1, constant=False, n=n + 1)


@pytest.mark.parametrize("shape", [lambda t: 1.05**t, lambda t: 3 + 2.0 * t, lambda t: t**2.0, lambda t: 0.9**t])
def test_the_automatic_order_follows_clear_growth(shape):
    r = fw.predict(shape(np.arange(60)))
    assert_allclose(r.predicted, shape(r.predicted_x), rtol=1e-6)


def test_backward_decay():
    y = 0.95**T * np.cos(0.5 * T)
    r = fw.predict(y, algorithm="data-bwd", order=2, n=10, x_start=10)
    assert_allclose(r.predicted_x, np.arange(10))
    assert_allclose(r.predicted, y[:10], atol=1e-9)
    assert_allclose(r.x, T)
    assert r.held_out.rmse < 1e-9


@pytest.mark.parametrize("algorithm", EIGHT)
@pytest.mark.parametrize("value", [7, 0.1, 0])
@pytest.mark.parametrize("options", [{}, {"order": range(1, 9)}, {"order": 4, "constant": False}])
def test_constant_data(algorithm, value, options):
    r = fw.predict([value] * 50, algorithm=algorithm, **options)
    assert_allclose([r.y[:12], r.predicted, r.lower, r.upper], value, atol=1e-12)
    assert r.r2 is None
    assert all(np.isfinite(score).all() for score in r.selection.scores.values())


@pytest.mark.parametrize("algorithm", ["data-fwd", "nrml-svd-bwd"])
@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_units_do_not_matter(algorithm, unit):
    plain, scaled = (fw.predict(ar_process() * k, algorithm=algorithm) for k in (1, unit))
    assert_allclose(scaled.models[0].ar, plain.models[0].ar)
    assert scaled.r2 == pytest.approx(plain.r2)
    assert_allclose(np.array([scaled.predicted, scaled.upper]) / unit, [plain.predicted, plain.upper])


def test_a_large_offset():
    r = fw.predict(1e9 + S, order=2, n=50)
    assert_allclose(r.predicted - 1e9, np.sin(0.3 * r.predicted_x), atol=1e-4)


def test_the_fit_starts_up_without_a_transient():
    assert_allclose(fw.predict(100 + S, order=3).y[:100], 100 + S, atol=1e-9, rtol=0)


def test_diverging_orders_are_named_and_never_chosen():
    wild = 0
    for seed in range(10):
        y = S + 0.1 * noise(100, seed)
        r = fw.predict(y, order=range(10, 50))
        named = set(map(int, re.findall(r"\d+", " ".join(note for note in r.notes if "diverge" in note))))
        far = {model.order for model in r.models if np.abs(model.predicted).max() > 5}
        assert far <= named <= {model.order for model in r.models if np.abs(model.predicted).max() > 2}
        wild += len(far)
        assert np.abs(fw.predict(y).predicted).max() < 1.5
    assert wild


@pytest.mark.parametrize("algorithm", ["data-fwd", "data-svd-fwd"])
def test_few_points(algorithm):
    for seed in range(200):
        assert np.abs(fw.predict(4 + 0.5 * noise(17, seed), algorithm=algorithm).predicted - 4).max() < 1.6
    for count in (3, 4, 6):
        r = fw.predict(4 + 0.5 * noise(count), algorithm=algorithm)
        assert r.lower < r.predicted < r.upper
    for count in (1, 2):
        with pytest.raises(fw.ForewaveError, match="too few"):
            fw.predict(noise(count))


def test_the_constant_is_an_intercept():
    r = fw.predict(10 + 8 * 0.5 ** np.arange(20), order=1)
    assert (*r.models[0].ar, r.models[0].constant) == pytest.approx((0.5, 5))
    assert r.r2 == pytest.approx(0.50, abs=0.005)


def test_a_flat_forecast_is_explained():
    r = fw.predict(ar_process(), n=100)
    assert r.predicted[-1] == pytest.approx(ar_process().mean(), abs=0.05)
    assert any("what the model implies" in note for note in r.notes)


def test_band_formula():
    model = LinearModel(np.array([1.2, -0.7]), np.zeros(0), 0.0, sigma=10)
    assert_allclose(model.standard_errors(History.of(ar_process()), 4), [10, 15.6205, 17.2847, 17.2913], atol=1e-4)


def test_a_high_order_on_a_million_points_builds_no_lag_matrix():
    y = tones(1_000_000)
    tracemalloc.start()
    r = fw.predict(y, order=500)
    assert r.r2 > 0.98
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6


def test_a_long_fit_can_be_cancelled():
    def cancel(fraction):
        if 0 < fraction < 0.05:
            raise Cancelled

    with watched(cancel), pytest.raises(Cancelled):
        fw.predict(tones(1_000_000, 0), order=500)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": 0}, "Order must be"),
        ({"order": 2.5}, "Order must be"),
        ({"order": range(10**9)}, "Order must be"),
        ({"order": "50:10"}, "Order must be"),
        ({"n": 10**9}, "10,000,000"),
        ({"n": 10**7, "order": range(1, 40)}, "fewer orders"),
        ({"x_start": 500}, "from 0 to 99"),
        ({"x_start": 50, "x_end": 20}, "swap"),
        ({"x_end": "2024-01-01"}, "give a number"),
        ({"holdout": 99}, "97 at most"),
        ({"algorithm": "best"}, "data-fwd"),
        ({"algorithm": "data-fwd", "direction": "backward"}, "use data-bwd"),
        ({"lags": [1, 60]}, "49 at most"),
        ({"oder": 3}, "Did you mean 'order'"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(fw.ForewaveError, match=message):
        fw.predict(S, **options)


@pytest.mark.parametrize("algorithm", ["data-bwd", "data-svd-bwd"])
@pytest.mark.parametrize("decay", [0.95, 0.98])
def test_the_automatic_order_restores_a_decay_that_ends_in_noise(algorithm, decay):
    t = np.arange(20, 200)
    y = decay**t * np.cos(0.5 * t) + 0.002 * np.random.default_rng(0).standard_normal(len(t))
    result = fw.predict(y, algorithm=algorithm, n=20)
    assert result.predicted[0] == pytest.approx(1, abs=0.05)
    assert "diverge" not in " ".join(result.notes)


def test_a_short_line_goes_on():
    assert fw.predict([1, 2, 3, 4, 5, 6], n=2).predicted == pytest.approx([7, 8])


def test_a_curve_on_which_every_order_runs_away_goes_on_from_its_last_value():
    y = 100 / (1 + np.exp(-(np.arange(60) - 53) / 5))
    result = fw.predict(y)
    assert abs(result.predicted[0] - y[-1]) < 0.1 * np.ptp(y)
    assert result.predicted.max() < 2 * y.max()
