"""Finding and filling damage in plain arrays. The references are dense linear algebra and the undamaged signal."""

import numpy as np
import pytest
from scipy import linalg, stats

from forewave.restoration import clipping, interpolation
from forewave.restoration.gaps import fill_gaps
from forewave.restoration.restore import Damage, restore
from forewave.restoration.runs import rows_of
from forewave.restoration.uncertainty import half_widths
from signals import ar_process, noise


def note(count=12_000, glide=0.0, hiss=1e-3, pitch=0.06):
    t = np.arange(count)
    phase = pitch * (t + glide * t**2 / count)
    return sum(np.sin(k * phase + k * k) / k for k in range(1, 7)) + hiss * noise(count)


def sdr(true, found):
    return 10 * np.log10(np.sum(true**2) / np.sum((true - found) ** 2))


def without(y, rows):
    y = y.copy()
    y[rows] = np.nan
    return y


def spans(result, kind):
    return [(start, stop) for start, stop, damage in result.runs.tolist() if damage == kind]


@pytest.mark.parametrize(
    ("order", "gaps"),
    [(5, [0, 1, 7, 300, 302, 698, 699]), (150, range(200, 450)), (150, [*range(100, 320), 330]), (300, [350, 351])],
)
def test_values_and_variances_match_dense_least_squares(order, gaps):
    z, gaps, taps = noise(700), np.array(gaps), np.append(1, 0.5 * noise(order, 3) / np.sqrt(order))
    matrix = np.vstack([linalg.convolution_matrix(each, 700, "valid") for each in (taps, taps[::-1])])
    hidden = matrix[:, gaps]
    expected = np.linalg.lstsq(hidden, -np.delete(matrix, gaps, 1) @ np.delete(z, gaps))[0]
    interpolation.interpolate(z, gaps, taps)
    assert z[gaps] == pytest.approx(expected, abs=1e-8)
    assert interpolation.variances(gaps, taps, 700) == pytest.approx(2 * np.linalg.inv(hidden.T @ hidden).diagonal())


@pytest.mark.parametrize(("glide", "least"), [(0, 45), (0.01, 20)])
def test_a_long_gap_in_a_note(glide, least):
    true, gap = note(20_000, glide), slice(9000, 10_764)
    result = restore(without(true, gap))
    assert sdr(true[gap], result.y[gap]) > least
    assert np.array_equal(np.delete(result.y, gap), np.delete(true, gap))


def test_a_long_gap_in_a_high_tone():
    true, gap = np.sin(2.0 * np.arange(20_000)) + 0.01 * noise(20_000), slice(9000, 11_000)
    assert sdr(true[gap], restore(without(true, gap)).y[gap]) > 30


def test_complex_lines_are_restored():
    t = np.arange(300)
    true = np.exp((0.3j - 0.002) * t) + 0.5 * np.exp(-1.1j * t)
    assert fill_gaps(without(true, [7, *range(100, 130)])) == pytest.approx(true, abs=1e-7)


def test_intervals_hold_their_share():
    true = ar_process(count=12_000)
    runs = np.arange(100, 11_900, 80)[:, None] + [0, 4]
    filled, rows = restore(without(true, rows_of(runs))).y, rows_of(runs)
    assert 0.92 < np.mean(np.abs(filled - true)[rows] <= half_widths(filled, runs, 95)) < 0.98


@pytest.mark.parametrize("seed", range(40))
def test_no_pattern_of_damage_takes_a_fill_from_the_data(seed):
    rng = np.random.default_rng(seed)
    count = int(np.exp(rng.uniform(1, 7.5)))
    y = rng.standard_normal(count)
    y = (y, y.cumsum(), y.cumsum().cumsum(), np.exp(3 * y), y.cumsum().round(), 0 * y, y > 1)[seed % 7] * 10.0**seed
    y[rng.random(count) < rng.uniform(0, 0.6)] = np.nan
    y[(start := rng.integers(count)) : start + rng.integers(count)] = np.nan
    result = restore(y, clicks=seed % 2, dropouts=seed % 3)
    rows = rows_of(result.runs[:, :2])
    assert np.array_equal(np.delete(result.y, rows), np.delete(y, rows), equal_nan=True)
    if len(rows):
        low, high = np.nanmin(y), np.nanmax(y)
        assert np.all(np.abs(result.y[rows] - (low + high) / 2) <= 1.001 * (high - low))
        assert np.all(half_widths(result.y, result.runs[:, :2], 95) >= 0)


def test_a_gap_with_too_little_around_it_is_left():
    y = without(note(3000), [50, *range(200, 2800)])
    result = restore(y)
    assert result.left.tolist() == [[200, 2800, Damage.GAP]]
    assert spans(result, Damage.GAP) == [(50, 51)]
    assert np.isnan(result.y).sum() == 2600


def test_clicks_are_found_to_the_sample():
    true, rng = note(), np.random.default_rng(0)
    y, clicks = true.copy(), [(45, 47), (1020, 1031), (3000, 3001), (3050, 3056), (11_950, 11_953)]
    for start, stop in clicks:
        y[start:stop] += rng.uniform(0.3, 2, stop - start) * rng.choice([-1, 1], stop - start)
    result = restore(y, clicks=True)
    assert spans(result, Damage.CLICK) == clicks
    assert sdr(true, result.y) - sdr(true, y) > 40


def test_spikes_in_a_short_noisy_log():
    y = 20 + np.sin(np.arange(300) / 4) + 0.1 * noise(300)
    y[[40, 170, 171]] += [1.5, -3, -2]
    assert spans(restore(y, clicks=True), Damage.CLICK) == [(40, 41), (170, 172)]


def test_the_signals_own_events_are_no_damage():
    from scipy.signal import lfilter

    beats = lfilter([1], [1, -1.8, 0.9], (np.arange(6000) % 700 == 300) + 0.003 * noise(6000))
    shift = (np.arange(600) > 300) + 0.01 * noise(600)
    sun = np.maximum(np.sin(np.arange(3000) / 15), 0) * (1 + 0.1 * np.tanh(noise(3000)))
    for y in (beats, shift, note(), np.round(3 * np.sin(np.arange(2000) / 60))):
        assert not len(restore(y, clicks=True, dropouts=True).runs)
    for y in (sun, np.append(np.zeros(900), note(900))):
        assert not len(restore(y, dropouts=True).runs)
    for y in (note(), np.round(100 * np.sin(np.arange(5000) / 30)), np.sign(note()), sun):
        assert not len(restore(y, clipped=True).runs)


def test_drop_outs_of_zeros_and_of_a_held_value():
    y = np.round(1000 * note())
    y[2000:2100], y[4000:4003], y[7000:7030] = 0, 0, y[6999]
    assert spans(restore(y, dropouts=True), Damage.DROPOUT) == [(2000, 2100), (4000, 4003), (7000, 7030)]
    for log in (20 + 0.1 * noise(200), np.round(20 + np.sin(np.arange(200) / 9), 1)):
        log[[50, 90, 91]] = 0
        assert spans(restore(log, dropouts=True), Damage.DROPOUT) == [(50, 51), (90, 92)]


@pytest.mark.parametrize(("low", "high"), [(-0.9, 0.9), (-np.inf, 1.0)])
def test_clipped_peaks_come_back_beyond_the_level(low, high):
    true = note(5000) * np.linspace(0.5, 1.2, 5000)
    y = np.clip(true, low, high)
    result = restore(y, clipped=True)
    assert np.array_equal(rows_of(result.runs[:, :2]), np.flatnonzero(y != true))
    assert np.all(np.abs(result.y) >= np.abs(y))
    assert sdr(true, result.y) - sdr(true, y) > 20


def test_a_clipped_value_is_the_mean_of_a_truncated_normal():
    z = noise(4000)
    excess = clipping._excess(z, np.array([2000]), np.ones(1), np.ones(1), np.ones(1))
    deviation = np.sqrt(np.mean(z**2) / 2)
    assert excess == pytest.approx(stats.truncnorm.mean(1 / deviation, np.inf, scale=deviation) - 1, rel=0.03)


def test_every_kind_at_once():
    true = note() * np.linspace(0.5, 1.2, 12_000)
    y = without(np.clip(true, -1.3, 1.3), slice(3000, 3020))
    y[5000:5040], y[1000], y[8000] = 0, 3.0, np.inf
    result = restore(y, [(2000, 2050)], clicks=True, clipped=True, dropouts=True)
    assert set(result.runs[:, 2]) == set(Damage)
    assert sdr(true, result.y) > 45


def test_a_loud_event_does_not_spoil_the_fills_before_it():
    true = ar_process(count=9000)
    true[6000:] += 1e4 * noise(3000).cumsum()
    rows = rows_of(np.arange(200, 9000, 400)[:, None] + [0, 30])
    assert np.std((restore(without(true, rows)).y - true)[rows[rows < 4500]]) < 1.2 * np.std(true[:6000])


@pytest.mark.parametrize("shape", [np.hanning(13)[1:-1], np.exp(-np.arange(11) / 4)], ids=["rounded", "fading"])
def test_smooth_clicks_are_found_whole(shape):
    t = np.arange(12_000)
    true = sum(np.sin(0.05 * k * t + k * k) / k**1.5 for k in range(1, 15)) + 0.005 * noise(len(t))
    y = true.copy()
    for start in range(1000, 11_000, 2100):
        y[start : start + 11] += true.std() * shape
    assert sdr(true, restore(y, clicks=True).y) - sdr(true, y) > 22
    assert not len(restore(true, clicks=True).runs)


def test_smooth_pulses_that_keep_coming_are_kept():
    beats = np.cumsum(np.random.default_rng(0).integers(250, 400, 20))
    y = 0.03 * noise(7000) + np.convolve(np.isin(np.arange(7000), beats), np.hanning(17), "same")
    assert not len(restore(y, clicks=True).runs)


def test_close_clicks_do_not_hide_each_other():
    true, rng = note(), np.random.default_rng(1)
    y, starts = true.copy(), np.add.outer(np.arange(900, 11_000, 1700), [0, 45]).ravel()
    for start in starts:
        y[start : start + 6] += rng.normal(0, 1.5, 6)
    assert sdr(true, restore(y, clicks=True).y) - sdr(true, y) > 30
