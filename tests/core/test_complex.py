"""Complex signals through every AR algorithm, its diagnostics and the local options."""

import pickle

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from scipy.signal import lfilter

import forewave as fw
from forewave.diagnostics.correlation import correlogram, ljung_box
from forewave.diagnostics.error_bars import ErrorBars
from forewave.diagnostics.residuals import Residuals
from forewave.procedures.predict import ALGORITHMS

T = np.arange(200)
POLES = np.exp(2j * np.pi * np.array([-0.21, 0.05, 0.33]))
LEVEL = 2 - 3j


def lines(t, damping=0.0):
    return LEVEL + (POLES * np.exp(-damping)) ** np.asarray(t)[:, None] @ [1, 0.5j, -0.7]


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 2)) @ [1, 1j]


def process(count, seed=0):
    return LEVEL + lfilter([1], [1, -0.9 * np.exp(0.7j)], noise(count + 100, seed))[100:]


@pytest.mark.parametrize("algorithm", [name for name in ALGORITHMS if name != "burg"])
@pytest.mark.parametrize("order", [3, "3:12", None])
def test_k_lines_need_order_k_in_either_direction(algorithm, order):
    r = fw.predict(lines(T), algorithm=algorithm, order=order)
    assert_allclose(r.y, lines(r.x), atol=1e-6)
    assert not r.diverging


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_burg_continues_lines(direction):
    r = fw.predict(lines(T) + 0.01 * noise(200), algorithm="burg", order=30, direction=direction)
    assert_allclose(r.predicted, lines(r.predicted_x), atol=0.1)  # its frequencies are slightly biased


def test_forward_backward_is_least_squares_on_conjugated_rows():
    y = process(80)
    blocks = [sliding_window_view(values, 5)[:, ::-1] for values in (y, y[::-1].conj())]
    rows = np.vstack([block - block.mean(axis=0) for block in blocks])
    model = fw.predict(y, algorithm="fb", order=[4, 9]).models[0]
    assert_allclose(model.ar, np.linalg.lstsq(rows[:, 1:], rows[:, 0])[0], atol=1e-12)


def test_roots_have_signed_frequencies_and_the_picker_counts_lines():
    y = lines(T, 0.01)
    assert_allclose(np.sort(np.angle(fw.predict(y, order=3).models[0].roots)), np.angle(POLES))
    assert fw.predict(y + 0.01 * noise(200), algorithm="data-svd-fwd", order=30).subspace.signal == 3


def test_the_first_points_of_a_decay_are_restored():
    y = lines(T, 0.02) + 0.002 * noise(200)
    r = fw.predict(y, algorithm="data-bwd", holdout=4, n=4)
    assert_allclose(r.predicted, y[:4], atol=0.02)
    assert (r.extended.y[4:] == y[4:]).all()
    assert all(note.severity != "warning" for note in r.notes)


@pytest.mark.parametrize(("stabilize", "modulus"), [("reflect", 1 / 1.02), ("unit-circle", 1)])
def test_stabilization(stabilize, modulus):
    model = fw.predict((1.02 * POLES[0]) ** T, order=1, stabilize=stabilize).models[0]
    assert_allclose(model.ar, modulus * POLES[:1])


@pytest.mark.parametrize("algorithm", ["data-fwd", "burg", "fb"])
def test_criteria_find_a_true_order_and_its_residuals_pass(algorithm):
    results = [fw.predict(process(300, seed), algorithm=algorithm) for seed in range(40)]
    assert sum(r.models[0].order == 1 for r in results) >= 36
    verdicts = [Residuals(r.prepared, r.blend).verdict for r in results]
    assert verdicts.count("The residuals look white and normal.") >= 32
    assert all(np.isrealobj(scores) for scores in results[0].selection.scores.values())


def test_correlation_tests_keep_their_level():
    assert 10 <= sum(not ljung_box(noise(200, seed)).white for seed in range(400)) <= 32
    found = correlogram(process(5000))
    assert found.acf[:2] == pytest.approx([0.9, 0.81], abs=0.03)
    assert np.mean(found.pacf[1:] < found.band) > 0.85


@pytest.mark.parametrize("options", [{}, {"order": "2:9"}, {"detrend": "linear"}, {"algorithm": "data-bwd"}])
def test_the_band_holds_each_part(options):
    held = [fw.predict(process(220, seed), holdout=20, n=20, **options).held_out.coverage for seed in range(60)]
    assert 92 < np.mean(held) < 98


def test_error_bars_and_coefficient_errors():
    r = fw.predict(process(2000), order=[1, 2, 3])
    expected = r.forecasts.real.std(axis=0, ddof=1) + 1j * r.forecasts.imag.std(axis=0, ddof=1)
    assert_allclose(ErrorBars().half_widths(r.forecasts), expected, atol=1e-12)
    assert r.models[0].coefficient_errors[1] == pytest.approx(np.sqrt((1 - 0.81) / 2000), rel=0.1)


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize(
    ("step", "added", "tolerance"),
    [
        ("difference", lambda t: 0.1j * t, 1e-6),
        ("detrend:quadratic", lambda t: 1e-3j * t**2, 1e-4),
        ("detrend:linear:loss=huber:scale=true", lambda t: (1 + 2j) * t, 1e-4),
        ("detrend:exponential", lambda t: 20j * np.exp(t / 90), 1e-2),
        ("section:x-start=20", lambda t: 0, 1e-6),
    ],
)
def test_steps_are_undone(step, added, tolerance, direction):
    r = fw.predict(lines(T) + added(T), steps=[step], order=12, n=20, direction=direction)
    assert_allclose(r.predicted, lines(r.predicted_x) + added(r.predicted_x), atol=tolerance)


@pytest.mark.parametrize(
    ("step", "kept"),
    [("fourier:low=-0.1:high=0.1", 1), ("fourier:low=-0.3:high=0.02", 0), ("eigen:1", 0), ("decimate:4", 1)],
)
def test_filters_tell_the_sign_of_a_frequency(step, kept):
    y = lines(T) + 0.3 * POLES[0].conj() ** T
    r = fw.predict(y, steps=[step], order=1, n=5)
    assert_allclose(r.y, LEVEL + [1, 0.5j][kept] * POLES[kept] ** r.x, atol=0.03)
    assert (r.lower.imag <= r.upper.imag).all()
    assert_allclose(pickle.loads(pickle.dumps(r)).predicted, r.predicted)


@pytest.mark.parametrize("run", [fw.arma, lambda y: fw.predict(y, steps=["log"])])
def test_what_needs_real_values_says_so(run):
    with pytest.raises(fw.ForewaveError, match="cannot take complex data"):
        run(lines(T))


def test_a_section_s_box_is_drawn_on_the_real_part():
    r = fw.predict(lines(T) + 50 * (T == 90), steps=["section:y-max=9"], order=3)
    assert_allclose(r.y, lines(r.x), atol=1e-5)


def test_noise_gaps_and_units():
    y = lines(T)
    added = fw.predict(y, snr=20, order=3).prepared.values - y
    assert [added.real.std(), added.imag.std()] == pytest.approx([0.1 * y.std() / 2**0.5] * 2, rel=0.2)
    r = fw.predict(np.where(T // 4 == 20, np.nan, y), order=3)
    assert_allclose(r.y, lines(r.x), atol=1e-5)
    plain, scaled = (fw.predict(process(200) * unit) for unit in (1, 1e170j))
    assert_allclose(scaled.predicted, 1e170j * plain.predicted)
