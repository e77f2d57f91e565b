"""Comparing pins, the advice to use Auto, and the decomposition."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import forewave as fw
from forewave.data.table import Column, Table
from forewave.diagnostics.decomposition import decompose
from forewave.project.compare import auto_advice, compare, pinned_backtests
from signals import noise

MONTHS = np.arange("2015-01", "2023-01", dtype="datetime64[M]").astype("datetime64[us]")
T = np.arange(len(MONTHS))
SEASON = 20 * np.sin(2 * np.pi * T / 12) + 30 * (T % 12 == 11)
SALES = 200 + 2 * T + SEASON + 3 * noise(len(T))


def monthly(y):
    return fw.Project(Table((Column("Month", MONTHS), Column("Sales", y))))


def test_every_entrant_is_scored_on_the_same_points():
    project = monthly(SALES).changed(order=2, holdout=30, n=3).with_pin().changed(order=13, holdout=12, n=12)
    comparison = compare(project, project.run())
    past, actual = SALES[:-12], SALES[-12:]
    expected = [fw.predict(past, order=order, n=12).predicted for order in (13, 2)] + [past[-1], past[-12:]]
    scale = np.abs(past[12:] - past[:-12]).mean()
    for entrant, forecast in zip((comparison.present, *comparison.pins, *comparison.baselines), expected, strict=True):
        error, scores = forecast - actual, entrant.scores
        assert (scores.count, scores.rmse, scores.bias) == pytest.approx((12, np.sqrt(np.mean(error**2)), error.mean()))
        assert (scores.mape, scores.mase) == pytest.approx(
            (100 * np.abs(error / actual).mean(), np.abs(error).mean() / scale)
        )
    assert comparison.pins[0].label == "AR: order 2"


def test_with_no_hold_out_the_last_points_are_held_out():
    project = monthly(SALES).changed(order=2, n=6)
    comparison = compare(project, project.run())
    assert comparison.own_choice
    assert_allclose(comparison.present.forecast.y, fw.predict(SALES[:-6], order=2, n=6).predicted)


def test_pins_are_back_tested_over_the_present_horizon():
    project = monthly(SALES).changed(order=2).with_pin().changed(order=13, n=5).with_pin()
    (label, test), present = pinned_backtests(project, project.run())
    assert (label, len(test.error), present) == ("AR: order 2", 5, None)


def test_pins_are_back_tested_at_the_same_origins():
    project = monthly(SALES).changed(order=2, n=4).with_pin()
    assert pinned_backtests(alone := project.changed(order=3), alone.run())[0][1].origins == 16
    project = project.using("auto").with_pin().using("arma").changed(order=(1, 0))
    (_, ar), (_, auto) = pinned_backtests(project, project.run())
    assert_allclose(ar.naive, auto.naive)
    assert ar.origins == auto.origins == 5


def test_a_pin_is_scored_on_the_column_in_sight_or_not_at_all():
    beam = fw.Project.of_sample("beam").picked(y=None).changed(count=2, holdout=100, n=100)
    project = beam.using("predict").changed(order=8).with_pin().using("modes").with_pin().changed(channel=2)
    comparison = compare(project, project.run())
    assert (comparison.pins[0].scores, comparison.pins[0].problem[:11]) == (None, "It predicts")
    assert comparison.pins[1].scores.rmse == comparison.present.scores.rmse


def test_auto_is_advised_only_where_it_is_plainly_better():
    project = monthly(SALES).changed(order=1)
    assert auto_advice(project, project.run()).remedy == {"procedure": "auto"}
    promotions = 450 * (np.random.default_rng(3).random(len(T)) < 0.2)  # they swamp the squared errors of any model
    project = monthly(1000 + 5 * T + 120 * np.sin(np.pi * T / 6) + promotions + 30 * noise(len(T), 0))
    assert auto_advice(project, project.run())
    for seed in range(3):
        project = monthly(noise(len(T), seed))
        assert auto_advice(project, project.run()) is None


def test_the_decomposition_recovers_known_parts():
    t = np.arange(24 * 7 * 8)
    trend, day, week = 1e6 + 0.01 * t, np.sin(2 * np.pi * t / 24), 0.5 * np.sin(2 * np.pi * t / 168)
    y = trend + day + week + 0.1 * noise(len(t))
    parts = decompose(y, [168, 24, 5000])
    assert list(parts.seasons) == [24, 168]
    assert_allclose(parts.trend + sum(parts.seasons.values()) + parts.rest, y, rtol=1e-14)
    for found, true in zip((parts.trend, *parts.seasons.values()), (trend, day, week), strict=True):
        assert np.std(found - true) < 0.06


def test_the_decomposition_is_near_stl():
    stl = pytest.importorskip("statsmodels.tsa.seasonal").STL(SALES, period=12, seasonal=13).fit()
    parts = decompose(SALES, [12])
    assert np.abs(parts.trend - stl.trend).max() < 0.1 * SEASON.std()
    assert np.std(parts.seasons[12] - stl.seasonal) < 0.1 * SEASON.std()
