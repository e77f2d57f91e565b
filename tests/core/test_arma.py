"""ARMA fits and order selection on inputs that are known to give trouble."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import forewave as fw
from arma_peers import arma_process, is_canonical, squared_errors
from forewave.data.history import History
from forewave.errors import Cancelled
from forewave.models.arma import order as arma_choice
from forewave.models.arma.fit import fit_arma
from forewave.models.arma.likelihood import Likelihood
from forewave.models.arma.pem import PredictionError
from forewave.models.arma.spec import ArmaSpec
from forewave.output import plain
from forewave.progress import watched
from signals import S, noise, tones

Y = 10 + arma_process((1.2, -0.7), (0.5,), 400)
both_methods = pytest.mark.parametrize("method", ["pem", "ml"])


@both_methods
def test_ma_sign(method):
    model = fw.arma(arma_process((), (0.5,), 5000), order=(0, 1), method=method).models[0]
    assert model.order == (0, 1) and len(model.ar) == 0
    assert model.ma == pytest.approx([0.5], abs=0.04)


def test_short_ma_reaches_the_optimum_of_a_fine_grid():
    grid, on_boundary = np.linspace(-1, 1, 2001), 0
    for seed in range(100):
        y, errors, squares = arma_process((), (-0.6,), 30, seed), 0, 0
        for value in y:
            errors = value - grid * errors
            squares += errors**2
        model = fw.arma(y, order=(0, 1), constant=False).models[0]
        assert squared_errors(y, [], model.ma, 0) <= squares.min() * (1 + 1e-5)
        assert abs(model.ma[0]) < 1 and model.constant == 0
        assert model.on_boundary == (abs(grid[squares.argmin()]) == 1) == ("boundary" in model.status)
        on_boundary += model.on_boundary
    assert on_boundary


@pytest.mark.parametrize("y", [Y, noise(120), np.cumsum(noise(200))], ids=["arma", "noise", "walk"])
def test_training_loss_never_rises_with_the_order_and_reruns_agree(y):
    first, again = (fw.arma(y, grid=True, max_order=3) for _ in range(2))
    loss = np.zeros((4, 4))
    for choice, value in zip(first.selection.choices, first.selection.scores["Training loss"], strict=True):
        loss[choice["order"]] = value
    assert loss.all() and (np.diff(loss, axis=0) <= 1e-12).all() and (np.diff(loss, axis=1) <= 1e-12).all()
    assert_array_equal(first.y, again.y)


@both_methods
@pytest.mark.parametrize("seed", range(3))
def test_cancelling_roots_give_a_status_and_no_invented_errors(method, seed):
    y = 500 + 100 * noise(100, seed)
    r = fw.arma(y, order=(3, 3), method=method)
    model = r.models[0]
    assert is_canonical(model.ar, model.ma) and model.status in r.notes
    assert 1 <= model.reached <= model.starts
    errors = model.coefficient_errors
    assert errors is None if model.on_boundary else errors is None or (errors > 0).all()
    assert np.isfinite(r.band).all() and np.ptp(r.band) < 2000
    if method == "pem":
        assert squared_errors(y, model.ar, model.ma, model.constant) < 97 * y[3:].var()


@pytest.mark.parametrize("spec", [ArmaSpec(3, 2), ArmaSpec(2, 2, (1, 1, 2)), ArmaSpec(0, 1, (2, 2, 7))])
def test_derivatives_are_exact(spec):
    point, steps = np.random.default_rng(0).uniform(-0.6, 0.6, spec.size), 1e-6 * np.eye(spec.size)
    error, likelihood = PredictionError(noise(90), spec, spec.memory), Likelihood(noise(90), spec)

    def differences(function):
        return [(function(point + step) - function(point - step)) / 2e-6 for step in steps]

    gradient, hessian = error(point)[1](True)
    assert_allclose(gradient, differences(lambda at: error(at)[0]), atol=1e-7)
    assert_allclose(hessian, differences(lambda at: error(at)[1](False)[0]), atol=1e-6)
    expected = differences(lambda at: likelihood.evaluate(at).loss)
    assert_allclose(likelihood.evaluate(point).gradient(), expected, atol=1e-7)


@pytest.mark.parametrize(("select", "score"), [("validation", "Validation loss"), ("aic", "AIC"), ("mdl", "MDL")])
def test_the_best_candidate_is_refitted_on_all_the_data(select, score):
    r = fw.arma(Y, select=select)
    table, model = r.selection, r.models[0]
    assert table.chosen == (table.scores[score].argmin(),)
    clicked = fw.arma(Y, **table.choices[table.chosen[0]])
    assert clicked.selection.chosen == table.chosen
    other = clicked.models[0]
    assert model.order == other.order and (select != "mdl" or model.order == (2, 1))
    assert squared_errors(Y, model.ar, model.ma, model.constant) <= 1.000001 * squared_errors(
        Y, other.ar, other.ma, other.constant
    )


def test_validation_scores_what_follows_the_split():
    table = fw.arma(Y, max_order=1, split=50).selection
    slope, intercept = np.polyfit(Y[:199], Y[1:200], 1)
    errors = Y[1:] - slope * Y[:-1] - intercept
    assert table.labels == ("ARMA(0,0)", "ARMA(1,0)", "ARMA(1,1)")
    assert table.scores["Training loss"][1] == pytest.approx(np.sqrt(np.mean(errors[:199] ** 2)))
    assert table.scores["Validation loss"][1] == pytest.approx(np.sqrt(np.mean(errors[199:] ** 2)), rel=1e-3)


def test_a_failed_candidate_does_not_end_the_search(monkeypatch):
    search = arma_choice.search

    def failing(error, *rest):
        if (error.spec.p, error.spec.q) == (1, 1):
            raise np.linalg.LinAlgError
        return search(error, *rest)

    monkeypatch.setattr(arma_choice, "search", failing)
    r = fw.arma(Y, select="mdl")
    assert r.models[0].order == (2, 1) and np.isinf(r.selection.scores["Validation loss"][2])


@both_methods
@pytest.mark.parametrize(("scale", "offset"), [(1e-170, 0), (1e170, 0), (1, 1e9)])
def test_units(method, scale, offset):
    plain, moved = (fw.arma(y, method=method, max_order=2) for y in (Y, offset + scale * Y))
    assert_allclose(moved.models[0].ar, plain.models[0].ar, atol=1e-4)
    assert_allclose((moved.upper - offset) / scale, plain.upper, atol=1e-3)
    assert_allclose(moved.models[0].coefficient_errors[1:], plain.models[0].coefficient_errors[1:], rtol=1e-3)
    assert moved.r2 == pytest.approx(plain.r2)


@both_methods
@pytest.mark.parametrize("order", [None, (2, 2)])
@pytest.mark.parametrize("level", [7, 0.1, 0])
def test_constant_data(method, order, level):
    r = fw.arma(np.full(50, level), order=order, method=method)
    assert_allclose([*r.y, *r.lower], level, atol=1e-12)
    assert r.r2 is None and json.dumps(plain(r.as_data()), allow_nan=False) and r.selection.chosen


@both_methods
@pytest.mark.parametrize("order", [None, (2, 0), (2, 1)])
def test_a_pure_sinusoid_goes_on(method, order):
    r = fw.arma(S, order=order, method=method)
    assert_allclose(r.predicted, np.sin(0.3 * r.predicted_x), atol=1e-3)


@both_methods
@pytest.mark.parametrize("y", [1.05 ** np.arange(60), np.arange(60.0) ** 2, (-1.0) ** np.arange(60), np.eye(60)[0]])
def test_the_model_is_canonical_where_the_data_is_not(method, y):
    r = fw.arma(y, order=(2, 1), method=method)
    assert is_canonical(r.models[0].ar, r.models[0].ma) and np.isfinite([*r.y, *r.upper]).all()


@both_methods
@pytest.mark.parametrize("count", [3, 4, 6, 17])
def test_few_points(method, count):
    y = 4 + 0.5 * noise(count)
    assert_allclose(fw.arma(y, method=method).predicted, 4, atol=1.5)
    r = fw.arma(y, order=(9, 9), method=method)
    assert "reduced" in r.notes[0] and np.isfinite([*r.y, *r.upper]).all()


def test_backward_is_forward_on_the_reversed_series():
    backward, forward = fw.arma(Y, order=(2, 1), direction="backward"), fw.arma(Y[::-1], order=(2, 1))
    assert_array_equal(backward.y, forward.y[::-1])
    assert backward.x[0] == -100


def test_the_band_holds_the_future():
    hits = []
    for seed in range(200):
        y = arma_process((0.8,), (0.4,), 70, seed)
        errors = (model := fit_arma(y[:60], (1, 1), starts=1)).standard_errors(History.of(y[:60]), 10)
        hits.append(np.abs(y[60:] - model.forecast(History.of(y[:60]), 10)) < 2.0 * errors)
    assert 0.91 < np.mean(hits) < 0.97


def test_a_cancelling_pair_is_named_but_not_a_sinusoid_in_noise():
    assert any("nearly cancel" in note for note in fw.arma(noise(3000), order=(1, 1)).notes)
    assert not fw.arma(tones(500), order=(4, 4)).models[0].cancelling


def test_a_long_season():
    y = arma_process((0.5,), [0] * 167 + [-0.6], 3000)
    model = fw.arma(y, order=(1, 0), seasonal=(0, 1, 168), method="ml", starts=1).models[0]
    assert (model.ar[0], model.ma[-1]) == pytest.approx((0.5, -0.6), abs=0.05)


def test_a_fit_can_be_cancelled():
    def cancel(fraction):
        raise Cancelled

    with watched(cancel), pytest.raises(Cancelled):
        fit_arma(Y, (2, 1))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"order": 3}, "p,q or p,d,q"),
        ({"seasonal": (0, 1, 1)}, "P,Q,period"),
        ({"seasonal": (12, 1, 1)}, "P,Q,period"),
        ({"seasonal": (1, 0, 400)}, "needs 403 points"),
        ({"method": "css"}, "pem, ml"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(fw.ForewaveError, match=words):
        fw.arma(Y, **options)


def test_a_long_series_that_opens_in_silence():
    y = lfilter([1, 0.5], [1, -1.2, 0.7], np.random.default_rng(3).standard_normal(80_000))
    y[:20_000] = 0
    model = fw.arma(y, order=(2, 1), n=1).models[0]
    assert [*model.ar, *model.ma] == pytest.approx([1.2, -0.7, 0.5], abs=0.015)
    assert model.converged
