"""Auto on signals of the kinds that people measure: its quality, calendars, slips and awkward short series."""

import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose

import forewave as fw
import lifelike
from signals import noise

# The mean error over the SD of what follows. Without the part that is named, it is over the limit.
QUALITY = [
    (lifelike.heartbeat, 0.8),  # analogues
    (lifelike.voice, 0.09),  # the back-test
    (lifelike.office, 0.235),  # seasons
    (lifelike.office_in_spring, 0.235),  # the local clock
    (lifelike.ledger, 0.4),  # finding a period
    (lifelike.mistyped, 0.7),  # outliers
    (lifelike.boom, 0.27),  # the log
]


def held(result, future):
    return (result.lower <= future) & (future <= result.upper)


@pytest.mark.parametrize(("kind", "most"), QUALITY)
def test_quality(kind, most):
    errors, shares = [], []
    for y, future in map(kind, range(3)):
        result = fw.auto(y, n=len(future))
        errors.append(np.sqrt(np.mean((result.predicted - future) ** 2)) / future.std())
        shares.append(held(result, future).mean())
    assert np.mean(errors) < most
    assert np.mean(shares) > 0.85


def test_long_models_tell_many_resonances_apart():
    for y, future in map(lifelike.resonances, range(2)):
        table = fw.auto(y, n=len(future)).selection
        long = [weight for name, weight in zip(table.members, table.weights, strict=True) if name.startswith("long")]
        assert sum(long) > 0.1


def test_a_december_peak_is_forecast_inside_the_band():
    for y, future in map(lifelike.shop, range(2)):
        result = fw.auto(y, n=len(future))
        assert result.predicted.max() == pytest.approx(future.max(), rel=0.2)
        assert held(result, future)[-31:].mean() > 0.75


def test_several_seasons_are_found_or_given_without_dates():
    y, future = lifelike.office(0)
    for period in None, [168, 24]:
        result = fw.auto(y.to_numpy(), n=72, period=period)
        assert (result.period, result.periods) == (24, (24, 168))
        assert np.std(result.predicted - future) < 6


@pytest.mark.parametrize("start", ["2021-03-08", "2021-10-11"])
@pytest.mark.parametrize("count", [24 * 19, 24 * 21])  # the clocks change in the forecast, or just before it
def test_people_follow_the_local_clock_and_tides_do_not(start, count):
    dates = pandas.date_range(start, periods=count + 48, freq="h", tz="Europe/Berlin")
    people = 20 + 80.0 * ((dates.hour >= 8) & (dates.hour < 18))
    tide = 80 * np.sin(2 * np.pi * np.arange(len(dates)) / 12.42)
    for clean in people, tide:
        y = pandas.Series(clean + noise(len(dates)), dates)
        assert_allclose(fw.auto(y[:count], n=48).predicted, clean[count:], atol=4)
    backward = fw.auto(pandas.Series(people + noise(len(dates)), dates), holdout=48, n=48, direction="backward")
    assert_allclose(backward.predicted, people[:48], atol=4)


def test_the_first_working_day_of_the_month_is_forecast_and_named():
    days = pandas.bdate_range("2022-01-03", periods=400)
    clean = 100 + 60.0 * (days.month != (days - pandas.offsets.BDay()).month)
    result = fw.auto(pandas.Series(clean + 2 * noise(400), days), holdout=50, n=50)
    assert_allclose(result.predicted, clean[350:], atol=6)
    assert "the first of the month" in result.title
    assert not [note for note in result.notes if note.kind == "outliers"]


def test_the_band_follows_the_time_of_day():
    dates = pandas.date_range("2022-01-03", periods=24 * 40, freq="h")
    by_day = (dates.hour >= 6) & (dates.hour < 18)
    result = fw.auto(pandas.Series(np.where(by_day, 10, 1) * noise(len(dates)), dates), n=48)
    width = result.upper - result.lower
    assert width[[12, 36]].min() > 2.5 * width[[0, 24]].max()


@pytest.mark.parametrize("count", [9, 30, 72, 400])
def test_a_slip_is_named_by_its_date_at_any_length(count):
    months = pandas.date_range("1990-01-01", periods=count, freq="MS")
    y = 1000 + 20 * noise(count)
    y[count // 2] *= 10
    result = fw.auto(pandas.Series(y, months), n=3)
    assert f"at {months[count // 2]:%Y-%m-%d}." in next(note for note in result.notes if note.kind == "outliers")
    assert np.abs(result.band - 1000).max() < 150


def test_an_unfinished_last_month_is_suspect_and_can_be_left_out():
    y = pandas.Series(
        np.append(1000 + 4 * np.arange(47) + 15 * noise(47), 150), pandas.date_range("2020", "2023-12", freq="MS")
    )
    result = fw.auto(y, n=3)
    note = next(note for note in result.notes if note.kind == "suspect-end")
    assert ("2023-12-01" in note, note.severity, note.remedy) == (True, "warning", {"x_end": "2023-11-01"})
    assert_allclose(result.predicted, 1195, atol=50)
    assert_allclose(fw.auto(y, n=3, **note.remedy).predicted, 1190, atol=50)


def test_a_launch_has_an_honest_band():
    result = fw.auto([0] * 150 + [7, 6, 8], n=10)
    assert_allclose(result.predicted, 7, atol=3)
    assert (result.upper - result.lower).min() > 4


def test_a_curve_that_levels_off_stays_level():
    t = np.arange(150)
    curve = 100 / (1 + np.exp((105 - t) / 10))
    assert_allclose(fw.auto(curve[:120]).predicted, curve[120:], atol=8)
    bump = fw.auto(np.random.default_rng(0).poisson(500 * np.exp(-(((t[:120] - 118) / 16) ** 2))))
    assert bump.upper.max() < 2500


def test_plain_growth_goes_on():
    assert 400 < fw.auto([1, 3, 8, 20, 45, 110, 240], n=1).predicted[0] < 650


def test_sparse_demand_is_forecast_at_its_rate():
    result = fw.auto([0, 0, 0, 0, 3, 0, 0], n=3)
    assert_allclose(result.predicted, 3 / 7, atol=0.1)
    assert (result.lower == 0).all()
    errors = [fw.auto(y, n=6).predicted[0] / rate[0] for y, rate in map(lifelike.spares, range(10))]
    assert np.median(np.abs(np.log(errors))) < 0.35


def test_a_weak_tone_does_not_grow_to_fit_a_beat():
    t = np.arange(1488.0)
    periods, sizes = (12.42, 12.0, 12.66, 23.93, 25.82, 11.97), (0.5, 0.2, 0.1, 0.15, 0.1, 0.06)
    clean = sum(size * np.sin(2 * np.pi * t / period + period) for period, size in zip(periods, sizes, strict=True))
    for seed in range(2):
        y = clean + 0.02 * np.convolve(noise(1488, seed), 0.97 ** np.arange(200))[:1488]
        assert np.std(fw.auto(y[:744], n=744).predicted - clean[744:]) < 0.15


@pytest.mark.parametrize("seed", range(4))
def test_a_peak_that_auto_takes_the_log_of_stays_with_the_data_far_ahead(seed):
    rng, t = np.random.default_rng(seed), np.arange(160)
    y = (
        500
        * np.exp(-0.5 * ((t - rng.uniform(110, 140)) / rng.uniform(10, 20)) ** 2)
        * (1 + 0.03 * rng.normal(size=160))
    )
    result = fw.auto(y, n=320)
    assert result.predicted.max() < 2 * y.max() and result.upper.max() < 6 * y.max()


@pytest.mark.parametrize(("count", "dated"), [(30, False), (100, False), (900, True)])
def test_a_run_of_zeros_or_a_calendar_does_not_hide_the_rate_of_demand(count, dated):
    for seed in range(3):
        random = np.random.default_rng(seed)
        y = (random.random(count) < 0.06) * (1.0 + random.poisson(2, count))
        y[count // 3], y[-12:] = 2, 0
        result = fw.auto(pandas.Series(y, pandas.date_range("2021-03-01", periods=count)) if dated else y, n=40)
        # A long run lowers the rate, but never to nothing; and the calendar adds no pattern.
        assert 0.1 * y.mean() < result.predicted.min() == result.predicted.max() < 1.2 * y.mean()


def test_demand_that_has_ended_is_no_ring_down():
    random = np.random.default_rng([5, 11])
    result = fw.auto(np.append(random.poisson(20, random.integers(15, 30)), np.zeros(random.integers(35, 100))))
    assert "sinusoid" not in result.title
    assert result.predicted.max() < 1


@pytest.mark.parametrize("seed", range(3))
def test_a_peak_that_starts_with_the_forecast_is_met_in_full(seed):
    random, days = np.random.default_rng(seed), pandas.date_range("2021-01-01", "2023-12-31")
    week = np.array([1, 0.9, 0.9, 1, 1.2, 1.6, 0])[days.dayofweek]
    clean = 200 * week * np.where((days.month == 12) & (days.day < 24), 1 + days.day / 24, 1)
    y = pandas.Series(clean * np.exp(0.04 * random.standard_normal(len(days))), days)
    result = fw.auto(y[:-31], n=31)
    assert result.predicted.max() == pytest.approx(clean[-31:].max(), rel=0.13)
    assert held(result, y.to_numpy()[-31:]).mean() > 0.8


@pytest.mark.parametrize("seed", range(3))
def test_a_complex_decay_keeps_its_damping(seed):
    random, t = np.random.default_rng(seed), np.arange(240)
    clean = np.exp(np.outer(t, 1j * random.uniform(-3, 3, 5) - random.uniform(0.01, 0.05, 5))).sum(axis=1)
    y = clean + 1e-3 * (random.standard_normal((240, 2)) @ [1, 1j])
    assert np.linalg.norm(fw.auto(y[:160], n=80).predicted - clean[160:]) < np.linalg.norm((y - clean)[160:])


def test_a_complex_tone_is_not_called_noise():
    y = np.exp(0.3j * np.arange(600)) + 0.1 * np.random.default_rng(1).standard_normal(600)
    assert "Noise" not in fw.auto(y).title


def test_closing_days_are_no_intermittent_demand():
    t = np.arange(70)
    y = np.array([1, 0.9, 0.9, 1.1, 1.4, 0, 0])[t % 7] * (100 + t + 5 * np.random.default_rng(0).standard_normal(70))
    assert "rate" not in fw.auto(y).selection.members
