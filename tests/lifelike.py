"""Seeded signals of the kinds that people measure. Each gives the values to fit, and those that follow."""

import numpy as np
from scipy import signal


def _slow(random, count, memory):
    """AR(1) noise of unit variance."""
    return signal.lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.standard_normal(count + 500))[500:]


def _dated(y, n, step, start="2021-01-04", zone=None):
    import pandas

    dates = pandas.date_range(start, periods=len(y) - n, freq=step, tz=zone)
    return pandas.Series(y[:-n], dates), y[-n:]


def heartbeat(seed):
    """Sharp pulses whose rate drifts."""
    random = np.random.default_rng([3, seed])
    phase = np.cumsum(1 + 0.05 * _slow(random, 960, 0.99)) / random.uniform(50, 90) % 1
    y = np.exp(-(((phase - 0.3) / 0.03) ** 2)) + 0.3 * np.exp(-(((phase - 0.6) / 0.08) ** 2))
    return np.split(y + 0.01 * random.standard_normal(960), [900])


def voice(seed):
    """Harmonics whose pitch and loudness wander."""
    random = np.random.default_rng([4, seed])
    phase = 2 * np.pi * np.cumsum(1 + 0.01 * _slow(random, 800, 0.999)) / random.uniform(25, 70)
    y = sum(random.random() / k * np.sin(k * phase + 6 * random.random()) for k in range(1, 9))
    return np.split(y * (1 + 0.1 * _slow(random, 800, 0.999)) + 0.003 * random.standard_normal(800), [720])


def resonances(seed):
    """Many lightly damped modes, which noise drives."""
    random = np.random.default_rng([5, seed])
    angles = random.uniform(0.1, 2.5, 14)
    modes = [signal.lfilter([np.sin(w)], [1, -1.999 * np.cos(w), 0.999], random.standard_normal(3000)) for w in angles]
    return np.split(sum(modes)[-800:], [750])


def office(seed, zone=None, start="2021-01-04"):
    """Hourly load: working hours on the local clock, quiet weekends, and weather."""
    import pandas

    random = np.random.default_rng([6, seed])
    count = 24 * 35 + int(random.integers(168))
    clock = pandas.date_range(start, periods=count, freq="h", tz=zone)
    busy = np.asarray((clock.hour >= 7) & (clock.hour < 18) & (clock.dayofweek < 5))
    y = (
        40
        + 4 * _slow(random, count, 0.99)
        + busy * (60 + 5 * _slow(random, count, 0.9))
        + 2 * _slow(random, count, 0.3)
    )
    return _dated(y, 72, "h", start, zone)


def office_in_spring(seed):
    """The clocks go forward shortly before the data ends."""
    return office(seed, "Europe/Berlin", "2021-02-27")


def shop(seed):
    """Daily takings with a week, a rush on the first of the month, and a December peak, which is what is forecast."""
    random = np.random.default_rng([7, seed])
    days = np.arange("2019-01-01", "2023-01-01", dtype="datetime64[D]")
    day = (days - days.astype("datetime64[M]")).astype(int)
    december = (days.astype("datetime64[M]").astype(int) % 12 == 11) & (day < 24)
    y = 200 * random.uniform(0.7, 1.3, 7)[days.astype(int) % 7] * (1 + 0.6 * (day == 0)) * (1 + december * day / 24)
    return _dated(y * np.exp(0.05 * random.standard_normal(len(y))), 45, "D", "2019-01-01")


def visitors(seed):
    """A few years of months or quarters, with growth and a strong season that slowly changes."""
    random = np.random.default_rng([8, seed])
    period, noise = (4, 12)[seed % 2], random.uniform(0.02, 0.1)
    years = int(random.integers(7, 25))
    count = years * period
    season = random.uniform(0.15, 0.5) * random.standard_normal(period)
    season = season + np.cumsum(random.uniform(0.1, 0.7) * noise * random.standard_normal((years, period)), axis=0)
    level = np.cumsum(random.normal(0.04, 0.03) / period + random.uniform(0.1, 0.7) * noise * _slow(random, count, 0))
    return np.split(1000 * np.exp(level + season.ravel() + noise * random.standard_normal(count)), [-2 * period])


def ledger(seed):
    """A few years of months: a straight trend, a fixed season and correlated noise."""
    random = np.random.default_rng([11, seed])
    t = np.arange(int(random.integers(48, 110)))
    season = random.uniform(50, 150) * np.sin(t * np.pi / 6 + 6 * random.random()) + 150 * (t % 12 == 11)
    return np.split(1000 + random.uniform(-3, 8) * t + season + 27 * _slow(random, len(t), 0.4), [-12])


def mistyped(seed):
    """The same, with one slip of the decimal point."""
    y, future = visitors(seed)
    y[np.random.default_rng(seed).integers(len(y) // 2, len(y))] *= 10
    return y, future


def spares(seed):
    """Intermittent demand, followed by its true rate."""
    random = np.random.default_rng([9, seed])
    chance, size, count = random.uniform(0.1, 0.5), random.uniform(1, 6), int(random.integers(12, 60))
    return (random.random(count) < chance) * (1.0 + random.poisson(size, count)), np.full(6, chance * (1 + size))


def boom(seed):
    """A cycle and noise that grow with the level."""
    random = np.random.default_rng([10, seed])
    t = np.arange(400)
    return np.split(
        np.exp(0.008 * t + 0.3 * np.sin(t * random.uniform(0.2, 0.6)) + 0.03 * _slow(random, 400, 0.5)), [340]
    )


KINDS = (heartbeat, voice, resonances, office, office_in_spring, shop, visitors, ledger, mistyped, spares, boom)
