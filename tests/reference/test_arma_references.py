"""ARMA against R's arima and statsmodels, on R's data sets and on simulated series."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from statsmodels.tsa.arima.model import ARIMA

import forewave as fw
from arma_peers import arma_process, is_canonical, r_fits, random_problems, run_r, squared_errors
from forewave.data.history import History

R_METHODS = {"pem": "CSS", "ml": "ML"}
CASES = [
    ("lh", (1, 1), None),
    ("LakeHuron", (2, 0), None),
    ("Nile", (1, 1), None),
    ("sqrt(sunspot.year)", (2, 1), None),
    ("diff(nottem, 12)", (1, 0), (2, 0, 12)),
    ("diff(diff(log(AirPassengers)), 12)", (0, 1), (0, 1, 12)),
]


@pytest.fixture(scope="module")
def answers():
    """For each case and method: the series, coefficients, their errors, the forecast and the log likelihood."""
    keys = [(case, method) for case in CASES for method in R_METHODS]
    script = "".join(
        f"""y <- {data}
        fit <- arima(y, c({p}, 0, {q}), c({big_p}, 0, {big_q}), method = "{R_METHODS[method]}",
                     optim.control = list(reltol = 1e-14))
        say(y); say(coef(fit)); say(sqrt(diag(fit$var.coef))); say(predict(fit, 12)$pred); say(fit$loglik)
        """
        for (data, (p, q), seasonal), method in keys
        for big_p, big_q, _ in [seasonal or (0, 0, 1)]
    )
    rows = run_r(script, [[0]])
    return {key: rows[5 * index : 5 * index + 5] for index, key in enumerate(keys)}


@pytest.mark.parametrize("method", R_METHODS)
@pytest.mark.parametrize("case", CASES, ids=[case[0] for case in CASES])
def test_real_series_against_r(answers, case, method):
    y, coefficients, errors, forecast, likelihood = answers[case, method]
    (p, q), (big_p, big_q, period) = case[1], case[2] or (0, 0, 1)
    r = fw.arma(y, order=case[1], seasonal=case[2], method=method, n=12)
    model = r.models[0]
    ar_lags, ma_lags = (np.r_[1 : n + 1] for n in (p, q))
    seasons = period * np.r_[1 : big_p + 1], len(model.ar) + period * np.r_[1 : big_q + 1]
    terms = np.concatenate([ar_lags, len(model.ar) + ma_lags, *seasons])
    assert_allclose(np.r_[0, model.ar, model.ma][terms], coefficients[:-1], atol=3e-4)
    assert model.constant / (1 - model.ar.sum()) == pytest.approx(coefficients[-1], abs=1e-3 * y.std())
    # R divides by N, and Forewave by the degrees of freedom.
    rows = len(y) - (len(model.ar) if method == "pem" else 0)
    assert_allclose(
        model.coefficient_errors[terms], errors[:-1] * np.sqrt(len(y) / (rows - model.parameters)), rtol=0.01
    )
    assert_allclose(r.predicted, forecast, atol=(2e-3 if method == "ml" else 0.02) * y.std())
    assert method == "pem" or model.log_likelihood == pytest.approx(likelihood[0], abs=1e-5)


def test_the_airline_model_against_r():
    script = """fit <- arima(log(AirPassengers), c(0, 1, 1), c(0, 1, 1)); ahead <- predict(fit, 24)
    say(AirPassengers); say(coef(fit)); say(ahead$pred); say(ahead$se)"""
    y, (ma, seasonal), forecast, errors = run_r(script, [[0]])
    r = fw.arma(y, order=(0, 1), seasonal=(0, 1, 12), steps=[fw.Log(), fw.Difference([1, 12])], method="ml", n=24)
    assert_allclose(r.models[0].ma, [ma, *[0] * 10, seasonal, ma * seasonal], atol=2e-4)
    assert r.models[0].constant == 0
    assert_allclose(r.predicted, np.exp(forecast), rtol=1e-4)
    widening = np.log(r.upper / r.predicted) / (1.96 * errors)  # by Student's t and the parameters' errors
    assert (widening > 1).all() and (widening < 1.06).all()


def test_random_problems_are_solved_at_least_as_well_as_by_r():
    problems, compared = random_problems(60, seed=7), 0
    for (y, order), peer in zip(problems, r_fits(problems, "CSS"), strict=True):
        model = fw.arma(y, order=order).models[0]
        assert is_canonical(model.ar, model.ma)
        if peer and is_canonical(*peer[:2]):
            assert squared_errors(y, model.ar, model.ma, model.constant) <= squared_errors(y, *peer[:3]) * (1 + 1e-7)
            compared += 1
    assert compared > 45


@pytest.mark.filterwarnings("ignore:::statsmodels")
@pytest.mark.parametrize(
    ("ar", "ma", "count"), [((0.7,), (-0.95,), 40), ((1.2, -0.7), (0.5, 0.2), 300), ((), (0.4, 0.3), 1500)]
)
def test_likelihood_and_forecast_against_statsmodels(ar, ma, count):
    y = 3 + arma_process(ar, ma, count)
    model = fw.arma(y, order=(len(ar), len(ma)), method="ml").models[0].model
    peer = ARIMA(y, order=(len(ar), 0, len(ma)), concentrate_scale=True)
    at_ours = peer.filter([model.constant / (1 - model.ar.sum()), *model.ar, *model.ma])
    assert model.log_likelihood == pytest.approx(at_ours.llf, abs=1e-6)
    assert model.log_likelihood >= peer.fit().llf - 1e-6
    assert_allclose(model.forecast(History.of(y), 10), at_ours.forecast(10), atol=1e-6)


def test_parameter_errors_of_a_pure_ar_model_are_those_of_least_squares():
    y = arma_process((1.2, -0.7), (), 80)
    arma, ar = fw.arma(y, order=(2, 0), difference=[1]), fw.predict(y, order=2, difference=[1])
    assert_allclose(*(each.blend.standard_errors(each.prepared.history, 20, [1]) for each in (arma, ar)), atol=5e-5)
    assert_allclose(arma.models[0].coefficient_errors, ar.models[0].coefficient_errors, rtol=1e-5)
