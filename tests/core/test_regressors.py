"""Known inputs for AR, ARMA and Auto, and ARMA's d and D."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX
from statsmodels.tsa.stattools import kpss as reference_kpss

import forewave as fw
from forewave.diagnostics.stationarity import kpss, needed_differences
from signals import noise

PROCEDURES = [fw.predict, fw.arma, fw.auto]


def driven(count=400, ahead=20, seed=0):
    """The values with their future, and two regressors whose weights are 2 and -3."""
    total = count + ahead
    x = np.column_stack([lfilter([1], [1, -0.5], noise(total, seed + 100)), noise(total, seed + 200) > 0.8])
    return 5 + x @ [2, -3] + 0.5 * lfilter([1, 0.4], [1, -0.7], noise(total, seed)), x


def rms(errors):
    return np.sqrt(np.mean(np.square(errors)))


def test_regression_with_arma_errors_equals_statsmodels():
    y, x = driven()
    design = np.column_stack([np.ones(420), x])
    theirs = SARIMAX(y[:400], design[:400], order=(1, 0, 1)).fit(disp=0, pgtol=1e-10, factr=10, cov_type="oim")
    ours = fw.arma(y[:400], order=(1, 1), method="ml", regressors=x)
    assert ours.n == 20
    assert_allclose([effect.value for effect in ours.effects], theirs.params[1:3], atol=1e-3)
    assert_allclose([effect.error for effect in ours.effects], theirs.bse[1:3], rtol=0.03)
    assert_allclose([*ours.models[0].ar, *ours.models[0].ma], theirs.params[3:5], atol=1e-3)
    assert_allclose(ours.predicted, theirs.forecast(20, exog=design[400:]), atol=2e-3)


def test_differences_act_on_the_regressors_as_in_statsmodels():
    y, x = driven(200)
    y += np.cumsum(noise(220, 7))
    theirs = SARIMAX(y[:200], x[:200], order=(0, 1, 1)).fit(disp=0, pgtol=1e-10, factr=10)
    ours = fw.arma(y[:200], order=(0, 1, 1), method="ml", constant=False, regressors=x)
    assert_allclose(ours.predicted, theirs.forecast(20, exog=x[200:]), atol=5e-3)


@pytest.mark.parametrize("procedure", PROCEDURES)
def test_regressors_cut_the_error_and_the_band_holds(procedure):
    errors, inside = [], []
    for seed in range(8):
        y, x = driven(200, seed=seed)
        result = procedure(y[:200], regressors=x)
        errors.append(rms(result.predicted - y[200:]))
        inside.append((result.lower <= y[200:]) & (y[200:] <= result.upper))
    assert np.mean(errors) < 1.0  # the noise alone has 0.92, and the series 2.7
    assert 0.88 < np.mean(inside) <= 1


@pytest.mark.parametrize("procedure", PROCEDURES)
def test_a_hold_out_uses_the_regressors_and_never_its_own_values(procedure):
    y, x = driven(200)
    spoilt = np.append(y[:200], y[200:] + 100)
    result = procedure(y, regressors=x, holdout=20)
    assert_allclose(result.predicted, procedure(spoilt, regressors=x, holdout=20).predicted)
    assert_allclose(result.predicted, procedure(y[:200], regressors=x).predicted)
    assert result.held_out.count == 20
    assert fw.backtest(result).ratio < 0.5


@pytest.mark.parametrize("procedure", PROCEDURES)
def test_a_result_with_regressors_pickles_and_applies(procedure):
    (y, x), (other_y, other_x) = driven(), driven(seed=1)
    result = pickle.loads(pickle.dumps(procedure(y[:400], regressors=pd.DataFrame(x, columns=["a", "b"]))))
    swapped = pd.DataFrame(other_x[:, ::-1], columns=["b", "a"])
    applied = result.apply(other_y[:400], regressors=swapped)
    assert [effect.value for effect in applied.effects] == [effect.value for effect in result.effects]
    assert rms(applied.predicted - other_y[400:]) < 1.5
    with pytest.raises(fw.ForewaveError, match="lacks a, b"):
        result.apply(other_y)


def test_backward_prediction_uses_earlier_regressors():
    y, x = driven()
    assert fw.predict(y, regressors=x, holdout=20, direction="backward").held_out.rmse < 1.5


def test_regressors_that_run_out_say_how_many_are_missing():
    y, x = driven()
    with pytest.raises(fw.ForewaveError, match="known for 20 of the 25 predicted points: 5 are missing"):
        fw.arma(y[:400], regressors=x, n=25)


@pytest.mark.parametrize("procedure", PROCEDURES)
def test_a_constant_or_repeated_regressor_does_no_harm(procedure):
    y, x = driven()
    result = procedure(y[:400], regressors=np.column_stack([x, np.ones(420), 2 * x[:, 0]]))
    assert_allclose(result.predicted, procedure(y[:400], regressors=x).predicted, atol=0.15)
    assert "idle-regressors" in [note.kind for note in result.notes]


@pytest.mark.parametrize("scale", [1e-150, 1e150])
@pytest.mark.parametrize("procedure", PROCEDURES)
def test_the_units_of_regressors_do_not_matter(procedure, scale):
    y, x = driven(100)
    assert_allclose(
        procedure(y[:100], regressors=x * scale).predicted, procedure(y[:100], regressors=x).predicted, 1e-3
    )


def test_auto_finds_a_lag_a_bend_and_the_time_of_day_and_leaves_out_idle_regressors():
    times = pd.date_range("2024-01-01", periods=1048, freq="h")
    u = pd.DataFrame({name: noise(1048, seed) for seed, name in enumerate(["late", "bent", "daily", *"wxyz"])}, times)
    effect = 2 * np.roll(u.late, 9) + 3 * np.maximum(u.bent, 0) + 2 * u.daily * np.cos(2 * np.pi * times.hour / 24)
    y = effect + 0.3 * lfilter([1], [1, -0.6], noise(1048, 50))
    result, without = (fw.auto(y[:1000], regressors=columns) for columns in (u, u.iloc[:, :3]))
    assert rms(result.predicted - y[1000:]) < min(0.5, 1.05 * rms(without.predicted - y[1000:]))
    forms = list(map(result.prepared.effects.regression.form, range(7)))
    assert "9" in forms[0] and "bends" in forms[1] and "cycle" in forms[2]
    assert forms[3:] == ["left out"] * 4


def test_the_sample_has_its_drivers_in_the_summary():
    result = fw.auto(fw.sample("ice-cream"))
    assert result.n == 12
    for effect, truth in zip(result.effects, (34, 260), strict=True):
        assert abs(effect.value - truth) < 3 * effect.error < truth / 2
        assert effect.name in result.summary()


def test_d_and_big_d_are_the_difference_step():
    y = np.cumsum(noise(144)) + 5 * np.tile(noise(12, 1), 12)
    typed = fw.arma(y, order=(0, 1, 1), seasonal=(0, 1, 1, 12))
    stepped = fw.arma(y, order=(0, 1), seasonal=(0, 1, 12), steps=[fw.Difference([1, 12])])
    assert typed.settings == stepped.settings
    assert typed.title.startswith("ARIMA(0,1,1)(0,1,1)[12]")
    assert fw.arma(y, order=(0, 0, 1), difference=1).settings.steps == ()


@pytest.mark.filterwarnings("ignore:The test statistic")
def test_the_differences_are_chosen_by_kpss_and_the_seasons_strength():
    walk, season = np.cumsum(noise(240)), 4 * np.tile(noise(12, 1), 20)
    assert_allclose(kpss(walk), reference_kpss(walk, nlags=3)[0])
    found = [needed_differences(y, 12) for y in (noise(240), walk, np.cumsum(walk + 1), season + noise(240, 2))]
    assert found == [(0, 0), (1, 0), (2, 0), (0, 1)]
    dated = pd.Series(season + noise(240, 2), pd.date_range("2000-01-01", periods=240, freq="MS"))
    assert fw.arma(dated, difference="auto").prepared.differences == (12,)


def monthly(seed=0):
    """Sales with a trend and a season, and a last year to predict."""
    t, promo, price = np.arange(96), (noise(96, seed) > 0.9) * 1.0, 10 + 0.6 * noise(96, seed + 100)
    sales = 1600 + 4 * t + 120 * np.sin(np.pi * t / 6) + 250 * promo - 60 * price + 25 * noise(96, seed + 200)
    months = pd.date_range("2016-01-01", periods=96, freq="MS", name="Month")
    return pd.DataFrame({"Sales": sales, "Promo": promo, "Price": price}, months)


def test_arma_with_regressors_chooses_its_differences_unless_told_not_to():
    frame = monthly()
    y, x = frame.Sales[:84], frame[["Promo", "Price"]]
    chosen = fw.arma(y, regressors=x)
    assert 12 in chosen.prepared.differences and rms(chosen.predicted - frame.Sales[84:]) < 45
    assert fw.arma(y, regressors=x, **chosen.selection.choices[0]).prepared.differences == chosen.prepared.differences
    for options in {"choose_differences": False}, {"order": (1, 1)}:
        assert not fw.arma(y, regressors=x, **options).prepared.differences


@pytest.mark.parametrize(
    ("rows", "value", "kind"),
    [([20, 88], np.nan, "gaps"), ([88], 999, "extrapolation"), ([95], np.nan, "regressors-end")],
)
def test_doubtful_values_of_a_regressor_are_named(rows, value, kind):
    frame = monthly()
    y, x = frame.Sales[:84], frame[["Promo", "Price"]].copy()
    assert kind not in [note.kind for note in fw.predict(y, regressors=x).notes]
    x.iloc[rows, 1] = value
    assert [note.split()[0] for note in fw.predict(y, regressors=x).notes if note.kind == kind] == ["Price"]


def test_columns_that_go_on_are_offered_and_blanks_between_marks_are_zeros(tmp_path):
    frame, path = monthly(), tmp_path / "sales.csv"
    expected = fw.predict(frame.Sales[:84], regressors=frame[["Promo", "Price"]]).predicted
    frame.iloc[84:, 0], frame["Promo"] = np.nan, frame.Promo.replace(0, np.nan)
    frame.to_csv(path)
    (offer,) = (note for note in fw.read(path).notes if note.kind == "possible-regressors")
    assert_allclose(fw.predict(fw.read(path, **offer.remedy)).predicted, expected)
    assert_allclose(fw.predict(frame.Sales[:84], regressors=frame[["Promo", "Price"]]).predicted, expected)


@pytest.mark.parametrize("dates_in", ["index", "column"])
def test_regressors_may_name_columns_of_the_data(dates_in):
    y, x = driven(100)
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=120), "y": y, "a": x[:, 0], "b": x[:, 1]})
    frame.loc[100:, "y"] = np.nan
    frame = frame.set_index("day") if dates_in == "index" else frame
    named = fw.predict(frame, order=2, regressors=["a", "b"])
    assert_allclose(named.predicted, fw.predict(y[:100], order=2, regressors=x).predicted)
    with pytest.raises(fw.ForewaveError, match="no column 'c'"):
        fw.predict(frame, regressors="c")
