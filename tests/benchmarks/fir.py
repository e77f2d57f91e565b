"""The sweep over 1 to 100 taps on 100,000 points, beside a loop of NumPy's lstsq. Both score a second record."""

import numpy as np
from ar import best_time
from numpy.lib.stride_tricks import sliding_window_view

import forewave as fw

TAPS = range(1, 101)


def record(count, level, seed):
    random = np.random.default_rng(seed)
    u = random.standard_normal(count)
    return u, np.convolve(u, 0.8 ** np.arange(20))[:count] + level * random.standard_normal(count)


def numpy_loop(u, y, test):
    errors = []
    for count in TAPS:
        taps = np.linalg.lstsq(sliding_window_view(u, count)[:, ::-1], y[count - 1 :])[0]
        errors.append(np.abs(np.convolve(test[0], taps, "valid") - test[1][count - 1 :]).mean())
    return errors


def main():
    print("| Job | Forewave | lstsq loop | Ratio |\n|---|---|---|---|")
    for job, level, tested in [
        ("10,000 test points", 0.1, 10_000),
        ("100,000 test points", 0.1, 100_000),
        ("10,000 test points, no noise", 0, 10_000),
    ]:
        data, test = record(100_000, level, 0), record(tested, level, 1)
        ours = best_time(lambda data=data, test=test: fw.fir(*data, taps=TAPS, test=test).selection)
        theirs = best_time(lambda data=data, test=test: numpy_loop(*data, test))
        print(f"| FIR, 1–100 taps, N 100,000, {job} | {1e3 * ours:.0f} ms | {theirs:.1f} s | {theirs / ours:.0f}x |")


if __name__ == "__main__":
    main()
