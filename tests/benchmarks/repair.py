"""Repair, scored on measured signals that are damaged here, beside gap-wise Janssen and straight lines.

python tests/benchmarks/repair.py gaps|clipping|clicks|long FOLDER_OF_WAV [--count N] [--seed N]
python tests/benchmarks/repair.py logs FOLDER_OF_CSV
python tests/benchmarks/repair.py forecasts .
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from scipy import linalg, optimize, signal

from forewave import repair
from forewave.models.ar.burg import burg
from forewave.restoration.gaps import fill_gaps
from forewave.restoration.runs import rows_of


def sdr(true, found):
    return 10 * np.log10(np.sum(true**2) / np.sum((true - found) ** 2))


def covered(result, true):
    return ((result.lower <= true) & (true <= result.upper))[result.repaired]


def timed(work, *arguments, **options):
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def recordings(folder):
    return {path.stem: soundfile.read(path, always_2d=True)[0][:, 0] for path in sorted(folder.glob("*.wav"))}


def janssen(y, start, stop, order=1024, context=4096, rounds=10):
    """The reference: gap-wise Janssen, with the quickest Burg and the quickest solver at hand."""
    z, count = np.nan_to_num(y[start - context : stop + context]), stop - start
    for _ in range(rounds):
        taps = np.append(1, -burg(z, [order])[0])
        products = signal.fftconvolve(taps, taps[::-1])
        z[context:-context] = 0
        known = signal.fftconvolve(z[context - order : context + count + order], products, "valid")
        z[context:-context] = linalg.solve_toeplitz(np.pad(products[order:], (0, count))[:count], -known)
    return z[context:-context]


def gaps(folder, count, rng):
    rows = []
    for name, true in recordings(folder).items():
        for length in (441, 882, 1764, 3528):
            for start in rng.integers(4096, len(true) - 4096 - length, count or 3):
                y, gap = true.copy(), slice(start, start + length)
                y[gap] = np.nan
                (ours, spent), (theirs, reference) = timed(repair, y), timed(janssen, y, gap.start, gap.stop)
                inside = covered(ours, true)
                scores = sdr(true[gap], ours.y[gap]), sdr(true[gap], theirs)
                rows.append((name, length / 44.1, *scores, scores[0] - scores[1], spent, reference, inside.mean()))
    table = pd.DataFrame(rows, columns=["file", "ms", "SDR", "Janssen", "gain", "s", "Janssen s", "covered"])
    for key in ("file", "ms"):
        print(table.groupby(key).mean(numeric_only=True).round(3))
    print(table.mean(numeric_only=True).round(3), f"standard error of the gain {table.gain.sem():.2f}", sep="\n")


def clipping(folder, count, rng):
    rows = {}
    for name, true in recordings(folder).items():
        level = optimize.brentq(lambda t, x=true: sdr(x, np.clip(x, -t, t)) - 20, 1e-4, 0.999 * np.abs(true).max())
        ours, spent = timed(repair, np.clip(true, -level, level), clipping=True)
        rows[name] = (ours.repaired.mean(), sdr(true, ours.y) - 20, spent, covered(ours, true).mean())
    report(rows, ["share clipped", "gain", "s", "covered"])


def with_clicks(true, count, rng, shape=None):
    """Clicks of 1 to 11 samples, at 0.5 to 3 SDs of the recording; by default, bursts of noise."""
    y, deviation = true.copy(), true.std()
    for start in rng.choice(np.arange(100, len(y) - 100, 50), count, replace=False):
        length = rng.integers(1, 12)
        size = rng.uniform(0.5, 3) * rng.choice([-1, 1]) * deviation
        y[start : start + length] += size * (shape or rng.standard_normal)(length)
    return y


def clicks(folder, count, rng):
    shapes = {
        "noise": None,
        "flat": np.ones,
        "ringing": lambda n: np.exp(-np.arange(n) / 3) * np.cos(1.5 * np.arange(n)),
        "smooth": lambda n: np.hanning(n + 2)[1:-1],
    }
    rows = {}
    for name, true in recordings(folder).items():
        damaged = [with_clicks(true, count or 40, rng, shape) for shape in shapes.values()]
        gains = [sdr(true, repair(y, clicks=True).y) - sdr(true, y) for y in damaged]
        rows[name] = (*gains, 100 * np.mean(repair(true, clicks=True).y != true))
    report(rows, [*shapes, "% of clean touched"])


def logs(folder, count, rng):
    rows = {}
    for path in sorted(folder.glob("*.csv")):
        true, ours, straight, inside = pd.read_csv(path).iloc[:, 1].to_numpy(float), [], [], []
        each = max(1, len(true) // 500)
        for _ in range(-(-(count or 40) // each)):
            starts = (np.arange(each) + rng.uniform(0.1, 0.7, each)) * len(true) / each
            at = rows_of(np.column_stack([starts, starts + rng.integers(1, 51, each)]).astype(int))
            y, known = true.copy(), np.delete(np.arange(len(true)), at)
            y[at] = np.nan
            result = repair(y)
            ours += list((result.y - true)[at])
            straight += list(np.interp(at, known, true[known]) - true[at])
            inside += list(covered(result, true))
        rows[path.stem] = (np.linalg.norm(ours) / np.linalg.norm(straight), np.mean(inside))
    table = report(rows, ["RMSE over a straight line's", "covered"])
    print(f"geometric mean of the ratios {np.exp(np.log(table.iloc[:, 0]).mean()):.3f}")


def long(folder, count, rng):
    sound = np.concatenate([true * signal.windows.tukey(len(true), 0.02) for true in recordings(folder).values()])
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "in.wav")
        with soundfile.SoundFile(path, "w", 44100, 2, "PCM_16") as file:
            for _ in range(10):  # in parts, since a child's peak memory starts from its parent's
                sound = np.roll(sound, 18 * 44100)
                channels = [with_clicks(np.resize(np.roll(sound, by), 18 * 44100), 50, rng) for by in (0, 50_000)]
                file.write(np.clip(np.column_stack(channels), -1, 0.999))
        command = ["forewave_app", "repair", path, "--clicks", "-o", path.with_stem("out")]
        subprocess.run([sys.executable, "-m", *command], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"The whole command: {180 / (used.ru_utime + used.ru_stime):.0f} times real time, {used.ru_maxrss >> 10} MB")


def forecasts(folder, count, rng):
    """What a forecast waits for."""
    for points, share in ((1000, 0.01), (10_000, 0.01), (10**6, 1e-4), (10**6, 0.01), (10**6, 0.3)):
        y = signal.lfilter([1], [1, -1.2, 0.7], rng.standard_normal(points)) + np.sin(np.arange(points) / 4)
        y[1:-1][rng.random(points - 2) < share] = np.nan
        print(f"{points:>9,} points, {share:.2%} missing: {timed(fill_gaps, y)[1]:.3f} s")


def report(rows, names):
    table = pd.DataFrame.from_dict(rows, orient="index", columns=names)
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(3).to_string())
    return table


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (gaps, clipping, clicks, logs, long, forecasts)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, help="of gaps or clicks")
    parser.add_argument("--seed", type=int, default=7)
    given = parser.parse_args()
    jobs[given.job](given.folder, given.count, np.random.default_rng(given.seed))
