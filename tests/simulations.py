"""Random signals with a known truth, for the tests and benchmarks of Auto and of the intervals."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, signal

import forewave as fw


@dataclass
class Tones:
    """`y` is the first `count` points of `clean` plus noise, and `future` the rest of it plus noise."""

    y: np.ndarray
    future: np.ndarray
    clean: np.ndarray
    frequencies: np.ndarray
    dampings: np.ndarray
    snr: float

    def oracle(self):
        """The forecast of least squares on the true model, started at the truth."""
        count, tones, damped = len(self.y), len(self.frequencies), self.dampings > 0

        def basis(rates, t):
            dampings = np.zeros(tones)
            dampings[damped] = rates[tones:]
            phasors = np.exp(np.outer(t / count, 1j * rates[:tones] - dampings))
            return np.hstack([phasors.real, phasors.imag])

        def weights(rates):
            return np.linalg.lstsq(basis(rates, np.arange(count)), self.y)[0]

        start = count * np.append(2 * np.pi * self.frequencies, self.dampings[damped])
        rates = optimize.leastsq(lambda r: basis(r, np.arange(count)) @ weights(r) - self.y, start)[0]
        return basis(rates, np.arange(count, count + len(self.future))) @ weights(rates)


def tones_in_noise(seed, count=None):
    """1 to 5 sinusoids, damped in half of the signals, at 0 to 40 dB, with a horizon of a quarter."""
    random = np.random.default_rng([1, seed])
    count = count or int(np.exp(random.uniform(np.log(256), np.log(2000))))
    tones, t, snr = random.integers(1, 6), np.arange(count + count // 4), random.uniform(0, 40)
    frequencies = random.uniform(0.01, 0.48, tones)
    dampings = random.uniform(0.2, 3, tones) / count * (random.random() < 0.5)
    phases = 2 * np.pi * (np.outer(t, frequencies) + random.random(tones))
    clean = (np.exp(-np.outer(t, dampings)) * np.cos(phases)) @ random.uniform(0.3, 1, tones)
    noisy = clean + clean[:count].std() * 10 ** (-snr / 20) * random.standard_normal(len(t))
    return Tones(noisy[:count], noisy[count:], clean[count:], frequencies, dampings, snr)


@dataclass
class Process:
    """`best` is the forecast of the true model, which knows the past shocks."""

    y: np.ndarray
    future: np.ndarray
    best: np.ndarray
    order: tuple


def arma_process(seed, count=300, n=10, most=(3, 3)):
    """A stable and invertible process of a random order, with reflection coefficients up to 0.9."""
    random = np.random.default_rng([2, seed])
    p, q = int(random.integers(1, most[0] + 1)), int(random.integers(0, most[1] + 1))
    poles, zeros = _polynomial(random, p), _polynomial(random, q)
    shocks, level = random.standard_normal(500 + count + n), random.choice([0, 20])
    y = level + signal.lfilter(zeros, poles, shocks)[500:]
    shocks[-n:] = 0
    return Process(y[:count], y[count:], level + signal.lfilter(zeros, poles, shocks)[-n:], (p, q))


def _polynomial(random, order):
    polynomial = np.ones(1)
    for reflection in random.uniform(-0.9, 0.9, order):
        polynomial = np.append(polynomial, 0) + reflection * np.append(0, polynomial[::-1])
    return polynomial


def plain(y):
    return y, {}


def trending(y):
    return y + y.std() * np.linspace(0, 5, len(y)), {"detrend": "linear"}


def summed(y):
    return np.cumsum(y), {"difference": 1}


def growing(y):
    return np.exp(0.3 * y / y.std() + np.linspace(0, 2, len(y))), {"steps": [fw.Log(), fw.Detrend("linear")]}


def coverage(method, source, change, seeds):
    """Per cent, in the first three points and in the last quarter of the forecast."""
    shares = []
    for seed in seeds:
        case = source(seed)
        count, n = len(case.y), len(case.future)
        y, options = change(np.append(case.y, case.future))
        result = method(y[:count], n=n, **options)
        held = (result.lower <= y[count:]) & (y[count:] <= result.upper)
        shares.append([held[:3].mean(), held[-n // 4 :].mean()])
    return 100 * np.mean(shares, axis=0)
