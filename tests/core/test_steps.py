"""Local options: each against a reference, and all undone in any order."""

from itertools import permutations

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import curve_fit

import forewave as fw
from forewave.data.axis import Axis
from forewave.settings import Settings
from forewave.transforms.catalog import STEPS, Steps, parse_step, step_text
from forewave.transforms.detrend import TRENDS
from forewave.transforms.pipeline import after_step, before_step
from signals import S, ar_process, noise, tones

DIRECTIONS = ["forward", "backward"]
EXAMPLES = [
    fw.Section(5, 180.5, y_max=40),
    fw.Detrend("exponential", "huber", scale=True),
    fw.Difference([1, 12]),
    fw.Log(shift=2),
    fw.Decimate(3),
    fw.FourierFilter(high=0.2, flip=[0.1], taper="hann", soften=2),
    fw.EigenFilter(range(1, 5), 30),
]


def series(y, start=0.0, step=1.0):
    return fw.Series(Axis.even(len(y), start, step), np.asarray(y, dtype=float))


def test_the_examples_cover_every_step():
    assert [type(step) for step in EXAMPLES] == list(STEPS.values())


@pytest.mark.parametrize("step", [*EXAMPLES, fw.Section("2024-01-01T12:30", "2024-03-01 08:00:05", mode="exclude")])
def test_text_reads_back(step):
    assert parse_step(step_text(step)) == step
    assert Steps().check(Steps().text([step, fw.Detrend()])) == (step, fw.Detrend())
    assert 0 < len(step.describe()) < 70


def test_texts_and_shorthands():
    steps = (fw.Log(), fw.Detrend("linear"), fw.Difference([1, 12]))
    assert [step_text(step) for step in steps] == ["log", "detrend:linear", "difference:1,12"]
    settings = Settings().changed(steps=["log"], detrend="linear", difference=[1, 12])
    assert settings.steps == steps
    assert settings.changed(detrend=None, difference=4).steps == (fw.Log(), fw.Difference(4))


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["smooth"], "no step 'smooth'"),
        (["detrend:wavy"], "one of mean"),
        (["detrend:linear:los=huber"], "Did you mean 'loss'"),
        ([3], "list of steps"),
        (["difference", "log"], "Put Log before Difference"),
        (["difference", "decimate"], "Put Decimate before Difference"),
        (["log"], "above zero"),
        (["difference:99"], "shorter lags"),
        (["decimate:50"], "49 at most"),
        (["section:y-min=2"], "leaves 0 points"),
        (["fourier:0.6"], "keeps nothing"),
        (["eigen:window=51"], "50 at most"),
        (["eigen:mode=drop"], "keeps nothing"),
    ],
)
def test_bad_steps_name_the_cure(steps, message):
    with pytest.raises(fw.ForewaveError, match=message) as caught:
        fw.predict(S, steps=steps)
    assert caught.value.option == "steps"


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_steps_are_undone_in_any_order(direction):
    def curve(t):
        return np.exp(0.004 * t + 0.2 * np.sin(0.2 * t))

    y = curve(np.arange(400))
    others = [fw.Detrend(scale=True), fw.Difference([1, 12]), fw.Section(40, 360), fw.Decimate(2)]
    for order in permutations(others):
        if order.index(others[1]) > order.index(others[3]):
            result = fw.predict(y, steps=[fw.Log(), *order], order=6, n=10, direction=direction)
            assert result.prepared.data.y == pytest.approx(curve(result.prepared.data.x), rel=1e-4)
            for values in (result.predicted, result.lower, result.upper):
                assert values == pytest.approx(curve(result.predicted_x), rel=1e-4)


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_differences_sum_the_forecast_and_widen_the_band(direction):
    y = noise(4000).cumsum()
    result = fw.predict(y, difference=1, order=1, n=25, constant=False, direction=direction)
    turn = slice(None, None, -1 if result.backward else 1)
    changes = result.transformed().predicted[turn] * turn.step
    assert result.predicted[turn] == pytest.approx(y[turn][-1] + changes.cumsum())
    assert (result.upper - result.predicted)[turn] == pytest.approx(1.96 * np.sqrt(np.arange(1, 26)), rel=0.06)
    assert result.fitted[1:] == pytest.approx(y[:-1] + result.transformed().fitted)


def test_the_band_of_a_log_is_the_exponential_of_the_band():
    y = np.exp(ar_process() / 5)
    assert fw.predict(y, steps=[fw.Log()]).band == pytest.approx(np.exp(fw.predict(np.log(y)).band))


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("step", EXAMPLES, ids=step_text)
def test_held_out_data_changes_nothing(step, direction):
    y = 5 + tones(200)
    other = y.copy()
    other[slice(0, 30) if direction == "backward" else slice(-30, None)] = 1e3
    a, b = (fw.predict(data, steps=[step], holdout=30, order=8, direction=direction) for data in (y, other))
    assert np.array_equal(a.y, b.y)
    assert np.array_equal(a.band, b.band)


@pytest.mark.parametrize("scale", [1e-170, 1e170])
@pytest.mark.parametrize("step", EXAMPLES[1:3] + EXAMPLES[4:], ids=step_text)
def test_units_do_not_matter(step, scale):
    y = np.exp(np.arange(200) / 100) + tones(200)
    a, b = (fw.predict(data, steps=[step], order=4, n=5) for data in (y, y * scale))
    assert b.band / scale == pytest.approx(a.band, rel=1e-5)


@pytest.mark.parametrize("count", [3, 4, 7, 50])
def test_constant_and_short_data(count):
    for step in [*map(fw.Detrend, TRENDS), fw.Detrend("power", "bisquare", True), "fourier:high=0.2", "eigen:1"]:
        assert fw.predict(np.full(count, 0.1), steps=[step]).y == pytest.approx(0.1)
        assert np.isfinite(fw.predict(noise(count), steps=[step]).y).all()


CURVES = {
    "linear": lambda x: 2 + 3 * x,
    "quadratic": lambda x: 2 - x + 0.3 * x**2,
    "cubic": lambda x: 2 - x + 0.01 * x**3,
    "logarithmic": lambda x: 2 + 3 * np.log(x),
    "exponential": lambda x: 2 + 3 * np.exp(0.2 * x),
    "power": lambda x: 2 + 3 * x**1.7,
    "hyperbolic": lambda x: 2 + 3 / x,
}


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("trend", CURVES)
def test_each_trend_is_continued(trend, direction):
    data = series(CURVES[trend](5 + 0.25 * np.arange(200)), 5, 0.25)
    result = fw.predict(data, detrend=trend, n=15, direction=direction)
    assert result.y == pytest.approx(CURVES[trend](result.x), rel=1e-7)
    design, ahead = result.prepared.inverses[0].jacobians(15)
    weights = np.linalg.lstsq(design, result.prepared.turned(data.y))[0]
    assert ahead @ weights == pytest.approx(result.prepared.turned(result.predicted), rel=1e-6)


@pytest.mark.parametrize("rate", [-0.3, -0.02, 0.01, 0.05])
def test_a_noisy_exponential_is_the_least_squares_one(rate):
    def curve(x, a, b, c):
        return a + b * np.exp(c * x)

    x = np.arange(200.0)
    y = curve(x, 1, 3, rate) + 0.1 * noise(200)
    expected = curve(x, *curve_fit(curve, x, y, (1, 3, rate), xtol=1e-14, ftol=1e-14)[0])
    assert y - after_step(series(y), fw.Detrend("exponential")).y == pytest.approx(expected, abs=1e-5)


def test_an_exponential_does_not_chase_a_last_stray_point():
    for seed in range(30):
        assert np.abs(fw.predict(noise(60, seed), detrend="exponential").predicted).max() < 10


def test_a_trend_in_log_x_stays_level_before_zero():
    result = fw.predict(np.log(np.arange(1, 50)), detrend="logarithmic", direction="backward", n=5)
    assert result.predicted == pytest.approx(0, abs=1e-9)
    assert any("held level" in note for note in result.notes)


@pytest.mark.parametrize(("loss", "norm"), [("huber", "HuberT"), ("bisquare", "TukeyBiweight")])
def test_robust_trends_match_statsmodels(loss, norm):
    x = np.arange(200.0)
    y = 1 + 0.1 * x + noise(200) + 50 * (x % 17 == 3)
    expected = sm.RLM(y, sm.add_constant(x), getattr(sm.robust.norms, norm)()).fit().resid
    assert after_step(series(y), fw.Detrend("linear", loss)).y == pytest.approx(expected, abs=1e-4)


def test_an_excluded_outlier_is_filled_and_not_scored():
    y = S.copy()
    y[40] = 9
    result = fw.predict(y, steps=[fw.Section(y_min=2, mode="exclude")], order=2)
    assert result.y == pytest.approx(np.sin(0.3 * result.x), abs=1e-7)
    assert np.flatnonzero(~result.prepared.scored).tolist() == [40]


def test_a_section_after_a_trend_is_no_fair_test():
    assert any("no fair test" in note for note in fw.predict(S, steps=["detrend", "section:x-end=60"]).notes)
    assert not any("no fair test" in note for note in fw.predict(S, steps=["section:x-end=60", "detrend"]).notes)


@pytest.mark.parametrize(
    ("step", "error"),
    [
        (fw.FourierFilter(high=0.1), 1e-6),
        (fw.FourierFilter(0.2, 0.35, "drop", soften=3), 1e-6),
        (fw.FourierFilter(weakest=0.2, taper="hann"), 2e-2),
        (fw.EigenFilter([1, 2]), 1e-3),
        (fw.Decimate(4), 1e-4),
    ],
)
def test_filters_do_not_bend_the_ends(step, error):
    t = np.arange(403)
    output = after_step(series(1e3 + np.sin(0.3 * t) + 0.1 * np.sin(1.71 * t + 1)), step)
    assert output.x[-1] == 402
    assert output.y == pytest.approx(1e3 + np.sin(0.3 * output.x), abs=error)


def test_a_filter_follows_a_noisy_ramp_to_its_end():
    ramp = 0.1 * np.arange(1000)
    assert after_step(series(ramp + noise(1000)), fw.FourierFilter(high=0.01)).y == pytest.approx(ramp, abs=0.5)


def test_bins_give_amplitudes_and_switch_one_by_one():
    x = np.arange(256) / 512
    low, high = 2 * np.sin(2 * np.pi * 40 * x), 0.5 * np.cos(2 * np.pi * 42 * x)
    data = series(3 + low + high, step=1 / 512)
    step = fw.FourierFilter().toggled(data, 42.3)
    bins = step.bins(data)
    assert bins.amplitudes[[0, 20, 21]] == pytest.approx([3, 2, 0.5])
    assert bins.frequencies[~bins.kept].tolist() == [42]
    assert after_step(data, step).y == pytest.approx(3 + low, abs=0.01)
    assert step.toggled(data, 41.8) == fw.FourierFilter()


def test_eigenmodes_match_the_trajectory_matrix():
    y, window = tones(300), 20
    rows = np.lib.stride_tricks.sliding_window_view(y, window)
    means = rows.mean(axis=0)
    u, s, vt = np.linalg.svd(rows - means, full_matrices=False)
    part = (means + (u[:, :3] * s[:3]) @ vt[:3])[:, ::-1]
    averaged = np.array([part.diagonal(window - 1 - t).mean() for t in range(len(y))])
    modes = fw.EigenFilter(window=window).decompose(series(y))
    assert modes.shares == pytest.approx(s**2 / (s @ s))
    assert modes.frequencies[0] == pytest.approx(0.3 / (2 * np.pi), abs=0.01)
    first = np.arange(window) < 3
    assert modes.reconstruct(first)[window:-window] == pytest.approx(averaged[window:-window], abs=5e-3)
    assert modes.reconstruct(first) + modes.reconstruct(~first) - y == pytest.approx(y.mean(), abs=0.02)
    for kept in (first, ~first, first | True, first & False):
        assert np.array_equal(fw.EigenFilter(mode="drop").keeping(kept).kept(window), kept)


@pytest.mark.parametrize("step", [fw.FourierFilter(), fw.EigenFilter(), fw.EigenFilter("1:20", 20)])
def test_keeping_all_gives_the_data_back(step):
    assert np.array_equal(after_step(series(tones(99)), step).y, tones(99))


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_the_band_holds_the_filtered_signal(direction):
    step, inside = fw.FourierFilter(high=0.1, soften=8), []
    for seed in range(30):
        y = ar_process((0.8,), 600, seed)
        result = fw.predict(y, steps=[step], x_start=100, x_end=499, order=12, n=10, direction=direction)
        truth = after_step(series(y), step).on(result.predicted_axis)
        inside.append((result.lower < truth) & (truth < result.upper))
    assert 0.88 < np.mean(inside) < 0.995
    assert any("filtered signal" in note for note in result.notes)
    assert result.held_out.rmse == pytest.approx(
        np.sqrt(np.mean((y[result.predicted_x.astype(int)] - result.predicted) ** 2))
    )


def test_the_series_before_a_step():
    settings = Settings(x_end=49, steps=(fw.Difference(), fw.Detrend()))
    assert before_step(series(S), settings, 1).y == pytest.approx(np.diff(S[:50]))
