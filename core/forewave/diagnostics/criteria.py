"""The AR order selection criteria. All orders are scored on the same rows."""

import math
from collections.abc import Sequence

import numpy as np

from forewave.arrays import rms
from forewave.data.history import History
from forewave.diagnostics.selection import Selection
from forewave.models.ar.least_squares import LeastSquares
from forewave.models.ar.model import ArModel
from forewave.progress import tracked


def order_criteria(estimator: LeastSquares, models: Sequence[ArModel], *, all_orders: bool) -> Selection:
    """MDL, AIC, FPE and log 1/F, for the models' orders or for all up to the estimator's highest."""
    factor, scale = estimator.factor, estimator.standardized[2]
    nested, used = factor.floored(factor.nested_rss()), [model.order for model in models]
    m = factor.rows
    if all_orders:
        orders, rss = list(range(1, factor.taps + 1)), nested[1:]
    else:
        orders = used
        history = History.of(estimator.values)
        sizes = np.array([rms(model.residuals(history)[-m:]) / scale for model in tracked(models)])
        rss = factor.floored(m * sizes**2)
    p = np.array(orders, dtype=float)
    misfit = m * (np.log(rss / m) + 2 * math.log(scale))
    f = np.maximum(nested[0] - rss, 1e-16 * rss) / np.maximum(p, 1) / (rss / np.maximum(m - p - factor.lead, 1))
    squared_unit = scale**2 if 1e-100 < scale < 1e100 else 1.0  # beyond that, FPE is relative
    scores = {
        "MDL": misfit + p * math.log(m),
        "AIC": misfit + 2 * p,
        "FPE": rss / m * (m + p) / (m - p) * squared_unit,
        "log 1/F": -np.log(f),
    }
    return Selection(
        title="Order",
        labels=tuple(f"Order {order}" for order in orders),
        positions=p,
        scores=scores,
        choices=tuple({"order": order or None, "lags": None} for order in orders),
        chosen=tuple(index for index, order in enumerate(orders) if order in used),
    )
