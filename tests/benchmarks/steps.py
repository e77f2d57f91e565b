"""The time of each local option, of gap filling and of a project's file, beside a peer where SciPy has one."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy import signal

import forewave as fw
from forewave.restoration.gaps import fill_gaps
from forewave.transforms.catalog import parse_step
from forewave.transforms.pipeline import after_step

STEPS = (
    "section:y-max=5.5",
    "detrend:linear",
    "detrend:cubic:loss=bisquare",
    "detrend:exponential",
    "detrend:power:loss=huber",
    "difference:1,12",
    "log",
    "decimate:4",
    "fourier:high=0.08",
    "eigen:1:5",
)
PEERS = {"detrend:linear": signal.detrend, "decimate:4": partial(signal.decimate, q=4, ftype="fir")}


def milliseconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return f"{1e3 * min(times):,.1f}"


def timings(count, repeats, folder):
    formula = f"Y=3+EXP(X/{count})/2+SIN(0.3*X)+0.5*SIN(0.71*X+1)"
    project = fw.Project(fw.Signal(formula, x_end=count - 1, noise=10).table())
    series, path = project.series, folder / "timed.forewave"
    jobs = {}
    for text in STEPS:
        jobs[text] = partial(after_step, series, parse_step(text))
        if text in PEERS:
            jobs[f"the same by SciPy ({text})"] = partial(PEERS[text], series.y)
    gaps = np.random.default_rng(0).choice(np.arange(1, count - 1), count // 100, replace=False)
    broken = series.y.copy()
    broken[gaps] = np.nan
    jobs["fill 1% gaps"] = partial(fill_gaps, broken)
    jobs["save a project"] = partial(fw.save_project, project, path)
    jobs["open a project"] = partial(fw.open_project, path)
    return {name: milliseconds(job, repeats) for name, job in jobs.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        small, large = timings(10_000, 3, Path(folder)), timings(1_000_000, 1, Path(folder))
    print("| Job | 10,000 points, ms | 1,000,000 points, ms |\n|---|--:|--:|")
    for name in small:
        print(f"| {name} | {small[name]} | {large[name]} |")
