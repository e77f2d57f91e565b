"""The runaway rule, the floor, and curved trends."""

import numpy as np
import pytest

import forewave as fw
from forewave.diagnostics.floor import shows_floor
from forewave.models.runaway import excess, runs_away, settles_at_mean

T = np.arange(100.0)
GROWTH = {
    "ramp": lambda t: 5 - 2 * t,
    "square": lambda t: t**2,
    "exponential": lambda t: 3 + 1.05**t,
    "late ramp": lambda t: np.maximum(t - 70, 0),
    "swings": lambda t: 1.05**t * np.cos(0.5 * t),
    "complex": lambda t: 7j + 1.04**t * np.exp(0.3j * t),
}


@pytest.mark.parametrize("shape", GROWTH.values(), ids=GROWTH)
@pytest.mark.parametrize("unit", [1e-170, 1, 1e170])
def test_the_data_s_own_growth_is_no_runaway(shape, unit):
    y, future = np.split(unit * shape(np.arange(400.0)), [100])
    faster = future * 1.1 ** np.arange(300)
    assert runs_away(y, np.array([future, faster])).tolist() == [False, True]
    assert excess(y, y[:20]) == 0 < excess(y, future) < 1


def test_after_a_peak_a_step_or_a_spike_one_range_is_allowed():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        width, e = rng.uniform(4, 12), rng.normal(size=100)
        peak = rng.poisson(500 * np.exp(-0.5 * ((T - 99) / width + rng.uniform(0.5, 2.5)) ** 2)).astype(float)
        for y in peak, e + 30 * (99 - rng.integers(1, 15) < T), e + 50 * (T == 99), e:
            reach = np.outer([0.99, 1.01], np.linspace(0, np.ptp(y), 25))
            assert runs_away(y, y.max() + reach).tolist() == runs_away(y, y.min() - reach).tolist() == [False, True]


def test_overflow_and_constant_data():
    forecasts = np.array([[7, 7 + 1e-12], [7, 7.1], [7, np.inf], [np.nan, 7]])
    assert runs_away(np.full(9, 7.0), forecasts).tolist() == [False, True, True, True]
    assert not runs_away(np.zeros(3), np.zeros(2))


def test_a_level_line_is_not_always_at_the_mean():
    steps = np.repeat([1.0, 2, 3], 50)
    assert settles_at_mean(steps, np.full(20, 2.0))
    assert not settles_at_mean(steps, np.full(20, 4.0))


def test_a_floor_shows_in_zeros_or_in_scatter():
    shown = np.zeros(3)
    for seed in range(100):
        rng, falling = np.random.default_rng(seed), np.linspace(200, 10, 60)
        temperatures = np.round(np.linspace(30, 3, 120) + 0.7 * rng.normal(size=120))
        series = rng.poisson(falling) * 1.0, falling * np.exp(0.08 * rng.normal(size=60)), temperatures
        shown += [shows_floor(y) for y in series]
    assert shown[0] > 90
    assert shown[1] == 100
    assert shown[2] < 4
    assert shows_floor(np.array([0, 0, np.nan, 3, 0.0]))
    assert not shows_floor(np.array([0, 0, -1, 3, 0.0]))


@pytest.mark.parametrize("period", [7, 12])
def test_a_season_does_not_hide_the_floor_of_counts(period):
    rate = 60 + 52 * np.sin(2 * np.pi * np.arange(60) / period)
    assert sum(shows_floor(np.random.default_rng(seed).poisson(rate) * 1.0) for seed in range(100)) > 85


@pytest.mark.parametrize("y", [np.arange(49.0, 0, -1), 0.1 * np.arange(7.0, 0, -1), 100 * 0.97**T - 4, 1 + 0 * T])
def test_an_exact_fit_has_no_floor(y):
    assert not shows_floor(y)


@pytest.mark.parametrize("trend", ["exponential", "power", "exponential:loss=huber"])
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_late_step_gives_a_mild_trend(trend, direction):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        y = 10 + 0.3 * rng.normal(size=100) + rng.uniform(2, 9) * (98 - seed < T)
        y = y[::-1] if direction == "backward" else y
        predicted = fw.predict(y, steps=[f"detrend:{trend}"], direction=direction, order=1).predicted
        assert y.min() - np.ptp(y) < predicted.min() < predicted.max() < y.max() + np.ptp(y)


@pytest.mark.parametrize("order", [None, 4, 20])
def test_growth_into_the_past_gets_no_warning(order):
    t = np.arange(20, 200)
    for seed in range(15):
        rng = np.random.default_rng(seed)
        y = sum(rng.uniform(0.95, 0.99) ** t * np.cos(rng.uniform(0.2, 2) * t + rng.uniform(0, 6)) for _ in range(2))
        notes = fw.predict(y + 1e-6 * rng.normal(size=180), algorithm="data-bwd", order=order).notes
        assert all(note.severity != "warning" for note in notes)


def test_a_smooth_curve_is_no_exact_recursion():
    y = 80 / (1 + np.exp((105 - np.arange(120)) / 8))
    assert any(note.kind == "diverges" for note in fw.predict(y, order=39).notes)
    assert np.abs(fw.predict(y).predicted).max() < 160
