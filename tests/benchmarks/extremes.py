"""The costliest ordinary requests, each beside the simpler work that it is measured against. Linux only."""

import resource
import time

import numpy as np

import forewave as fw


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def signal(count):
    t = np.arange(count)
    return np.sin(0.173 * t) + 0.7 * np.cos(0.457 * t) + 0.1 * np.random.default_rng(5).standard_normal(count)


if __name__ == "__main__":
    _ = fw.arma(signal(200)).lower  # loads what is imported on first use
    y = signal(1_000_000)
    print("| Work | CPU s | Against |\n|---|---|---|")
    sweep, forecast = timed(lambda: fw.predict(y, order=range(10, 51)))
    band = timed(lambda: sweep.lower)[1]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    against = f"{band / forecast:.1f}x their forecast; the process peaks at {peak:.0f} MB"
    print(f"| The band of 41 orders, a million points | {band:.2f} | {against} |")
    selection, one = (timed(lambda: fw.arma(y, **given))[1] for given in ({}, {"order": (5, 5), "starts": 1}))  # noqa: B023
    against = f"{selection / one:.1f}x one ARMA(5,5) fit from one start"
    print(f"| ARMA selection, a million points | {selection:.2f} | {against} |")
    print(f"| Data Fwd of order 1,400, 4,000 points | {timed(lambda: fw.predict(y[:4000], order=1400))[1]:.2f} | |")
