"""A batch as a whole process, CSV to CSV, beside a statsmodels loop timed on a sample of the sets; and a report."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from statsmodels.tsa.ar_model import AutoReg

SETS, POINTS, SAMPLE, ORDERS = 1000, 1024, 10, range(10, 51)


def command_time(*words):
    start = time.perf_counter()
    command = [sys.executable, "-m", "forewave_app", "batch", "--order", "10:50", *words]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def autoreg(y):
    return np.mean([AutoReg(y, p).fit().predict(0, POINTS * 5 // 4 - 1) for p in ORDERS], axis=0)


def main():
    t, random = np.arange(POINTS), np.random.default_rng(0)
    sets = np.sin(np.outer(random.uniform(0.1, 1, SETS), t)) + 0.1 * random.standard_normal((SETS, POINTS))
    autoreg(sets[0])
    start = time.process_time()
    for y in sets[:SAMPLE]:
        autoreg(y)
    theirs = (time.process_time() - start) * SETS / SAMPLE
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in (SETS, 100):
            header = ",".join(["t", *(f"s{index}" for index in range(count))])
            np.savetxt(folder / f"{count}.csv", np.c_[t, sets[:count].T], "%.10g", ",", header=header, comments="")
        mine = command_time(folder / f"{SETS}.csv", "-o", folder / "out.csv")
        report = command_time(folder / "100.csv", "-o", folder / "out.xlsx", "--report", folder / "out.rtf")
    print("| Work | Forewave | statsmodels loop | Ratio |\n|---|---|---|---|")
    work = f"{SETS:,} sets of {POINTS:,}, orders 10–50, CSV to CSV"
    print(f"| {work} | {mine:.1f} s | {theirs:.0f} s, from {SAMPLE} sets | {theirs / mine:.0f}x |")
    print(f"| 100 such sets to a workbook and a report | {report:.1f} s | | |")


if __name__ == "__main__":
    main()
