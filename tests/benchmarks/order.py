"""The automatic AR order on measured signals, and what each part of its rule gains.

Usage: order.py FOLDER [--parts]. FOLDER/cases.csv has the columns signal (a file), start, points, horizon and rmse
(that of a reference forecaster). Figures are geometric means of our RMSE over the reference's.
"""

import csv
import sys
import time
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np

import forewave as fw
from forewave.models.ar import order

PARTS = {
    "criteria alone": {"_longer": lambda *_: ()},
    "no optimism": {"_OPTIMISM": 0.0},
    "no refitting": {"_CUTS": ()},
    "long memory always tested": {"_SHORT": 1000},
}


def measure(folder):
    read = cache(lambda name: fw.read(folder / name).y)
    with (folder / "cases.csv").open(newline="") as file:
        cases = [case for case in csv.DictReader(file) if case["signal"].startswith("single")]
    ratios, times = [], []
    for case in cases:
        start, points, horizon = (int(case[key]) for key in ("start", "points", "horizon"))
        y, future = np.split(read(case["signal"])[start : start + points + horizon], [points])
        began = time.process_time()
        predicted = fw.predict(y, n=horizon).predicted
        times.append(time.process_time() - began)
        ratios.append(np.sqrt(np.mean((predicted - future) ** 2)) / float(case["rmse"]))
    return f"{np.exp(np.log(ratios).mean()):.3f} | {np.mean(times):.3f} s | {max(times):.2f} s"


def main():
    folder = Path(sys.argv[1])
    print("| Rule | RMSE ratio | Mean CPU time | Worst |\n|---|---|---|---|")
    print(f"| as it is | {measure(folder)} |")
    for name, changes in PARTS.items() if "--parts" in sys.argv else ():
        with patch.multiple(order, **changes):
            print(f"| {name} | {measure(folder)} |")


if __name__ == "__main__":
    main()
