"""Simulate the limits of the SNP, and print the table in forewave.diagnose.normality. It takes about a minute."""

import numpy as np
from scipy.special import ndtr

LEVELS = (0.9, 0.95, 0.99, 0.999)
SMALL = dict.fromkeys((3, 4, 5, 6, 8, 10, 14, 20, 30, 50, 100), 400_000)
LARGE = {300: 200_000, 1000: 100_000, 3000: 40_000, 10_000: 15_000, 50_000: 4000}


def largest_departures(n, samples, rng):
    r = np.arcsin(np.sqrt((np.arange(n) + 0.5) / n))
    found, rows = [], max(1, 200_000 // n)
    for _ in range(-(-samples // rows)):
        x = np.sort(rng.standard_normal((rows, n)))
        z = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, ddof=1, keepdims=True)
        found.append(np.abs(np.arcsin(np.sqrt(ndtr(z))) - r).max(axis=1))
    return 2 / np.pi * np.concatenate(found)


def main():
    rng = np.random.default_rng(1983)
    sizes = SMALL | LARGE
    table = {n: np.sqrt(n) * np.quantile(largest_departures(n, count, rng), LEVELS) for n, count in sizes.items()}
    # Large samples are dear and their limits rough, so those rows are smoothed and continued by a line in ln ln n.
    weights = np.sqrt(list(LARGE.values()))
    slope, level = np.polyfit(np.log(np.log(list(LARGE))), [table.pop(n) for n in LARGE], 1, w=weights)
    table |= {n: level + slope * np.log(np.log(n)) for n in (300, 100_000_000)}
    for n, limits in table.items():
        print(f"    {n:_}: ({', '.join(f'{limit:.4f}' for limit in limits)}),")


if __name__ == "__main__":
    main()
