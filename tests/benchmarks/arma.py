"""ARMA speed beside statsmodels and statsforecast; with --optima, the optima of 200 random problems beside R's too."""

import sys
import warnings
from pathlib import Path

import numpy as np
from ar import best_time
from statsforecast.models import ARIMA as ForecastArima
from statsmodels.regression.linear_model import burg
from statsmodels.tsa.arima.model import ARIMA

import forewave as fw

sys.path.insert(0, str(Path(__file__).parents[1]))
from arma_peers import arma_process, is_canonical, r_fits, random_problems, squared_errors


def speed():
    y = arma_process((1.2, -0.7), (0.5, 0.2), 10_000)
    long = arma_process((1.2, -0.7), (0.5, 0.2), 100_000)
    statsmodels = best_time(lambda: ARIMA(y, order=(2, 0, 2)).fit())
    statsforecast = best_time(lambda: ForecastArima(order=(2, 0, 2)).fit(y))
    pem, ml = (best_time(lambda method=method: fw.arma(y, order=(2, 2), method=method)) for method in ("pem", "ml"))
    burgs = best_time(lambda: fw.predict(long, algorithm="burg", order=50)), best_time(lambda: burg(long, 50))
    print("| Job | Forewave | Peer | Ratio |\n|---|---|---|---|")
    for job, ours, theirs, peer in [
        ("ARMA(2,2), N 10,000, pem", pem, statsmodels, "statsmodels"),
        ("ARMA(2,2), N 10,000, pem", pem, statsforecast, "statsforecast"),
        ("ARMA(2,2), N 10,000, ml", ml, statsmodels, "statsmodels"),
        ("Burg, order 50, N 100,000", *burgs, "statsmodels"),
    ]:
        print(f"| {job} | {1e3 * ours:.1f} ms | {peer} {1e3 * theirs:.0f} ms | {theirs / ours:.1f}x |")
    for job, work in {
        "balanced": lambda: fw.arma(y[:1000]),
        "balanced, with every score": lambda: fw.arma(y[:1000]).selection,
        "full grid": lambda: fw.arma(y[:1000], grid=True),
    }.items():
        print(f"| Selection up to (5,5), N 1,000, {job} | {1e3 * best_time(work):.0f} ms | | |")


def statsmodels_fit(y, order):
    fit = ARIMA(y, order=(order[0], 0, order[1])).fit()
    return fit.arparams, fit.maparams, fit.params[0] * (1 - fit.arparams.sum()), fit.llf


def optima():
    """Optima are equal within 0.001 in log likelihood. A peer counts where its model is stable and invertible."""
    problems = random_problems(200)
    ours = {method: [fw.arma(y, order=o, method=method).models[0] for y, o in problems] for method in ("pem", "ml")}
    print("| Method | Peer | Better | Equal | Worse | Peer failed or not canonical |\n|---|---|---|---|---|---|")
    for method, peer, fits in [
        ("pem", "R, CSS", r_fits(problems, "CSS")),
        ("ml", "R, CSS-ML", r_fits(problems, "CSS-ML")),
        ("ml", "statsmodels", [statsmodels_fit(*problem) for problem in problems]),
    ]:
        gains = []
        for (y, _), model, fit in zip(problems, ours[method], fits, strict=True):
            if fit and is_canonical(*fit[:2]):
                ratio = squared_errors(y, *fit[:3]) / squared_errors(y, model.ar, model.ma, model.constant)
                gains.append(model.log_likelihood - fit[3] if method == "ml" else len(y) / 2 * np.log(ratio))
        better, worse = (int(np.sum(sign * np.array(gains) > 1e-3)) for sign in (1, -1))
        print(f"| {method} | {peer} | {better} | {len(gains) - better - worse} | {worse} | {200 - len(gains)} |")


if __name__ == "__main__":
    with warnings.catch_warnings(record=True):
        optima() if "--optima" in sys.argv else speed()
