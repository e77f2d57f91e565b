"""A back-test of any result's settings: they are run again on the past of several origins."""

from dataclasses import replace
from typing import cast

import numpy as np

from forewave.arrays import Floats
from forewave.data.dataset import Dataset
from forewave.diagnostics.backtest import Backtest, forecast_misses, origins
from forewave.errors import ForewaveError
from forewave.procedures.procedure import Procedure
from forewave.result import Result
from forewave.wording import counted

_POINTS = 500_000  # that the fits may see in all


def backtest(result: Result, *, most_origins: int | None = None) -> Backtest:
    """The error by horizon of the result's settings, and of the naive forecast, within the processed range.

    Gap filling, the steps and every automatic choice are made anew at each origin, so none has seen what it predicts.

    Parameters
    ----------
    result : Result
        Of `predict`, `arma` or `auto`.
    most_origins : int, optional
        The procedure's own by default: 16, or 5 for Auto. Results with the same number are tested at the same origins.

    Returns
    -------
    Backtest
        With `horizon`, `error`, `naive` and their `ratio`.

    Examples
    --------
    >>> import forewave as fw
    >>> fw.backtest(fw.predict(fw.sample("sunspots"), order=9, n=11)).ratio < 1
    True
    """
    settings, prepared = cast(Procedure, result.settings), result.prepared
    axis, source, turned = prepared.data.axis, prepared.input, prepared.turned
    actual, ahead = turned(source.on(axis)), axis[:: -1 if result.backward else 1]
    again = replace(settings, x_start=None, x_end=None, holdout=0)

    def forecast(origin: int, steps: int) -> Floats:
        # The input may be finer than the processed points, so its rows are looked up.
        first, last = sorted(source.axis.rows.index(ahead.rows[end]) for end in (0, origin - 1))
        past = source[first : last + 1]
        gap = int(np.isnan(turned(past.y)[::-1]).argmin())  # missing values at its end are forecast too
        future = ahead[origin : origin + steps][:: -1 if result.backward else 1]
        return turned(replace(again, n=steps + gap).run(Dataset((past,), prepared.regressors)).extended.on(future))

    def naive(origin: int, steps: int) -> Floats:
        known = actual[:origin][~np.isnan(actual[:origin])]
        return np.full(steps, known[-1] if len(known) else np.nan)

    starts = origins(len(axis), min(max(_POINTS // len(source), 2), most_origins or settings.origins))
    tested = Backtest.of(*(forecast_misses(method, actual, starts, result.n) for method in (forecast, naive)))
    if not tested.origins:
        raise ForewaveError(f"{counted(len(axis), 'point')} are too few to back-test these settings: use more data.")
    return tested
