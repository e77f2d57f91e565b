"""How many true future samples the 95% interval holds, near and far, and what it costs.

Usage: coverage.py [a word that the rows must contain]

The band was tuned on seeds below 1,000. The slow methods get fewer signals, and so their figures are rougher.
"""

import sys
import time
from pathlib import Path

import numpy as np

import forewave as fw

sys.path.insert(0, str(Path(__file__).parents[1]))
from simulations import arma_process, coverage, growing, plain, summed, tones_in_noise

SVD = "data-svd-fwd"


def ar(seed):
    return arma_process(seed, n=75, most=(3, 0))


def arma(seed):
    return arma_process(seed, n=75)


def tones(seed):
    return tones_in_noise(seed, count=400)


SOURCES = {"AR": ar, "ARMA": arma, "sinusoids": tones}
CHANGES = (plain, growing, summed)
METHODS = {
    "predict": fw.predict,
    "predict, orders 10:50:5": lambda y, **options: fw.predict(y, order="10:50:5", **options),
    "SVD": lambda y, **options: fw.predict(y, algorithm=SVD, **options),
    "SVD, order 40, signal 10": lambda y, **options: fw.predict(y, algorithm=SVD, order=40, signal=10, **options),
    "arma": fw.arma,
    "auto, not given the steps": lambda y, n, **steps: fw.auto(y, n=n),
}
SIGNALS = {"arma": (400, 400, 100), "auto, not given the steps": (300, 300, 100)}  # AR, ARMA, sinusoids; else 600


def band_time(**options):
    y, times = tones_in_noise(0, count=1024).y, []
    for _ in range(10):
        result = fw.predict(y, order="10:50:1", **options)
        start = time.process_time()
        assert np.isfinite(result.band).all()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main(word=""):
    print("| Method | Signals | As they are | Exponential growth | Summed |\n|" + "---|" * 5)
    for name, method in METHODS.items():
        for (label, source), count in zip(SOURCES.items(), SIGNALS.get(name, [600] * 3), strict=True):
            if word in f"{name} {label}":
                shares = (coverage(method, source, change, range(10_000, 10_000 + count)) for change in CHANGES)
                cells = " | ".join(f"{near:.1f} / {far:.1f}" for near, far in shares)
                print(f"| {name} | {count} {label} | {cells} |", flush=True)
    plain_ms, svd_ms = band_time(), band_time(algorithm=SVD, signal=6)
    print(f"\nThe band of 41 orders on 1,024 points takes {plain_ms:.0f} ms, and {svd_ms:.0f} ms with SVD.")


if __name__ == "__main__":
    main(*sys.argv[1:])
