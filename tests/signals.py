"""Signals that many tests use."""

import numpy as np

T = np.arange(100)
S = np.sin(0.3 * T)


def noise(count, seed=0):
    return np.random.default_rng(seed).standard_normal(count)


def ar_process(ar=(1.2, -0.7), count=300, seed=0):
    y = noise(count + 200, seed)
    for t in range(len(ar), len(y)):
        y[t] += sum(a * y[t - k] for k, a in enumerate(ar, 1))
    return y[200:]


def tones(count, level=0.1, seed=0):
    t = np.arange(count)
    return np.sin(0.3 * t) + 0.5 * np.sin(0.71 * t + 1) + level * noise(count, seed)
