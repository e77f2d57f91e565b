"""Regressors: the error of Auto on measured records beside a pretrained forecaster's, and ARMA's speed.

python packaging/run.py python tests/benchmarks/regressors.py [FOLDER]

FOLDER has a cases.csv with the columns signal, start, points, horizon, rmse and interval_score. Only the cases whose
file has further columns after time and y are run, with those as regressors.
"""

import sys
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from statsmodels.tsa.statespace.sarimax import SARIMAX

import forewave as fw
from forewave.data.dataset import Dataset
from forewave.data.series import Series


def timed(work):
    """The result, and the median of five times."""
    return work(), np.median(timeit.repeat(work, timer=time.process_time, repeat=5, number=1))


def speed(count=2000, ahead=20):
    rng = np.random.default_rng(0)
    x = np.column_stack([np.ones(count + ahead), rng.normal(size=(count + ahead, 2))])
    y = (x @ [5, 2, -3] + lfilter([1, 0.4], [1, -0.7], rng.normal(size=count + ahead)))[:count]
    theirs, peer = timed(lambda: SARIMAX(y, x[:count], order=(1, 0, 1)).fit(disp=0).forecast(ahead, exog=x[count:]))
    for method in "pem", "ml":
        ours, own = timed(lambda: fw.arma(y, order=(1, 1), method=method, regressors=x[:, 1:]).predicted)  # noqa: B023
        print(
            f"{method}: {peer / own:.0f} times SARIMAX's speed; forecasts differ by {np.abs(ours - theirs).max():.1g}"
        )


def with_idle(data, seed):
    """Two white regressors and two smooth ones that have nothing to do with the data."""
    rng, axis = np.random.default_rng(seed), data.regressors[0].axis
    idle = [lfilter([1], [1, -pole], rng.normal(size=len(axis))) for pole in (0, 0, 0.9, 0.99)]
    return Dataset(data.channels, (*data.regressors, *(Series(axis, u, f"idle {i}") for i, u in enumerate(idle))))


def measured(folder):
    rows = []
    for signal, cases in pd.read_csv(folder / "cases.csv").groupby("signal"):
        columns = pd.read_csv(folder / signal, nrows=0).columns
        if len(columns) < 3:
            continue
        whole = fw.read(folder / signal, y=columns[1], regressors=list(columns[2:]))
        for case in cases.itertuples():
            data = whole[case.start : case.start + case.points + case.horizon]
            truth, start = data.y[case.points :], time.process_time()
            result = fw.auto(data, holdout=case.horizon, n=case.horizon)
            misses = np.maximum(0, np.maximum(result.lower - truth, truth - result.upper))
            seconds, rmse = time.process_time() - start, result.held_out.rmse
            idle = fw.auto(with_idle(data, case.start), holdout=case.horizon, n=case.horizon).point_scores.rmse
            score = np.mean(result.upper - result.lower + 40 * misses) / case.interval_score
            rows.append((rmse / case.rmse, score, idle / rmse, result.held_out.coverage, seconds))
    ratios, others = np.exp(np.log(np.array(rows)[:, :3]).mean(axis=0)), np.mean(rows, axis=0)[3:]
    print(f"{len(rows)} cases: RMSE {ratios[0]:.3f} and interval score {ratios[1]:.3f} of the peer's")
    print(f"four idle regressors {ratios[2]:.3f}; the band holds {others[0]:.0f}%; {others[1]:.2f} s a case")


if __name__ == "__main__":
    speed()
    if sys.argv[1:]:
        measured(Path(sys.argv[1]))
