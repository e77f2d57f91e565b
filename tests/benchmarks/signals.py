"""Forecasts of measured signals, as ratios to those of a reference forecaster.

Usage: signals.py FOLDER [--procedure predict] [--no-dates] [--only WORD ...] [--every K]

FOLDER holds the records and `cases.csv`, with the columns signal, start, points, horizon, rmse and interval_score: from
row `start` of the file `signal`, `points` values are taken and `horizon` predicted. The last two are the reference's
RMSE and the score of its 95% band. Records with more than one column of values are left out.
"""

import argparse
import csv
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import forewave as fw

MISS_PENALTY = 40  # 2 / alpha, in the interval score of Gneiting and Raftery (2007)


@dataclass(frozen=True)
class Case:
    name: str
    past: fw.Series
    future: np.ndarray
    rmse: float
    interval_score: float


@cache
def record(path):
    with path.open() as file:
        return fw.read(path) if file.readline().count(",") <= 1 else None


def cases(folder, only=(), every=1):
    with (folder / "cases.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if not only or any(word in row["signal"] for word in only)]
    for row in rows[::every]:
        if (series := record(folder / row["signal"])) is not None:
            start, points, horizon = (int(row[key]) for key in ("start", "points", "horizon"))
            past, future = series[start : start + points], series.y[start + points :][:horizon]
            yield Case(Path(row["signal"]).stem, past, future, float(row["rmse"]), float(row["interval_score"]))


def score(case, procedure=fw.auto, dates=True):
    """The ratios of RMSE and of interval score, the share that the band holds, and the CPU time with the band."""
    start = time.process_time()
    result = procedure(case.past if dates else case.past.y, n=len(case.future))
    lower, upper = result.lower, result.upper
    seconds = time.process_time() - start
    miss = np.maximum(lower - case.future, 0) + np.maximum(case.future - upper, 0)
    rmse = np.sqrt(np.mean((result.predicted - case.future) ** 2))
    interval = np.mean(upper - lower + MISS_PENALTY * miss)
    return rmse / case.rmse, interval / case.interval_score, np.mean(miss == 0), seconds


def geometric_mean(ratios):
    return np.exp(np.mean(np.log(ratios)))


def line(name, scores):
    rmse, interval, held, seconds = np.transpose(scores)
    cells = f"{geometric_mean(rmse):.3f}", f"{np.mean(rmse > 2):.1%}", f"{geometric_mean(interval):.3f}"
    times = f"{seconds.mean():.2f}, {seconds.max():.2f}"
    return f"| {name} | {len(rmse)} | {' | '.join(cells)} | {held.mean():.1%} | {times} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--procedure", default="auto", choices=("auto", "predict", "arma"))
    parser.add_argument("--no-dates", action="store_true", help="give the values alone")
    parser.add_argument("--only", nargs="+", default=(), help="the records whose names hold any of these words")
    parser.add_argument("--every", type=int, default=1, help="take every K-th case")
    arguments = parser.parse_args()
    procedure, scores = getattr(fw, arguments.procedure), {}
    procedure(np.sin(np.arange(200.0) ** 1.1)).lower  # noqa: B018 - the imports are not timed
    for case in cases(arguments.folder, arguments.only, arguments.every):
        scores.setdefault(case.name, []).append(score(case, procedure, not arguments.no_dates))
    print(
        "| Record | Cases | RMSE | Over twice | Interval score | Band holds | CPU s, mean and worst |\n|" + "---|" * 7
    )
    for name, rows in scores.items():
        print(line(name, rows))
    print(line("All", [row for rows in scores.values() for row in rows]))


if __name__ == "__main__":
    main()
