"""Random plants with a delay and coloured noise, for the tests and the benchmark of System."""

from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

OFFSET = 7.0


class Case(NamedTuple):
    b: np.ndarray
    a: np.ndarray
    delay: int
    u: np.ndarray
    y: np.ndarray


def random_plant(seed, count=2000, level=0.1):
    """Order 2 to 4, delay 0 to 8, and ARMA(1,1) noise of `level` times the output's SD. The record starts in motion."""
    random, poles = np.random.default_rng(seed), []
    order = random.integers(2, 5)
    while len(poles) < order:
        if order - len(poles) > 1 and random.random() < 0.6:
            pole = random.uniform(0.6, 0.95) * np.exp(1j * random.uniform(0.15, 2))
            poles += [pole, pole.conjugate()]
        else:
            poles.append(random.uniform(0.3, 0.95))
    delay, terms = int(random.integers(0, 9)), random.normal(size=random.integers(1, order + 1))
    terms[0] += 0.5 * np.sign(terms[0])
    b, a, total = np.append(np.zeros(delay), terms), np.poly(poles).real, count + 200
    u = 3 + (random.normal(size=total) if seed % 2 else np.repeat(random.choice([-1.0, 1.0], total), 3)[:total])
    clean = lfilter(b, a, u)[200:]
    noise = lfilter([1, random.uniform(-0.5, 0.7)], [1, -random.uniform(0.3, 0.9)], random.normal(size=count))
    return Case(b, a, delay, u[200:], OFFSET + clean + level * clean.std() * noise / noise.std())
