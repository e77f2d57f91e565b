"""AR speed beside statsmodels and a NumPy loop: coefficients, output stream, r2 and N/4 predicted points."""

import time
import tracemalloc
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import lfilter, lfiltic
from statsmodels.tsa.ar_model import AutoReg

import forewave as fw


def best_time(work, budget=2.0):
    times = []
    while sum(times) < budget and len(times) < 50:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def ours(y, orders, signal=None):
    r = fw.predict(y, algorithm="data-svd-fwd" if signal else "data-fwd", order=orders, signal=signal)
    return r.y, r.r2, [model.ar for model in r.models]


def numpy_loop(y, orders, signal=None):
    streams = []
    for p in orders:
        x, target = sliding_window_view(y[:-1], p)[:, ::-1], y[p:]
        means = x.mean(axis=0)
        if signal:
            u, s, vt = np.linalg.svd(x - means, full_matrices=False)
            a = vt[:signal].T @ (u[:, :signal].T @ (target - target.mean()) / s[:signal])
        else:
            a = np.linalg.lstsq(x - means, target - target.mean())[0]
        c, poly = target.mean() - means @ a, np.append(1, -a)
        ahead = lfilter([1], poly, np.full(len(y) // 4, c), zi=lfiltic([1], poly, y[: -p - 1 : -1]))[0]
        streams.append(np.r_[c + np.correlate(y[1 : 2 * p], a), c + np.convolve(y[:-1], a, "valid"), ahead])
    stream = np.mean(streams, axis=0)
    return stream, 1 - np.mean((y - stream[: len(y)]) ** 2) / y.var()


def autoreg(y, orders):
    streams = [AutoReg(y, p).fit().predict(0, len(y) * 5 // 4 - 1) for p in orders]
    stream = np.mean(streams, axis=0)
    return stream, 1 - np.nanmean((y - stream[: len(y)]) ** 2) / y.var()


def tones(count, frequencies=(0.31, 0.69, 0.77), noise=0.1):
    t = np.arange(count)
    return sum(np.sin(w * t + w) for w in frequencies) + noise * np.random.default_rng(0).standard_normal(count)


def main():
    sweep, tens = range(10, 51), range(20, 101, 10)
    cases = [
        ("N 1,024, orders 10–50", tones(1024), sweep, None, autoreg),
        ("N 1,024, orders 10–50", tones(1024), sweep, None, numpy_loop),
        ("N 100,000, orders 20–100 by 10", tones(100_000), tens, None, numpy_loop),
        ("the same with SVD", tones(100_000), tens, 6, numpy_loop),
        ("the same, clean close sinusoids", tones(100_000, (0.1, 0.101, 0.103), 0), tens, None, numpy_loop),
        ("N 1,000,000, order 100", tones(1_000_000), [100], None, numpy_loop),
    ]
    print("| Work | Forewave | Memory | Peer | Its time | Ratio |\n|---|---|---|---|---|---|")
    for name, y, orders, signal, peer in cases:
        theirs = best_time(partial(peer, y, orders, signal) if signal else partial(peer, y, orders))
        mine = best_time(partial(ours, y, orders, signal))
        tracemalloc.start()
        ours(y, orders, signal)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        who = "statsmodels AutoReg" if peer is autoreg else "NumPy loop"
        print(
            f"| {name} | {mine * 1e3:.1f} ms | {peak:.0f} MB | {who} | {theirs * 1e3:,.0f} ms | {theirs / mine:.1f}x |"
        )


if __name__ == "__main__":
    main()
