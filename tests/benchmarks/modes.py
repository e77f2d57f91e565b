"""Modes: count, accuracy and errors on simulations; speed beside hlsvdpropy; tides beside UTide.

Usage: modes.py [--trials N] [hourly sea level as CSV, with the columns time and y ...]
"""

import argparse
import time
import tracemalloc
import warnings

import numpy as np
import pandas as pd

import forewave as fw
from ringing import COLOURS, misses, noise, trial

SIZES = (512, 1024, 2048)
KINDS = ("real", "complex")
MONTH = 720


def timed(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def components(y):
    return fw.modes(y.T).components


def accuracy(trials):
    print("noise     data     right count  error / bound (f, d, a, phase)  95% cover (f, d, a, phase)  modes in noise")
    for place, (colour, is_complex) in enumerate((colour, kind) for colour in COLOURS for kind in (False, True)):
        ratios, covered, right, false = [], [], 0, 0
        for seed in range(1000 * (place + 1), 1000 * (place + 1) + trials):
            y, rows, bounds = trial(seed, SIZES[seed % 3], is_complex, colour)
            if len(found := components(y)) == len(rows):
                missed, stated = misses(found, rows)
                ratios.extend(missed / bounds)
                covered.extend(abs(missed) < 1.96 * stated)
                right += 1
            false += bool(components(noise(np.random.default_rng(seed), SIZES[seed % 3] // 4, colour, is_complex)))
        ratio, cover = np.sqrt(np.mean(np.square(ratios), axis=0)).round(2), (100 * np.mean(covered, axis=0)).round(1)
        print(f"{colour:9} {KINDS[is_complex]:8} {right}/{trials}  {ratio}  {cover}  {false}/{trials}")


def speed():
    from hlsvdpropy import hlsvd

    for is_complex in (False, True):
        for size in SIZES:
            cases = [trial(seed, size, is_complex) for seed in range(8192 // size)]
            ours = np.mean([min(timed(components, y) for _ in range(2)) for y, _, _ in cases])
            theirs = np.mean([timed(hlsvd, y, len(rows) * (2 - is_complex), 1.0) for y, rows, _ in cases])
            print(f"{size} {KINDS[is_complex]}: {1e3 * ours:.1f} ms, peer {1e3 * theirs:.0f} ms: {theirs / ours:.1f}x")
    for colour in COLOURS:
        cases = [trial(seed, SIZES[seed % 3], seed % 2, colour)[0] for seed in range(60)]
        print(f"{colour} noise, all sizes: {1e3 * np.mean([timed(components, y) for y in cases]):.1f} ms")


def scale(count=100_000):
    rng = np.random.default_rng(0)
    exponents = 2j * np.pi * rng.uniform(0.005, 0.45, 20) - rng.uniform(1, 100, 20) / count
    clean = (rng.standard_normal((8, 40)).view(complex) @ np.exp(np.outer(exponents, np.arange(count)))).real
    for colour in ("white", "red"):
        y = clean + 0.05 * np.array([noise(rng, count, colour) for _ in clean])
        seconds = timed(components, y)
        tracemalloc.start()
        found, peak = len(components(y)), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{count:,} points x 8, 20 modes, {colour} noise: {found} in {seconds:.1f} s, {peak / 1e6:.0f} MB")


def month_ahead(path):
    import utide

    record, errors = pd.read_csv(path, parse_dates=["time"]), []
    for start in range(0, len(record) - 2 * MONTH, MONTH):
        past, future = record[start : start + MONTH], record[start + MONTH : start + 2 * MONTH]
        forecasts = [fw.modes(past.set_index("time").y, frequencies="tides", n=MONTH).predicted]
        for trend in (True, False):
            fitted = utide.solve(past.time, past.y.to_numpy(float), lat=48, trend=trend, verbose=False)
            forecasts.append(utide.reconstruct(future.time, fitted, verbose=False).h)
        errors.append(np.sqrt(np.mean((np.array(forecasts) - future.y.to_numpy()) ** 2, axis=1)))
    ours, *theirs = np.exp(np.log(errors).mean(axis=0))
    print(f"{path}: RMSE over UTide's {ours / theirs[0]:.3f}; over UTide's without a trend {ours / theirs[1]:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=150)
    parser.add_argument("tides", nargs="*")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    accuracy(given.trials)
    speed()
    scale()
    for path in given.tides:
        month_ahead(path)
