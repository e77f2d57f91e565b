"""What must hold for any signal, tried on seeded random ones."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import forewave as fw
from signals import ar_process, noise, tones


@pytest.fixture(params=range(8))
def y(request):
    rng = np.random.default_rng(request.param)
    count = int(rng.integers(60, 600))
    walk = rng.random() * 0.1 * noise(count, request.param + 50).cumsum()
    return tones(count, 10 ** rng.uniform(-3, 0), request.param) + walk


@pytest.mark.parametrize("kind", ["data", "nrml"])
def test_full_signal_space_is_the_plain_fit(y, kind):
    full = fw.predict(y, algorithm=f"{kind}-svd-fwd", order=range(3, 13), signal=12)
    plain = fw.predict(y, algorithm=f"{kind}-fwd", order=range(3, 13))
    assert_allclose(full.y, plain.y, atol=1e-9)
    assert_allclose(full.upper, plain.upper, atol=1e-9)


@pytest.mark.parametrize("kind", ["data", "data-svd", "nrml", "nrml-svd"])
@pytest.mark.parametrize("order", [None, range(5, 12)])
def test_backward_mirrors_forward(y, kind, order):
    backward = fw.predict(y, algorithm=f"{kind}-bwd", order=order)
    forward = fw.predict(y[::-1], algorithm=f"{kind}-fwd", order=order)
    assert_allclose(backward.predicted, forward.predicted[::-1])
    assert_allclose(backward.band, forward.band[:, ::-1])
    assert_array_equal(backward.x, np.arange(-backward.n, len(y)))


@pytest.mark.parametrize("algorithm", ["data-fwd", "data-svd-bwd", "nrml-fwd"])
def test_a_sweep_equals_its_orders_alone(y, algorithm):
    for model in fw.predict(y, algorithm=algorithm, order=[1, 2, 3, 9, 20], signal=4).models:
        alone = fw.predict(y, algorithm=algorithm, order=model.order, signal=4)
        assert_allclose(model.predicted, alone.predicted, atol=1e-6)


@pytest.mark.parametrize("algorithm", ["data-fwd", "data-svd-fwd"])
def test_scale_and_offset_carry_through(y, algorithm):
    plain, moved = (fw.predict(data, algorithm=algorithm) for data in (y, 500 - 37 * y))
    assert_allclose(moved.y, 500 - 37 * plain.y)
    assert_allclose(moved.lower, 500 - 37 * plain.upper)


def test_data_outside_the_range_never_reaches_the_model(y):
    spoiled = y.copy()
    spoiled[:5], spoiled[41:] = 1e6, -3
    clean, other = (fw.predict(data, x_start=5, x_end=50, holdout=10, snr=20) for data in (y, spoiled))
    assert_array_equal(clean.y, other.y)
    assert clean.predicted_x.tolist() == list(range(41, 50))
    assert other.held_out.mae == pytest.approx(np.abs(other.predicted + 3).mean())


def test_the_order_is_cut_to_fit():
    r = fw.predict(tones(21), order=range(8, 30))
    assert [model.order for model in r.models] == [8, 9, 10]
    assert any("reduced to 10" in note for note in r.notes)


def test_noise_has_its_stated_size_and_follows_the_seed():
    y = 10 * tones(20_000, 0)
    noisy = [fw.predict(y, order=2, snr=20, seed=seed).prepared.data.y for seed in (0, 0, 1)]
    assert np.std(noisy[0] - y) == pytest.approx(0.1 * y.std(), rel=0.02)
    assert_array_equal(noisy[0], noisy[1])
    assert not np.allclose(noisy[0], noisy[2])
    assert_array_equal(fw.predict(y, order=2).prepared.data.y, y)


def test_the_order_and_signal_space_are_found():
    assert np.mean([fw.predict(ar_process(seed=seed)).models[0].order == 2 for seed in range(20)]) >= 0.9
    for seed in range(20):
        assert fw.predict(tones(500, 0.2, seed), algorithm="data-svd-fwd").subspace.signal == 4


def test_an_option_without_effect_is_named():
    assert any("Only the SVD" in note for note in fw.predict(tones(99), signal=4).notes)
