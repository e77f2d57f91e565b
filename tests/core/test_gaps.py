"""Gaps are filled by prediction from both sides."""

import numpy as np
import pytest

import forewave as fw
from forewave.restoration.gaps import fill_gaps
from signals import S, ar_process, noise, tones


def without(y, rows):
    y = np.array(y, dtype=float)
    y[rows] = np.nan
    return y


def scattered(count, share):
    return 1 + np.random.default_rng(1).permutation(count - 2)[: int(share * count)]


@pytest.mark.parametrize(
    ("y", "rows"),
    [
        (S, [40, 41, 42]),
        (S, [1, 2, 97, 98]),
        (S, range(30, 70)),
        (S[:12], [5]),
        (tones(3000, 0), range(1000, 2200)),
        (tones(1000, 0), scattered(1000, 0.4)),
        (0.95 ** np.arange(100) * S, range(5, 15)),
        (np.linspace(0, 1, 500) ** 2, range(200, 300)),
        (np.full(50, 0.1), range(3, 20)),
    ],
)
def test_clean_signals_are_restored(y, rows):
    assert fill_gaps(without(y, rows)) == pytest.approx(y, abs=1e-8)


def test_an_ar_process_gets_its_conditional_mean():
    y, rows = ar_process(count=20_000), np.arange(500, 505)
    near = np.arange(490, 515)
    errors = sum(tap * np.eye(len(near) - 2, len(near), 2 - lag) for lag, tap in enumerate((1, -1.2, 0.7)))
    hidden = np.isin(near, rows)
    expected = np.linalg.lstsq(errors[:, hidden], -errors[:, ~hidden] @ y[near[~hidden]])[0]
    assert fill_gaps(without(y, rows))[rows] == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize("rows", [np.arange(400, 600), scattered(1000, 0.3)])
def test_noisy_tones_are_filled_to_the_noise(rows):
    y = tones(1000)
    filled = fill_gaps(without(y, rows))
    assert np.std((filled - y)[rows]) < 0.14
    assert np.array_equal(np.delete(filled, rows), np.delete(y, rows))


@pytest.mark.parametrize("rows", [np.arange(303, 311), np.arange(290, 298), np.array([298, 301, 450])])
def test_a_level_shift_does_not_ring_into_the_gaps_beside_it(rows):
    t = np.arange(600)
    y = 5.0 * (t >= 300) + np.sin(t / 30) + 0.002 * noise(600)
    assert fill_gaps(without(y, rows))[rows] == pytest.approx(y[rows], abs=0.02)


def test_a_regular_spike_is_still_predicted():
    y = 5.0 * (np.arange(600) % 24 == 3) + 0.1 * noise(600)
    assert fill_gaps(without(y, [243]))[243] == pytest.approx(5, abs=0.5)


def test_a_missing_year_of_co2_has_its_seasons():
    y, rows = fw.sample("co2").y, np.arange(1800, 1852)
    assert np.sqrt(np.mean((fill_gaps(without(y, rows)) - y)[rows] ** 2)) < 0.7  # a straight line is 2 ppm out


@pytest.mark.parametrize(("scale", "offset"), [(1e-170, 0), (1e170, 0), (1, 1e9)])
def test_units_do_not_matter(scale, offset):
    y = without(ar_process(), [7, 100, 101])
    assert (fill_gaps(offset + scale * y) - offset) / scale == pytest.approx(fill_gaps(y), abs=1e-5)


def test_short_series_stay_near_their_data():
    for count in range(4, 30):
        assert np.abs(fill_gaps(without(noise(count, count), scattered(count, 0.3)))).max() < 6


def test_a_log_is_not_stopped_by_a_filled_value():
    y = without(np.exp(4 * S), range(33, 41))
    assert fw.predict(y, steps=["log"], order=2).prepared.data.y == pytest.approx(np.exp(4 * S))


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([40], "Filled a gap of one value at 40 by"),
        ([40, 41, 42], "Filled a gap of 3 values from 40 to 42 by"),
        ([7, 40, 41], "Filled 3 missing values in 2 gaps by prediction from both sides. The longest gap is from 40"),
    ],
)
def test_the_note(rows, words):
    assert any(note.startswith(words) for note in fw.predict(without(S, rows)).notes)


def test_too_many_gaps_are_refused():
    with pytest.raises(fw.ForewaveError, match=r"too many gaps: 60 of 100.*from 20 to 79"):
        fw.predict(without(S, range(20, 80)))


def test_a_fill_stays_on_the_floor_that_the_data_rests_on():
    sun = np.maximum(np.sin(np.arange(1000) * np.pi / 12), 0) * (1 + 0.3 * np.tanh(noise(1000)))
    filled = fill_gaps(without(sun, scattered(1000, 0.1)))
    assert filled.min() == 0
    assert np.std(filled - sun) < 0.05
