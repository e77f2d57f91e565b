"""Random ARMA problems, R's answers to them, and a plain statement of the prediction error."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter


def arma_process(ar=(), ma=(), count=300, seed=0):
    shocks = np.random.default_rng(seed).standard_normal(count + 500)
    return lfilter(np.append(1.0, ma), np.append(1.0, np.negative(ar)), shocks)[500:]


def random_polynomial(order, random):
    roots = []
    while len(roots) < order:
        radius = random.uniform(0.1, 0.95)
        if order - len(roots) > 1 and random.random() < 0.5:
            roots += list(radius * np.exp(np.array([1j, -1j]) * random.uniform(0, np.pi)))
        else:
            roots.append(radius * random.choice([-1, 1]))
    return np.atleast_1d(np.poly(roots)).real[1:]


def random_problems(count, seed=0, lengths=(50, 100, 200, 500, 1000)):
    """Pairs of a series and its order, up to (3,3)."""
    random, problems = np.random.default_rng(seed), []
    while len(problems) < count:
        p, q = random.integers(0, 4, 2).tolist()
        if p or q:
            ar, ma = -random_polynomial(p, random), random_polynomial(q, random)
            y = arma_process(ar, ma, random.choice(lengths), random.integers(2**32))
            problems.append((y + random.normal(0, 5), (p, q)))
    return problems


def squared_errors(y, ar, ma, constant):
    """Summed from t = p on, with earlier errors zero."""
    errors = lfilter([1.0], np.append(1.0, ma), np.convolve(y, np.append(1.0, np.negative(ar)), "valid") - constant)
    return errors @ errors


def is_canonical(ar, ma):
    roots = np.append(np.roots(np.append(1.0, np.negative(ar))), np.roots(np.append(1.0, ma)))
    return bool((np.abs(roots) < 1).all())


def run_r(script, series):
    """The numbers on each line that `script` prints, with the list `series` defined."""
    if not shutil.which("Rscript"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("R is not installed")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "series").write_text("".join(" ".join(map(repr, map(float, y))) + "\n" for y in series))
        Path(folder, "script.R").write_text(
            'series <- lapply(strsplit(readLines("series"), " "), as.numeric)\n'
            'say <- function(...) cat(sprintf("%.17g", c(...)), "\\n")\n' + script
        )
        printed = subprocess.run(["Rscript", "script.R"], cwd=folder, capture_output=True, text=True, check=True)
    return [np.array(line.split(), dtype=float) for line in printed.stdout.splitlines()]


def r_fits(problems, method):
    """R's (ar, ma, constant, log likelihood) for each problem; None where it fails."""
    script = f"""for (row in series) tryCatch({{
        fit <- suppressWarnings(arima(row[-(1:2)], c(row[1], 0, row[2]), method = "{method}"))
        say(coef(fit), fit$loglik)
    }}, error = function(e) cat("\\n"))"""
    rows = run_r(script, [[*order, *y] for y, order in problems])
    return [
        (row[:p], row[p:-2], row[-2] * (1 - row[:p].sum()), row[-1]) if len(row) else None
        for row, (_, (p, _)) in zip(rows, problems, strict=True)
    ]
