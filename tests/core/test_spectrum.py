"""Fourier transforms and model spectra, against SciPy and closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal

import forewave as fw
from forewave.data.axis import Axis
from forewave.diagnostics.spectrum import Fourier, model_density, peaks_of
from ringing import noise, ringing
from signals import ar_process, tones


def density(result, **options):
    history = result.prepared.history
    return model_density(result.blend, history, Fourier(**options).suited(history.values, 1.0))


@pytest.mark.parametrize("count", [255, 256])
@pytest.mark.parametrize(("window", "theirs"), [("hann", "hann"), ("none", "boxcar"), ("flat-top", "flattop")])
def test_the_density_is_scipys_periodogram(count, window, theirs):
    y = tones(count)
    f, expected = signal.periodogram(y, 100, theirs, 2 * count)
    found = Fourier("density", window, 2).of(y, 0.01)
    assert_allclose(found[0], f[1:])
    assert_allclose(found[1][:-1] ** 2, expected[1:-1], rtol=1e-6)


def test_complex_data_has_both_sides():
    y = noise(np.random.default_rng(0), 200, "red", True)
    f, expected = np.fft.fftshift(signal.periodogram(y, window="hann", detrend=False, return_onesided=False), axes=1)
    assert_allclose(Fourier("density", "hann").of(y), [f, np.sqrt(expected)])


@pytest.mark.parametrize("scale", [1.0, 1e170, 1e-170])
def test_the_flat_top_reads_an_amplitude_between_bins(scale):
    y = scale * (7 + ringing([(0.1234, 0, 3, 1)], 500))
    assert Fourier("amplitude", "flat-top").of(y)[1].max() == pytest.approx(3 * scale, rel=2e-3, abs=0)


def test_a_decay_gets_no_window_and_keeps_its_short_lived_mode():
    y = ringing([(0.1, 0.004, 1, 0), (0.3, 0.05, 1, 0)], 4000) + 0.02 * noise(np.random.default_rng(1), 4000)
    fourier = Fourier().suited(y, y[0])
    assert (fourier.window, Fourier().suited(tones(400), 1.0).window) == ("none", "hann")
    f, levels = fourier.of(y)
    assert levels[np.abs(f - 0.3).argmin()] > 5 * np.median(levels)


@pytest.mark.parametrize("delay", [0, 3])
def test_the_real_part_of_a_phased_decay_is_a_lorentzian(delay):
    y = ringing([(-0.2, 0.01, 2, 1.0)], 4000 + delay, True)[delay:]
    phase = -np.degrees(1.0) if delay else None
    f, levels = Fourier("real", phase=phase, phase_slope=-360 * delay).suited(y, y[0]).of(y)
    near = np.abs(f + 0.2) < 0.002
    gap = 2 * np.pi * (f + 0.2)
    lorentzian = abs(y[0]) * np.exp(-1j * gap * delay) / (0.01 + 1j * gap) / 4000
    assert_allclose(levels[near], lorentzian.real[near], rtol=2e-3)


def test_extending_a_truncated_decay_parts_its_lines():
    whole = ringing([(0.1, 0.002, 1, 0), (0.106, 0.002, 1, -2.4)], 1500, True)
    fourier = Fourier().suited(whole, 1.0)
    assert len(peaks_of(fourier.of(whole[:128]), 1 / 128)) == 1
    assert_allclose(np.sort(peaks_of(fourier.of(whole), 1 / 1500)), [0.1, 0.106], atol=3e-4)


def test_a_models_density_matches_freqz_in_the_datas_units():
    y = ar_process()
    result = fw.arma(fw.Series(Axis.even(len(y), step=0.01), y), order=(2, 1))
    (f, levels), _ = density(result)
    model = result.models[0]
    response = signal.freqz([1, *model.ma], [1, *-model.ar], f, fs=100)[1]
    assert_allclose(levels**2, 2 * 0.01 * model.sigma**2 * np.abs(response) ** 2)


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e6, 1), (0, 1e170), (0, 1e-170)])
def test_peaks_lie_at_the_tones(offset, scale):
    peaks = density(fw.predict(offset + scale * tones(2000), order=30))[1]
    assert_allclose(peaks, np.array([0.3, 0.71]) / (2 * np.pi), rtol=1e-3)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_complex_models_peaks_have_signs(direction):
    y = ringing([(-0.2, 0, 2, 0), (0.1, 0, 1, 0)], 400, True) + 0.05 * noise(
        np.random.default_rng(2), 400, "white", True
    )
    assert_allclose(np.sort(density(fw.predict(y, order=12, direction=direction))[1]), [-0.2, 0.1], atol=1e-3)


def test_broadening_adds_its_width_to_a_line():
    step, y = 0.001, ringing([(0.2, 0.004 * np.pi, 1, 0)], 4000, True)
    f, levels = Fourier("real", zero_fill=16, broadening=6).of(y, step)
    assert np.ptp(f[levels > levels.max() / 2]) == pytest.approx(4 + 6, abs=0.05)
