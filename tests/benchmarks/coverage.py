"""How many true future samples the 95% interval holds, near and far, and what it costs.

Usage: coverage.py [signals a row] [first seed] [a word that the rows must contain]
"""

import sys
import time
from pathlib import Path

import numpy as np

import forewave as fw

sys.path.insert(0, str(Path(__file__).parents[1]))
from simulations import arma_process, coverage, growing, plain, summed, tones_in_noise, trending

SVD = "data-svd-fwd"


def ar(seed):
    return arma_process(seed, n=75, most=(3, 0))


def arma(seed):
    return arma_process(seed, n=75)


def tones(seed):
    return tones_in_noise(seed, count=400)


METHODS = {
    "predict": lambda y, **options: fw.predict(y, **options),
    "predict, order 24": lambda y, **options: fw.predict(y, order=24, **options),
    "predict, orders 10:50:5": lambda y, **options: fw.predict(y, order="10:50:5", **options),
    "SVD": lambda y, **options: fw.predict(y, algorithm=SVD, **options),
    "SVD, order 40, signal 10": lambda y, **options: fw.predict(y, algorithm=SVD, order=40, signal=10, **options),
    "SVD, orders 10:50:5": lambda y, **options: fw.predict(y, algorithm=SVD, order="10:50:5", **options),
    "arma": lambda y, **options: fw.arma(y, **options),
    "auto": lambda y, **options: fw.auto(y, **options),
    "auto, not given the steps": lambda y, n, **steps: fw.auto(y, n=n),
}


def band_time(**options):
    y, times = tones_in_noise(0, count=1024).y, []
    for _ in range(10):
        result = fw.predict(y, order="10:50:1", **options)
        start = time.process_time()
        assert np.isfinite(result.interval).all()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main(signals=200, first=10_000, word=""):
    seeds, changes = range(int(first), int(first) + int(signals)), (plain, trending, summed, growing)
    print("| Method | Signals | As they are | On a trend | Summed | Exponential growth |\n|" + "---|" * 6)
    for name, method in METHODS.items():
        for source, label in ((ar, "AR"), (arma, "ARMA"), (tones, "sinusoids")):
            if word in f"{name} {label}":
                cells = ("{:.1f} / {:.1f}".format(*coverage(method, source, change, seeds)) for change in changes)
                print(f"| {name} | {label} | {' | '.join(cells)} |", flush=True)
    plain_ms, svd_ms = band_time(), band_time(algorithm=SVD, signal=6)
    print(f"\nThe band of 41 orders on 1,024 points takes {plain_ms:.0f} ms, and {svd_ms:.0f} ms with SVD.")


if __name__ == "__main__":
    main(*sys.argv[1:])
