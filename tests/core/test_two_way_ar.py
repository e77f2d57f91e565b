"""Burg's method and forward-backward least squares."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from statsmodels.regression.linear_model import burg

import forewave as fw
from signals import S, ar_process, tones

each_algorithm = pytest.mark.parametrize("algorithm", ["burg", "fb", "svd-fb"])


@pytest.mark.parametrize("constant", [True, False])
@pytest.mark.parametrize("y", [5 + ar_process(), tones(400)], ids=["ar", "tones"])
def test_burg_against_statsmodels(y, constant):
    for model in fw.predict(y, algorithm="burg", order=[1, 2, 9, 40], constant=constant).models:
        assert_allclose(model.ar, burg(y, model.order, demean=constant)[0], atol=1e-9)
        assert model.constant == pytest.approx(constant * y.mean() * (1 - model.ar.sum()))


@pytest.mark.parametrize(("algorithm", "signal"), [("fb", None), ("svd-fb", 4)])
def test_forward_backward_against_the_stacked_matrix(algorithm, signal):
    y = 3 + tones(200)
    for model in fw.predict(y, algorithm=algorithm, order=[3, 8, 30], signal=signal).models:
        windows = sliding_window_view(y, model.order + 1)
        rows = np.vstack([windows[:, ::-1], windows])
        means = rows.mean(axis=0)
        u, s, vt = np.linalg.svd(rows[:, 1:] - means[1:], full_matrices=False)
        ar = (rows[:, 0] @ u / s)[:signal] @ vt[:signal]
        assert_allclose(model.ar, ar, atol=1e-9)
        assert model.constant == pytest.approx(means[0] - means[1:] @ ar)


@pytest.mark.parametrize("algorithm", ["fb", "svd-fb"])
@pytest.mark.parametrize("order", [2, 16, 40, None])
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_forward_backward_continues_a_sinusoid_exactly(algorithm, order, direction):
    r = fw.predict(S, algorithm=algorithm, order=order, direction=direction)
    assert_allclose(r.y, np.sin(0.3 * r.x), atol=1e-7)


@pytest.mark.parametrize("order", [16, 40, None])
def test_burg_stays_bounded_on_exact_data(order):
    r = fw.predict(S, algorithm="burg", order=order)
    assert_allclose(r.predicted, np.sin(0.3 * r.predicted_x), atol=0.05)


@each_algorithm
def test_either_direction_has_the_same_coefficients(algorithm):
    y = tones(300)
    forward, backward = (fw.predict(y, algorithm=algorithm, order=12, direction=d) for d in ("forward", "backward"))
    assert_allclose(backward.models[0].ar, forward.models[0].ar, atol=1e-9)
    assert_allclose(backward.predicted[::-1], fw.predict(y[::-1], algorithm=algorithm, order=12).predicted)
    assert backward.predicted_x[-1] == -1 and (backward.lower < backward.upper).all()


@each_algorithm
def test_constant_data_and_units(algorithm):
    assert_allclose(fw.predict(np.full(50, 0.1), algorithm=algorithm, order=5).y, 0.1)
    plain, tiny = (fw.predict(scale * ar_process(), algorithm=algorithm) for scale in (1, 1e-170))
    assert_allclose(tiny.upper * 1e170, plain.upper, atol=1e-8)


def test_chosen_lags():
    assert np.flatnonzero(fw.predict(ar_process(), algorithm="fb", lags=[1, 5]).models[0].ar).tolist() == [0, 4]
    assert "lags was ignored" in fw.predict(ar_process(), algorithm="burg", lags=[1, 5]).notes[-1]
