"""Ordinary awkward data through every procedure's defaults: no forecast or band may leave what the data explains.

The limits come from each shape's own noise-free continuation, not from the rule that the procedures apply.
"""

import numpy as np
import pytest

import forewave as fw

SEEDS = range(6)
PROCEDURES = [fw.predict, fw.arma, fw.auto, fw.modes]


def bell(t, count, rng):
    width = rng.uniform(0.06, 0.15) * count
    return np.exp(-0.5 * ((t - count) / width + rng.uniform(0.3, 2.5)) ** 2)


# Each gives the level on t, which runs past the `count` points that are measured, and then how that is measured.
SHAPES = {
    "peak of counts": (lambda t, count, rng: 500 * bell(t, count, rng), "counted"),
    "noisy peak": (lambda t, count, rng: 40 * bell(t, count, rng) - 5, "noisy"),
    "levelling off": (lambda t, count, rng: 80 / (1 + np.exp((rng.uniform(0.7, 0.9) - t / count) * 20)), "noisy"),
    "clean peak": (lambda t, count, rng: 40 * bell(t, count, rng), "exact"),
    "clean S curve": (lambda t, count, rng: 9 * np.tanh((t / count - rng.uniform(0.7, 0.95)) * 8), "exact"),
    "late step": (lambda t, count, rng: rng.uniform(-30, 30) * (t >= count - rng.integers(1, 8)), "noisy"),
    "stairs": (lambda t, count, rng: 1.0 + t // (count // rng.integers(2, 6)), "exact"),
    "ramp": (lambda t, count, rng: rng.uniform(-1, 1) * t, "noisy"),
    "growth": (lambda t, count, rng: 5 * np.exp(rng.uniform(2, 5) * t / count), "counted"),
    "falling counts": (lambda t, count, rng: np.maximum(200 - 197 * t / count, 0), "counted"),
    "sparse counts": (lambda t, count, rng: np.full(len(t), rng.uniform(0.1, 0.6)), "counted"),
    "launch": (lambda t, count, rng: 7.0 * (t >= count - rng.integers(2, 6)), "counted"),
    "spike": (lambda t, count, rng: 100.0 * (t == count - 2 ** rng.integers(0, 5)), "noisy"),
    "burst": (lambda t, count, rng: 50 * bell(t, count, rng) * np.cos(rng.uniform(0.5, 2) * t), "noisy"),
}


def measured(name, seed):
    """The data, and the level over the default horizon."""
    rng, (level_of, kind) = np.random.default_rng(seed), SHAPES[name]
    count = int(rng.integers(30, 160))
    level, future = np.split(level_of(np.arange(count + count // 4.0), count, rng), [count])
    if kind == "counted":
        return rng.poisson(level).astype(float), future
    return level + (kind == "noisy") * rng.normal(size=count), future


def assert_stays(result, y, future, ranges):
    """The forecast is within one range of the data and its true continuation, and the band within `ranges`."""
    low, high = min(y.min(), future.min()), max(y.max(), future.max())
    for values, allowed in (result.predicted, 1 + 1e-6), (np.append(result.lower, result.upper), ranges):
        assert max(low - values.min(), values.max() - high) <= allowed * (high - low)
    assert (result.lower <= result.predicted).all()
    assert (result.predicted <= result.upper).all()


@pytest.mark.parametrize("procedure", PROCEDURES)
@pytest.mark.parametrize("name", SHAPES)
def test_forecasts_and_bands_stay_with_the_data(procedure, name):
    for seed in SEEDS:
        y, future = measured(name, seed)
        result = procedure(y)
        assert_stays(result, y, future, 4)
        if procedure is not fw.modes and y.min() == 0 and np.count_nonzero(y == 0) > 2:  # Modes infers no floor
            assert result.lower.min() >= 0


@pytest.mark.parametrize("procedure", PROCEDURES)
@pytest.mark.parametrize("count", [4, 5, 7, 10, 17])
def test_a_few_points(procedure, count):
    for seed in SEEDS:
        y = 4 + 0.5 * np.random.default_rng(seed).normal(size=count)
        assert_stays(procedure(y), y, y, 4)


@pytest.mark.parametrize(
    ("name", "seed"),
    [("burst", 6), ("burst", 20), ("clean peak", 17), ("levelling off", 26), ("peak of counts", 8), ("launch", 8)],
)
def test_modes_that_cancel_within_the_data_do_not_part_beyond_it(name, seed):
    y, future = measured(name, seed)
    assert_stays(fw.modes(y), y, future, 4)


@pytest.mark.parametrize("seed", SEEDS)
def test_two_modes_that_truly_grow_are_followed(seed):
    rng, t = np.random.default_rng(seed), np.arange(300)
    level = sum(np.exp(0.04 * (t - 240)) * np.cos(turn * t + rng.uniform(0, 6)) for turn in (0.8, 1.05))
    result = fw.modes(level[:240] + 0.005 * rng.normal(size=240))
    assert [mode.damping for mode in result.components] == pytest.approx([-0.04, -0.04], rel=0.03)
    assert np.abs(result.predicted - level[240:]).max() < 0.1 * np.abs(level).max()


@pytest.mark.parametrize("procedure", [fw.system, fw.fir])
@pytest.mark.parametrize("name", SHAPES)
def test_an_unrelated_input_leaves_the_output_with_the_data(procedure, name):
    for seed in SEEDS:
        y, future = measured(name, seed)
        u = np.random.default_rng(99 + seed).normal(size=len(y) + len(future))
        assert_stays(procedure(u, np.append(y, future), holdout=len(future)), y, future, 4)


@pytest.mark.parametrize("form", ["exponential", "power"])
def test_the_trend_of_a_late_step_stays_mild_far_ahead(form):
    for seed in SEEDS:
        y = 10 + 0.3 * np.random.default_rng(seed).normal(size=100) + 4 * (np.arange(100) >= 99 - seed % 5)
        assert fw.predict(y, detrend=form, n=300).predicted.max() < y.max() + 2 * np.ptp(y)
