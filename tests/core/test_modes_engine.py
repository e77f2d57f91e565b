"""The search for modes and its kernel, on plain arrays."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, optimize, signal

from forewave.diagnostics.stabilization import stabilization
from forewave.models.modes import tides
from forewave.models.modes.design import Channel
from forewave.models.modes.model import fit_modes
from forewave.models.modes.noise import Colour
from forewave.models.sinusoids.projection import Projection, Shape, Target, Tone, ToneFit
from ringing import COLOURS, NAMES, misses, noise, ringing, trial

ROWS = np.array([(0.1, 0.004, 1.0, 0.3), (0.104, 0.006, 0.5, 1.0), (0.3, 0.01, 0.3, 2.0)])
CLEAN = ringing(ROWS, 600)
HISS = noise(np.random.default_rng(0), 600)
BOTH = pytest.mark.parametrize("is_complex", [False, True])


def found(y, **options):
    return fit_modes(np.atleast_2d(y), **options)


def table(decay):
    return np.array([[getattr(part, name) for name in NAMES] for part in decay.components])


@BOTH
@pytest.mark.parametrize("count", [20, 26, 333])
def test_the_folded_products_are_those_of_generalized_least_squares(is_complex, count):
    rng, t = np.random.default_rng(1), np.arange(count)
    colour = Colour(np.array([0.6, -0.4 + 0.3j if is_complex else -0.4, 0.2]))
    y, waves = noise(rng, count, "red", is_complex), np.exp(np.outer([0.5j - 0.01, 2j - 0.1], t))
    fit = Projection(Channel(y, colour), Shape(count, 2, (Tone((0.5, 0.01, 0.0)), Tone((2.0, 0.1, 0.0)))))

    response = signal.lfilter([1.0], colour.taps, np.eye(1, 3000)[0])
    covariance = linalg.toeplitz([np.vdot(response[: 3000 - lag], response[lag:]) for lag in t])
    assert colour.log_determinant == pytest.approx(np.linalg.slogdet(covariance)[1])

    def white(rows):
        rows = np.linalg.solve(np.linalg.cholesky(covariance), np.transpose(rows if is_complex else np.real(rows)))
        return np.concatenate([rows.real, rows.imag])

    basis = white([t**0, 1j * t**0 if is_complex else t / count, *waves, *(-1j * waves)])
    weights, (rss,) = np.linalg.lstsq(basis, white(y))[:2]
    assert_allclose([*fit.weights, fit.errors @ fit.errors], [*weights, rss], rtol=1e-8)
    lines = (weights[2:4] - 1j * weights[4:])[:, None] * waves
    slopes = white([turn * t * line for line in lines for turn in (1j, -1)])
    expected = slopes.T @ slopes, slopes.T @ basis, slopes.T @ (white(y) - basis @ weights)
    for ours, theirs in zip(fit.slope_products, expected, strict=True):
        assert_allclose(ours, theirs, rtol=1e-6, atol=1e-8)


@BOTH
def test_estimates_and_errors_are_those_of_scipys_curve_fit(is_complex):
    y = ringing(ROWS, 600, is_complex) + 0.05 * noise(np.random.default_rng(2), 600, "white", is_complex)

    def curve(_, *flat):
        return np.ascontiguousarray(ringing(np.reshape(flat, (-1, 4)), 600, is_complex)).view(float)

    best, covariance = optimize.curve_fit(curve, None, y.view(float), ROWS.ravel())
    missed, stated = misses(found(y).components, best.reshape(-1, 4))
    assert_allclose(stated.ravel(), np.sqrt(covariance.diagonal()), rtol=0.005)
    assert np.abs(missed / stated).max() < 0.05
    if not is_complex:
        tones = tuple(Tone((2 * np.pi * f, d, 0.0)) for f, d, _, _ in ROWS)
        fit = ToneFit(Target(y, np.arange(600)), Shape(600, 0, tones)).refined(1e-3)
        errors = fit.shape.errors(fit.weights, fit.variance * fit.covariance) / [2 * np.pi, 1, 1, 1]
        assert_allclose(errors.ravel(), np.sqrt(covariance.diagonal()), rtol=0.02)


@pytest.mark.parametrize("colour", ["white", "resonant"])
def test_the_count_is_right_the_bound_is_reached_and_the_errors_cover(colour):
    ratios, covered = [], []
    for seed in range(80):
        y, rows, bounds = trial(seed, 512, seed % 2, colour)
        parts = found(y).components
        assert len(parts) == len(rows)
        missed, stated = misses(parts, rows)
        ratios.extend(missed / bounds)
        covered.extend(np.abs(missed) < 1.96 * stated)
    assert np.sqrt(np.mean(np.square(ratios))) < 1.1
    assert 0.92 < np.mean(covered) < 0.98


@BOTH
@pytest.mark.parametrize("colour", COLOURS)
def test_noise_has_no_modes(colour, is_complex):
    rng = np.random.default_rng(3)
    assert not any(found(noise(rng, count, colour, is_complex)).components for count in (8, 30, 100, 500, 2000))


@pytest.mark.parametrize("y", [np.ones(50), np.zeros(50), np.arange(50.0), HISS.cumsum(), np.eye(1, 600, 300)[0]])
def test_what_does_not_ring_has_no_modes(y):
    assert found(y).model.label == "No modes"


@pytest.mark.parametrize("scale", [1.0, 1e170, 1e-170])
@pytest.mark.parametrize("baseline", [0.0, 1e3, np.arange(600) / 100])
def test_exact_data_gives_exact_modes(scale, baseline):
    decay = found(scale * (CLEAN + baseline))
    assert_allclose(table(decay) / [1, 1, scale, 1], ROWS, atol=1e-8)


def test_the_rounding_of_printed_digits_makes_no_modes():
    assert len(found([float(f"{value:.6g}") for value in CLEAN]).components) == 3


@pytest.mark.parametrize(("before", "count"), [(0.0, 5), (0.0, 200), (CLEAN[0], 200), (0.0, 3000)])
def test_the_onset_is_found_to_the_sample(before, count):
    y = np.append(np.full(count, before), CLEAN)
    decay = found(y + 0.005 * noise(np.random.default_rng(4), len(y)))
    assert decay.start == count
    assert_allclose(table(decay), ROWS, rtol=0.05)


def test_the_blow_itself_is_left_out():
    y = np.convolve(np.append(np.zeros(100), CLEAN), np.hanning(9))[:600] + 0.01 * HISS
    decay = found(y)
    assert 105 <= decay.start <= 108
    assert_allclose(table(decay)[:, 0], ROWS[:, 0], rtol=0.002)


@pytest.mark.parametrize(
    "rows",
    [
        [(0.1, 0, 1, 0), (0.102, 0, 1, np.pi)],
        [(0.002, 0.001, 1, -1.57)],
        [(0.1, -0.01, 0.01, 0)],
        [(0.1, 0.2, 1, 0), (0.3, 0.01, 0.2, 0)],
    ],
    ids=["a beat from its node", "a slow sine", "growth", "heavy damping"],
)
def test_a_start_that_the_modes_explain_is_kept(rows):
    decay = found(ringing(rows, 600) + 0.003 * HISS)
    assert decay.start == 0
    assert_allclose(table(decay)[:, :2], np.array(rows)[:, :2], atol=2e-3)


def test_noise_that_channels_share_is_not_counted_twice():
    one, three = found(CLEAN + 0.02 * HISS), found([CLEAN + 0.02 * HISS] * 3)
    assert_allclose(misses(three.components, ROWS)[1], misses(one.components, ROWS)[1], rtol=0.02)


def test_errors_cover_in_channels_of_different_colours():
    rng, covered = np.random.default_rng(5), []
    for _ in range(60):
        red, blue = noise(rng, 600, "red"), noise(rng, 600, "blue")
        missed, stated = misses(found([CLEAN + 0.02 * red, 0.5 * CLEAN + 0.01 * blue]).components, ROWS)
        covered.extend(np.abs(missed) < 1.96 * stated)
    assert 0.92 < np.mean(covered) < 0.98


def test_a_structure_that_is_not_quite_linear_has_one_mode_for_each_resonance():
    t, frequencies = np.arange(4000), [0.05, 0.13, 0.31]
    decay, wander = np.exp(-t / 1000), 0.003 * np.random.default_rng(0).standard_normal(4000).cumsum()
    y = sum(decay * np.cos(2 * np.pi * f * t + 0.4 * decay + wander) for f in frequencies)
    assert_allclose(table(found(y + 1e-4 * noise(np.random.default_rng(6), 4000)))[:, 0], frequencies, atol=1e-4)


@BOTH
@pytest.mark.parametrize("backward", [False, True])
def test_the_forecasts_errors_cover(is_complex, backward):
    rng, covered, way = np.random.default_rng(7), [], -1 if backward else 1
    for _ in range(40):
        y = (ringing(ROWS, 330, is_complex) + 0.01 * noise(rng, 330, "red", is_complex))[::way]
        decay = found(y[:300][::way])
        missed = (decay.extend(30, backward=backward) - y[300:]).real
        covered.append(np.abs(missed) < 1.96 * decay.standard_errors(30, backward=backward))
    assert 0.91 < np.mean(covered) < 0.985


def test_a_pickled_model_finds_the_amplitudes_and_onset_of_another_record():
    model = pickle.loads(pickle.dumps(found(CLEAN).model))
    other = ROWS * [1, 1, 5, -1]
    decay = model.on(np.append(np.zeros(50), ringing(other, 300))[None])
    assert decay.start == 50
    assert_allclose(table(decay), other, atol=1e-7)


def test_tidal_frequencies_are_the_published_ones_and_a_record_keeps_those_that_it_resolves():
    periods = {"M2": 12.4206012, "S2": 12.0, "N2": 12.6583475, "K1": 23.9344721, "O1": 25.8193387, "MF": 327.85899}
    assert_allclose([1 / tides.FREQUENCIES[name] for name in periods], list(periods.values()), rtol=3e-7)
    week, month, year = (tides.resolved(24 * days, 1.0) for days in (7, 30, 366))
    assert [name in week for name in ("M2", "K1", "S2")] == [True, True, False]
    assert [name in month for name in ("S2", "N2", "K2", "P1", "MF")] == [True, True, False, False, False]
    assert set(year) == set(tides.FREQUENCIES)
    assert "M4" not in tides.resolved(200, 4.0)


def test_the_poles_of_modes_are_stable_and_those_of_noise_seldom():
    diagram = stabilization((CLEAN + 0.02 * HISS)[None], 3)
    true = np.abs(diagram.frequency[:, None] - ROWS[:, 0]).min(axis=1) < 2e-4
    assert diagram.stable[true & (diagram.order > 8)].mean() > 0.9
    assert diagram.stable[~true].mean() < 0.3


@BOTH
def test_pink_noise_adds_no_slow_modes(is_complex):
    for seed in range(12):
        white = noise(np.random.default_rng(seed), 2048, "white", is_complex)
        pink = np.fft.ifft(np.fft.fft(white) / np.sqrt(1 + 2048 * np.abs(np.fft.fftfreq(2048))))[:1024]
        assert len(found(ringing(ROWS, 1024, is_complex) + 0.2 * (pink if is_complex else pink.real)).components) == 3


def test_a_resonance_that_shifts_much_as_it_dies_away_is_listed_once():
    t, frequencies = np.arange(4000), [0.05, 0.13, 0.31]
    decay, wander = np.exp(-t / 1000), 0.003 * np.random.default_rng(0).standard_normal(4000).cumsum()
    y = sum(decay * np.cos(2 * np.pi * f * t + 1.5 * decay + wander) for f in frequencies)
    shifts = frequencies - table(found(y + 1e-4 * noise(np.random.default_rng(6), 4000)))[:, 0]
    assert np.all((shifts > 0) & (shifts < 1.5 / 1000 / (2 * np.pi)))  # between the first and the last frequency


@BOTH
def test_a_close_pair_whose_second_eigenvalue_lies_among_those_of_red_noise_is_parted(is_complex):
    rows = [(0.3, 0.006, 1.0, 0.0), (0.301, 0.005, 0.3, 0.0)]
    for seed in range(6):
        y = ringing(rows, 1024, is_complex) + 0.02 * noise(np.random.default_rng(seed), 1024, "red", is_complex)
        assert len(found(y).components) == 2
