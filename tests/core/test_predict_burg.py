"""Burg's method on arrays, against its definition in extended precision."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import butter, lfilter

from forewave.models.ar.burg import burg, reflections, step_up


def by_definition(z, highest):
    forward = backward = z.astype(np.clongdouble)
    found = []
    for _ in range(highest):
        forward, backward = forward[1:], backward[:-1]
        found.append(k := 2 * (forward * backward.conj()).sum() / (abs(forward) ** 2 + abs(backward) ** 2).sum())
        forward, backward = forward - k * backward, backward - k.conj() * forward
    return np.array(found, complex)


@pytest.mark.parametrize("count", [300, 31_000])
@pytest.mark.parametrize("imaginary", [0, 1j])
@pytest.mark.parametrize("kind", ["process", "clean lines", "oversampled", "large ends"])
def test_reflections_follow_the_definition(kind, imaginary, count):
    rng, t = np.random.default_rng(0), np.arange(count)
    e = rng.normal(size=count) + imaginary * rng.normal(size=count)
    z = {
        "process": lfilter([1], [1, -1.2, 0.7], e),
        "clean lines": np.cos(0.3 * t) + imaginary * np.sin(0.3 * t) + np.cos(1.1 * t) + 1e-6 * e,
        "oversampled": lfilter(*butter(6, 0.05), e) + 1e-7 * e[::-1],
        "large ends": e + 1e7 * (t % (count - 1) == 0),
    }[kind]
    for scale in (1, 1e-170, 1e170):
        assert_allclose(reflections(scale * z, 40), by_definition(z, 40), atol=1e-6)


@pytest.mark.parametrize("count", [50, 31_000])
def test_exact_data_gives_an_exact_model(count):
    assert_allclose(burg(np.resize([1, 1j, -1, -1j], count), [40])[0], 1j * np.eye(40)[0], atol=1e-12)
    assert_allclose(burg(np.ones(count), [2])[0], [1, 0], atol=1e-12)
    assert not reflections(np.zeros(count), 5).any()


def test_step_up_gives_each_order_asked_for():
    second, none, first = step_up(np.array([0.5j, 0.2]), [2, 0, 1])
    assert_allclose(second, [0.6j, 0.2])
    assert_allclose(first, [0.5j])
    assert not len(none)
