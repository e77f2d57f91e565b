"""`fw.modes`, as a user of the library calls it."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import forewave as fw
from forewave.data.axis import Axis
from forewave.data.table import Column, Table
from forewave.models.modes.tides import FREQUENCIES
from forewave.output import plain
from ringing import misses, noise, ringing

ROWS = np.array([(0.1, 0.004, 1.0, 0.3), (0.104, 0.006, 0.5, 1.0), (0.3, 0.01, 0.3, 2.0)])
SHAPES = np.array([[1, -0.5, 0], [0.4, 1, -0.7], [0, 0, 1]])


def hiss(count, seed=0, is_complex=False):
    return 0.005 * noise(np.random.default_rng(seed), count, "white", is_complex)


def timed(y, step=0.001):
    return fw.Series(Axis.even(len(y), step=step, name="t", unit="s"), y, "a", "g")


def channels(count=600):
    waves = np.array([ringing([row], count) for row in ROWS])
    return waves.T @ SHAPES + hiss(3 * count).reshape(count, 3)


def frequencies(result):
    return [part.frequency for part in result.components]


def kinds(result):
    return [note.kind for note in result.notes]


Y = ringing(ROWS, 600) + hiss(600)


def test_modes_are_in_the_units_of_x_and_count_t_from_the_onset():
    result = fw.modes(timed(np.append(hiss(100, 1), Y)))
    found = [(part.frequency, part.damping, part.amplitude, part.phase) for part in result.components]
    assert_allclose(found, ROWS * [1000, 1000, 1, 1], rtol=0.02)
    assert (result.title, result.onset, kinds(result)) == ("3 modes", pytest.approx(0.1), ["onset"])
    assert result.r2 > 0.999
    assert "Frequency (Hz)" in result.summary()
    assert fw.modes(timed(np.append(hiss(100, 1), Y)), onset=False).onset == 0


def test_it_is_a_forecast():
    result = fw.modes(Y, holdout=100, n=100)
    assert_allclose(result.predicted, ringing(ROWS, 600)[500:], atol=0.003)
    assert 88 < result.held_out.coverage <= 100
    assert_array_equal(result.extended.y[:500], Y[:500])
    assert list(result.to_frame().columns) == ["actual", "fit", "forecast", "lower", "upper"]


def test_noise_has_no_modes_and_still_saves(tmp_path):
    result = fw.modes(3 + hiss(500))
    assert (result.components, result.title, kinds(result)) == ((), "No modes", ["no-modes"])
    assert_allclose(result.predicted, 3, atol=1e-3)
    fw.write(result, tmp_path / "modes.csv")
    assert (tmp_path / "modes.csv").read_text(encoding="utf-8-sig").startswith("Mode,Frequency")


def test_the_first_points_of_a_complex_decay_are_restored_and_the_rest_kept():
    rows = [(-0.3, 0.0015, 1, 0.2), (-0.297, 0.0015, 0.8, 0.2), (0.2, 0.002, 0.5, 0.2)]
    true = ringing(rows, 256, True)
    y = (true + hiss(256, 2, True)) * np.append([0.1, -0.3, 1.5j, 0.7], np.ones(252))
    result = fw.modes(y, holdout=4, n=4, direction="backward")
    missed, stated = misses(result.components, [(f, d, a * np.exp(-4 * d), p + 8 * np.pi * f) for f, d, a, p in rows])
    assert np.abs(missed / stated).max() < 3
    assert_allclose(result.predicted, true[:4], atol=0.01)
    assert_array_equal(result.extended.y[4:], y[4:])
    unasked = fw.modes(y)
    assert (unasked.onset, len(unasked.components)) == (4, 3)


def test_channels_share_modes_even_those_that_one_lacks():
    y = channels()
    result = fw.modes(y, holdout=50, n=50)
    shapes = np.array([part.shape for part in result.components])
    assert_allclose(shapes, SHAPES * (ROWS[:, 2] * np.exp(1j * ROWS[:, 3]))[:, None], atol=0.01)
    assert result.predicted.shape == result.lower.shape == result.interval(80)[1].shape == (50, 3)
    assert_allclose(result.predicted, y[550:], atol=0.02)
    assert_array_equal(result.extended.y[:550], y[:550])
    assert result.to_frame()["forecast"].shape == (600, 3)
    assert np.shape(json.loads(json.dumps(plain(result.as_data())))["predicted"]) == (50, 3)
    assert len(result.table(fw.result.Extras("extended")).columns) == 4


def test_channels_with_gaps_and_different_ends():
    y = channels()
    y[:5, 1] = y[590:, 2] = y[100:103, 0] = np.nan
    result = fw.modes(y)
    assert_allclose(frequencies(result), ROWS[:, 0], atol=1e-4)
    assert (result.x[0], result.predicted_x[0]) == (5, 590)


@pytest.mark.parametrize("data", [Y, channels()], ids=["one", "three"])
def test_a_pickled_result_applies_to_another_record(data):
    first = pickle.loads(pickle.dumps(fw.modes(data)))
    second = first.apply(np.concatenate([0 * data[:40], -2 * data[:300]]), n=20)
    assert frequencies(second) == frequencies(first)
    assert second.onset == 40
    assert_allclose(second.components[0].shape, -2 * first.components[0].shape, atol=0.01)
    assert_allclose(second.predicted, -2 * data[300:320], atol=0.04)


def test_known_frequencies_are_held_to_the_last_digit_and_others_are_found():
    hum = np.sin(2 * np.pi * 0.05 * np.arange(600))
    result = fw.modes(timed(Y + hum), frequencies=[50, 104])
    steady, _, held, _ = result.components
    assert (steady.frequency, steady.frequency_error, steady.damping) == (50, 0, 0)
    assert (held.frequency, held.damping) == (104, pytest.approx(6, rel=0.02))


def test_a_late_step_is_not_taken_for_growth_but_true_growth_is():
    for last in range(1, 6):
        y = 20.0 * (np.arange(100) >= 100 - last) + 200 * hiss(100, last)
        assert np.abs(fw.modes(y).predicted).max() < 45
    (mode,) = fw.modes(ringing([(0.1, -0.01, 0.01, 0)], 600) + hiss(600)).components
    assert mode.damping == pytest.approx(-0.01, rel=0.01)


def test_a_count_or_guesses_set_the_modes():
    assert_allclose(frequencies(fw.modes(Y, count=2)), [0.1, 0.104], atol=1e-4)
    assert len(fw.modes(Y, count=5).components) == 5
    assert_allclose(frequencies(fw.modes(Y, guesses="0.1, 0.301")), [0.1, 0.3], atol=1e-3)
    assert fw.modes(Y, guesses=[]).components == ()


@pytest.mark.parametrize("minutes", [30, 60])
def test_the_tidal_preset_names_and_predicts_the_constituents(minutes):
    hours = np.arange(0, 1440, minutes / 60)
    sizes = {"M2": 1.5, "S2": 0.5, "N2": 0.25, "K1": 0.1, "M4": 0.12}
    sea = sum(size * np.cos(2 * np.pi * FREQUENCIES[name] * hours + size) for name, size in sizes.items())
    index = pd.date_range("2020-01-01", periods=len(hours), freq=f"{minutes}min")
    half = len(hours) // 2
    result = fw.modes(pd.Series(sea + hiss(len(sea)), index), frequencies="tides", holdout=half, n=half)
    found = {part.name: part.amplitude for part in result.components}
    assert_allclose([found[name] for name in sizes], list(sizes.values()), atol=0.002)
    assert "K2" not in found
    assert result.held_out.rmse < 0.006


@pytest.mark.parametrize(
    ("data", "options", "blamed", "words"),
    [
        (Y, {"frequencies": [0.7]}, "frequencies", "between 0 and 0.5"),
        (Y, {"frequencies": [-0.1]}, "frequencies", "between 0 and 0.5"),
        (Y, {"frequencies": "waves"}, "frequencies", "or tides"),
        (Y, {"frequencies": [0.1, 0.2], "count": 1}, "count", "includes the 2 known"),
        (Y[:20], {"count": 9}, "count", "4 modes at most"),
        (timed(Y), {"frequencies": "tides"}, "frequencies", "resolves no tidal"),
        (Y, {"steps": ["difference"]}, "steps", "remove the difference"),
        (channels(), {"channel": 4}, "channel", "3 channels"),
    ],
)
def test_what_cannot_be_fitted_is_refused_by_name(data, options, blamed, words):
    with pytest.raises(fw.ForewaveError, match=words) as caught:
        fw.modes(data, **options)
    assert caught.value.option == blamed


def test_the_sample_has_the_modes_that_its_heading_states():
    result = fw.Project.of_sample("beam").run()
    assert_allclose([part.natural_frequency for part in result.components], [9, 56.4, 157.9, 309.5], rtol=3e-4)
    assert_allclose([part.damping_ratio for part in result.components], [0.02, 0.008, 0.006, 0.005], rtol=0.05)


@pytest.mark.parametrize("is_complex", [False, True])
def test_filled_gaps_make_no_modes_and_widen_the_errors(is_complex):
    covered = []
    for seed in range(20):
        y = ringing(ROWS, 600, is_complex) + hiss(600, seed, is_complex)
        y[60:130] = np.nan
        missed, stated = misses(fw.modes(y).components, ROWS)
        covered.extend(np.abs(missed) < 1.96 * stated)
    assert 0.9 < np.mean(covered) < 0.99


def test_the_noise_of_a_channel_in_a_larger_unit_is_not_taken_for_the_amplitude():
    result = fw.modes(channels() * [1e6, 1, 1])
    assert [part.channel for part in result.components] == [0, 0, 2]
    assert result.components[2].amplitude == pytest.approx(0.3, abs=0.005)
    assert result.component_table.cells()[2][-3:] == ["≈ 0", "≈ 0", "1.000 ∠ 0°"]
    assert "doubtful" not in kinds(result)


@pytest.mark.parametrize("second", [160, 900])
def test_the_fit_starts_after_a_second_blow(second):
    y = hiss(1800) + sum(np.append(np.zeros(blow), ringing(ROWS, 1800 - blow)) for blow in (100, second))
    result = fw.modes(y)
    assert result.onset == second
    assert_allclose(frequencies(result), ROWS[:, 0], atol=1e-4)
    assert any("second blow" in note for note in result.notes)
    assert np.abs(result.fitted).max() < 1.1 * np.abs(y).max()


@pytest.mark.parametrize("flaw", [slice(80, 81), slice(80, None)], ids=["spike", "step"])
def test_an_early_flaw_makes_no_crowd_of_modes(flaw):
    y = ringing(ROWS, 3000) + 0.2 * hiss(3000)
    y[flaw] += 1
    assert_allclose(frequencies(fw.modes(y)), ROWS[:, 0], atol=1e-4)


def test_all_pairs_of_complex_columns_are_channels():
    a, b = (size * ringing(ROWS, 600, True) + hiss(600, seed, True) for seed, size in enumerate((1, 0.5j)))
    parts = {"t": np.arange(600.0), "A real": a.real, "A imag": a.imag, "B real": b.real, "B imag": b.imag}
    result = fw.Project(Table(tuple(Column(*part) for part in parts.items()))).using("modes").run()
    assert_allclose([part.shape[1] / part.shape[0] for part in result.components], 0.5j, atol=0.01)
