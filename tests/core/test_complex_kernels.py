"""The lagged factorisation, recursions and root tests on real and complex arrays, against dense algebra."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from scipy.signal import lfilter, lfiltic

from forewave.linalg.factor import factorize
from forewave.linalg.lagged import Lagged
from forewave.linalg.products import weighted_lags
from forewave.linalg.recursion import recurse
from forewave.linalg.roots import coefficients_of, growth_per_step, roots_of

pytestmark = pytest.mark.parametrize("i", [0, 1j], ids=["real", "complex"])


def noise(count, i, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=count) + i * rng.normal(size=count)


def lines(count, i):
    t = np.arange(count)
    return 0.5 + i + sum(np.cos(w * t) + i * np.sin(w * t) for w in (0.25, -0.75))


@pytest.mark.parametrize(("count", "level", "taps"), [(60, 1, 9), (5000, 1, 9), (300, 1e-6, 9), (700, 0, 270)])
def test_each_order_is_the_minimum_norm_least_squares_fit(i, count, level, taps):
    z = lines(count, i) + level * noise(count, i)
    for factor in factorize([Lagged.autoregression(z, True)], taps).sweep([1, 5, taps]):
        x, target = sliding_window_view(z[:-1], factor.taps)[:, ::-1], z[factor.taps :]
        ar = np.linalg.lstsq(x - x.mean(axis=0), target - target.mean(), rcond=1e-11)[0]
        solution = factor.solve()
        assert_allclose(solution.weights, ar, atol=1e-7)
        assert_allclose(solution.constant, target.mean() - x.mean(axis=0) @ ar, atol=1e-7)
        assert_allclose(weighted_lags(z[:-1], ar), x @ ar, atol=1e-9)
        if level == 1:
            design, root = np.column_stack([np.ones(len(x)), x]), factor.covariance_root()
            assert_allclose(root @ root.conj().T, np.linalg.inv(design.conj().T @ design), atol=1e-10)


@pytest.mark.parametrize("order", [3, 300])
def test_recursion(i, order):
    ar, drive, history = noise(order, i) / (2 * order), noise(1500, 0, 1), noise(400, i, 2)
    denominator = np.append(1, -ar)
    state = lfiltic([1], denominator, history[::-1])
    assert_allclose(recurse(ar, drive, history), lfilter([1], denominator, drive, zi=state)[0], atol=1e-12)


@pytest.mark.parametrize("order", [8, 150])
@pytest.mark.parametrize("size", [0.3, 1.5])
def test_growth_is_that_of_the_largest_root(i, order, size):
    ar = size * noise(order, i) / order**0.5
    roots = roots_of(ar)
    assert growth_per_step(ar) == pytest.approx(max(0, np.abs(roots).max() - 1), rel=3e-3)
    assert_allclose(coefficients_of(roots, real=not i), ar, atol=1e-10)


@pytest.mark.parametrize("level", [0, 0.1])
def test_the_roots_of_a_long_model_are_the_companion_matrix_s(i, level):
    z = lines(1200, i) + level * noise(1200, i)
    ar = np.append(factorize([Lagged.autoregression(z, True)], 320).solve().weights, [0, 0])
    distances = np.abs(roots_of(ar)[:, None] - np.roots(np.append(1, -ar)))
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-9
    assert i or set(roots_of(ar).tolist()) == set(roots_of(ar).conj().tolist())
